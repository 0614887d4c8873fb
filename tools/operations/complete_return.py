import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from tools.core.context import Context
from tools.core.forms import Form, choice
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField, Option
from tools.core.rows import NO_MONEY, case_line, left_owing, refund_sentence
from tools.model.changes import OrderChange
from tools.model.orders import GIFT_CREDIT, Case, CaseKind, Order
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


_BROKEN = re.compile(r"damag|broke|smash|crack|fault|defect|torn|损坏|破|坏", re.IGNORECASE)
_CONDITIONS = {True: _("Fit to sell: goes back into stock"), False: _("Not fit to sell: written off")}
_NONE_OPEN = _("Order {order} has no open return or exchange.")
_TITLES: dict[CaseKind, Text] = {
    "return": _("Complete return {reference} of order {order}"),
    "exchange": _("Complete exchange {reference} of order {order}"),
    "replacement": _("Complete replacement {reference} of order {order}"),
    "refund": _("Complete refund {reference} of order {order}"),
}


def _check_open(context: Context, order: Order) -> None:
    if not any(case.is_open for case in order.cases):
        raise Refusal(_NONE_OPEN.filled(order=order.id))


def _restocks(context: Context, case: Case) -> bool:
    return context.shop.abilities.restocks and case.kind != "refund"


async def _case_input(form: Form) -> list[FormField]:
    """A blank form asks which return, and a card's what state the goods are in."""
    order = form.order
    if not form.change:
        cases = [Option(value=c.reference, label=case_line(order, c)) for c in order.cases if c.is_open]
        return [choice("reference", _("Goods that came back"), cases)]
    if not _restocks(form.context, _open_case(order, form.change.reference)):
        return []
    options = tuple(Option(value=str(each).lower(), label=label) for each, label in _CONDITIONS.items())
    chosen = str(form.change.restock).lower()
    return [FormField(name="restock", label=_("Condition"), kind="one", options=options, values=(chosen,))]


@operation(
    change=CompleteReturn,
    button=_("Complete the return"),
    position=30,
    asked_by="complete|finish|pay|release|refund|完成|退款",
    done=_("The return of order {order} is completed."),
    counts_as=("return", "receive", "complete", "refund"),
    check_open=_check_open,
    form=[_case_input],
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
    case = _open_case(order, reference)
    if case.obstacle:
        raise Refusal(case.obstacle)
    amount = total(refund.amount for refund in case.refunds)
    if amount or case.kind == "exchange":
        check_undisputed(order)
    restocks = _restocks(context, case)
    if restock is None or not restocks:
        restock = not (restocks and _BROKEN.search(case.reason or ""))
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
            *([Detail(label=_("Condition"), value=_CONDITIONS[restock])] if restocks else []),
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


def _open_case(order: Order, reference: str | None) -> Case:
    open_cases = [case for case in order.cases if case.is_open]
    if not open_cases:
        done = (
            _("{reference} is already completed.", reference=order.cases[-1].reference) if order.cases else ""
        )
        raise Refusal(joined([_NONE_OPEN.filled(order=order.id), done]))
    meant = [
        case for case in open_cases if not reference or case.reference.casefold() == reference.casefold()
    ]
    if len(meant) != 1:
        listing = "; ".join(case_line(order, case) for case in open_cases)
        raise Refusal(
            _(
                "I need to know which return is meant. Open on order {order}: {cases}.",
                order=order.id,
                cases=listing,
            ),
            "Call again with its reference. If it is unclear which, ask.",
        )
    return meant[0]
