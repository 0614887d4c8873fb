"""Code's own line under a model's reply: how each order stands, and what was changed or is waiting.

The model's words may be in any language, so nothing here depends on what they claim.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agent.turn import Turn
from bot.approvals.record import Approval, State
from bot.approvals.store import ApprovalStore
from bot.evidence import orders_named
from bot.locale import worded
from tools import NotFound, Order, Refusal, ShopRefused, ShopUnavailable
from tools.core.loading import load_order
from tools.lookups.describe import order_view
from tools.lookups.views import RefundView
from tools.values.statuses import status_text
from tools.values.text import _, all_of, joined

MOST_ORDERS = 10
READ_SECONDS = 10

_REFUNDS = {
    "settled": _("{amount} refunded"),
    "sent": _("refund of {amount} sent, not settled"),
    "failed": _("refund of {amount} failed"),
    "manual": _("refund of {amount} still to be paid by hand"),
}


@dataclass(frozen=True)
class StateLine:
    text: str = ""
    waiting: tuple[str, ...] = ()  # the ids of the cards that it says wait


async def cards_in(store: ApprovalStore, ids: Sequence[str]) -> list[Approval]:
    """A batch that left out any of its orders counts as partly done."""
    cards = []
    for card in filter(None, [await store.get(each) for each in ids]):
        left_out = any(each.state is not State.DONE for each in await store.members(card))
        cards.append(card.model_copy(update={"unfinished": True}) if left_out else card)
    return cards


async def state_line(turn: Turn, reply: str, cards: Sequence[Approval]) -> StateLine:
    """`cards` are the conversation's, with this turn's."""
    waiting = [each for each in cards if _waits(each, cards)]
    about = [
        *orders_named(reply, turn.seen),
        *orders_named(turn.question.asked.text, turn.seen),
        *(each.proposal.order_id for each in turn.toolbox.proposed),  # a batch's card lists its own
        turn.facts.order_id,
    ]
    orders = list(dict.fromkeys(filter(None, about)))
    if not (orders or cards):
        return StateLine()
    facts = list(await asyncio.gather(*(_state_of(each, turn) for each in orders[:MOST_ORDERS])))
    if orders[MOST_ORDERS:]:
        facts.append(_("Not checked: {orders}.", orders=all_of(orders[MOST_ORDERS:])))
    waits = _("Waiting for a click: {cards}.", cards=all_of(each.title for each in waiting))
    line = joined([*facts, *_changes(cards), waits if waiting else _("No card waits.")])
    return StateLine(worded(line), tuple(each.id for each in waiting))


def _waits(card: Approval, cards: Sequence[Approval]) -> bool:
    """An older card of its kind is replaced only when this turn's is posted."""
    return card.state is State.POSTING or (
        card.state is State.PENDING
        and not any(each.state is State.POSTING and each.title == card.title for each in cards)
    )


def _changes(cards: Sequence[Approval]) -> Sequence[str]:
    done = [
        _("{title} (partly)", title=each.title) if each.unfinished else each.title
        for each in cards
        if each.state is State.DONE
    ]
    unsure = [each.title for each in cards if each.state in (State.EXECUTING, State.UNKNOWN)]
    lines = [_("Done in this conversation, and nothing else: {cards}.", cards=all_of(done))] if done else []
    lines += [_("Outcome not known yet: {cards}.", cards=all_of(unsure))] if unsure else []
    return lines or [_("Nothing was changed or sent to the customer in this conversation.")]


async def _state_of(order_id: str, turn: Turn) -> str:
    toolbox, unread = turn.toolbox, _("{order}: the shop could not be read.", order=order_id)
    if "get_order" not in toolbox.tools:
        return _("Not checked: {orders}.", orders=order_id)
    if toolbox.outage:
        return unread
    try:
        async with asyncio.timeout(READ_SECONDS):
            order = await load_order(toolbox.context, order_id)
    except NotFound:
        return _("There is no order {order}.", order=order_id)
    except (Refusal, ShopRefused, ShopUnavailable, TimeoutError, ConnectionError):
        return unread
    return _("{order}: {state}.", order=order.id, state=" · ".join(map(worded, _state(order, turn))))


def _state(order: Order, turn: Turn) -> list[str]:
    view = order_view(order, turn.toolbox.context.rules)
    status = view.status
    parcels = [status_text(each.status) for each in order.parcels]
    words = [
        status,
        *(_("parcel {status}", status=each) for each in dict.fromkeys(parcels) if each != status),
    ]
    words += [_("on hold")] if view.on_hold else []
    words += [
        _(
            "{kind} of {items} ({stage})",
            kind=case.kind,
            items=all_of(dict.fromkeys(case.items)),
            stage=case.stage,
        )
        for case in view.returns
    ]
    return [*words, *(map(_refund, view.refunds) if view.refunds else [_("no refund made")])]


def _refund(refund: RefundView) -> str:
    return _REFUNDS[refund.status].filled(amount=refund.amount)
