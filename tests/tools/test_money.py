"""Random operations on random orders, checked against each shop's own records.

A new operation is one entry in `ARGUMENTS`, and a new shop is one adapter in `tests/support/tills.py`.
"""

import asyncio
import re
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from uuid import uuid4

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from tests.support.counter import Counter
from tests.support.tills import PRODUCT_OF, PRODUCTS, BuiltinTill, Line, Sale, ShopifyTill
from tools import TOOLS, Context, Ok, Rules, ShopRefused, read_only
from tools.rules.ledger import free_items

VARIANTS = list(PRODUCT_OF)
ARGUMENTS = {
    "return_items": lambda pick: pick.units | pick.method,
    "refund_items": lambda pick: pick.units | pick.method | {"reason": "lost"},
    "replace_items": lambda pick: (pick.swap if pick.number % 2 else pick.units) | {"reason": "lost"},
    "exchange_items": lambda pick: pick.swap | pick.method,
    "change_order_items": lambda pick: pick.swap | pick.method,
    "complete_return": lambda pick: pick.open_case | {"restock": pick.number % 2 == 0},
    "cancel_return": lambda pick: pick.open_case,
    "cancel_order": lambda pick: {"reason": "none"},
    "change_order_payment": lambda pick: pick.method,
    "refund_amount": lambda pick: pick.figure | pick.method | {"reason": "late"},
    "remove_order_items": lambda pick: pick.units,
    "add_order_items": lambda pick: {"new_item_ids": pick.swap["new_item_ids"], "free": pick.number % 3 == 0},
}
OUTSIDE = ["refund an amount", "refund a coin", "refund a unit", "reprice", "click an old card"]
UNSHIPPED = ["change_order_items", "change_order_items", "change_order_payment", "cancel_order"]
UNSHIPPED += ["remove_order_items", "add_order_items"]
SHIPPED = [*(name for name in ARGUMENTS if name not in UNSHIPPED), "complete_return", "complete_return"]


def steps(names, **size):
    return st.lists(st.tuples(st.sampled_from([*names, *names, *OUTSIDE]), st.integers(0, 359)), **size)


@st.composite
def sales(draw):
    lines = []
    for variant in draw(st.lists(st.sampled_from(VARIANTS), min_size=1, max_size=3, unique=True)):
        paid, free = draw(st.sampled_from([(1, 0), (2, 0), (3, 0), (1, 1), (0, 1)]))
        lines += [Line(variant, paid)] * bool(paid) + [Line(variant, free, percent_off=100)] * bool(free)
    return Sale(
        tuple(draw(st.permutations(lines))),
        currency=draw(st.sampled_from(["USD", "USD", "JPY"])),
        percent_off=draw(st.sampled_from([15, 0, 10, 33, 90])),
        tax_rate=Decimal(draw(st.sampled_from(["0.08875", "0", "0.2"]))),
        shipping=draw(st.sampled_from([799, 0])),
        percent_paid=draw(st.sampled_from([100, 100, 100, 100, 1, 60, 120])),
        percent_by_voucher=draw(st.sampled_from([0, 30, 55])),
    )


