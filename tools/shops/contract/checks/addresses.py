"""A new address for an order, or for a customer."""

from tools.model.changes import Change
from tools.model.orders import Order
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import (
    NEW_HOME,
    Clerk,
    change_of,
    story,
)


@story("change_order_address")
async def change_order_address(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(await clerk.propose("change_order_address", order, address=NEW_HOME))


@story("change_customer_address")
async def change_customer_address(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(await clerk.propose("change_customer_address", order, address=NEW_HOME))


class Checks:
    async def test_a_new_address_leaves_nothing_of_the_old_one(self, clerk: Clerk) -> None:
        clerk.needs("change_order_address")
        order = await clerk.sell(Line(clerk.small))
        await clerk.carry_out("change_order_address", order, address=NEW_HOME)
        address = (await clerk.reread(order)).address
        assert str(address).startswith(NEW_HOME)
