"""What became of a card: the facts, and the sentences that history and the ticket get of them."""

from bot.approvals.record import Approval, Details, Event, State
from bot.inbox.jobs import Outcome
from bot.slack.views.outcome import UNPAID_REFUNDS
from tools import OPERATIONS
from tools.core.outcome import CardOutcome

# For the model, and for an internal note on the ticket. An event that is not here is no outcome.
_FATES = {
    Event.EDITED: ("was edited, and waits for a click", ""),
    Event.RENEWED: ("was renewed, and waits for a click", ""),
    Event.EXECUTED: ("was approved and carried out", "approved and carried out."),
    Event.REFUND_SETTLED: ("was carried out, and its refund has now settled", "its refund has settled."),
    Event.REFUSED: (
        "was approved, but the shop did not make the change",
        "approved, but the shop did not make the change.",
    ),
    Event.WENT_STALE: (
        "is no longer valid, and nothing was changed",
        "no longer valid. Nothing was changed.",
    ),
    Event.LOST_TRACK: (
        "was approved, and it is unknown whether the {writer} made the change",
        "approved, but its outcome is unknown. Check before anyone asks again.",
    ),
    Event.REJECTED: ("was rejected, and nothing was changed", "rejected. Nothing was changed."),
    Event.EXPLAINED: ("was rejected for this reason", ""),
    Event.EXPIRED: ("expired, and nothing was changed", "expired without an answer. Nothing was changed."),
}
_OF_A_REPLY = {
    Event.REFUSED: "was approved, but the reply could not be sent",
    Event.LOST_TRACK: "was approved, and it is unknown whether the reply went out",
}
# The parts of a change that history names after an edit, besides its goods, address and money.
_EDITED = ("reason", "email", "phone", "text")
_PARTLY = ("was approved and only partly carried out", "approved, but only partly carried out.")
_UNPAID = (
    "was approved, but its refund has not reached the customer",
    "approved, but its refund has not reached the customer.",
)
_SERVER_ERROR = (
    "was approved, and the server reported an error",
    "approved, but {server} reported an error. Check there before anyone asks again.",
)


def facts_of(approval: Approval, details: Details) -> CardOutcome:
    proposal, declared = details.proposal, OPERATIONS.get(approval.tool)
    return CardOutcome(
        tool=approval.tool,
        title=approval.title,
        counts_as=proposal.counts_as or (declared.counts_as if declared else ()),
        order_id=approval.order_id,
        state=approval.state.value,
        unfinished=approval.unfinished,
        items=proposal.goods,
        amount=approval.amount,
        refund=approval.refund,
        reference=approval.reference,
    )


def for_history(approval: Approval, details: Details | None) -> Outcome | None:
    if details is None or not (fate := _fates(approval)[0]):
        return None
    card, event = facts_of(approval, details), approval.steps[-1].event
    lines = [f'The card "{card.title}" {fate}.', UNPAID_REFUNDS.get(card.refund), approval.summary]
    lines.append(details.remark)
    if card.items and event in (Event.EDITED, Event.EXECUTED):
        lines.append(f"Items: {card.items}.")
    address = None
    if event is Event.EDITED:
        change = details.proposal.change
        address = getattr(change, "address", None)
        lines += [
            f"Now: {row.before} → {row.value}."
            for row in details.proposal.details
            if row.goods and row.before
        ]
        lines += [
            f"{name.capitalize()}: {value}." for name in _EDITED if (value := getattr(change, name, None))
        ]
        lines.append(details.proposal.money)
    executed = approval.state is State.DONE
    return Outcome(
        text=" ".join(filter(None, lines)),
        card=card,
        approval_id=approval.id,
        executed=executed,
        closes_case=executed or event is Event.REJECTED,
        address=str(address) if address else None,
        customer_id=details.proposal.customer.id,
    )


def outcome_note(approval: Approval, details: Details) -> str | None:
    """For the ticket. None when the latest step is not an outcome."""
    if not (fate := _fates(approval)[1]):
        return None
    proposal, unpaid = details.proposal, UNPAID_REFUNDS.get(approval.refund)
    lines = [f"{approval.title}: {fate}", unpaid, approval.summary, details.remark]
    lines.append(proposal.goods and f"Items: {proposal.goods}")
    if approval.steps[-1].event is Event.EXECUTED and not (approval.unfinished or approval.server or unpaid):
        lines.append(proposal.money)
    if approval.reference and approval.reference not in (approval.summary or ""):
        lines.append(f"Reference: {approval.reference}")
    return "\n".join(filter(None, lines))


def _fates(approval: Approval) -> list[str]:
    event = approval.steps[-1].event
    if approval.is_reply:  # the ticket shows it, or has no need to
        return [_OF_A_REPLY.get(event) or _FATES.get(event, ("", ""))[0], ""]
    if approval.unfinished:
        fates = _PARTLY
    elif approval.refund in UNPAID_REFUNDS:
        fates = _UNPAID
    elif approval.server and event is Event.REFUSED:
        fates = _SERVER_ERROR
    else:
        fates = _FATES.get(event, ("", ""))
    writer = "server" if approval.server else "shop"
    return [each.format(writer=writer, server=approval.server) for each in fates]
