"""When a card needs looking at again."""

import time

from bot.approvals import execution
from bot.approvals.record import Approval, Event, State
from bot.config.policy import DAY, ApprovalOptions

ASK_AGAIN_SECONDS = 120
REFUND_FIRST_SECONDS = 5.0
REFUND_MOST_SECONDS = 3600.0


def due_nudge(approval: Approval, options: ApprovalOptions) -> Event | None:
    """The reminder or the call for a backup, if its time has come."""
    due = [event for event, at in _nudges(approval, options).items() if at <= time.time()]
    return due[-1] if due else None


def seconds_to_next_review(approval: Approval, options: ApprovalOptions) -> float | None:
    if approval.state is State.PENDING and approval.batch:
        return None
    if approval.state is State.PENDING:
        seconds = min([approval.expires_at, *_nudges(approval, options).values()]) - time.time()
        return max(0.1, min(seconds, _backing_off(click.at)) if (click := approval.held_click) else seconds)
    if approval.state is State.EXECUTING:
        return execution.GRACE_SECONDS / 12
    if approval.state is State.UNKNOWN and not approval.server and approval.steps[-1].at > time.time() - DAY:
        return ASK_AGAIN_SECONDS
    if approval.refund == "sent":
        return _backing_off(approval.steps[-1].at)
    return None


def _backing_off(since: float) -> float:
    return min(max(REFUND_FIRST_SECONDS, (time.time() - since) / 2), REFUND_MOST_SECONDS)


def _nudges(approval: Approval, options: ApprovalOptions) -> dict[Event, float]:
    if approval.state is not State.PENDING or approval.since_offer(Event.ESCALATED):
        return {}
    minutes = {}
    if not approval.since_offer(Event.REMINDED):
        minutes[Event.REMINDED] = options.remind_after_minutes
    if options.backup:
        minutes[Event.ESCALATED] = options.backup_after_minutes
    return {event: approval.offered_at + 60 * after for event, after in minutes.items()}
