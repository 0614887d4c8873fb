"""What became of a card, in the words of an internal note on its ticket."""

from bot.approvals.record import Approval, Details, Event
from bot.slack.views.outcome import UNPAID_REFUNDS

_OUTCOMES = {
    Event.EXECUTED: "approved and carried out.",
    Event.REFUND_SETTLED: "its refund has settled.",
    Event.REFUND_FAILED: "approved, but its refund has not reached the customer.",
    Event.REFUND_MANUAL: "approved, but its refund has not reached the customer.",
    Event.REFUSED: "approved, but the shop did not make the change.",
    Event.LOST_TRACK: "approved, but its outcome is unknown. Check before anyone asks again.",
    Event.WENT_STALE: "no longer valid. Nothing was changed.",
    Event.REJECTED: "rejected. Nothing was changed.",
    Event.EXPIRED: "expired without an answer. Nothing was changed.",
}


def outcome_note(approval: Approval, details: Details) -> str | None:
    """None when the latest step is not an outcome."""
    event, proposal = approval.steps[-1].event, details.proposal
    if (outcome := _OUTCOMES.get(event)) is None:
        return None
    unpaid = UNPAID_REFUNDS.get(approval.refund)
    if approval.unfinished:
        outcome = "approved, but only partly carried out."
    elif unpaid:
        outcome = _OUTCOMES[Event.REFUND_FAILED]
    elif approval.server and event is Event.REFUSED:
        outcome = f"approved, but {approval.server} reported an error. Check there before anyone asks again."
    lines = [f"{approval.title}: {outcome}", unpaid, approval.summary, details.remark]
    lines += [f"{row.label}: {row.value}" for row in proposal.details if row.label == "Items"]
    if event is Event.EXECUTED and not (approval.unfinished or approval.server or unpaid):
        lines.append(proposal.money)
    if approval.reference and approval.reference not in (approval.summary or ""):
        lines.append(f"Reference: {approval.reference}")
    return "\n".join(filter(None, lines))
