"""The amounts in the evidence, by what they are the amount of, and the sums that they make."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from bot.evidence.money import amounts_in, values_in
from bot.evidence.sources import Evidence, Json, children, strings
from bot.memory.records import BotMessage

MOST_SUMS = 4096
MOST_ORDERS = 10
MOST_UNITS = 12
CENT = Decimal("0.01")

_NUMBER = re.compile(r"\d{1,12}(?:\.\d{1,12})?")
_LIST_PRICES = ("price", "list_price", "lowest_price", "total")


class Prices:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        amounts = list(amounts_in(evidence.text))
        self.given = {amount.value for amount in amounts}
        self._written = {(amount.value, amount.currency) for amount in amounts}
        self._currencies = {amount.currency for amount in amounts} - {None}

    def has_currency(self, value: Decimal, currency: str | None) -> bool:
        """Staff's "€50" does not make the shop's $14.00 into €14.00."""
        if currency is None or (value, currency) in self._written or not self._currencies:
            return True
        return currency in (self._shop_currencies or self._currencies)

    @cached_property
    def _shop_currencies(self) -> set[str | None]:
        return {amount.currency for amount in amounts_in(self._evidence.from_tools)} - {None}

    @cached_property
    def of_item(self) -> dict[str, set[Decimal]]:
        prices: dict[str, set[Decimal]] = defaultdict(set)
        for record in self._evidence.records:
            for name in strings(record.get("name")):
                for each in (record, *children(record, "variants")):
                    prices[name] |= values_in(each.get("price") or each.get("lowest_price"))
                    prices[name] |= values_in(each.get("list_price"))
        return dict(prices)

    @cached_property
    def totals(self) -> dict[str, set[Decimal]]:
        totals: dict[str, set[Decimal]] = defaultdict(set)
        for order_id, order in self._evidence.orders:
            totals[order_id] |= values_in(order.get("total")) | values_in(order.get("paid"))
        return {order_id: values for order_id, values in totals.items() if values}

    @cached_property
    def of_items(self) -> set[Decimal]:
        return set().union(*self.of_item.values())

    @cached_property
    def typed(self) -> set[Decimal]:
        """Staff leave the currency out: "refund her 20"."""
        return _numbers(self._evidence.request)

    @cached_property
    def unattached(self) -> set[Decimal]:
        """Those that are no item's price and no order's total: refunds, rates, what people wrote."""
        texts = [
            text
            for record in self._evidence.records
            for field, value in record.items()
            if field not in _LIST_PRICES or "service" in record
            for text in strings(value)
        ]
        return values_in("\n".join([*texts, self._evidence.from_people]))

    @cached_property
    def on_fresh_cards(self) -> set[Decimal]:
        cards = (result for result in self._evidence.fresh if result.status == "pending")
        return values_in("\n".join(text for card in cards for text in card.texts("money")))

    @cached_property
    def item_sums(self) -> set[Decimal]:
        """Of some of one order's items, as paid or as listed."""
        latest = {order_id: items for order_id, o in self._evidence.orders if (items := children(o, "items"))}
        found: set[Decimal] = set()
        for items in list(latest.values())[-MOST_ORDERS:]:
            units = [item for item in items for _ in range(_units(item))]
            for field in ("price", "list_price"):
                found |= sums(
                    price for unit in units for price in values_in(unit.get(field) or unit.get("price"))
                )
        return found

    @cached_property
    def order_sums(self) -> set[Decimal]:
        return sums(max(values) for values in self.totals.values())

    @cached_property
    def calculated(self) -> set[Decimal]:
        """The calculator's results, where what went into it had a source."""
        results = [result for result in self._evidence.results if result.tool == "calculate"]
        if not results:
            return set()
        seen = self._evidence.seen
        calls = {call.id: call.arguments for m in seen if isinstance(m, BotMessage) for call in m.calls}
        sourced = self.given | self.item_sums | _numbers(self._evidence.from_people)
        found: set[Decimal] = set()
        for result in results:
            operands = _numbers(re.sub(r"(?<=\d),(?=\d{3})", "", calls.get(result.call_id, "")))
            if operands & sourced and all(each in sourced or _is_a_factor(each) for each in operands):
                values = _numbers(" ".join(result.texts("result")))
                found |= values | {value.quantize(CENT, "ROUND_HALF_UP") for value in values}
                sourced |= found
        return found


def sums(values: Iterable[Decimal]) -> set[Decimal]:
    """Of every selection, until there are too many to tell a sum from a guess."""
    found, whole = {Decimal(0)}, Decimal(0)
    for value in values:
        whole += value
        if len(found) < MOST_SUMS:
            found |= {each + value for each in found}
    return found | {whole}


def _units(item: Json) -> int:
    quantity = item.get("quantity")
    return min(quantity, MOST_UNITS) if isinstance(quantity, int) else 1


def _numbers(text: str) -> set[Decimal]:
    return set(map(Decimal, _NUMBER.findall(text)))


def _is_a_factor(number: Decimal) -> bool:
    """A count, a rate such as 0.9 or 1.2, or the hundred of a percentage."""
    return number < 2 or number == 100 or (number <= MOST_UNITS and number == int(number))
