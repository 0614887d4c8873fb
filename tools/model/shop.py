"""What a shop's connector provides. Tools get the reading half only."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol, runtime_checkable

from pydantic import BaseModel

from tools.model.changes import Change, Movement
from tools.model.orders import Customer, Label, Order, Product, RefundStatus
from tools.values.text import StoredText


class ShopUnavailable(Exception):
    """The shop gave no usable answer. After a write, this means that the outcome is unknown."""


class ShopRefused(Exception):
    """The shop said no and changed nothing. The text is a sentence for staff, without personal data."""


class ShopNeedsFix(ShopRefused, ShopUnavailable):
    """A setting, a key or a permission is wrong, so asking again is useless. Nothing was changed.

    The text names the cause and the fix. It is shown to staff, so it holds no secret and no personal data.
    """


class Receipt(BaseModel, frozen=True):
    reference: str  # such as the return's id
    summary: StoredText  # a sentence without personal data
    unfinished: bool = False  # only a part took effect; the summary says which, and what is left to do
    refund: RefundStatus | None = None  # of the money that went back. While "sent", it is asked for again
    movements: tuple[Movement, ...] | None = None  # None: those of the change, unless it is unfinished
    pay_link: str | None = None  # where the customer pays what they now owe
    voucher: str | None = None  # a code that can be spent. It is kept sealed, and only the card shows it


@dataclass(frozen=True)
class Abilities:
    changes: frozenset[str]  # the kinds of change that `apply` takes
    notifies_customers: bool | None  # whether the shop tells a customer of a change; None is unknown
    charges: bool = False  # it can take a price difference itself; otherwise the customer is left owing it
    invoices: bool = False  # it sends its own invoice or gives a pay link for what added items cost
    store_credit: bool = False  # it can refund to store credit and gift cards, not only to what paid
    silent_changes: frozenset[str] = frozenset()  # kinds that it tells no customer of, even if it notifies
    changes_country: bool = True  # an order's new address may be in another country
    one_address: bool = False  # a replacement goes to the order's address, so another one changes that
    restocks: bool = False  # it heeds `CompleteReturn.restock`
    free_beside_codes: bool = True  # it can add a free item to an order that has a discount code
    return_fees: bool = False  # it heeds `ReturnItems.fee`
    exchanges_products: bool = False  # an exchange's new item may be of another product
    waives_differences: bool = False  # it heeds `ExchangeItems.waived`
    varies_replacements: bool = False  # it heeds `ReplaceItems.new_item_ids` and `address`
    labels: bool = False  # a label service is configured. Set by the operator, never by a connector
    address_moves_tax: bool = False  # it works the tax out anew when an order's address changes
    time_zone: str = "UTC"  # the shop's own, in which days are counted
    history_days: int | None = None  # `customer_orders` looks no further back than this,
    history_orders: int | None = None  # and gives no more orders than this
    finds_orders: bool = False  # it has `OrderSearch.search_orders`
    read_only: bool = False  # set by the operator, never by a connector
    # Kinds for which the shop takes the action id as an idempotency key: even two calls at once act once.
    idempotent_changes: frozenset[str] = frozenset()


@dataclass(frozen=True)
class CustomerQuery:
    """A customer matches when every given field does. A name may be a part of theirs, in any case."""

    email: str | None = None
    phone: str | None = None
    name: str | None = None
    postcode: str | None = None


class ShopReader(Protocol):
    """None and [] mean "there is none". Trouble raises `ShopUnavailable` or `ShopNeedsFix`."""

    @property
    def currency(self) -> str:
        """Of products' prices and of the approval limit. It need not be known before `check`."""

    @property
    def abilities(self) -> Abilities: ...

    async def get_order(self, order_id: str) -> Order | None:
        """`order_id` is as `normalize_order_id` gives it, and so is the `id` of the order."""

    async def get_customer(self, customer_id: str) -> Customer | None:
        """Takes the id of any order's customer, a guest's too."""

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]: ...

    async def customer_orders(self, customer_id: str) -> list[Order]:
        """Newest first."""

    async def get_product(self, product_id: str) -> Product | None:
        """By its own id or by that of one of its variants."""

    async def search_products(self, query: str, limit: int) -> list[Product]:
        """Best match first."""

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        """What the shop would pay back for these units, with its taxes and discounts, and no shipping.

        Here and in `quote_swap`, the ids are line ids where a variant stands in several of the order's lines.
        """

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        """The price difference, with the shop's taxes and discounts. Above zero, the customer pays.

        With no `item_ids`, it is what adding the new items costs.
        """


@runtime_checkable
class TakesLabels(Protocol):
    """Optional. Labels are bought and voided for every shop; this lets the shop's own admin show them."""

    async def attach_label(self, order_id: str, reference: str, label: Label) -> None:
        """To the open return or exchange. Called again, it adds no second one. It tells no customer."""


class Shop(ShopReader, Protocol):
    async def check(self) -> str:
        """Reach the shop, prove the credentials and learn the currency. Returns a line that describes it."""

    async def apply(self, action_id: str, change: Change) -> Receipt:
        """Make the change once. Called again, it finishes what is left or gives the same reference back.

        `ShopRefused` promises that nothing took effect. Once a step has, a refusal of the next one is an
        `unfinished` receipt. A draft has no effect, but one left behind must not block a later change.
        """

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        """Changes nothing. None when the action has had no effect; `ShopUnavailable` when that is unknown."""

    async def vocabulary(self) -> set[str]:
        """Product, category, tag, brand and carrier names and option values. None is personal data."""

    async def close(self) -> None: ...
