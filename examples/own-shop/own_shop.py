"""A connector for an order system with a small JSON API. Amounts there are in cents."""

from abc import abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeVar

import httpx
from pydantic import Field, HttpUrl
from pydantic_settings import SettingsConfigDict
from skip_delivery import SkipDelivery, Subscription

from tools import (
    OPERATIONS,
    Abilities,
    Address,
    CancelOrder,
    Change,
    ChangeOrderAddress,
    Customer,
    CustomerQuery,
    Item,
    Order,
    OrderChange,
    Parcel,
    PaymentMethod,
    Product,
    Receipt,
    ShopKey,
    ShopNeedsFix,
    ShopRefused,
    ShopSettings,
    ShopUnavailable,
    Transaction,
    Variant,
    Write,
    Writes,
)

Json = dict[str, Any]
C = TypeVar("C", bound=OrderChange)

writes = Writes()

CARD = PaymentMethod(id="card", source="credit_card")
REFUSALS = {
    "not_open": "The order has been shipped or cancelled.",
    "wrong_amount": "That is not what was paid for the order.",
    "not_next": "That is no longer the next delivery.",
}


class Settings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="OWN_SHOP_")

    url: HttpUrl = Field(description="Write the order system's address.")
    key: ShopKey = Field(description="Ask whoever runs the order system for a key.")


def connect() -> "OwnShop":
    """The entry point. It sends nothing yet."""
    return OwnShop(Settings.load())


class OwnShop:
    currency = "USD"

    def __init__(self, settings: Settings, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.abilities = Abilities(changes=writes.kinds, notifies_customers=False)
        headers = {"Authorization": f"Bearer {settings.key.get_secret_value()}"}
        self._http = httpx.AsyncClient(base_url=str(settings.url), headers=headers, transport=transport)

    async def check(self) -> str:
        return f"Our own order system, with {len(await self.find('products'))} products."

    async def close(self) -> None:
        await self._http.aclose()

    async def get_order(self, order_id: str) -> Order | None:
        return next(map(to_order, await self.find("orders", number=order_id.removeprefix("#"))), None)

    async def customer_orders(self, customer_id: str) -> list[Order]:
        return [to_order(row) for row in reversed(await self.find("orders", customer_id=customer_id))]

    async def get_customer(self, customer_id: str) -> Customer | None:
        return next(map(to_customer, await self.find("customers", id=customer_id)), None)

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        given = {name: value for name, value in vars(query).items() if value}
        return [to_customer(row) for row in (await self.find("customers", **given))[:limit]]

    async def get_product(self, product_id: str) -> Product | None:
        found = await self.find("products", id=product_id) or await self.find("products", sku=product_id)
        return next(map(to_product, found), None)

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return [to_product(row) for row in (await self.find("products", name=query))[:limit]]

    async def vocabulary(self) -> set[str]:
        return {row["name"] for row in await self.find("products")}

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        raise ShopRefused("Returns are made in the order system.")

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        raise ShopRefused("Exchanges are made in the order system.")

    async def apply(self, action_id: str, change: Change) -> Receipt:
        return await writes.apply(self, action_id, change)

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        return await writes.find_receipt(self, action_id, change)

    async def find(self, table: str, **filters: str) -> list[Json]:
        rows: list[Json] = (await self.send("GET", table, params=filters))["rows"]
        return rows

    async def send(self, method: str, path: str, **content: Any) -> Json:
        try:
            response = await self._http.request(method, path, **content)
        except httpx.HTTPError as error:
            raise ShopUnavailable(type(error).__name__) from None
        if response.status_code == 401:
            raise ShopNeedsFix("The order system did not accept OWN_SHOP_KEY. Ask for a new key.")
        if response.status_code == 422:
            raise ShopRefused(REFUSALS.get(response.text, "The order system refused."))
        if not response.is_success:
            raise ShopUnavailable(f"HTTP {response.status_code}")
        answer: Json = response.json()
        return answer


class Command(Write[OwnShop, C]):
    """The system keeps the action's id with the command, and runs no second command under it."""

    @abstractmethod
    def command(self) -> Json: ...

    async def apply(self) -> Receipt:
        about = {"key": self.action_id, "number": self.change.order_id.removeprefix("#")}
        return self._receipt(await self.shop.send("POST", "commands", json=self.command() | about))

    async def find_receipt(self) -> Receipt | None:
        return next(map(self._receipt, await self.shop.find("commands", key=self.action_id)), None)

    def _receipt(self, command: Json) -> Receipt:
        done = OPERATIONS[self.change.kind].done
        return Receipt(reference=command["id"], summary=done.filled(order=self.change.order_id))


@writes.handles(CancelOrder)
class Cancel(Command[CancelOrder]):
    def command(self) -> Json:
        return {"do": "cancel", "refund": int(sum(refund.amount for refund in self.change.refunds) * 100)}


@writes.handles(ChangeOrderAddress)
class Redirect(Command[ChangeOrderAddress]):
    def command(self) -> Json:
        return {"do": "redirect", "address": self.change.address.model_dump()}


@writes.handles(SkipDelivery)
class Skip(Command[SkipDelivery]):
    def command(self) -> Json:
        return {"do": "skip", "delivery": self.change.delivery.isoformat()}


def dollars(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def to_customer(row: Json) -> Customer:
    return Customer(id=row["id"], name=row["name"], email=row["email"], payment_methods=(CARD,))


def to_product(row: Json) -> Product:
    variants = (
        Variant(item_id=each["sku"], options=each["options"], price=dollars(each["price"]), available=True)
        for each in row["variants"]
    )
    return Product(id=row["id"], name=row["name"], variants=tuple(variants))


def to_order(row: Json) -> Order:
    items: list[Item] = []
    arrived: list[str] = []
    for line in row["lines"]:
        unit = Item(
            item_id=line["sku"],
            product_id=line["product_id"],
            name=line["name"],
            options=line["options"],
            price=dollars(line["paid_each"]),
        )
        items += [unit] * line["quantity"]
        arrived += [unit.item_id] * line["delivered"]
    state = "delivered" if len(arrived) == len(items) else "partly delivered" if arrived else "pending"
    state = "cancelled" if row["cancelled"] else state
    parcel = Parcel(tracking_numbers=tuple(row["tracking"]), item_ids=tuple(arrived), status="delivered")
    order = Order(
        id=f"#{row['number']}",
        customer=to_customer(row["customer"]),
        status=state,
        state=state,
        currency="USD",
        address=Address(**row["address"]),
        items=tuple(items),
        transactions=tuple(
            Transaction(kind=kind, payment_method_id=CARD.id, amount=dollars(cents))
            for kind, cents in (("payment", row["paid"]), ("refund", row["refunded"]))
            if cents
        ),
        parcels=(parcel,) if arrived else (),
        placed_at=row["placed_at"],
    )
    if "next_delivery" in row:
        return Subscription(**dict(order), next_delivery=row["next_delivery"])
    return order
