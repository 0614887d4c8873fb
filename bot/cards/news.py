"""What a card's latest step means for the people who wait on it."""

from collections.abc import Sequence

from bot.approvals.record import NOW_LOCKED, Event
from bot.inbox.jobs import Place
from bot.locale import say, speaking, worded
from bot.slack.views.approval_card import Card
from bot.slack.views.markup import escape, mentions
from bot.slack.views.outcome import CHECK_THE_REPLY, UNPAID_REFUNDS
from tools.values.text import _

WORTH_TELLING = {
    Event.FINISHED: _("{people} {title} has finished. The card says how each order ended."),
    Event.EXECUTED: _("{people} {title} is done."),
    Event.REFUSED: _("{people} {title} was refused by the shop."),
    Event.WENT_STALE: _("{people} {title} is no longer valid."),
    Event.REJECTED: _("{people} {title} was rejected."),
}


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
            if approval.is_reply:
                check = worded(CHECK_THE_REPLY)
            elif approval.server:
                check = say("Please check in {server}; I will not send it again.")
            return (
                by_approvers,
                [*card.approvers, clicker, requester],
                f"{unknown} {check} Trace `{step.trace_id}`",
            )
        case Event.NOT_REACHED if approval.is_reply:
            return (
                approval.place,
                [clicker],
                say("{people} {title} was not sent, and waits for another click."),
            )
        case Event.REFUSED if approval.is_reply:
            return (
                approval.place,
                [requester, clicker],
                say("{people} {title} was not sent. The card says why."),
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
