"""Looking up an order."""

from tools.core.abilities import possible_rules
from tools.core.arguments import OrderId
from tools.core.context import Context
from tools.core.loading import load_order
from tools.core.operation import operations_on
from tools.core.tool import tool
from tools.lookups.describe import order_view
from tools.lookups.views import OrderView
from tools.model.orders import Order


@tool(effect="read")
async def get_order(context: Context, order_id: OrderId) -> OrderView:
    """Look up one order: status, customer, address, items with their ids, returns and refunds."""
    return full_view(context, await load_order(context, order_id))


def full_view(context: Context, order: Order) -> OrderView:
    view = order_view(order, possible_rules(context.rules, context.shop.abilities), context.now)
    open_now = tuple(each.name for each in operations_on("order") if each.is_open(context, order))
    return view.model_copy(update={"open_now": open_now})
