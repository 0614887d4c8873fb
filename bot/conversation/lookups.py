"""Orders, customers, parcels and policy, looked up without a model."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from bot.access.check import AccessCheck
from bot.agent.tracing import order_found
from bot.config.policy import PolicyFile
from bot.locale import say, worded
from bot.memory.notes import NoteStore
from bot.slack.command_words import email_in, order_in
from bot.slack.views.blocks import Content, content, context, header, sections
from bot.slack.views.customer_card import candidates_card, customer_card
from bot.slack.views.markup import escape
from bot.slack.views.order_card import order_card, parcels_card
from bot.toolbox.tool_runner import Nobody, ToolRunner
from bot.trace import recording
from tools import (
    Context,
    Failed,
    NotFound,
    Ok,
    Order,
    Refusal,
    ShopRefused,
    ShopUnavailable,
    find_order_ids,
    why_not,
)
from tools.core.loading import load_order, variant_labels
from tools.core.operation import operations_on
from tools.lookups.finding import search
from tools.lookups.orders import full_view
from tools.lookups.tracking import possible_tracking_numbers
from tools.lookups.views import CandidatesView, OrderView
from tools.model.search import OrderQuery, tracking_key
from tools.values.text import _, all_of, joined

LOOKUPS = {
    "order": "get_order",
    "track": "track_shipment",
    "customer": "get_customer",
    "policy": "return_policy",
}

NUMBERS_TRIED = 3
PARCEL_SECONDS = 8

_PARCEL_WORDS = re.compile(
    r"track|parcel|package|ship|deliver|where|which order|物流|快递|包裹", re.IGNORECASE
)
_PHONE = re.compile(r"\+?[\d\s().-]{7,}")
_NAME_AND_POSTCODE = re.compile(r"(\D+?)[,\s]+(\S*\d.*)")


class NoAnswer(Exception):
    """The text says why, to staff."""

    def __init__(self, reason: str, *, outage: bool = False, suggests: str | None = None) -> None:
        super().__init__(reason)
        self.outage, self.suggests = outage, suggests

    def trace(self, name: str) -> None:
        recording.note_unscrubbed("rule", name, "failed" if self.outage else "refused", str(self))

    def said(self, trace_id: str) -> str:
        return worded(str(self)) + (f" Trace `{trace_id}`" if self.outage else "")


@dataclass(frozen=True)
class Lookups:
    tool_runner: ToolRunner
    access_check: AccessCheck
    policy: PolicyFile
    notes: NoteStore

    async def answer(self, verb: str, typed: str, user: str, channel: str) -> Content:
        """For someone who has been admitted. Raises NoAnswer."""
        if verb == "policy":
            return await self._policy(typed, user, channel)
        if verb == "customer":
            return await self._customer(typed, user, channel)
        await self.require(LOOKUPS[verb], user, channel)
        async with self.reading() as shop:
            order = await self._order_meant(shop, verb, typed, user, channel)
            order_found(order.id)
        if verb == "track":
            return parcels_card(order, shop.rules, shop.now)
        return await self._order_card(shop, order, user, channel)

    async def _order_meant(self, shop: Context, verb: str, typed: str, user: str, channel: str) -> Order:
        """By its id, or else by a tracking number."""
        try:
            return await load_order(shop, _one_order(typed))
        except (NotFound, NoAnswer):
            is_a_number = any(map(str.isdigit, typed)) and "#" not in typed and not find_order_ids(typed)[1:]
            if not (is_a_number and await self._may_search(shop, user, channel)):
                raise
            orders, cut = await _orders_tracked(shop, [typed, *possible_tracking_numbers(typed)])
            if not orders and not (verb == "track" and possible_tracking_numbers(typed)):
                raise
        if len(orders) > 1:
            ids = all_of(each.id for each in orders[:10])
            raise NoAnswer(_("That tracking number is on several orders: {orders}.", orders=ids))
        if not orders:
            raise NoAnswer(joined([_("I found no order with that id or tracking number."), cut]))
        return orders[0]

    async def with_order_of_parcel(self, text: str, user: str, channel: str) -> str:
        """Puts the order in place of a tracking number, which the scrubber may take for a phone."""
        numbers = possible_tracking_numbers(text)
        is_about_it = _PARCEL_WORDS.search(text) or any(len(text) < len(each) + 30 for each in numbers)
        if not (numbers and is_about_it) or any(
            tracking_key(each) not in map(tracking_key, numbers) for each in find_order_ids(text)
        ):
            return text
        with suppress(NoAnswer):  # the model can still search, and then says what went wrong
            async with self.reading() as shop, asyncio.timeout(PARCEL_SECONDS):
                for number in numbers[:NUMBERS_TRIED] if await self._may_search(shop, user, channel) else ():
                    if len(orders := (await _orders_tracked(shop, [number]))[0]) == 1:
                        which = f" {tracking_key(number)}" if len(orders[0].parcels) > 1 else ""
                        return text.replace(number, f"the parcel{which} of order {orders[0].id}")
        return text

    async def _may_search(self, shop: Context, user: str, channel: str) -> bool:
        return shop.shop.abilities.finds_orders and bool(await self.permitted(["find_orders"], user, channel))

    async def card_for(self, view: OrderView, shop: Context, user: str, channel: str) -> Content:
        """For an order that a turn has read, and `shop` has cached. Without the shop, it has no buttons."""
        with suppress(NoAnswer):
            async with self.reading():
                return await self._order_card(shop, await load_order(shop, view.order_id), user, channel)
        return order_card(view)

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Context]:
        try:
            with recording.step("tool", "shop_read"):
                yield self.tool_runner.context("", Nobody())
        except (NotFound, Refusal, ShopRefused) as reason:
            suggests = reason.suggests if isinstance(reason, Refusal) else None
            raise NoAnswer(str(reason), suggests=suggests) from None
        except (ShopUnavailable, TimeoutError, ConnectionError):
            raise NoAnswer(_("The shop did not answer."), outage=True) from None

    async def run(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        result = await self.tool_runner.run(tool, arguments)
        if isinstance(result, Ok):
            return result.value
        raise NoAnswer(result.reason, outage=isinstance(result, Failed) and result.retryable)

    async def require(self, tool: str, user: str, channel: str) -> None:
        if not await self.permitted([tool], user, channel):
            raise NoAnswer(_("The shop's settings don't let you use this operation here."))

    async def permitted(self, tools: Iterable[str], user: str, channel: str) -> list[str]:
        policy = self.policy.current
        return [
            tool
            for tool in tools
            if policy.allows(tool, channel, approver=False)
            or (
                policy.allows(tool, channel, approver=True)
                and await self.access_check.is_approver(user, channel, tool)
            )
        ]

    async def _order_card(self, shop: Context, order: Order, user: str, channel: str) -> Content:
        operations = operations_on("order")
        view = full_view(shop, order)
        tools = await self.permitted([*(view.open_now or ()), *LOOKUPS.values()], user, channel)
        swaps = [case for case in order.cases if case.kind == "exchange"]
        labels = await variant_labels(shop.shop, (i for c in swaps for i in (*c.item_ids, *c.new_item_ids)))
        outlook = joined(each.outlook(shop, order) for each in operations if each.outlook)
        return order_card(view, order, tools, outlook, labels)

    async def _customer(self, typed: str, user: str, channel: str) -> Content:
        await self.require("get_customer", user, channel)
        tool, arguments = await self._search_for(typed.strip(" `*"))
        await self.require(tool, user, channel)
        found = await self.run(tool, arguments)
        if isinstance(found, CandidatesView):
            return candidates_card(found)
        async with self.reading() as shop:
            orders = await shop.shop.customer_orders(found.customer)
        abilities = shop.shop.abilities
        possible = [
            o.name
            for o in operations_on("customer")
            if o.is_on(shop.rules) and not why_not(o.name, o.effect, abilities)
        ]
        tools = await self.permitted(["get_order", *possible], user, channel)
        notes = await self.notes.team_notes(self.notes.of_customer(found.customer))
        return customer_card(found, orders, tools, notes)

    async def _search_for(self, typed: str) -> tuple[str, dict[str, str]]:
        if typed.startswith("id:"):
            return "get_customer", {"customer": typed.removeprefix("id:")}
        if email := email_in(typed):
            return "find_customer", {"email": email}
        # Digits alone may be an order, a customer's id or a phone number: the shop knows which.
        async with self.reading() as shop:
            if (order_id := order_in(typed)) and (order := await shop.shop.get_order(order_id)):
                return "get_customer", {"customer": order.customer.id}
            if typed.isascii() and " " not in typed and await shop.shop.get_customer(typed):
                return "get_customer", {"customer": typed}
        if _PHONE.fullmatch(typed):
            return "find_customer", {"phone": typed}
        if order_id and " " not in typed:
            raise NoAnswer(_("There is no order {order}.", order=order_id))
        if both := _NAME_AND_POSTCODE.fullmatch(typed):
            return "find_customer", {"name": both[1], "postcode": both[2]}
        return "find_customer", {"name": typed}

    async def _policy(self, asked: str, user: str, channel: str) -> Content:
        tools = await self.permitted(["return_policy", "search_knowledge"], user, channel)
        blocks, unanswered = [], []
        if asked and "search_knowledge" in tools:
            try:
                found = await self.run("search_knowledge", {"query": asked})
                blocks += sections(escape(worded(found.say_first))) if found.say_first else []
                for passage in found.passages:
                    blocks += sections(f"*{escape(passage.source)}*\n{escape(passage.text)}")
                    blocks += [context(escape(passage.link))] if passage.link else []
            except NoAnswer as nothing:
                unanswered = sections(escape(worded(str(nothing))))
        if "return_policy" in tools:
            rules = await self.run("return_policy", {})
            with suppress(NoAnswer):  # without the shop, a product's own terms are among the general ones
                rules = await self.run("return_policy", {"category": asked})
            title = say("Return rules for {what}", what=escape(worded(rules.applies_to)))
            blocks += sections("\n".join([f"*{title}*", *(f"• {escape(worded(t))}" for t in rules.terms)]))
        if not (blocks or unanswered):
            raise NoAnswer(_("The shop's settings don't let you use this operation here."))
        return content(say("Policy"), [header(say("Policy")), *unanswered, *blocks])


async def _orders_tracked(shop: Context, spellings: Iterable[str]) -> tuple[list[Order], str | None]:
    cut = None
    for key in list(dict.fromkeys(map(tracking_key, spellings)))[:NUMBERS_TRIED]:
        orders, cut = await search(shop, OrderQuery(tracking_number=key))
        if orders:
            return orders, cut
    return [], cut


def _one_order(typed: str) -> str:
    ids = find_order_ids(typed)
    if len(ids) > 1:
        raise NoAnswer(_("Give one order id at a time."))
    if order_id := order_in(typed) or next(iter(ids), None):
        return order_id
    raise NoAnswer(_("I need the order id."))
