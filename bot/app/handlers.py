"""Wires the desk, which does each job from the inbox."""

from bot.app.approvals import Counter
from bot.app.parts import Parts
from bot.app.surfaces import Surfaces
from bot.conversation.history import History
from bot.conversation.pipeline import Pipeline
from bot.conversation.spending import Spending
from bot.conversation.turn_runner import TurnRunner
from bot.handlers.api.handler import ApiMessages
from bot.handlers.api.requests import ApiRequests
from bot.handlers.dispatch import Dispatcher
from bot.handlers.messages.delivery import Delivery
from bot.handlers.messages.handler import SlackMessages
from bot.handlers.messages.progress import ProgressDisplay
from bot.handlers.messages.reading import Reading
from bot.handlers.messages.shortcuts import Shortcuts
from bot.slack.client.files import Files
from bot.slack.client.threads import Threads


def build_dispatcher(parts: Parts, counter: Counter, surfaces: Surfaces) -> Dispatcher:
    stores, policy, access_check, outbox = parts.stores, parts.stores.policy, parts.access_check, parts.outbox
    history = History(stores.memories, stores.notes, counter.cards, parts.scanner, parts.warmup, policy)
    runner = TurnRunner(
        model=parts.model,
        scanner=parts.scanner,
        lookups=surfaces.lookups,
        hand_offs=counter.hand_offs,
        notes=stores.notes,
        embedder=parts.embedder,
        spending=Spending(stores.redis),
        policy=policy,
    )
    reading = Reading(
        Files(parts.api), Threads(parts.api, parts.installation), access_check, stores.memories.erased
    )
    private, screens = surfaces.private, surfaces.screens
    pipeline = Pipeline(history, runner, counter.offers, counter.cards, parts.warmup, parts.observe)
    conversations = SlackMessages(
        pipeline,
        history,
        parts.callers,
        reading,
        ProgressDisplay(outbox, screens, access_check),
        Delivery(pipeline, counter.ticket_notes, access_check, outbox, private),
        access_check,
        parts.directory,
        outbox,
    )
    shortcuts = Shortcuts(stores.inbox, access_check, parts.directory, outbox, policy)
    requests, channel = ApiRequests(stores.inbox, policy), parts.settings.api_channel
    api = ApiMessages(pipeline, requests, channel, access_check, outbox)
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
