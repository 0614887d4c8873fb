"""The audit trail as rows for people to read."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, date, datetime

from bot.approvals.audit import AuditEntry, AuditTrail
from bot.approvals.record import Details
from bot.privacy.customer_keys import CustomerKeys
from tools import normalize_order_id

COLUMNS = (
    "number",
    "time",
    "event",
    "tool",
    "order_id",
    "amount",
    "currency",
    "user",
    "requester",
    "channel",
    "identity",
    "marks",
    "reference",
    "card",
    "trace_id",
)


@dataclass(frozen=True)
class Selection:
    order: str | None = None
    user: str | None = None
    event: str | None = None
    since: date | None = None
    until: date | None = None
    named: frozenset[str] = frozenset()  # the members whose name `user` is a part of

    def takes(self, entry: AuditEntry) -> bool:
        day = datetime.fromtimestamp(entry.at, UTC).date()
        return (
            (self.order is None or entry.order_id == (normalize_order_id(self.order) or self.order))
            and (self.user is None or bool({self.user.upper(), *self.named} & {entry.user, entry.requester}))
            and (self.event is None or self.event.lower() == entry.event)
            and (self.since or day) <= day <= (self.until or day)
        )


async def rows(
    audit: AuditTrail, selection: Selection, keys: CustomerKeys | None
) -> AsyncIterator[dict[str, str]]:
    """With `keys`, each row also has its card's personal details."""
    async for number, entry in audit.entries():
        if selection.takes(entry):
            time = datetime.fromtimestamp(entry.at, UTC).isoformat(timespec="seconds")
            values = entry.model_dump() | {"number": number, "time": time, "marks": " ".join(entry.marks)}
            row = {name: str(values[name] or "") for name in COLUMNS}
            yield row if keys is None else row | {"details": await _details(entry, keys)}


async def _details(entry: AuditEntry, keys: CustomerKeys) -> str:
    if entry.sealed_details is None:
        return entry.diff or ""
    if (plain := await keys.open(entry.customer, entry.sealed_details)) is None:
        return "(erased)"
    details = Details.model_validate_json(plain)
    proposal = details.proposal
    terms = [f"{d.label}: {f'{d.before} → ' if d.before else ''}{d.value}" for d in proposal.details]
    parts = [proposal.customer.name, *terms, proposal.money, proposal.exception, details.remark]
    return " ".join("; ".join(filter(None, parts)).split())


def as_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and some start a new cell at a semicolon."""
    if re.fullmatch(r"-?\d+(?:\.\d+)?", text):
        return text
    return re.sub(r"(?:^|(?<=[;\t\r\n]))(?=\s*[=+\-@＝＋－＠])", "'", text)
