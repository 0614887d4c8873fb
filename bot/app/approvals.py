"""Wires the tools, and the cards that carry out what they propose."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.app.helpdesk import log_trouble, open_helpdesk
from bot.app.mcp import open_servers
from bot.app.parts import Parts
from bot.approvals.decisions import Decisions
from bot.approvals.execution import ShopWriter
from bot.approvals.offers import Offers
from bot.approvals.server_calls import ServerWriter
from bot.approvals.writer import Writers
from bot.cards.limit_watch import watch_limits
from bot.cards.posting import Cards
from bot.cards.ticket_notes import TicketNotes
from bot.conversation.hand_off import HandOffs
from bot.conversation.open_hand_offs import OpenHandOffs
from bot.runtime.tasks import alongside
from bot.toolbox.shop_guard import ShopGuard
from bot.toolbox.tool_runner import ToolRunner
from tools import Helpdesk, read_only
from tools.mcp.servers import Servers
from tools.model.helpdesk import CustomerHelpdesk


@dataclass(frozen=True)
class Counter:
    tool_runner: ToolRunner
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
    settings, stores, outbox, access_check = parts.settings, parts.stores, parts.outbox, parts.access_check
    policy, approvals = stores.policy, stores.approvals
    guard = ShopGuard(read_only(stores.shop), lambda: policy.current.limits.read_seconds)
    tool_runner = ToolRunner(
        guard, helpdesk, parts.knowledge, policy, parts.installation.url, lambda: servers.tools
    )

    roster = parts.directory
    offers = Offers(approvals, tool_runner, settings, policy)
    writers = Writers(
        ShopWriter(stores.shop, approvals, guard.note_write),
        ServerWriter(servers, approvals, parts.scanner, guard.note_write),
    )
    decisions = Decisions(approvals, offers, tool_runner, writers, roster, settings, policy)
    outside = helpdesk if isinstance(helpdesk, CustomerHelpdesk) and not settings.read_only else None
    notes = TicketNotes(outside, stores.inbox, outbox, parts.installation.url)
    cards = Cards(
        approvals, offers, stores.audit, stores.inbox, outbox, access_check, roster, settings, policy, notes
    )
    queue = OpenHandOffs(stores.redis)
    hand_offs = HandOffs(queue, notes, access_check, outbox, policy)
    return Counter(tool_runner, offers, decisions, cards, helpdesk, queue, hand_offs, notes)