class Pick:
    """The arguments that one random number stands for."""

    def __init__(self, till, order, number):
        self.number = number
        free = free_items(order) or list(order.items)
        first = number % max(len(free), 1)
        items = (free[first:] + free[:first])[: (1, 1, 2, 1, 9)[number % 5]]
        others = [list(PRODUCTS[item.name]) for item in items]
        news = [till.item_id(each[(number // 5 + at) % len(each)]) for at, each in enumerate(others)]
        references = [case.reference for case in order.cases if case.is_open] or [None]
        self.units = {"item_ids": [item.line_id for item in items]}
        self.swap = self.units | {"new_item_ids": news}
        self.method = {"payment_method_id": till.methods[number // 7 % len(till.methods)]}
        self.figure = ({"amount": number + 1}, {"percent": number // 4 + 1}, {})[number % 3]
        self.figure |= {"shipping": number % 4 == 0 or not self.figure}
        self.open_case = {"reference": references[number % len(references)]}


def said_to_move(card, when="now"):
    """What the card's sentence on money tells its reader: refunded, and charged."""
    sums = {"Refunds": 0, "Charges": 0}
    for sentence in re.split(r"(?<=\.) ", card.money):
        verb = sentence.split()[0]
        if verb in sums and ("not now" in sentence) == (when == "later"):
            amounts = re.findall(r"[$¥]([\d,]+(?:\.\d+)?)", sentence)
            sums[verb] += sum(Decimal(each.replace(",", "")) for each in amounts)
    return sums["Refunds"], sums["Charges"]


class Play:
    """One order's life. Every card that is approved is checked against what it did to the shop's records."""

    def __init__(self, till, sale, **rules):
        till.sell(sale)
        self.till, self.sale, self.rules = till, sale, Rules.model_validate(rules)
        self.prices, self.cards, self.refunded_outside = sale.list_prices(), [], 0
        self.opened = {}  # by reference: the card, with the list prices and outside refunds of that time

    async def order(self):
        return await self.till.shop.get_order(self.till.order_id)

    async def step(self, name, number):
        before = self.till.books()
        if name in ARGUMENTS:
            await self.do(name, **ARGUMENTS[name](Pick(self.till, await self.order(), number)))
        elif name == "goodwill":
            await self.do(
                "refund_amount", reason="late", **Pick(self.till, await self.order(), number).figure
            )
        elif name == "click an old card" and self.cards:
            with suppress(ShopRefused):  # with no fresh look by the tool, only the shop's guards are left
                await self.approve(self.cards[number % len(self.cards)], fresh=False)
        elif name == "reprice":
            variant = VARIANTS[number % len(VARIANTS)]
            self.prices = self.prices | {variant: self.sale.percent(self.prices[variant], 30 + number // 2)}
            self.till.reprice(variant, self.prices[variant])
        elif name.startswith("refund ") and before.held:
            if name == "refund a unit":
                self.till.refund_unit_outside(number)
            else:
                share = self.sale.percent(before.held, min(number // 3, 100))
                self.till.refund_outside(share if name == "refund an amount" and share else self.sale.coin)
            self.refunded_outside += before.held - self.till.books().held
            note(f"outside: {self.refunded_outside} in all")

    async def do(self, name, **arguments):
        context = Context(read_only(self.till.shop), self.rules, datetime.now(UTC), None, None, "play")
        result = await TOOLS[name].run(context, {"order_id": self.till.order_id, **arguments})
        if not isinstance(result, Ok):
            note(f"{name} {arguments}: {result.reason}")
            assert not result.retryable
            return None
        card = result.value
        note(f"{name} {arguments}: {card.money} It counts as {card.amount}.")
        if self.refunded_outside:
            assert card.needs_approver
            assert "Earlier refunds" in [detail.label for detail in card.details]
        self.cards.append(card)
        await self.approve(card)
        return card

    async def approve(self, card, fresh=True):
        before = self.till.books()
        receipt = await self.till.shop.apply(uuid4().hex, card.change)
        after = self.till.books()
        note(f"  {receipt.summary}")
        moved = (after.refunded - before.refunded).total(), (after.paid - before.paid).total()
        kind, prices = card.change.kind, self.prices

        assert after.held >= 0, "more went back than was paid"
        if kind in ("return_items", "exchange_items"):
            self.opened[receipt.reference] = card, prices, self.refunded_outside
        if kind == "complete_return":
            opening, agreed, outside_then = self.opened[card.change.reference]
            prices = {variant: min(price, agreed[variant]) for variant, price in prices.items()}
            promised, kind = said_to_move(opening, "later"), opening.change.kind
            assert moved[0] <= promised[0], "more went back than the opening card said"
            if outside_then == self.refunded_outside and self.till.shop.abilities.charges:
                assert moved == promised
            if not fresh:  # its amounts are held by the fresh look, and are not part of the change
                return
        assert moved == said_to_move(card), "what moved is not what the card said"
        assert max(moved) <= card.amount.amount, "money moved that the limit did not count"
        # Staff choose where a swap's difference goes. A refund gives a card no more than it paid.
        if "card" in after.refunded - before.refunded and kind not in (
            "exchange_items",
            "change_order_items",
        ):
            assert after.refunded["card"] <= after.paid["card"] or not before.paid["card"]
        if fresh:
            self.check_goods(card, prices, before.goods, after.goods)

    def check_goods(self, card, prices, before, after):
        leaving = sum(prices[variant] * max(after[variant] - before[variant], 0) for variant in prices)
        if card.change.kind == "change_order_items":  # the old units never left
            leaving -= sum(prices[variant] * max(before[variant] - after[variant], 0) for variant in prices)
        if self.sale.currency != self.till.shop.currency:
            assert leaving <= 0 or card.needs_approver, "goods left that no limit could count"
        else:
            counted = 0 if card.counted_before else card.amount.amount
            assert leaving <= counted, "goods left that the limit did not count"

    async def give_back(self, tool, groups):
        """The total that goes back, by method, when each group of units gets its own card."""
        before, units = self.till.books(), []
        for group in groups:
            units += [item.line_id for item in group]
            if tool == "return_items":
                assert await self.do(tool, item_ids=units)
                assert await self.do("complete_return")
            elif not await self.do(tool, item_ids=units, reason="lost"):
                continue  # a claim for no money is refused, so these units join the next one
            units = []
        return self.till.books().refunded - before.refunded


@pytest.fixture(scope="module", params=[BuiltinTill, ShopifyTill], ids=["builtin", "shopify"])
def stage(request, tmp_path_factory):
    """A shop and its event loop, which last through all examples."""
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        opened = request.param.opened(tmp_path_factory.mktemp("shop"))
        yield runner.run(stack.enter_async_context(opened)), runner.run
        runner.run(stack.aclose())


def holds(story, stage, examples, *strategies):
    """A step takes several times as long over HTTP, so the stand-in gets fewer examples."""
    till, run = stage

    @settings(max_examples=examples if isinstance(till, BuiltinTill) else examples // 3)
    @given(st.tuples(*strategies))
    def check(drawn):
        run(story(till, *drawn))

    check()


def test_whatever_is_done_to_an_order_its_cards_tell_the_truth_and_no_more_goes_back_than_was_paid(stage):
    async def story(till, sale, shipping_with_returns, before_delivery, after_delivery):
        play = Play(till, sale, refunds={"shipping_with_returns": shipping_with_returns})
        for step in before_delivery:
            await play.step(*step)
        till.deliver()
        for step in after_delivery:
            await play.step(*step)
            till.deliver()  # what an exchange or a replacement released
        for case in (await play.order()).cases:  # what was promised must be there to pay
            if case.is_open:
                await play.do("complete_return", reference=case.reference)

    plan = steps([*UNSHIPPED, "refund_amount"], max_size=4), steps(SHIPPED, min_size=4, max_size=9)
    holds(story, stage, 60, sales(), st.booleans(), *plan)


def test_giving_everything_back_piece_by_piece_comes_to_what_it_does_at_once(stage):
    async def story(till, sale, tool, shipping_with_returns, outside, shuffle):
        totals = []
        for at_once in (True, False):
            play = Play(till, sale, refunds={"shipping_with_returns": shipping_with_returns})
            till.deliver()
            for step in outside:
                await play.step(*step)
            items, start = free_items(await play.order()), till.books()
            shuffle.shuffle(items)
            if not items:
                return
            totals.append(await play.give_back(tool, [items] if at_once else [[item] for item in items]))

        assert totals[0].total() == totals[1].total()
        if sale.percent_paid <= 100 and (
            shipping_with_returns or tool == "refund_items" or not sale.shipping
        ):
            assert totals[0] == totals[1] == start.paid - start.refunded

    tools = st.sampled_from(["return_items", "return_items", "refund_items"])
    outside = st.lists(
        st.tuples(st.sampled_from([*OUTSIDE[:2], "goodwill"]), st.integers(0, 200)), max_size=1
    )
    holds(story, stage, 20, sales(), tools, st.booleans(), outside, st.randoms(use_true_random=False))


def test_a_unit_refunds_its_share_of_the_discount_and_the_tax(stage):
    async def story(till, sale, number):
        play = Play(till, replace(sale, percent_paid=100))
        till.deliver()
        units = [line for line in sale.lines for _ in range(line.units)]
        line, item = units[number % len(units)], (await play.order()).items[number % len(units)]
        share = sale.line_total(line) / line.units * (100 - sale.percent_off) / 100 * (1 + sale.tax_rate)

        refunded = await play.give_back("return_items", [[item]])

        assert (
            abs(refunded.total() - share) < 3 * sale.coin
        )  # the discount, the tax and the share are rounded

    holds(story, stage, 12, sales(), st.integers(0, 8))


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    return Counter(tmp_path_factory.mktemp("shop"))


@given(st.lists(st.decimals(0, 10**6, places=2), min_size=1, max_size=8))
def test_sums_are_exact(counter, amounts):
    view = asyncio.run(counter.ok("calculate", expression=" + ".join(f"${amount:,}" for amount in amounts)))

    assert (Decimal(view.result), view.rounded) == (sum(amounts), False)
