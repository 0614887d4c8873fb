"""The parts that proposals share. Nothing here may depend on the clock, on stock or on a balance."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from tools.core.context import Context
from tools.core.proposal import Detail, FormField, Party, Proposal
from tools.model.changes import Change
from tools.model.orders import Case, Customer, Item, Order, RefundStatus, Transaction, Transfer
from tools.rules.ledger import earlier_refunds, line_ids, unexplained_refunds
from tools.values.money import Money, formatted
from tools.values.postal import Address
from tools.values.text import all_of
from tools.values.wording import counted, day

_REFUND_STATES: dict[RefundStatus, str] = {
    "settled": "",
    "sent": " (sent, not settled)",
    "failed": " (failed)",
    "manual": " (recorded, to be paid by hand)",
}


def party(customer: Customer) -> Party:
    return Party(id=customer.id, name=customer.name, email=customer.email, phone=customer.phone)


def order_proposal(
    context: Context,
    order: Order,
    change: Change,
    *,
    title: str,
    details: Sequence[Detail],
    amount: Decimal,
    money: str,
    rule: str,
    form: Sequence[FormField] = (),
    needs_approver: str | None = None,
    exception: str | None = None,
    gift: bool = False,
    counted_before: bool = False,
    basis: Sequence[str] = (),
) -> Proposal:
    """`basis` is what else must stay as it is for the card to hold."""
    if change.kind != "change_order_address":
        refunds = earlier_refunds(order)
        lines = "\n".join(_refund_line(order, row) for row in refunds)
        details = [*details, *([Detail(label="Earlier refunds", value=lines)] if refunds else [])]
        # A refund that one of our cards made shows in the amounts, so it voids no other card by itself.
        if outside := unexplained_refunds(order):
            basis = [*basis, f"{outside:.3f} refunded outside"]
            needs_approver = needs_approver or (
                f"{formatted(outside, order.currency)} of this order was refunded without a card."
            )
    if exception:
        needs_approver = needs_approver or "It is an exception to a rule."
    if order.currency != context.shop.currency and amount:
        needs_approver = needs_approver or (
            f"The order is in {order.currency}, and the approval limit is in {context.shop.currency}."
        )
    return Proposal(
        change=change,
        title=title,
        order_id=order.id,
        customer=party(order.customer),
        details=tuple(details),
        amount=Money(amount=amount, currency=order.currency),
        money=money,
        # A message about a gift would go to its buyer.
        notifies_customer=context.shop.abilities.notifies_customers
        and change.kind not in context.shop.abilities.silent_changes
        and not gift,
        rule=rule,
        needs_approver=needs_approver,
        exception=exception,
        changes_address=change.kind == "change_order_address",
        counted_before=counted_before,
        gift=gift,
        form=tuple(form),
        basis=tuple(basis),
    )


def _refund_line(order: Order, row: Transaction) -> str:
    line = destinations(order, [row]) + (f" on {day(row.at)}" if row.at else "")
    return line + _REFUND_STATES[row.status]


def priced(item: Item, order: Order) -> str:
    return f"{item.label}, {formatted(item.price, order.currency)}"


def items_detail(order: Order, items: Sequence[Item], label: str = "Items") -> Detail:
    units = Counter(priced(item, order) for item in items)
    lines = (line if count == 1 else f"{count} × {line} each" for line, count in units.items())
    return Detail(label=label, value="\n".join(lines))


def reason_details(reason: str | None) -> list[Detail]:
    return [Detail(label="Reason", value=reason)] if reason else []


def address_details(old: Address | None, new: Address) -> tuple[Detail, ...]:
    if new == old:
        return Detail(label="Address", value=str(new)), Detail(
            label="Note", value="This is already the address."
        )
    return (Detail(label="Address", before=str(old or "none"), value=str(new)),)


def destinations(order: Order, refunds: Sequence[Transfer]) -> str:
    """Such as "$20.00 to PayPal and $5.00 to gift card"."""
    return all_of(
        f"{formatted(each.amount, order.currency)} to {order.customer.method_label(each.payment_method_id)}"
        for each in refunds
    )


def refund_sentence(order: Order, refunds: Sequence[Transfer], when: str) -> str:
    if not any(refund.amount for refund in refunds):
        return "No money moves: nothing that was paid is left to refund."
    by_hand = [each for each in refunds if order.customer.is_manual(each.payment_method_id)]
    paid = [each for each in refunds if each not in by_hand]
    sentences = [f"Refunds {destinations(order, paid)} {when}."] if paid else []
    if by_hand:
        sentences.append(f"Records a refund of {destinations(order, by_hand)} {when}. Pay it by hand.")
    return " ".join(sentences)


def left_owing(amount: str) -> str:
    return f"No money moves. The customer will owe the difference of {amount}: collect it in the shop."


def case_line(order: Order, case: Case) -> str:
    line = f"{case.reference}: {case.kind} of {all_of(counted(order.names(case.item_ids)))}"
    return f"{line} on {day(case.opened_at)}" if case.opened_at else line


def same_item_cases(order: Order, item_ids: Sequence[str]) -> list[str]:
    """As a card's basis, they make the second of two cards for one of two like units go stale."""
    return [case.reference for case in order.cases if set(item_ids) & set(case.item_ids)]


def same_item_details(order: Order, item_ids: Sequence[str]) -> list[Detail]:
    lines = [case_line(order, case) for case in order.cases if set(item_ids) & set(case.item_ids)]
    return [Detail(label="Earlier, for the same item", value="\n".join(lines))] if lines else []


def same_product_units(order: Order, items: Sequence[Item]) -> list[Item]:
    """A swap before shipping leaves no case behind, so here the order's units make a second card go stale."""
    units = Counter(item.product_id for item in order.items)
    several = {item.product_id for item in items if units[item.product_id] > 1}
    return [item for item in order.items if item.product_id in several]


def units_of(order: Order, items: Sequence[Item]) -> dict[str, Any]:
    """The fields by which an `ItemsChange` names these units."""
    item_ids = tuple(item.item_id for item in items)
    return {"order_id": order.id, "item_ids": item_ids, "line_ids": line_ids(order, items)}
