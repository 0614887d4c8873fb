"""An order's card reaches everything that can be done to the order."""

import pytest

from bot.toolbox.tool_runner import Nobody
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, PENDING, SHIPPED
from tools import OPERATIONS


@pytest.mark.parametrize("order_id", [PENDING, SHIPPED, DELIVERED])
async def test_every_open_operation_has_a_button_there_or_on_the_customers_card(desk, bots, shop, order_id):
    context, order = (
        bots.running[0].services.tool_runner.context("", Nobody()),
        await shop.get_order(order_id),
    )
    its = {
        name for name, each in OPERATIONS.items() if each.about == "order" and each.is_open(context, order)
    }
    theirs = {name for name, each in OPERATIONS.items() if each.about == "customer"}

    card = await desk.command_answer(f"/cs order {order_id}", AGENT)
    customer = await desk.command_answer(f"/cs {card.buttons['desk_look:customer']['value']}", AGENT)

    assert its and {f"desk_operate:{name}" for name in its} <= card.buttons.keys()
    assert {f"desk_operate:{name}" for name in theirs} <= customer.buttons.keys()
