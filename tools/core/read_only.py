"""A shop with its write methods taken away, for tools, or refused, for the operator's read-only setting."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from tools.model.changes import Change
from tools.model.orders import Order
from tools.model.shop import Abilities, Receipt, Shop, ShopReader, ShopRefused
from tools.values.text import _

READ_ONLY = _("I am set to read-only (COUNTERSIGN_READ_ONLY), so I can look things up but change nothing.")


class _Reads:
    def __init__(self, shop: ShopReader) -> None:
        self._currency: Callable[[], str] = lambda: shop.currency
        self._abilities: Callable[[], Abilities] = lambda: shop.abilities
        self.get_order = shop.get_order
        self.get_customer = shop.get_customer
        self.find_customers = shop.find_customers
        self.customer_orders = shop.customer_orders
        self.get_product = shop.get_product
        self.search_products = shop.search_products
        self.quote_refund = shop.quote_refund
        self.quote_swap = shop.quote_swap
        self.search_orders = getattr(shop, "search_orders", None)

    @property
    def currency(self) -> str:
        return self._currency()

    @property
    def abilities(self) -> Abilities:
        return self._abilities()


def read_only(shop: ShopReader) -> ShopReader:
    return _Reads(shop)


async def _no_swap(order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
    """To price one, a shop may open a draft."""
    raise ShopRefused(READ_ONLY)


class WritesRefused(_Reads):
    """It holds no way to the connector's `apply`, so a card from before the setting fails too."""

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self.check = shop.check
        self.find_receipt = shop.find_receipt
        self.vocabulary = shop.vocabulary
        self.close = shop.close
        self.quote_swap = _no_swap

    @property
    def abilities(self) -> Abilities:
        return replace(super().abilities, read_only=True)

    async def apply(self, action_id: str, change: Change) -> Receipt:
        raise ShopRefused(READ_ONLY)
