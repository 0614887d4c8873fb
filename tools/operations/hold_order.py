from typing import Literal

from tools.core.arguments import Reason
from tools.core.context import Context
from tools.core.forms import text_input
from tools.core.operation import Draft, operation
from tools.core.rows import reason_details
from tools.model.changes import OrderChange
from tools.model.orders import Order
from tools.rules.ledger import unshipped_items
from tools.rules.settings import UNSHIPPED, StateRule
from tools.values.result import Refusal
from tools.values.text import _


class HoldOrder(OrderChange, frozen=True):
    kind: Literal["hold_order"] = "hold_order"
    reason: str


def _check_open(context: Context, order: Order) -> None:
    if order.on_hold:
        raise Refusal(_("Order {order} is already on hold.", order=order.id))
    if order.state not in UNSHIPPED and not unshipped_items(order):
        raise Refusal(_("Nothing in order {order} is still waiting to be shipped.", order=order.id))


@operation(
    change=HoldOrder,
    button=_("Hold"),
    position=72,
    asked_by="hold|pause|暂停|暂缓",
    done=_("Order {order} is on hold."),
    states=StateRule(
        _("an order can be put on hold"),
        _("An order can be put on hold when the order is {state}."),
        default=(*UNSHIPPED, "processed", "partly delivered"),
        possible=(*UNSHIPPED, "processed", "partly delivered"),
        strict=(),
    ),
    check_open=_check_open,
    form=[text_input("reason", _("Reason"))],
)
async def hold_order(context: Context, order: Order, reason: Reason) -> Draft:
    """Propose to stop an order from shipping until it is released."""
    _check_open(context, order)
    return Draft(
        HoldOrder(order_id=order.id, reason=reason),
        title=_("Hold order {order}", order=order.id),
        details=reason_details(reason),
        conditions=[_("It stays on hold until someone releases it.")],
    )
