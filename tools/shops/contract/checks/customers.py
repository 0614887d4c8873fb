"""A customer's name, email and phone."""

from tools.model.changes import Change
from tools.model.orders import Order
from tools.model.shop import CustomerQuery
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import Clerk, change_of, story, unique_word


@story("change_customer_details")
async def change_customer_details(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium))
    return order, change_of(await clerk.propose("change_customer_details", order, name="Ingrid Lindqvist"))


class Checks:
    async def test_a_customer_is_found_by_their_new_email(self, clerk: Clerk) -> None:
        clerk.needs("change_customer_details")
        order, email = await clerk.sell(Line(clerk.medium)), f"{unique_word()}@example.com"
        await clerk.carry_out("change_customer_details", order, email=email)
        (found,) = await clerk.shop.find_customers(CustomerQuery(email=email), 2)
        assert (found.id, found.name) == (order.customer.id, order.customer.name)
