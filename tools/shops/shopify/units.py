"""Shopify counts in lines and parcels, the rules in single units. This is the bookkeeping between them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from tools.model.orders import Item
from tools.model.shop import ShopRefused
from tools.rules.ledger import shares
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.records import Line, OrderRecord, Refund, Return
from tools.values.money import ZERO, total
from tools.values.text import _

_GONE = _("Those items are no longer free in Shopify. Look at the order again.")


def item_id(line: Line) -> str:
    """A custom item, or one whose variant was deleted, goes by its line."""
    return short_id((line.variant or line).id)


@dataclass(frozen=True)
class Unit:
    line: Line
    item: Item
    billed: Decimal  # by its line. After a swap the customer may have paid more for it than that
    fulfillment_line_id: str | None = None


@dataclass(frozen=True)
class _Sent:
    line: Line
    fulfillment_line_id: str


class Units:
    def __init__(self, record: OrderRecord) -> None:
        self._record = record
        self.lines = {line.id: line for line in record.line_items}
        arrived_first = sorted(record.shipments, key=lambda each: each.display_status != "DELIVERED")
        self._sent = [
            _Sent(self.lines[each.line_item], each.id)
            for parcel in arrived_first
            for each in parcel.fulfillment_line_items
            for _ in range(each.quantity)
        ]
        self._sent_by_line = Counter(unit.line.id for unit in self._sent)
        self.refunded = self._refunded_without_return()
        self._agreed = self._agreed_prices()

    def items(self, line: Line) -> list[Item]:
        """All that the line ever had. Their prices add up to the line's, and the first ones go first."""
        record = self._record
        duties = ZERO if record.duties_included else total(each.price + each.tax for each in line.duties)
        described = {"Variant": line.variant_title} if line.variant_title else {}
        item = Item(
            item_id=item_id(line),
            product_id=short_id((line.product or line).id),
            name=line.title,
            options=line.variant.options if line.variant else described,
            price=ZERO,
            category=(line.product.product_type or None) if line.product else None,
            line_id=short_id(line.id),
            list_price=line.original_unit_price_set,
            tags=line.product.tags if line.product else (),
            ships=line.requires_shipping,
            gift_card=line.is_gift_card,
        )
        prices = self._agreed.get(line.id) or self._billed(line)
        return [
            item.model_copy(update={"price": price, "duties": duty})
            for price, duty in zip(prices, self._per_unit(duties, line), strict=True)
        ]

    def bought(self) -> list[tuple[Line, int]]:
        """Lines and their units. What came back stays; an exchange swaps its units once it is closed."""
        counts = Counter({line.id: self._count(line) for line in self.lines.values() if line.was_bought})
        for each in self._record.live_returns:
            if each.status != "CLOSED":
                for line_id in (one for new in each.exchange_line_items for one in new.line_items or ()):
                    counts[line_id] = 0
            elif each.exchange_line_items:
                counts.subtract(line.id for line in self.returned(each))
        return [(self.lines[line_id], count) for line_id, count in counts.items() if count > 0]

    def brought_by(self, exchange: Return) -> list[Line]:
        return [self.lines[each] for new in exchange.exchange_line_items for each in new.line_items or ()]

    def returned(self, of: Return) -> list[Line]:
        sent = {unit.fulfillment_line_id: unit.line for unit in self._sent}
        return [
            sent[each.fulfillment_line_item]
            for each in of.return_line_items
            if each.fulfillment_line_item in sent
            for _ in range(each.quantity)
        ]

    def pick_sent(self, ids: Sequence[str]) -> list[Unit]:
        """A unit that was shipped and paid for, and is in no return or refund, for each item or line id."""
        return self._pick([(unit.line, unit.fulfillment_line_id) for unit in self._free_sent()], ids)

    def pick_unsent(self, ids: Sequence[str]) -> list[Unit]:
        lines = [line for line in self.lines.values() if line.was_bought]
        return self._pick([(line, None) for line in lines for _ in range(line.unsent)], ids)

    def pick_free(self, ids: Sequence[str]) -> list[Unit]:
        """As `pick_sent`. What needs no shipping counts as sent."""
        sent: list[tuple[Line, str | None]] = [(each.line, None) for each in self._free_sent()]
        lines = [line for line in self.lines.values() if line.was_bought and not line.requires_shipping]
        return self._pick(sent + [(line, None) for line in lines for _ in range(line.unsent)], ids)

    def pick_any(self, ids: Sequence[str]) -> list[Unit]:
        """For a price: sent units first, and then those that wait."""
        sent: list[tuple[Line, str | None]] = [(each.line, None) for each in self._free_sent()]
        lines = [line for line in self.lines.values() if line.was_bought]
        return self._pick(sent + [(line, None) for line in lines for _ in range(line.unsent)], ids)

    def _pick(self, free: Sequence[tuple[Line, str | None]], ids: Sequence[str]) -> list[Unit]:
        left = Counter(unit.line.id for unit in self._free_sent())
        picked = []
        for line, sent_as in (free[place] for place in _places([each[0] for each in free], ids)):
            place = max(line.quantity - left[line.id] - line.unsent, 0)
            left[line.id] -= 1
            picked.append(Unit(line, self.items(line)[place], self._billed(line)[place], sent_as))
        return picked

    def _billed(self, line: Line) -> list[Decimal]:
        net = line.original_unit_price_set * line.quantity - line.discount
        return self._per_unit(self._record.with_tax(net, line.tax), line)

    def _per_unit(self, amount: Decimal, line: Line) -> list[Decimal]:
        return shares(amount, [Decimal(1)] * line.quantity, self._record.currency) if line.quantity else []

    def _agreed_prices(self) -> dict[str, list[Decimal]]:
        """By line, what a swap's card said. Shopify cannot price a line above today's list price."""
        record, agreed = self._record, {}
        exchanges = {each.mark: self.brought_by(each) for each in record.live_returns}
        for mark, entry in record.entries.items():
            waiting = list(entry.prices)
            for line in (exchanges.get(mark) or record.lines_added_by(mark)) if waiting else ():
                own = [each for each in waiting if each[0] == item_id(line)][: line.quantity]
                if len(own) == line.quantity:
                    agreed[line.id] = [price for _, price in own]
                    for each in own:
                        waiting.remove(each)
        return agreed

    def _free_sent(self) -> list[_Sent]:
        in_returns: Counter[str | None] = Counter()
        for each in (line for one in self._record.live_returns for line in one.return_line_items):
            in_returns[each.fulfillment_line_item] += each.quantity
        refunded = Counter(line.id for lines in self.refunded.values() for line in lines)
        free: list[_Sent] = []
        for unit in reversed(self._sent):  # a refund names no parcel, so it takes the least certain one
            if in_returns[unit.fulfillment_line_id]:
                in_returns[unit.fulfillment_line_id] -= 1
            elif refunded[unit.line.id]:
                refunded[unit.line.id] -= 1
            elif unit.line.was_bought:
                free.insert(0, unit)
        return free

    def _count(self, line: Line) -> int:
        if self._record.is_cancelled:  # as it was before
            earlier = (each for each in self._record.refunds if each is not self._record.cancelling_refund)
            removed = [
                each.quantity
                for refund in earlier
                for each in refund.refund_line_items
                if each.line_item == line.id and each.restock_type == "CANCEL"
            ]
            return line.quantity - sum(removed)
        claimed = sum(each.id == line.id for lines in self.refunded.values() for each in lines)
        return max(line.current_quantity + claimed, self._sent_by_line[line.id] + line.unsent)

    def _refunded_without_return(self) -> dict[Refund, list[Line]]:
        """Shopify also records a refund for units that were cancelled or edited out. Those are no claims."""
        left = self._sent_by_line - Counter(
            line.id for each in self._record.live_returns for line in self.returned(each)
        )
        left.update({line.id: line.quantity for line in self.lines.values() if not line.requires_shipping})
        found: dict[Refund, list[Line]] = {}
        for refund in self._record.refunds:
            for each in () if refund.return_id else refund.refund_line_items:
                if each.restock_type != "CANCEL" and (units := min(each.quantity, left[each.line_item])):
                    left[each.line_item] -= units
                    found.setdefault(refund, []).extend([self.lines[each.line_item]] * units)
        return found


def _places(free: Sequence[Line], ids: Sequence[str]) -> list[int]:
    names = [{item_id(line), short_id(line.id)} for line in free]
    places = []
    for wanted in ids:
        if (place := next((at for at, each in enumerate(names) if wanted in each), None)) is None:
            raise ShopRefused(_GONE)
        places.append(place)
        names[place] = set()
    return places
