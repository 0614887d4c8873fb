"""Wires the desk, which does each job from the inbox."""

from bot.app.approvals import Counter
from bot.app.parts import Parts
from bot.app.surfaces import Surfaces
from bot.desk.answering import Answering
from bot.desk.api_requests import ApiRequests
from bot.desk.api_turns import ApiTurns
from bot.desk.conversations import Conversations
from bot.desk.delivery import Delivery
from bot.desk.dispatch import Desk
from bot.desk.history import History
from bot.desk.pointing import Pointing
from bot.desk.reading import Reading
from bot.desk.spending import Spending
from bot.desk.turns import Turns
from bot.desk.watch import Watches
from bot.slack.files import Files
from bot.slack.threads import Threads


def build_desk(parts: Parts, counter: Counter, surfaces: Surfaces) -> Desk:
    stores, policy, admission, outbox = parts.stores, parts.stores.policy, parts.admission, parts.outbox
    history = History(stores.memories, stores.notes, counter.cards, parts.scanner, parts.warmup, policy)
    answering = Answering(
        model=parts.model,
        scanner=parts.scanner,
        workbench=counter.workbench,
        lookups=surfaces.lookups,
        hand_offs=counter.hand_offs,
        offers=counter.offers,
        admission=admission,
        notes=stores.notes,
        embedder=parts.embedder,
        spending=Spending(stores.redis),
        policy=policy,
        observe=parts.observe,
    )
    reading = Reading(
        Files(parts.api), Threads(parts.api, parts.installation), admission, stores.memories.erased
    )
    private, screens = surfaces.private, surfaces.screens
    conversations = Conversations(
        history=history,
        callers=parts.callers,
        turns=Turns(history, answering, reading, Watches(outbox, screens, admission), admission, private),
        delivery=Delivery(counter.cards, counter.hand_offs, counter.ticket_notes, admission, outbox, private),
        approvals=stores.approvals,
        admission=admission,
        directory=parts.directory,
        outbox=outbox,
        screens=screens,
        warmup=parts.warmup,
    )
    pointing = Pointing(stores.inbox, admission, parts.directory, outbox, policy)
    requests, channel = ApiRequests(stores.inbox, policy), parts.settings.api_channel
    api = ApiTurns(requests, channel, history, answering, counter.cards, admission, outbox, parts.warmup)
    commands, clicks, gestures = surfaces.commands, surfaces.clicks, surfaces.gestures
    return Desk(
        conversations,
        pointing,
        history,
        commands,
        clicks,
        gestures,
        api,
        counter.ticket_notes,
        stores.inbox,
        outbox,
    )
