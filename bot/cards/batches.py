"""What a batch's conversation hears of it."""

from bot.approvals.record import Approval, Details, Event
from bot.cards.outcomes import facts_of, for_history
from bot.inbox.jobs import Outcome


def batch_outcome(batch: Approval, details: Details | None, members: list[Approval]) -> Outcome | None:
    if details is None or batch.steps[-1].event is not Event.FINISHED:
        return for_history(batch, details)
    standings: dict[str, list[str]] = {}
    for each in members:
        standings.setdefault(each.standing, []).append(each.order_id or "")
    lists = [f"{standing.replace('_', ' ')}: {', '.join(ids)}." for standing, ids in standings.items()]
    return Outcome(
        text=" ".join([f'The card "{batch.title}" was approved and has finished. Its orders are', *lists]),
        card=facts_of(batch, details),
        approval_id=batch.id,
        executed="done" in standings,
        closes_case=False,
        customer_id="",
    )
