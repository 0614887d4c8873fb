"""What holds for the whole store: its currency, how it names orders, and what the app may do."""

from contextlib import suppress
from time import monotonic

from tools.model.shop import ShopUnavailable
from tools.shops.shopify import faults
from tools.shops.shopify.client import Client, Json
from tools.shops.shopify.documents import API_VERSION
from tools.shops.shopify.records import Store
from tools.values.text import all_of

READ_SCOPES = ("read_orders", "read_returns", "read_customers", "read_products")
ALL_ORDERS = "read_all_orders"
DAYS_SHOWN = 60  # without it
# Shopify shows the fulfilment orders of the scopes that are held, and leaves the others out.
WAREHOUSE_SCOPES = ("read_merchant_managed_fulfillment_orders", "read_third_party_fulfillment_orders")
LOCATIONS = "read_locations"
GIFT_CARDS = "write_gift_cards"
SCOPES_KEPT_SECONDS = 15 * 60


def scopes_in(answer: Json) -> set[str]:
    held = {each["handle"] for each in answer["currentAppInstallation"]["accessScopes"]}
    return held | {scope.replace("write_", "read_") for scope in held}


class StoreFacts:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.known: Store | None = None
        self.scopes: set[str] = set()
        self._read_at = monotonic()

    @property
    def gives_credit(self) -> bool:
        """Customers can spend store credit only from Shopify's current kind of account."""
        accounts = self.known and self.known.customer_accounts_v2["customerAccountsVersion"]
        return GIFT_CARDS in self.scopes and accounts == "NEW_CUSTOMER_ACCOUNTS"

    async def get(self) -> Store:
        if self.known is None:
            await self.check()
        elif monotonic() - self._read_at > SCOPES_KEPT_SECONDS:
            await self._read_scopes_again()
        assert self.known
        return self.known

    async def _read_scopes_again(self) -> None:
        """So that a scope which was granted since is offered without a restart."""
        self._read_at = monotonic()
        self._client.discard_token()
        with suppress(ShopUnavailable):
            self.scopes = scopes_in(await self._client.query("shop"))

    async def check(self) -> str:
        answer = await self._client.query("shop")
        scopes = scopes_in(answer)
        if missing := [scope for scope in READ_SCOPES if scope not in scopes]:
            self._client.discard_token()
            raise faults.missing_scopes(missing)
        store = Store.read(answer["shop"])
        try:
            await self._client.query("protected_data")
        except faults.DataWithheld:
            self._client.discard_token()
            raise faults.data_withheld(store.plan["publicDisplayName"]) from None
        self.known, self.scopes = store, scopes
        line = f"Shopify store {store.name}, in {store.currency_code}, API {API_VERSION}."
        if ALL_ORDERS not in scopes:
            line += f" Without {ALL_ORDERS}, orders over {DAYS_SHOWN} days old are hidden."
        if missing := [scope for scope in WAREHOUSE_SCOPES if scope not in scopes]:
            line += f" Without {all_of(missing)}, a hold or a warehouse's work on part of an order is missed."
        if LOCATIONS not in scopes:
            line += f" Without {LOCATIONS}, returned goods are not restocked."
        if GIFT_CARDS not in scopes:
            line += f" Without {GIFT_CARDS}, there is no store credit and a returned gift refunds its buyer."
        elif not self.gives_credit:
            line += " With legacy customer accounts, there is no store credit."
        return line
