import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from tools.core.context import Context
from tools.core.forms import Form, flag_field
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField
from tools.core.rows import NO_MONEY, left_owing, refund_sentence
from tools.model.changes import OrderChange
from tools.model.orders import GIFT_CREDIT, Case, CaseKind, Order
from tools.proposals.open_cases import case_field, case_meant, open_cases
from tools.rules.eligibility import check_undisputed
from tools.rules.payments import check_payer
from tools.values.money import ZERO, formatted, total
from tools.values.result import Refusal
from tools.values.text import Text, _, all_of, joined
from tools.values.wording import counted


class CompleteReturn(OrderChange, frozen=True):
    kind: Literal["complete_return"] = "complete_return"
    reference: str
    restock: bool = True  # False writes the goods off


# Only what the card starts from when nobody has said. The card tells so, and its form asks.
_BROKEN = re.compile(r"\b(?:damag|broke|smash|crack|fault|defect|torn)|破|坏", re.IGNORECASE)
_CONDITIONS = {True: _("Fit to sell: goes back into stock"), False: _("Not fit to sell: written off")}
_TITLES: dict[CaseKind, Text] = {
    "return": _("Complete return {reference} of order {order}"),
    "exchange": _("Complete exchange {reference} of order {order}"),
    "replacement": _("Complete replacement {reference} of order {order}"),
    "refund": _("Complete refund {reference} of order {order}"),
}


def _check_open(context: Context, order: Order) -> None:
    open_cases(order)


def _restocks(context: Context, case: Case) -> bool:
    return context.shop.abilities.restocks and case.kind != "refund"


async def _case_input(form: Form) -> list[FormField]:
    """A blank form asks which return, and leaves the goods' state for whoever has them in hand."""
    order, change = form.order, form.change
    fields = [] if change else [case_field(_("Goods that came back"), order)]
    cases = [case_meant(order, change.reference)] if change else open_cases(order)
    if any(_restocks(form.context, case) for case in cases):
        fields.append(flag_field("restock", _("Condition"), _CONDITIONS, change.restock if change else None))
    return fields


@operation(
    change=CompleteReturn,
    button=_("Complete the return"),
    position=30,
    asked_by="complete|finish|pay|release|refund|完成|退款",
    done=_("The return of order {order} is completed."),
    counts_as=("return", "receive", "complete", "refund"),
    check_open=_check_open,
    form=[_case_input],
    staff_only=True,
)
async def complete_return(
    context: Context,
    order: Order,
    reference: Annotated[
        str | None, Field(description="The return's reference, if several are open.")
    ] = None,
    restock: Annotated[
        bool | None, Field(description="False if the goods are not fit to sell. Only if staff say.")
    ] = None,
) -> Draft:
    """Propose to finish an open return or exchange whose goods are back: pays the refund or releases the
    new items.
    """
    case = case_meant(order, reference)
    if case.obstacle:
        raise Refusal(case.obstacle)
    amount = total(refund.amount for refund in case.refunds)
    if amount or case.kind == "exchange":
        check_undisputed(order)
    restocks = _restocks(context, case)
    is_presumed = restock is None
    if restock is None or not restocks:
        restock = not (restocks and _BROKEN.search(case.reason or ""))
    condition = _CONDITIONS[restock]
    if is_presumed:
        condition = joined([condition, _("Presumed, as nobody has said. Edit changes it.")], "lines")
    money = refund_sentence(order, case.refunds, now=True) if case.refunds else NO_MONEY
    if case.charge:
        amount, method_id = case.charge.amount, case.charge.payment_method_id
        check_payer(context.rules.payments, order, method_id, amount)
        owed, method = formatted(amount, order.currency), order.customer.method_label(method_id)
        charged = _("Charges {amount} to {method} now.", amount=owed, method=method)
        money = charged if context.shop.abilities.charges else left_owing(owed)
    outcome = _("completed")
    if case.kind == "exchange":
        # Opening it counted only the price difference.
        released = max(case.new_items_value, await _list_value(context, order, case.new_item_ids))
        amount, worth = max(amount, released), formatted(released, order.currency)
        if case.charge and not context.shop.abilities.charges:
            money = joined([money, _("Goods worth {amount} are due once it is paid.", amount=worth)])
        else:
            money = joined([money, _("Goods worth {amount} are released.", amount=worth)])
            outcome = _("completed, and the new items are released")
    is_refund = case.kind == "refund"
    return Draft(
        CompleteReturn(order_id=order.id, reference=case.reference, restock=restock),
        title=_TITLES[case.kind].filled(reference=case.reference, order=order.id),
        details=[
            Detail(
                label=_("Items") if is_refund else _("Goods that came back"),
                value=all_of(counted(order.names(case.item_ids))),
                goods=True,
            ),
            *([Detail(label=_("Condition"), value=condition)] if restocks else []),
            Detail(label=_("Stage"), before=_("open"), value=outcome),
        ],
        amount=amount,
        money=money,
        rule=_("A refund that failed can be sent again.")
        if is_refund
        else _("A return or exchange is completed once its goods are back. Approve only if they are."),
        counts_as=() if case.kind == "return" else ("exchange", "receive", "complete"),
        basis=[f"{each.amount:.3f} {each.payment_method_id}" for each in case.refunds],
        gift=any(refund.payment_method_id == GIFT_CREDIT for refund in case.refunds),
        counted_before=case.kind == "return" and case.opened_by_card,
    )


async def _list_value(context: Context, order: Order, item_ids: Sequence[str]) -> Decimal:
    """Today's. A free sample's exchange was agreed at nothing, and still takes goods out of the shop."""
    if order.currency != context.shop.currency:
        return ZERO
    products = [(await context.shop.get_product(each), each) for each in item_ids]
    return total(
        variant.price for product, each in products if product and (variant := product.variant(each))
    )
