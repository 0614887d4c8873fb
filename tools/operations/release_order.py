from typing import Literal

from tools.core.context import Context
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail
from tools.model.changes import OrderChange
from tools.model.orders import Order
from tools.rules.eligibility import check_undisputed
from tools.rules.settings import SHIPPED, UNSHIPPED, StateRule
from tools.values.result import Refusal
from tools.values.text import _


class ReleaseOrder(OrderChange, frozen=True):
    kind: Literal["release_order"] = "release_order"


def _check_open(context: Context, order: Order) -> None:
    if not order.on_hold:
        raise Refusal(_("Order {order} is not on hold.", order=order.id))
    check_undisputed(order)


@operation(
    change=ReleaseOrder,
    button=_("Release"),
    position=35,
    asked_by="release|unhold|off hold|resume|恢复|放行",
    done=_("Order {order} is no longer on hold."),
    states=StateRule(
        _("a hold can be lifted"),
        _("A hold can be lifted when the order is {state}."),
        default=(*UNSHIPPED, *SHIPPED),
        possible=(*UNSHIPPED, *SHIPPED),
        strict=(),
    ),
    check_open=_check_open,
    staff_only=True,
)
async def release_order(context: Context, order: Order) -> Draft:
    """Propose to lift an order's hold."""
    _check_open(context, order)
    return Draft(
        ReleaseOrder(order_id=order.id),
        title=_("Release order {order}", order=order.id),
        details=[Detail(label=_("Status"), before=_("on hold"), value=_("free to ship"))],
    )
