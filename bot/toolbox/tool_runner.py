"""What tools are run with: the shop's reading half, today's rules, the helpdesk and the team."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from bot.agent.tracing import direct_call
from bot.config.policy import PolicyFile
from bot.inbox.jobs import IncomingMessage
from bot.toolbox.shop_guard import ShopGuard
from tools import TOOLS, Context, Failed, Helpdesk, Result, StorageError, Team, Tool
from tools.core.abilities import is_offered, why_not
from tools.core.context import Knowledge, Notes
from tools.helpdesks.reading import get_ticket
from tools.lookups.knowledge import search_knowledge
from tools.model.helpdesk import CustomerHelpdesk
from tools.values.text import _


def slack_link(slack_url: str, channel: str, ts: str) -> str:
    return f"{slack_url}archives/{channel}/p{ts.replace('.', '')}"


class Nobody:
    async def hand_off(self, asked: str, found: str, tried: str) -> bool:
        return False


class ToolRunner:
    def __init__(
        self,
        shop: ShopGuard,
        helpdesk: Helpdesk,
        knowledge: Knowledge | None,
        policy: PolicyFile,
        slack_url: str,
        server_tools: Callable[[], Mapping[str, Tool]] = dict,
        *,
        sends_mail: bool = False,
    ) -> None:
        self._sends_mail = sends_mail
        self._slack_url = slack_url
        self._shop = shop
        self._helpdesk = helpdesk
        self._server_tools = server_tools
        self._knowledge = knowledge
        self._policy = policy

    @property
    def tools(self) -> Mapping[str, Tool]:
        """Which tools exist for this shop now. Who may use them, and where, is the policy's business."""
        abilities = self._shop.shop.abilities
        tools = {name: tool for name, tool in TOOLS.items() if is_offered(name, abilities)}
        if isinstance(self._helpdesk, CustomerHelpdesk):
            tools[get_ticket.name] = get_ticket
        return {**tools, **self._server_tools()}

    def worth_offering(self, channel: str) -> list[Tool]:
        """What the model is shown there, whoever asks: nothing that the shop or the settings turn off."""
        abilities, policy = self._shop.shop.abilities, self._policy.current
        return [
            tool
            for name, tool in self.tools.items()
            if policy.allows(name, channel, approver=True)
            and not why_not(name, tool.effect, abilities)
            and (tool is not search_knowledge or self._has_documents())
        ]

    def _has_documents(self) -> bool:
        try:
            return self._knowledge is not None and not self._knowledge.is_empty()
        except StorageError:
            return True  # the search itself says what is wrong

    def context(
        self,
        request_id: str,
        team: Team,
        notes: Notes | None = None,
        incoming: IncomingMessage | None = None,
        on_read: Callable[[object], None] | None = None,
    ) -> Context:
        return Context(
            shop=self._shop.reader(on_read),
            rules=self._policy.current.rules,
            now=datetime.now(UTC),
            helpdesk=self._helpdesk,
            team=team,
            request_id=request_id,
            knowledge=self._knowledge,
            notes=notes,
            sends_mail=self._sends_mail,
            origin=slack_link(self._slack_url, incoming.place.channel, incoming.ts)
            if incoming and not incoming.private
            else "",
        )

    async def run(self, tool: str, arguments: Mapping[str, Any], *, proposing: bool = False) -> Result[Any]:
        """A look-up or a proposal, outside any conversation. `proposing` is for a card's tool, which must
        not run by itself if it has since been marked as read-only.
        """
        found = TOOLS.get(tool) or self.tools.get(tool)
        if found is None or (proposing and found.effect != "write"):
            return Failed(_("The shop's settings no longer offer this operation."))
        return await direct_call(tool, found.run(self.context("", Nobody()), arguments))
