"""Looking up an order."""

from tools.core.abilities import possible_rules
from tools.core.arguments import OrderId
from tools.core.context import Context
from tools.core.loading import load_order
from tools.core.tool import tool
from tools.lookups.describe import order_view
from tools.lookups.views import OrderView


@tool(effect="read")
async def get_order(context: Context, order_id: OrderId) -> OrderView:
    """Look up one order: status, customer, address, items with their ids, returns and refunds."""
    return order_view(
        await load_order(context, order_id), possible_rules(context.rules, context.shop.abilities)
    )
