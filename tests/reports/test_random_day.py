"""After a random day, the report equals the shop's own payments."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from bot.reports.period import between
from bot.reports.report import SPLITS
from tests.support.office import LEAD
from tests.support.tills import PRODUCT_OF, PRODUCTS, BuiltinTill, Line, Sale, ShopifyTill

SALES = 5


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

    goodwill = ("refund_amount", {"reason": "damaged", "percent": 7})
    yield dice.choice(
        [
            ("remove_order_items", items(first)),
            ("change_order_items", swap(first)),
            ("add_order_items", {"new_item_ids": [till.item_id("large")]}),
        ]
    )
    if dice.random() < 0.25:
        yield "cancel_order", {"reason": "no longer needed"}
        return
    till.deliver()
    yield dice.choice([("return_items", items(second)), ("exchange_items", swap(second))])
    yield dice.choice([goodwill, ("refund_items", items(third) | {"reason": "damaged"})])
    yield dice.choice(
        [("complete_return", {})] * 3 + [("replace_items", items(fourth) | {"reason": "damaged"})]
    )


@pytest.mark.parametrize("seed", [1, *(pytest.param(each, marks=pytest.mark.long) for each in range(2, 6))])
async def test_the_report_equals_the_shops_payments(desk, bots, till, seed):
    dice, books = random.Random(seed), Counter()
    for _ in range(SALES):
        till.sell(sale := random_sale(dice))
        before = till.books()
        for tool, arguments in random_requests(dice, till, sale):
            thread = await desk.proposes(tool, "7% if you refund", order_id=till.order_id, **arguments)
            if thread.cards:
                await desk.clicks(LEAD, thread.card, "reject" if dice.random() < 0.1 else "approve")
        after = till.books()
        refunds = after.refunded - before.refunded
        books["credited"] += refunds.pop("store_credit", 0)
        books["refunded"] += refunds.total()
        books["charged"] += (after.paid - before.paid).total()

    report = await bots.stores.reporter.report(between("2020-01-01", None, bots.stores.reporter.zone))

    assert len(report.rows) >= SALES and books["refunded"] and not report.not_counted
    for kind, amount in books.items():
        assert report.sums("USD")[kind] == amount
        assert all(sum(each[kind] for each in report.by(split, "USD").values()) == amount for split in SPLITS)
