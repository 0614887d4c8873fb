"""One allowed tool of an MCP server, as a look-up or as a card."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from tools.core.abilities import why_not
from tools.core.context import Context
from tools.core.loading import load_customer
from tools.core.proposal import Detail, Party, Proposal, ToolCall
from tools.core.tool import TIMEOUT_SECONDS, Tool
from tools.mcp.answers import Answer, Listed, NoAnswer, NotSent
from tools.mcp.options import ServerOptions, tool_name
from tools.mcp.schemas import offered
from tools.model.orders import Customer
from tools.model.shop import ShopRefused, ShopUnavailable
from tools.values.money import Money
from tools.values.order_ids import normalize_order_id
from tools.values.result import Empty, Failed, NotFound, Ok, Refusal, Result
from tools.values.text import _

LONGEST_DESCRIPTION = 1000
# A card shows every argument whole, or there is no card.
MOST_ARGUMENTS = 20
MOST_ARGUMENT_CHARACTERS = 2000

_NAME_A_CUSTOMER = ("customer", "customer_id", "email", "customer_email")

Read = Callable[[str, str, dict[str, Any]], Awaitable[Answer]]


class ServerTool(Tool):
    """Its effect is what the operator says. What the server says of itself counts for nothing."""

    from_outside = True

    def __init__(
        self, server: str, tool: str, options: ServerOptions, listed: Listed | None, read: Read
    ) -> None:
        self._server, self._tool, self._options, self._listed, self._read = (
            server,
            tool,
            options,
            listed,
            read,
        )
        self.name = tool_name(server, tool)
        self.effect = "read" if tool in options.read_only else "write"
        self.free_text = frozenset()
        said = " ".join(listed.description.split())[:LONGEST_DESCRIPTION] if listed else "Not connected yet."
        click = " Prepares a card, and runs only after a click." if self.effect == "write" else ""
        self.description = f"{tool} on {server}. {said}{click}"
        self.parameters, self._argument_names = offered(listed.schema if listed else {})

    async def run(self, context: Context, arguments: Mapping[str, Any]) -> Result[BaseModel]:
        if reason := why_not(self.name, self.effect, context.shop.abilities):
            return Failed(reason, advice="Tell staff that. Offer to hand off.")
        if self._listed is None:
            return self._away()
        arguments = {self._argument_names.get(name, name): each for name, each in arguments.items()}
        if fault := self._listed.fault_in(arguments):
            return Failed(
                _("I don't have what {tool} on {server} needs.", tool=self._tool, server=self._server),
                advice=f"{fault} Correct the call, or ask staff for what you lack. Never guess.",
            )
        if self.effect == "read":
            return await self._look_up(dict(arguments))
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return Ok(await self._proposal(context, arguments))
        except (Refusal, ShopRefused) as refusal:
            return Failed(str(refusal))
        except (ShopUnavailable, TimeoutError, ConnectionError):
            return Failed(_("The shop did not answer."), retryable=True)

    def _away(self) -> Failed:
        # Retryable keeps a clicked card open. It would also end a turn, which can do without one look-up.
        return Failed(_("{server} did not answer.", server=self._server), retryable=self.effect == "write")

    async def _look_up(self, arguments: dict[str, Any]) -> Result[BaseModel]:
        try:
            answer = await self._read(self._server, self._tool, arguments)
        except (NotSent, NoAnswer):
            return self._away()
        if answer.failed:
            return Failed(_("{server} reported an error.", server=self._server), advice=answer.remark())
        if not answer.text.strip():
            return Empty(_("{server} found nothing.", server=self._server))
        return Ok(answer.view())

    async def _proposal(self, context: Context, arguments: Mapping[str, Any]) -> Proposal:
        rows = tuple(
            Detail(label=_shown(name), value=_shown(each), exact=True) for name, each in arguments.items()
        )
        size = sum(len(row.label) + len(row.value) for row in rows)
        if len(rows) > MOST_ARGUMENTS or size > MOST_ARGUMENT_CHARACTERS:
            raise Refusal(_("That request is too long to show whole on a card."))
        order_id, customer = await _concerns(context, arguments)
        by_anyone = self._tool in self._options.staff_may_confirm
        return Proposal(
            change=ToolCall(
                server=self._server,
                address=self._options.address,
                tool=self._tool,
                arguments=json.dumps(arguments, ensure_ascii=False),
            ),
            title=_("Run {tool} on {server}", tool=self._tool, server=self._server),
            order_id=order_id,
            customer=Party(id=customer.id, name=customer.name, email=customer.email, phone=customer.phone)
            if customer
            else Party(id="", name=""),
            details=rows,
            amount=Money(amount=Decimal(0), currency=context.shop.currency),
            money=_("I can't tell whether this moves money."),
            notifies_customer=None,
            rule=_("The shop's settings allow this tool."),
            needs_approver=None
            if by_anyone
            else _("The shop's rules and limits can't be applied to this tool."),
        )


async def _concerns(context: Context, arguments: Mapping[str, Any]) -> tuple[str | None, Customer | None]:
    """The order and customer that the arguments name, for the identity check and for erasure."""
    order_id = normalize_order_id(str(arguments.get("order_id") or ""))
    if order_id and (order := await context.shop.get_order(order_id)):
        return order.id, order.customer
    for name in _NAME_A_CUSTOMER:
        with suppress(NotFound, Refusal):
            if isinstance(value := arguments.get(name), str) and value:
                return None, await load_customer(context, value)
    return None, None


def _shown(value: object) -> str:
    """With whatever a reader could not see, or that would end Slack's code style, spelled out."""
    plain = isinstance(value, str) and value and value == value.strip()
    text = str(value) if plain else json.dumps(value, ensure_ascii=False)
    return "".join(
        each if (each.isprintable() or each == "\n") and each != "`" else f"\\u{ord(each):04x}"
        for each in text
    )
