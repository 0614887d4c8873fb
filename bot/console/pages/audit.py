"""The audit trail, newest first. Its sealed details are never opened here."""

import csv
import io
import re
from collections.abc import Callable
from datetime import date
from typing import Any

from aiohttp import web
from pydantic import ValidationError
from redis.asyncio import Redis

from bot.approvals.audit import PAID_BY_HAND, TRAIL, AuditEntry, Tampered
from bot.approvals.audit_report import COLUMNS, Selection, as_cell, rows
from bot.approvals.record import Event
from bot.console.site import SITE, Problem, Site, whole_number
from bot.reports.watch import CHASED, REFUND_DEALT_WITH
from tools.values.countries import folded

routes = web.RouteTableDef()

PAGE = 50
# A page looks no further back than this, and links to where it left off.
MOST_SCANNED = 20_000
_BATCH = 500
_OTHER_EVENTS = (
    *("rules_changed", "document_changed", "taken_over", "hand_off_closed", "ticket_closed"),
    *(CHASED, PAID_BY_HAND, REFUND_DEALT_WITH, "customer_erased", "contact_erased"),
)


@routes.get("/audit")
async def trail(request: web.Request) -> web.Response:
    site, verdict = request.app[SITE], None
    if "verify" in request.query:
        try:
            verdict = True, f"The trail is intact. Entries: {(await site.stores.audit.verify())[0]:,}."
        except Tampered as finding:
            verdict = False, _tampered(finding)
    before = whole_number(request, "before")
    entries, older = await newest_entries(site.stores.redis, (await _selection(request)).takes, PAGE, before)
    events = [*_OTHER_EVENTS, *Event]
    return await site.page(request, "audit", entries=entries, older=older, events=events, verdict=verdict)


@routes.get("/audit.csv")
async def spreadsheet(request: web.Request) -> web.Response:
    sheet = csv.writer(text := io.StringIO())
    sheet.writerow(COLUMNS)
    try:
        async for row in rows(request.app[SITE].stores.audit, await _selection(request), None):
            sheet.writerow(map(as_cell, row.values()))
    except Tampered as finding:
        raise Problem(409, _tampered(finding)) from None
    headers = {"Content-Disposition": 'attachment; filename="audit.csv"'}
    return web.Response(text=text.getvalue(), content_type="text/csv", headers=headers)


async def newest_entries(
    redis: Redis, takes: Callable[[AuditEntry], bool], most: int, before: int | None = None
) -> tuple[list[tuple[int, AuditEntry]], int | None]:
    """Entries with their numbers, and the `before` that goes on from there, if there may be more."""
    found: list[tuple[int, AuditEntry]] = []
    for _ in range(MOST_SCANNED // _BATCH):
        batch: Any = await redis.xrevrange(TRAIL, f"({before}-0" if before else "+", "-", count=_BATCH)
        for entry_id, fields in batch:
            if len(found) == most:
                return found, before
            before = int(entry_id.partition(b"-")[0])
            try:
                entry = AuditEntry.model_validate_json(fields.get(b"entry", b""))
            except ValidationError:
                raise Problem(409, _tampered(Tampered(f"entry {before} can't be read"))) from None
            if takes(entry):
                found.append((before, entry))
        if len(batch) < _BATCH:
            return found, None
    return found, before


def _tampered(finding: Tampered) -> str:
    return f"The audit trail was tampered with: {finding}."


async def _selection(request: web.Request) -> Selection:
    def given(name: str) -> str | None:
        return request.query.get(name, "").strip() or None

    def day(name: str) -> date | None:
        try:
            return date.fromisoformat(text.replace("/", "-")) if (text := given(name)) else None
        except ValueError:
            raise Problem(400, f"Write the day for `{name}` as YYYY-MM-DD.") from None

    named = await _members_called(request.app[SITE], user) if (user := given("user")) else frozenset()
    return Selection(given("order"), given("user"), given("event"), day("since"), day("until"), named)


async def _members_called(site: Site, typed: str) -> frozenset[str]:
    """Among those in the trail, as people who have left are no longer listed by Slack."""
    if re.fullmatch(r"[UW](?=.*\d)[A-Z0-9]{4,}", typed):
        return frozenset()
    try:
        users = {
            each
            async for _, entry in site.stores.audit.entries()
            for each in (entry.user, entry.requester)
            if each
        }
    except Tampered as finding:
        raise Problem(409, _tampered(finding)) from None
    names, words = await site.names.people(users), [folded(word) for word in typed.split()]
    return frozenset(
        user for user, name in names.items() if all(word and word in folded(name) for word in words)
    )
