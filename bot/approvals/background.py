"""What a money card says of its customer. It informs the click, and is no part of the terms."""

import asyncio

from bot.approvals.record import Details
from bot.toolbox.tool_runner import Nobody, ToolRunner
from tools import ShopRefused, ShopUnavailable
from tools.lookups.standing import standing
from tools.values.text import _

READ_SECONDS = 6


async def with_history(details: Details, runner: ToolRunner) -> Details:
    """Staff read a card out to whoever asked, so a gift's says nothing of its buyer."""
    proposal, shop = details.proposal, runner.context("", Nobody()).shop
    if not (proposal.amount.amount and proposal.customer.id) or proposal.gift:
        return details
    try:
        async with asyncio.timeout(READ_SECONDS):
            orders = await shop.customer_orders(proposal.customer.id)
            if proposal.order_id and all(each.id != proposal.order_id for each in orders):
                orders = [*orders, *filter(None, [await shop.get_order(proposal.order_id)])]
    except (ShopUnavailable, ShopRefused, TimeoutError):
        return details.model_copy(update={"history": _("I could not read this customer's orders.")})
    if any(each.gift and each.id == proposal.order_id for each in orders):
        return details
    return details.model_copy(update={"history": standing(orders, shop.abilities), "with_notes": True})
