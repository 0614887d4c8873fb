"""Works a shop as the bot does: through the real tools, and then with the change that they propose."""

import secrets
import string
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, cast

import pytest

from tools.core.context import Context
from tools.core.operation import OPERATIONS
from tools.core.proposal import Proposal, ToolCall
from tools.core.read_only import read_only
from tools.model.changes import Change
from tools.model.orders import Order, Product
from tools.model.shop import Receipt
from tools.registry.tools import TOOLS
from tools.rules.settings import Rules
from tools.shops.contract.bench import Bench, CodeBench, Line, OrderSeed
from tools.values.money import total
from tools.values.order_ids import normalize_order_id
from tools.values.postal import Address
from tools.values.result import Failed, Ok, Result

# Awkward on purpose: with a discount, none of them comes to a whole yen.
PRICES = {"S": Decimal(199), "M": Decimal(333), "L": Decimal(451)}
HOME = Address(
    address1="17 Larkspur Lane", address2="Apt 4", city="Madison", state="WI", zip="53703", country="US"
)
NEW_HOME = "58 Juniper Avenue, Portland, OR 97205"


Story = Callable[["Clerk"], Awaitable[tuple[Order, Change]]]
STORIES: dict[str, tuple[str, Story]] = {}


def story(kind: str, name: str | None = None) -> Callable[[Story], Story]:
    """Declares how to prepare a change of this kind, for the tests that all writes must pass."""

    def register(prepare: Story) -> Story:
        STORIES[name or kind] = (kind, prepare)
        return prepare

    return register


def unique_word() -> str:
    """Tests may share a shop, so each has its own product and customers."""
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(10))


def new_action_id() -> str:
    return secrets.token_hex(16)


def moved(order: Order, kind: str) -> Decimal:
    return total(row.amount for row in order.transactions if row.kind == kind)


def change_of(proposal: Proposal) -> Change:
    assert not isinstance(proposal.change, ToolCall)
    return proposal.change


class Clerk:
    def __init__(self, bench: Bench, product: Product) -> None:
        self.bench, self.shop, self.product = bench, bench.shop, product
        self.rules = Rules()
        sizes = {variant.options["Size"]: variant.item_id for variant in product.variants}
        self.small, self.medium, self.large = (sizes[size] for size in PRICES)

    def needs(self, *kinds: str) -> None:
        if missing := set(kinds) - self.shop.abilities.changes:
            pytest.skip(f"the connector does not declare {', '.join(sorted(missing))}")

    async def sell(self, *lines: Line, **terms: Any) -> Order:
        buyer: dict[str, Any] = {
            "email": f"{unique_word()}@example.com",
            "name": "Ingrid Okafor",
            "address": HOME,
        }
        typed = await self.bench.add_order(OrderSeed(lines, **(buyer | terms)))
        order_id = normalize_order_id(f"#{typed.lstrip('#')}")
        assert order_id, f"{typed} cannot be read as an order id"
        order = await self.shop.get_order(order_id)
        assert order and order.id == order_id
        return order

    async def reread(self, order: Order) -> Order:
        fresh = await self.shop.get_order(order.id)
        assert fresh
        return fresh

    async def ask(self, tool: str, **arguments: Any) -> Result[Any]:
        unused = cast(Any, None)
        context = Context(
            shop=read_only(self.shop),
            rules=self.rules,
            now=datetime.now(UTC),
            helpdesk=unused,
            team=unused,
            request_id="contract",
        )
        return await TOOLS[tool].run(context, arguments)

    async def refusal(self, tool: str, order: Order, **arguments: Any) -> str:
        result = await self.ask(tool, order_id=order.id, **arguments)
        assert isinstance(result, Failed) and not result.retryable, result
        return result.reason

    async def propose(self, tool: str, order: Order, **arguments: Any) -> Proposal:
        is_account = OPERATIONS[tool].about == "customer"
        subject = {"customer": order.customer.id} if is_account else {"order_id": order.id}
        result = await self.ask(tool, **subject, **arguments)
        assert isinstance(result, Ok) and isinstance(result.value, Proposal), result
        return result.value

    async def apply(self, change: Change) -> Receipt:
        receipt = await self.shop.apply(new_action_id(), change)
        assert not receipt.unfinished, receipt.summary
        return receipt

    async def carry_out(self, tool: str, order: Order, **arguments: Any) -> Proposal:
        proposal = await self.propose(tool, order, **arguments)
        await self.apply(change_of(proposal))
        return proposal

    async def prepare(self, story: str) -> tuple[Order, Change]:
        """A new order, and a change that it could take twice over if the connector let it."""
        assert story in STORIES, f"{story} needs a story in a module of tools.shops.contract.checks"
        kind, prepare = STORIES[story]
        self.needs(kind)
        return await prepare(self)

    async def effects(self, order: Order) -> dict[str, object]:
        """All that a write may alter, in a form that is equal for two like orders."""
        order = await self.reread(order)
        customer = await self.shop.get_customer(order.customer.id)
        return {
            "state": order.state,
            "gift": order.gift,
            "address": order.address,
            "customer's address": customer and customer.address,
            "customer's name": customer and customer.name,
            "codes": isinstance(self.bench, CodeBench) and await self.bench.count_codes(order.customer.id),
            "on hold": order.on_hold,
            "items": Counter(item.item_id for item in order.items),
            "cases": [(case.kind, case.is_open, case.item_ids, case.new_item_ids) for case in order.cases],
            "paid": moved(order, "payment"),
            "refunded": moved(order, "refund"),
        }
