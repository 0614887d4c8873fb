"""Wires the desk, which does each job from the inbox."""

from bot.app.approvals import Counter
from bot.app.parts import Parts
from bot.app.surfaces import Surfaces
from bot.conversation.history import History
from bot.conversation.spending import Spending
from bot.conversation.turn_runner import TurnRunner
from bot.handlers.api.handler import ApiTurns
from bot.handlers.api.requests import ApiRequests
from bot.handlers.dispatch import Dispatcher
from bot.handlers.messages.delivery import Delivery
from bot.handlers.messages.handler import Conversations
from bot.handlers.messages.progress import ProgressDisplay
from bot.handlers.messages.reading import Reading
from bot.handlers.messages.shortcuts import Shortcuts
from bot.handlers.messages.turns import Turns
from bot.slack.client.files import Files
from bot.slack.client.threads import Threads


def build_dispatcher(parts: Parts, counter: Counter, surfaces: Surfaces) -> Dispatcher:
    stores, policy, access_check, outbox = parts.stores, parts.stores.policy, parts.access_check, parts.outbox
    history = History(stores.memories, stores.notes, counter.cards, parts.scanner, parts.warmup, policy)
    runner = TurnRunner(
        model=parts.model,
        scanner=parts.scanner,
        tool_runner=counter.tool_runner,
        lookups=surfaces.lookups,
        hand_offs=counter.hand_offs,
        offers=counter.offers,
        access_check=access_check,
        notes=stores.notes,
        embedder=parts.embedder,
        spending=Spending(stores.redis),
        policy=policy,
        observe=parts.observe,
    )
    reading = Reading(
        Files(parts.api), Threads(parts.api, parts.installation), access_check, stores.memories.erased
    )
    private, screens = surfaces.private, surfaces.screens
    conversations = Conversations(
        history=history,
        callers=parts.callers,
        turns=Turns(
            history, runner, reading, ProgressDisplay(outbox, screens, access_check), access_check, private
        ),
        delivery=Delivery(
            counter.cards, counter.hand_offs, counter.ticket_notes, access_check, outbox, private
        ),
        approvals=stores.approvals,
        access_check=access_check,
        directory=parts.directory,
        outbox=outbox,
        screens=screens,
        warmup=parts.warmup,
    )
    shortcuts = Shortcuts(stores.inbox, access_check, parts.directory, outbox, policy)
    requests, channel = ApiRequests(stores.inbox, policy), parts.settings.api_channel
    api = ApiTurns(requests, channel, history, runner, counter.cards, access_check, outbox, parts.warmup)
    commands, clicks, ui_actions = surfaces.commands, surfaces.clicks, surfaces.ui_actions
    return Dispatcher(
        conversations,
        shortcuts,
        history,
        commands,
        clicks,
        ui_actions,
        api,
        counter.ticket_notes,
        stores.inbox,
        outbox,
    )
