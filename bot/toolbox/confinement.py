"""What a turn can reach in a ticket's thread, where a customer's text is before the model.

Alone, that text reaches its writer's own orders. Staff who speak there add what their own words name.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from bot.memory.records import BotMessage, Message, StaffMessage, ToolMessage
from bot.privacy.placeholders import CANONICAL
from tools import (
    CHANGE_KINDS,
    Abilities,
    Customer,
    CustomerQuery,
    Failed,
    Operation,
    Order,
    Product,
    Proposal,
    Refusal,
    ShopReader,
    Tool,
    find_order_ids,
)
from tools.core.abilities import SEND_REPLY
from tools.core.proposal import Batch
from tools.operations.send_reply import SendReply
from tools.values.figures import Figure
from tools.values.pasted import split_pasted, words_for_figures
from tools.values.text import _

# They read only through the confined shop, or read nothing of any customer's.
_LOOKUPS = (
    "get_order",
    "track_shipment",
    "quote_shipping",
    "find_customer",
    "get_customer",
    "get_product",
    "search_products",
    "return_policy",
    "search_knowledge",
)
_NOT_THEIRS = _("I found no order {order} under the email that this ticket came from.")
_NOBODY_ELSE = _("For a ticket I look up only the customer whose email it came from.")


@dataclass(frozen=True)
class Confinement:
    requester: str  # their email; empty if the ticket has none
    staff_words: Sequence[str] = ()  # their own, oldest first. Empty where the customer's text leads

    def allows(self, tool: Tool) -> bool:
        if tool.from_outside:
            return False
        if isinstance(tool, Operation):
            return bool(self.staff_words) or (
                tool.name in {*CHANGE_KINDS, SEND_REPLY} and not tool.staff_only
            )
        if tool.effect == "low_risk":  # no click stands before it, so staff must have named it just now
            verb = tool.name.partition("_")[0]
            return any(re.search(rf"\b{verb}\b", each, re.IGNORECASE) for each in self.staff_words[-1:])
        return tool.name in _LOOKUPS

    def why_withheld(self, tool: Tool) -> str:
        if self.staff_words:
            return _("A customer's text is in this thread, so I don't do that here. Ask outside it.")
        return _("I don't use {tool} on a customer's word. Ask for it yourself.", tool=tool.name)

    def objection(
        self, arguments: Mapping[str, Any], proposal: Proposal, seen: Sequence[Message]
    ) -> Failed | None:
        """`arguments` are the model's own, in placeholders."""
        if isinstance(proposal.change, Batch):
            return Failed(_("For a ticket I prepare one order at a time."), advice="Call once for each.")
        if not self.staff_words and getattr(proposal.change, "free", False):
            return Failed(_("I give nothing free on a customer's word."), advice="Report the demand.")
        written = " ".join(map(str, arguments.values()))
        shown = "\n".join(each.text for each in seen if not isinstance(each, BotMessage))
        if not self.staff_words and any(name[0] not in shown for name in CANONICAL.finditer(written)):
            return Failed(_NOBODY_ELSE, advice="Use only placeholders that you were shown.")
        if isinstance(proposal.change, SendReply) and _demanded(
            proposal.change.text, seen, proposal.amount.currency, prices_count=bool(self.staff_words)
        ):
            return Failed(
                _("I prepared no reply with an amount that only the customer gave."),
                advice="Write it again without their figure, and report the demand to staff.",
            )
        return None


def _demanded(reply: str, seen: Sequence[Message], currency: str, *, prices_count: bool) -> bool:
    said = [each.text for each in seen if isinstance(each, StaffMessage)]
    theirs = "\n".join(split_pasted(each).pasted for each in said)
    records = [_on_record(each, prices_count) for each in seen if isinstance(each, ToolMessage)]
    ours = "\n".join([*map(words_for_figures, said), *records])
    return any(
        each.given_in(reply, currency) & each.given_in(theirs, currency) - each.given_in(ours, currency)
        for each in Figure
    )


def _on_record(result: ToolMessage, prices_count: bool) -> str:
    """Money that goes back. A price is no ground for a promise, and a refusal may only echo the call."""
    if result.text.startswith('{"status":"pending"'):
        return str(json.loads(result.text).get("money", ""))
    if not result.text.startswith('{"status":"ok"'):
        return ""
    if prices_count:
        return result.text
    order = json.loads(result.text).get("result") if result.name == "get_order" else None
    return json.dumps([order.get("refunds"), order.get("returns")], ensure_ascii=False) if order else ""


@dataclass
class ConfinedShop:
    """A stranger's order and one that does not exist get the same refusal. It has no search for orders."""

    shop: ShopReader
    confinement: Confinement
    _admitted: set[str] = field(default_factory=set)  # customers' ids

    @property
    def currency(self) -> str:
        return self.shop.currency

    @property
    def abilities(self) -> Abilities:
        return self.shop.abilities

    async def get_order(self, order_id: str) -> Order | None:
        order = await self.shop.get_order(order_id)
        if any(order_id in find_order_ids(each) for each in self.confinement.staff_words):
            self._admitted.update([order.customer.id] if order else [])
        elif order is None or not self._admits(order.customer):
            raise Refusal(_NOT_THEIRS.filled(order=order_id), "Tell staff, and say nothing about that order.")
        return order

    async def get_customer(self, customer_id: str) -> Customer | None:
        customer = await self.shop.get_customer(customer_id)
        return customer if customer and self._admits(customer) else None

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        clues = [each for each in (query.email, query.phone, query.name, query.postcode) if each]
        if clues and all(map(self._staff_gave, clues)):
            found = await self.shop.find_customers(query, limit)
            self._admitted.update(each.id for each in found)
            return found
        if not self._is_requester(query.email):
            raise Refusal(_NOBODY_ELSE, "Give the ticket's own email alone.")
        found = await self.shop.find_customers(CustomerQuery(email=query.email), limit)
        return [each for each in found if self._admits(each)]

    async def customer_orders(self, customer_id: str) -> list[Order]:
        if customer_id not in self._admitted and await self.get_customer(customer_id) is None:
            raise Refusal(_NOBODY_ELSE)
        return [each for each in await self.shop.customer_orders(customer_id) if self._admits(each.customer)]

    async def get_product(self, product_id: str) -> Product | None:
        return await self.shop.get_product(product_id)

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return await self.shop.search_products(query, limit)

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        return await self.shop.quote_refund(order, item_ids)

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        return await self.shop.quote_swap(order, item_ids, new_item_ids)

    def _admits(self, customer: Customer) -> bool:
        if self._is_requester(customer.email) or self._staff_gave(customer.email):
            self._admitted.add(customer.id)
        return customer.id in self._admitted

    def _is_requester(self, email: str | None) -> bool:
        # Not casefold, which would make "ß" the "ss" of someone else's address.
        return bool(email) and str(email).strip().lower() == self.confinement.requester.strip().lower()

    def _staff_gave(self, clue: str | None) -> bool:
        whole = rf"(?<![\w.+-]){re.escape(clue or '')}(?![\w@]|\.\w)"
        return bool(clue) and any(re.search(whole, w, re.IGNORECASE) for w in self.confinement.staff_words)
