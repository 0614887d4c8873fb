"""What a card's moves tell the trace. The sealed details stay out of it."""

from typing import Any

from bot.approvals.record import Approval, Details, Event, State
from bot.trace import recording, subjects


@recording.guarded()
def note_move(moved: Approval, details: Details | None = None) -> None:
    if (active := recording.current()) is None:
        return
    step, origin = moved.steps[-1], moved.steps[0].trace_id
    facts: dict[str, Any] = {
        "title": moved.title,
        "tool": moved.tool,
        "order_id": moved.order_id,
        "amount": str(moved.amount),
        "user": step.user,
        "marks": list(step.marks),
        "needs_approver": moved.needs_approver,
        "identity": moved.identity.value,
        "reference": moved.reference,
    }
    if step.event is Event.APPROVED:
        facts["waited_seconds"] = round(step.at - moved.offered_at, 3)
    given = {name: value for name, value in facts.items() if value not in (None, [])}
    recording.note("approval", step.event.value, card=moved.id, state=moved.state.value, **given)
    recording.draws_on(subjects.card(moved.id))
    if moved.order_id:
        recording.draws_on(subjects.order(moved.order_id))
    if active.trace.kind == "message" or step.event is Event.REPLACED:  # the job is about the newer card
        return
    # A trace is read long after, when the card no longer waits, so it says what happened to it.
    became = step.event.value if moved.state is State.PENDING else moved.standing
    recording.describe(
        conversation=moved.conversation,
        channel=moved.place.channel,
        origin=None if origin == active.trace.id else origin,
        output=f"{moved.title}: {became.replace('_', ' ')}",
    )
    if step.event is Event.EDITED:
        changed = details.arguments if details else {}
        comment = "; ".join(
            f"{label}: {', '.join(map(str, value)) if isinstance(value, list | tuple) else value}"
            for name, label in _SHOWN_ARGUMENTS.items()
            if (value := changed.get(name))
        )
        recording.feedback(origin, "edited", step.user or "", card=moved.id, comment=comment)
    elif step.event in (Event.REJECTED, Event.EXPLAINED):
        reason = details.remark if details else ""
        recording.feedback(origin, "rejected", step.user or "", card=moved.id, comment=reason)
    elif details and details.remark:
        recording.note_unscrubbed("rule", step.event.value, "refused", details.remark)


# An address or a customer is personal as a whole, so it is not left to detection.
_SHOWN_ARGUMENTS = {
    "order_id": "Order",
    "item_ids": "Items",
    "new_item_ids": "New items",
    "payment_method_id": "Payment method",
    "reason": "Reason",
}
