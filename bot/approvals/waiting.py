"""The changes that a reply waits for.

No code can tell, in every language, which change a text speaks of. So a reply waits for all that were open
for its customer in its conversation when it was worded.
"""

from collections.abc import Sequence

from bot.approvals.offers import Offers
from bot.approvals.record import Approval, Details, Event, State
from bot.approvals.store import ApprovalStore
from tools import Proposal
from tools.values.text import _


async def waiting_changes(store: ApprovalStore, ids: Sequence[str]) -> list[tuple[Approval, Details]]:
    cards = [card for each in ids if (card := await store.get(each)) and card.is_open and not card.is_reply]
    return [(card, details) for card in cards if (details := await store.details(card))]


async def told_of(offers: Offers, reply: Proposal, cards: Sequence[Approval]) -> tuple[str, ...]:
    """Their action ids. A card that a new one is about to replace is not among them."""
    new = [each for each in cards if each.state is State.POSTING]
    replaced = {old.id for each in new for old in await offers.superseded_by(each)}
    awaited = []
    for card in cards:
        details = await offers.store.details(card)
        whose = details.proposal.customer.id if details else ""
        is_a_strangers = whose and reply.customer.id not in ("", whose)
        if not (card.is_reply or card.id in replaced or is_a_strangers):
            awaited.append(card.action_id)
    return tuple(awaited)


async def changes_outstanding(store: ApprovalStore, reply: Approval) -> list[Approval]:
    """Those that it tells of, and that have not succeeded yet."""
    return [card for card in await store.awaited_by(reply) if card and card.standing != State.DONE]


async def why_untrue(store: ApprovalStore, reply: Approval) -> str | None:
    """Why the reply can never go: a change that it may tell of has not come about as it stood."""
    for action_id, card in zip(reply.waits_for, await store.awaited_by(reply), strict=True):
        if card is None:
            return _("The card that it waited for is gone.")
        if card.action_id != action_id:
            return _("{title} has changed since this reply was worded.", title=card.title)
        if not (card.is_open or card.standing in (State.POSTING, State.DONE, "refund_sent")):
            return _("It tells of {title}, which did not succeed.", title=card.title)
    for card in await store.of_customer(reply.customer):
        if (failure := card.last(Event.REFUND_FAILED)) and failure.at > reply.offered_at:
            return _("The refund for {title} has failed since this reply was worded.", title=card.title)
    return None
