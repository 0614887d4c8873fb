"""What a card's latest step means for its conversation, and for the people who wait on it."""

from collections.abc import Sequence

from bot.approvals.record import NOW_LOCKED, Event, State
from bot.inbox.jobs import Outcome, Place
from bot.locale import say, speaking, worded
from bot.slack.views.approval_card import Card
from bot.slack.views.markup import escape, mentions
from bot.slack.views.outcome import UNPAID_REFUNDS
from tools.values.text import _

_OUTCOMES = {
    Event.EDITED: "was edited, and waits for a click",
    Event.RENEWED: "was renewed, and waits for a click",
    Event.EXECUTED: "was approved and carried out",
    Event.REFUND_SETTLED: "was carried out, and its refund has now settled",
    Event.REFUND_FAILED: "was approved, but its refund has not reached the customer",
    Event.REFUND_MANUAL: "was approved, but its refund has not reached the customer",
    Event.REFUSED: "was approved, but the shop did not make the change",
    Event.WENT_STALE: "is no longer valid, and nothing was changed",
    Event.LOST_TRACK: "was approved, and it is unknown whether the shop made the change",
    Event.REJECTED: "was rejected, and nothing was changed",
    Event.EXPLAINED: "was rejected for this reason",
    Event.EXPIRED: "expired, and nothing was changed",
}
WORTH_TELLING = {
    Event.EXECUTED: _("{people} {title} is done."),
    Event.REFUSED: _("{people} {title} was refused by the shop."),
    Event.WENT_STALE: _("{people} {title} is no longer valid."),
    Event.REJECTED: _("{people} {title} was rejected."),
}
_OF_A_SERVER = {
    Event.REFUSED: "was approved, and the server reported an error",
    Event.LOST_TRACK: "was approved, and it is unknown whether the server made the change",
}


def for_history(card: Card) -> Outcome | None:
    approval, event = card.approval, card.approval.steps[-1].event
    if event not in _OUTCOMES or card.details is None:
        return None
    proposal = card.details.proposal
    shows_terms = event in (Event.EDITED, Event.EXECUTED)
    terms = [f"{row.label}: {row.value}." for row in proposal.details if shows_terms and row.label == "Items"]
    facts = filter(None, [UNPAID_REFUNDS.get(approval.refund), approval.summary, card.details.remark, *terms])
    fate = (_OUTCOMES | _OF_A_SERVER if approval.server else _OUTCOMES)[event]
    if approval.refund in UNPAID_REFUNDS:
        fate = _OUTCOMES[Event.REFUND_FAILED]
    if approval.unfinished:
        fate = "was approved and only partly carried out"
    executed = approval.state is State.DONE
    return Outcome(
        text=" ".join([f'The card "{approval.title}" {fate}.', *facts]),
        approval_id=approval.id,
        executed=executed,
        closes_case=executed or event is Event.REJECTED,
        customer_id=proposal.customer.id,
    )


def for_people(card: Card, backup: Sequence[str]) -> tuple[Place, str] | None:
    """An edit of a message notifies nobody, so what someone has to know gets a post."""
    with speaking(card.approval.language):
        if (news := _news(card, backup)) is None:
            return None
        place, people, template = news
        return place, template.format(
            people=mentions(people),
            title=f"*{escape(worded(card.approval.title))}*",
            server=escape(card.approval.server or ""),
        ).strip()


def _news(card: Card, backup: Sequence[str]) -> tuple[Place, Sequence[str], str] | None:
    approval, step, requester = card.approval, card.approval.steps[-1], card.approval.requester
    clicker = next((each.user for each in reversed(approval.steps) if each.user), requester)
    newest = approval.copies[-1]
    by_approvers = (
        approval.place if newest is approval.copies[0] else Place(channel=newest.channel, thread_ts=newest.ts)
    )
    unpaid = worded(UNPAID_REFUNDS.get(approval.refund, ""))
    match step.event:
        case Event.REMINDED:
            place = approval.place if card.awaited == [requester] else by_approvers
            return place, card.awaited, say("{people} {title} is still waiting for a click.")
        case Event.EDITED if card.details and approval.needs_approver and card.signers.has_approver:
            return approval.place, [], f"{say('{people} {title} was edited.')} {card.whose_turn()}"
        case Event.CONFIRMED if card.details:
            return (
                by_approvers,
                [],
                f"{say('{people} {title} waits for a second click.')} {card.whose_turn()}",
            )
        case _ if card.details and (step.event is Event.LOCKED or NOW_LOCKED in step.marks):
            return approval.place, [], f"{say('{people} {title} now needs an approver.')} {card.whose_turn()}"
        case Event.ESCALATED:
            return by_approvers, backup, say("{people} {title} has had no answer. Can you decide it?")
        case Event.LOST_TRACK:
            unknown = say("{people} The outcome of {title} is unknown.")
            check = say("Please check the order in the shop; I will not send it again.")
            if approval.server:
                check = say("Please check in {server}; I will not send it again.")
            return (
                by_approvers,
                [*card.approvers, clicker, requester],
                f"{unknown} {check} Trace `{step.trace_id}`",
            )
        case Event.NOT_REACHED if approval.server:
            return (
                approval.place,
                [clicker],
                say("{people} {title} did not reach {server}, and waits for another click."),
            )
        case Event.NOT_REACHED:
            return (
                approval.place,
                [clicker],
                say("{people} {title} did not reach the shop, and waits for another click."),
            )
        case Event.EXECUTED if approval.unfinished:
            return (
                approval.place,
                [requester, clicker],
                f"{say('{people} {title} is only partly done. The card says what is left.')} {unpaid}",
            )
        case Event.EXECUTED if approval.refund == "sent" and clicker == requester:
            return None
        case Event.EXECUTED | Event.REFUND_FAILED | Event.REFUND_MANUAL if unpaid:
            people = [requester] if approval.refund == "sent" else [requester, clicker]
            return approval.place, people, f"{say('{people} {title} was approved.')} {unpaid}"
        case Event.REFUND_SETTLED:
            return approval.place, [], say("{people} The refund for {title} has settled.")
        case Event.WENT_STALE if step.user is None:  # nobody is looking at the card
            return approval.place, [requester], worded(WORTH_TELLING[step.event])
        case Event.REFUSED if approval.server:
            return approval.place, [requester], say("{people} {server} reported an error for {title}.")
    if step.event in WORTH_TELLING and clicker != requester:
        return approval.place, [requester], worded(WORTH_TELLING[step.event])
    return None
