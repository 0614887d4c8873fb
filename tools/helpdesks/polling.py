"""Which tickets of a helpdesk's list are new or changed since the last look."""

from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from tools.model.helpdesk import HelpdeskRefused, TicketUpdates
from tools.values.text import _

FIRST_LOOK = timedelta(days=7)
OVERLAP = timedelta(minutes=10)  # a change may show in a list later than its stamp says
SETTLED = timedelta(seconds=5)  # a second change within a stamp's own second leaves it as it was


class Listed(NamedTuple):
    id: str
    changed_at: datetime
    wanted: bool


class _Position(BaseModel):
    since: datetime
    told: dict[str, datetime] = {}


async def updates_in(listed: AsyncIterator[Listed], cursor: str | None, *, by_change: bool) -> TicketUpdates:
    """A list that is `by_change` has the latest change first, and is read only as far as needed."""
    now = datetime.now(UTC)
    start = now - FIRST_LOOK if by_change else datetime.fromtimestamp(0, UTC)
    last = _Position.model_validate_json(cursor) if cursor else _Position(since=start)
    newest, found = last.since, {}
    async for ticket in listed:
        if by_change and ticket.changed_at < last.since:
            break
        newest = max(newest, ticket.changed_at)
        if ticket.wanted and ticket.changed_at >= last.since:
            found[ticket.id] = ticket.changed_at
    since = max(last.since, min(newest, now) - OVERLAP)
    told = {number: at for number, at in found.items() if since <= at < now - SETTLED}
    return TicketUpdates(
        ticket_ids=[
            each for each in sorted(found, key=found.__getitem__) if last.told.get(each) != found[each]
        ],
        cursor=_Position(since=since, told=told).model_dump_json(),
    )


def view_id(wanted: str, views: Iterable[tuple[int, str]]) -> int:
    name = wanted.strip().casefold()
    found = [number for number, title in views if name in (str(number), title.strip().casefold())]
    if len(found) != 1:
        raise HelpdeskRefused(
            _(
                "The helpdesk has {count} views called {view}. Give one view's id.",
                count=len(found),
                view=wanted,
            )
        )
    return found[0]
