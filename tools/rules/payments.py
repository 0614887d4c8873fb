"""Where a refund may go, and what may pay."""

from decimal import Decimal

from tools.model.orders import GIFT_CREDIT, STORE_CREDIT, Order, Transfer
from tools.rules.ledger import back_to_origin, original_methods
from tools.rules.settings import Payments, Refunds
from tools.values.countries import folded
from tools.values.money import formatted
from tools.values.result import Refusal
from tools.values.text import _, one_of

_TARGETS = {
    "original": _("the original payment method"),
    "gift_card": _("one of the customer's gift cards"),
    "store_credit": _("store credit"),
}


def refund_targets(rules: Refunds) -> str:
    return one_of(_TARGETS[target] for target in rules.to)


def refund_destinations(rules: Refunds, order: Order) -> list[str]:
    """The ids of the methods that a refund may go to, the default first."""
    by_target = {
        "original": original_methods(order),
        "gift_card": [method.id for method in order.customer.payment_methods if method.source == "gift_card"],
        "store_credit": [STORE_CREDIT],
    }
    return list(dict.fromkeys(method_id for target in rules.to for method_id in by_target[target]))


def is_store_credit(method_id: str) -> bool:
    return folded(method_id) in (folded(STORE_CREDIT), folded(GIFT_CREDIT))


def plan_refund(rules: Refunds, order: Order, amount: Decimal, method_id: str | None) -> tuple[Transfer, ...]:
    allowed = refund_destinations(rules, order)
    chosen = (
        STORE_CREDIT if method_id and is_store_credit(method_id) else method_id or next(iter(allowed), "")
    )
    if chosen not in allowed:
        raise Refusal(
            _("A refund can go only to {targets} (rule refunds.to).", targets=refund_targets(rules)),
            f"For this order: {_listing(order, allowed)}. Ask staff which to use.",
        )
    method = order.customer.payment_method(chosen)
    takes_any_amount = chosen not in original_methods(order) or (
        method_id is not None
        and method is not None
        and method.source == "gift_card"
        and method.balance is not None
        and "gift_card" in rules.to
    )
    split = () if takes_any_amount else back_to_origin(order, amount, first=chosen)
    return split or (Transfer(payment_method_id=chosen, amount=amount),)


def check_payer(rules: Payments, order: Order, method_id: str | None, amount: Decimal) -> str:
    """Returns the id of the method that pays the amount or, when that is below zero, receives it."""
    originals = original_methods(order)
    chosen = method_id or next(iter(originals), "")
    method = order.customer.payment_method(chosen)
    if method is None and chosen not in originals:
        known = [method.id for method in order.customer.payment_methods]
        raise Refusal(
            _("That is not one of the customer's payment methods."),
            f"They have: {_listing(order, known)}. Ask staff which to use.",
        )
    if method is None or method.balance is None or amount <= 0:
        return chosen

    if rules.gift_card_cover == "not accepted":
        raise Refusal(
            _(
                "The {method} cannot pay for a change to an order (rule payments.gift_card_cover).",
                method=method.label,
            ),
            "Ask for another payment method.",
        )
    if method.balance < amount:
        raise Refusal(
            _(
                "The {method} holds {balance}, and must cover the whole {amount} "
                "(rule payments.gift_card_cover).",
                method=method.label,
                balance=formatted(method.balance, order.currency),
                amount=formatted(amount, order.currency),
            ),
            "Ask for another payment method.",
        )
    return chosen


def _listing(order: Order, method_ids: list[str]) -> str:
    return "; ".join(f"{each} = {order.customer.method_label(each)}" for each in method_ids) or "none"
