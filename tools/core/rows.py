"""The rows and sentences that cards share. None may depend on the clock, on stock or on a balance."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from tools.core.proposal import Detail
from tools.model.orders import Case, CaseKind, Item, Order, RefundStatus, Transaction, Transfer
from tools.rules.ledger import earlier_refunds, line_ids
from tools.values.money import formatted
from tools.values.postal import Address
from tools.values.reasons import reason_text
from tools.values.text import Text, _, all_of, joined
from tools.values.wording import counted, day

NO_MONEY = _("No money moves.")

_REFUND_STATES: dict[RefundStatus, Text] = {
    "sent": _("{refund} (sent, not settled)"),
    "failed": _("{refund} (failed)"),
    "manual": _("{refund} (recorded, to be paid by hand)"),
}
_CASES: dict[CaseKind, Text] = {
    "return": _("{reference}: return of {items}"),
    "exchange": _("{reference}: exchange of {items}"),
    "replacement": _("{reference}: replacement of {items}"),
    "refund": _("{reference}: refund of {items}"),
}


def earlier_refund_details(order: Order) -> list[Detail]:
    lines = [_refund_line(order, row) for row in earlier_refunds(order)]
    return [Detail(label=_("Earlier refunds"), value=joined(lines, "lines"))] if lines else []


def _refund_line(order: Order, row: Transaction) -> str:
    line = _dated(destinations(order, [row]), day(row.at))
    return line if row.status == "settled" else _REFUND_STATES[row.status].filled(refund=line)


def _dated(what: str, on: str | None) -> str:
    return _("{what} on {day}", what=what, day=on) if on else what


def priced(item: Item, order: Order) -> str:
    return f"{item.label}, {formatted(item.price, order.currency)}"


def items_detail(order: Order, items: Sequence[Item], label: str | None = None) -> Detail:
    """Without a label, these are the goods that the change is about."""
    units = Counter(priced(item, order) for item in items)
    lines = (line if n == 1 else _("{count} × {item} each", count=n, item=line) for line, n in units.items())
    return Detail(label=label or _("Items"), value=joined(lines, "lines"), goods=not label)


def reason_details(reason: str | None) -> list[Detail]:
    return [Detail(label=_("Reason"), value=reason_text(reason))] if reason else []


def address_details(old: Address | None, new: Address) -> list[Detail]:
    if new == old:
        note = Detail(label=_("Note"), value=_("This is already the address."))
        return [Detail(label=_("Address"), value=str(new)), note]
    return [Detail(label=_("Address"), before=str(old) if old else _("none"), value=str(new))]


def in_the_refund(order: Order, label: str, amount: Decimal) -> Detail:
    included = _("{amount}, in the refund", amount=formatted(amount, order.currency))
    return Detail(label=label, value=included if amount else _("Not refunded"))


def destinations(order: Order, refunds: Sequence[Transfer]) -> str:
    """Such as "$20.00 to PayPal and $5.00 to gift card"."""
    return all_of(
        _(
            "{amount} to {method}",
            amount=formatted(each.amount, order.currency),
            method=order.customer.method_label(each.payment_method_id),
        )
        for each in refunds
    )


def refund_sentence(order: Order, refunds: Sequence[Transfer], *, now: bool) -> str:
    """If not now, then once the goods are back."""
    if not any(refund.amount for refund in refunds):
        return _("No money moves: nothing that was paid is left to refund.")
    by_hand = [each for each in refunds if order.customer.is_manual(each.payment_method_id)]
    paid = [each for each in refunds if each not in by_hand]
    if now:
        pays, records = _("Refunds {refunds} now."), _("Records a refund of {refunds} now. Pay it by hand.")
    else:
        pays = _("Refunds {refunds} once the goods are back, not now.")
        records = _("Records a refund of {refunds} once the goods are back, not now. Pay it by hand.")
    parts = ((pays, paid), (records, by_hand))
    return joined(text.filled(refunds=destinations(order, some)) for text, some in parts if some)


def left_owing(amount: str) -> str:
    return _(
        "No money moves. The customer will owe the difference of {amount}: collect it in the shop.",
        amount=amount,
    )


def case_line(order: Order, case: Case) -> str:
    items = all_of(counted(order.names(case.item_ids)))
    return _dated(_CASES[case.kind].filled(reference=case.reference, items=items), day(case.opened_at))


def same_item_cases(order: Order, item_ids: Sequence[str]) -> list[str]:
    """As a card's basis, they make the second of two cards for one of two like units go stale."""
    return [case.reference for case in order.cases if set(item_ids) & set(case.item_ids)]


def same_item_details(order: Order, item_ids: Sequence[str]) -> list[Detail]:
    lines = [case_line(order, case) for case in order.cases if set(item_ids) & set(case.item_ids)]
    return [Detail(label=_("Earlier, for the same item"), value=joined(lines, "lines"))] if lines else []


def units_of(order: Order, items: Sequence[Item]) -> dict[str, Any]:
    """The fields by which an `ItemsChange` names these units."""
    item_ids = tuple(item.item_id for item in items)
    return {"order_id": order.id, "item_ids": item_ids, "line_ids": line_ids(order, items)}
