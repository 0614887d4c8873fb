"""What more than one shop says in a receipt or a refusal."""

from collections.abc import Sequence
from decimal import Decimal

from tools.model.orders import CaseKind, Order
from tools.values.money import formatted
from tools.values.text import Text, _, all_of
from tools.values.wording import counted

CUSTOMER_MOVED = _("The customer's address is changed.")
NEW_ITEMS_RELEASED = _("The new items are released for shipping.")
ONE_FOR_ONE = _("Each item needs exactly one new item.")
OTHER_DIFFERENCE = _("The price difference is no longer the one that was agreed.")

ADDRESS_CHANGED = _("The delivery address of order {order} is changed.")
CALLED_OFF = _("{case} is called off.")
CANCELLED = _("Order {order} is cancelled.")
COMPLETED = _("{case} is completed.")
ITEMS_CHANGED = _("The items of order {order} are changed.")
NO_OPEN_RETURN = _("Order {order} has no open return {reference}.")
NO_ORDER = _("There is no order {order}.")
NOT_WHAT_WAS_PAID = _("The amount is not what has been paid for order {order}.")
OPENED = _("{case} is open for {items} from order {order}.")
REFUNDED = _("{amount} is refunded.")
REFUNDED_LATER = _("{amount} is refunded when it is completed.")
STILL_OWES = _(
    "The customer still owes {amount} on order {order}. Settle that in {shop} before anything is refunded."
)

_TITLES: dict[CaseKind, Text] = {
    "return": _("Return {reference}"),
    "exchange": _("Exchange {reference}"),
    "replacement": _("Replacement {reference}"),
    "refund": _("Refund {reference}"),
}


def case_title(kind: CaseKind, reference: str) -> Text:
    return _TITLES[kind].filled(reference=reference)


def named(order: Order, item_ids: Sequence[str]) -> Text:
    return all_of(counted(order.names(item_ids)))


def opened(kind: CaseKind, reference: str, order: Order, item_ids: Sequence[str]) -> Text:
    return OPENED.filled(case=case_title(kind, reference), items=named(order, item_ids), order=order.id)


def owes(amount: Decimal, currency: str, shop: str) -> Text | None:
    sentence = _("The customer owes {amount}: collect it in {shop}.")
    return sentence.filled(amount=formatted(amount, currency), shop=shop) if amount > 0 else None
