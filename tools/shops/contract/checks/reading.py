"""Products, orders and customers."""

from collections import Counter

from tools.model.shop import CustomerQuery
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import (
    HOME,
    PRICES,
    Clerk,
    moved,
    unique_word,
)


class Checks:
    async def test_products_are_found_by_id_by_variant_and_by_name(self, clerk: Clerk) -> None:
        shop, product = clerk.shop, clerk.product
        assert await shop.check()
        assert {each.options["Size"]: each.price for each in product.variants if each.available} == PRICES
        assert await shop.get_product(clerk.large) == product
        assert (await shop.search_products(product.name.upper(), 5))[0] == product
        assert product.name in await shop.vocabulary()

    async def test_what_does_not_exist_is_not_an_error(self, clerk: Clerk) -> None:
        shop = clerk.shop
        order = await clerk.sell(Line(clerk.small))
        for order_id in ("#987654321", f"{order.id}0000", "#NO-SUCH-123"):
            assert await shop.get_order(order_id) is None
        for odd in ("987654321", "nobody@example.com", "../orders", 'a" OR *:* \\', "%"):
            assert await shop.get_customer(odd) is None
            assert await shop.get_product(odd) is None
            assert await shop.customer_orders(odd) == []
            assert await shop.find_customers(CustomerQuery(email=odd), 5) == []
        assert await shop.search_products(unique_word(), 5) == []

    async def test_an_order_and_its_customer_read_as_they_were_placed(self, clerk: Clerk) -> None:
        shop, email, surname = clerk.shop, f"{unique_word()}@example.com", unique_word().title()
        buyer = {"email": email, "name": f"Ingrid {surname}"}
        first = await clerk.sell(Line(clerk.small), **buyer)
        order = await clerk.sell(Line(clerk.small, 2), Line(clerk.large), **buyer)

        assert (order.state, order.currency, order.cases) == ("pending", shop.currency, ())
        assert Counter(item.item_id for item in order.items) == {clerk.small: 2, clerk.large: 1}
        assert {(item.product_id, item.name) for item in order.items} == {
            (clerk.product.id, clerk.product.name)
        }
        assert {item.options["Size"] for item in order.items} == {"S", "L"}
        assert order.address.model_copy(update={"country": HOME.country}) == HOME
        assert order.placed_at and order.placed_at.tzinfo
        assert moved(order, "payment") == order.total

        customer = await shop.get_customer(order.customer.id)
        assert customer and (customer.email, customer.name) == (email, buyer["name"])
        assert [each.id for each in await shop.customer_orders(customer.id)] == [order.id, first.id]
        for query in (
            CustomerQuery(email=email.upper()),
            CustomerQuery(name=f"ingrid {surname.lower()}", postcode=HOME.zip),
        ):
            assert [each.id for each in await shop.find_customers(query, 5)] == [customer.id]
        for query in (CustomerQuery(email=email[1:]), CustomerQuery(name=surname, postcode="10001")):
            assert await shop.find_customers(query, 5) == []

    async def test_a_guest_is_served_like_anyone_else(self, clerk: Clerk) -> None:
        email = f"{unique_word()}@example.com"
        order = await clerk.sell(Line(clerk.small, delivered=1), guest=True, email=email)
        assert (order.customer.name, order.customer.email) == ("Ingrid Okafor", email)
        (found,) = await clerk.shop.find_customers(CustomerQuery(email=email), 5)
        assert found.id == order.customer.id
        assert await clerk.shop.get_customer(found.id)
        assert [each.id for each in await clerk.shop.customer_orders(found.id)] == [order.id]
        clerk.needs("return_items")
        await clerk.carry_out("return_items", order, item_ids=[clerk.small])
        assert (await clerk.reread(order)).cases[0].item_ids == (clerk.small,)
