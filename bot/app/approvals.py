"""Wires the tools, and the cards that carry out what they propose."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bot.app.helpdesk import log_trouble, open_helpdesk
from bot.app.mcp import open_servers
from bot.app.parts import Parts
from bot.approvals.decisions import Decisions
from bot.approvals.execution import Executor
from bot.approvals.offers import Offers
from bot.approvals.server_calls import ServerCalls
from bot.desk.cards import Cards
from bot.desk.hand_off import HandOffs
from bot.desk.limit_watch import watch_limits
from bot.desk.open_hand_offs import OpenHandOffs
from bot.desk.shop_guard import ShopGuard
from bot.desk.ticket_notes import TicketNotes
from bot.desk.workbench import Nobody, Workbench
from bot.slack.groups import Groups
from bot.tasks import alongside
from tools import TOOLS, Helpdesk, Result, Rules, read_only
from tools.helpdesks.protocol import CustomerHelpdesk
from tools.mcp.servers import Servers


@dataclass(frozen=True)
class Counter:
    workbench: Workbench
    offers: Offers
    decisions: Decisions
    cards: Cards
    helpdesk: Helpdesk
    open_hand_offs: OpenHandOffs
    hand_offs: HandOffs
    ticket_notes: TicketNotes


@asynccontextmanager
async def open_counter(parts: Parts) -> AsyncIterator[Counter]:
    async with (
        open_helpdesk(parts.settings) as helpdesk,
        alongside(log_trouble(helpdesk)),
        open_servers(parts.settings, parts.stores.policy) as servers,
    ):
        counter = _counter(parts, helpdesk, servers)
        async with alongside(watch_limits(counter.cards)):
            yield counter


def _counter(parts: Parts, helpdesk: Helpdesk, servers: Servers) -> Counter:
    settings, stores, outbox, admission = parts.settings, parts.stores, parts.outbox, parts.admission
    policy, approvals = stores.policy, stores.approvals
    guard = ShopGuard(read_only(stores.shop), lambda: policy.current.limits.read_seconds)
    workbench = Workbench(
        guard, helpdesk, parts.knowledge, policy, parts.installation.url, lambda: servers.tools
    )

    async def propose_under(rules: Rules, tool: str, arguments: Mapping[str, Any]) -> Result[Any]:
        return await TOOLS[tool].run(replace(workbench.context("", Nobody()), rules=rules), arguments)

    groups = Groups(parts.api)
    offers = Offers(approvals, settings, policy, propose_under)
    decisions = Decisions(
        approvals,
        offers,
        Executor(stores.shop, approvals, guard.note_write),
        ServerCalls(servers, approvals, parts.scanner, guard.note_write),
        partial(workbench.run, proposing=True),
        groups,
        settings,
        policy,
    )
    outside = helpdesk if isinstance(helpdesk, CustomerHelpdesk) and not settings.read_only else None
    notes = TicketNotes(outside, stores.inbox, outbox, parts.installation.url)
    cards = Cards(
        approvals, offers, stores.audit, stores.inbox, outbox, admission, groups, settings, policy, notes
    )
    queue = OpenHandOffs(stores.redis)
    hand_offs = HandOffs(queue, notes, admission, outbox, policy)
    return Counter(workbench, offers, decisions, cards, helpdesk, queue, hand_offs, notes)
