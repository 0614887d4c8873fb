"""After a random day, the report equals the shop's own payments."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from bot.approvals import timing
from bot.evals.idle import eventually
from bot.reports.period import between
from bot.reports.report import SPLITS
from tests.support.office import LEAD
from tests.support.tills import PRODUCT_OF, PRODUCTS, BuiltinTill, Line, Sale, ShopifyTill
from tests.tools.shops.shopify.standin.records import STORE_CREDIT


@pytest.fixture(params=[BuiltinTill, ShopifyTill])
async def till(request, tmp_path):
    async with request.param.opened(tmp_path / "data") as opened:
        opened.sell(Sale((Line("bar"),)))
        yield opened


@pytest.fixture
def shop(till):
    return till.shop


def random_sale(dice):
    variants = dice.sample(["wool", "cotton", "small", "tall", "bar"], 4)
    return Sale(
        tuple(Line(each, dice.randint(1, 2)) for each in variants),
        percent_off=dice.choice([0, 15]),
        tax_rate=dice.choice([Decimal(0), Decimal("0.0825")]),
        shipping=dice.choice([0, 799]),
        percent_by_voucher=dice.choice([0, 0, 30]),
    )


def random_requests(dice, till, sale):
    """Yields what staff ask for, and delivers the order in between."""
    first, second, third, fourth = (line.variant for line in sale.lines)

    def items(variant):
        return {"item_ids": [till.item_id(variant)]}

    def swap(variant):
        other = dice.choice(sorted(PRODUCTS[PRODUCT_OF[variant]].keys() - {variant}))
        return items(variant) | {"new_item_ids": [till.item_id(other)]}

    def to_credit():
        return dice.choice([{}, {}, {"payment_method_id": "store_credit"}])

    yield dice.choice(
        [
            ("remove_order_items", items(first)),
            ("change_order_items", swap(first)),
            ("add_order_items", {"new_item_ids": [till.item_id("large")]}),
            ("change_order_payment", {"payment_method_id": "paypal"}),
        ]
    )
    if dice.random() < 0.25:
        yield "cancel_order", {"reason": "no longer needed"}
        return
    till.deliver()
    yield dice.choice([("return_items", items(second) | to_credit()), ("exchange_items", swap(second))])
    yield "refund_amount", {"reason": "damaged", "percent": 7} | to_credit()
    yield dice.choice(
        [("refund_items", items(third) | {"reason": "damaged"} | to_credit())] * 2
        + [("replace_items", items(fourth) | {"reason": "damaged"})]
    )
    yield "complete_return", {}


def payments(till):
    """What the shop's own records say, under the report's names."""
    if isinstance(till, BuiltinTill):
        books = till.books()
        credited = books.refunded["store_credit"]
        return Counter(
            charged=books.paid.total(), refunded=books.refunded.total() - credited, credited=credited
        )
    sums = Counter()
    for row in (row for order in till.store.orders for row in order.transactions):
        if row.kind == "SALE":
            sums["charged"] += row.amount
        elif row.status == "SUCCESS":
            sums["credited" if row.gateway == STORE_CREDIT else "refunded"] += row.amount
    return sums


async def until_no_refund_is_on_its_way(bots):
    async def none_is():
        return not any(row.kind == "refund_pending" for row in (await report_of(bots)).rows)

    await eventually(none_is)


async def report_of(bots):
    return await bots.stores.reporter.report(between("2020-01-01", None, bots.stores.reporter.zone))


def assert_equal(report, books):
    assert books["refunded"] and not report.not_counted
    for kind in ("refunded", "credited", "charged"):
        assert report.sums("USD")[kind] == books[kind], kind
        for split in SPLITS:
            assert sum(each[kind] for each in report.by(split, "USD").values()) == books[kind]


@pytest.mark.parametrize("seed", [1, *(pytest.param(each, marks=pytest.mark.long) for each in range(2, 6))])
async def test_the_report_equals_the_shops_payments(desk, bots, till, seed, monkeypatch):
    monkeypatch.setattr(timing, "REFUND_FIRST_SECONDS", 0.1)
    monkeypatch.setattr(timing, "REFUND_MOST_SECONDS", 0.1)
    dice, books, has_bank = random.Random(seed), Counter(), isinstance(till, ShopifyTill)
    bots.set_policy("[rules.returns]\nfee = 1.5" if seed % 2 else "[rules.returns]")
    for _ in range(2 if seed == 1 else 6):
        till.sell(sale := random_sale(dice))
        books.subtract(payments(till))
        for tool, arguments in random_requests(dice, till, sale):
            thread = await desk.proposes(tool, "7% if you refund", order_id=till.order_id, **arguments)
            if has_bank:
                till.store.refund_status = dice.choice(
                    ["SUCCESS", "SUCCESS", "PENDING", "PENDING", "FAILURE"]
                )
            if thread.cards:
                await desk.clicks(LEAD, thread.card, "reject" if dice.random() < 0.1 else "approve")
            if has_bank:
                till.store.settle(till.store.orders[0], dice.choice(["SUCCESS", "SUCCESS", "FAILURE"]))
                await until_no_refund_is_on_its_way(bots)
        books.update(payments(till))

    assert_equal(await report_of(bots), books)


@pytest.mark.parametrize("till", [ShopifyTill], indirect=True)
async def test_one_card_for_orders_paid_by_card_and_in_cash(desk, bots, till):
    (soap, _crate) = till.store.add_product("Gift soap", {"bar": "12.34", "crate": "99.00"}).variants
    orders = [till.store.add_order([(soap, units)], manual=units == 3) for units in (1, 2, 3)]
    books, ids = Counter(), ", ".join(each.name for each in orders)
    books.subtract(payments(till))

    thread = await desk.proposes("cancel_order", f"cancel {ids}", order_id=ids, reason="no longer needed")
    await desk.clicks(LEAD, thread.card)
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Mark as paid")

    books.update(payments(till))
    assert_equal(report := await report_of(bots), books)
    assert sorted(row.order_id for row in report.rows) == [each.name for each in orders]
