from typing import Literal

from tools.core.context import Context
from tools.core.forms import Form
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField
from tools.core.rows import NO_MONEY, destinations
from tools.model.changes import OrderChange
from tools.model.orders import Order
from tools.proposals.open_cases import case_field, case_meant, open_cases
from tools.rules.settings import SHIPPED, StateRule
from tools.values.result import Refusal
from tools.values.text import _, all_of, joined
from tools.values.wording import counted

_KINDS = ("return", "exchange")


class CancelReturn(OrderChange, frozen=True):
    """Once it is carried out, the case is no longer among the order's."""

    kind: Literal["cancel_return"] = "cancel_return"
    reference: str


def _check_open(context: Context, order: Order) -> None:
    open_cases(order, _KINDS)


async def _case_input(form: Form) -> list[FormField]:
    return [] if form.change else [case_field(_("Return to call off"), form.order, _KINDS)]


@operation(
    change=CancelReturn,
    button=_("Call off the return"),
    position=35,
    asked_by="call.{0,30}off|(?:cancel|void|undo|withdraw).{0,30}(?:return|exchange|label)|keep|取消退|取消换|不退",
    done=_("The return of order {order} is called off."),
    counts_as=("cancel",),
    states=StateRule(
        _("a return can be called off"),
        _("A return can be called off when the order is {state}."),
        default=SHIPPED,
        possible=SHIPPED,
        strict=(),
    ),
    check_open=_check_open,
    form=[_case_input],
)
async def cancel_return(context: Context, order: Order, reference: str | None = None) -> Draft:
    """Propose to call off an open return or exchange."""
    case = case_meant(order, reference, _KINDS)
    if case.stage == "received":
        raise Refusal(
            _("The goods of {reference} are back, so it cannot be called off.", reference=case.reference),
            "Offer complete_return.",
        )
    details = [
        Detail(label=_("Items"), value=all_of(counted(order.names(case.item_ids))), goods=True),
        Detail(label=_("Stage"), before=_("open"), value=_("called off")),
    ]
    if case.stage == "in transit":
        details.append(Detail(label=_("Note"), value=_("The goods are already on their way back.")))
    if context.shop.abilities.labels:
        voided = _("Voids {number}", number=case.label.tracking_number) if case.label else None
        details.append(Detail(label=_("Return label"), value=voided or _("Voids one, if it was bought")))
    promised = _("The promised refund of {refunds} is dropped.", refunds=destinations(order, case.refunds))
    title = (
        _("Call off return {reference} of order {order}")
        if case.kind == "return"
        else _("Call off exchange {reference} of order {order}")
    )
    return Draft(
        CancelReturn(order_id=order.id, reference=case.reference),
        title=title.filled(reference=case.reference, order=order.id),
        details=details,
        money=joined([NO_MONEY, promised if case.refunds else None]),
        rule=_("A return or exchange can be called off until its goods are back."),
        basis=[case.stage],
        gift=order.gift,
    )
