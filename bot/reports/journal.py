"""The audit trail from some time on. Its last days stay in memory, as App Home asks at every visit."""

import asyncio
import time
from typing import Any

from pydantic import ValidationError
from redis.asyncio import Redis

from bot.approvals.audit import TRAIL, AuditEntry, Tampered
from bot.config.policy import DAY

# A step can be appended late, after a crash, so the trail is only nearly in the order of time.
SLACK_SECONDS = DAY
KEEP_SECONDS = 26 * 3600 + SLACK_SECONDS
_PAGE = 200


class Journal:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._recent: list[AuditEntry] = []
        self._read_up_to = "-"
        self._reading = asyncio.Lock()

    async def since(self, start: float) -> list[AuditEntry]:
        """Oldest first, beginning about a day earlier."""
        oldest = time.time() - KEEP_SECONDS
        if start - SLACK_SECONDS < oldest:
            return (await self.read("-", start - SLACK_SECONDS))[0]
        async with self._reading:
            new, self._read_up_to = await self.read(self._read_up_to, oldest)
            self._recent = [each for each in (*self._recent, *new) if each.at >= oldest]
            return self._recent

    async def end(self) -> str:
        """The position after the last entry."""
        last: Any = await self._redis.xrevrange(TRAIL, count=1)
        return f"({last[0][0].decode()}" if last else "-"

    async def read(self, after: str, oldest: float) -> tuple[list[AuditEntry], str]:
        """The entries after a position, "-" for the start, and the position to go on from."""
        found: list[AuditEntry] = []
        before, newest = "+", None
        while True:
            page: Any = await self._redis.xrevrange(TRAIL, before, after, count=_PAGE)
            entries = [_parsed(*each) for each in page]
            found += [each for each in entries if each.at >= oldest]
            if page:
                before, newest = f"({page[-1][0].decode()}", newest or f"({page[0][0].decode()}"
            if len(page) < _PAGE or all(each.at < oldest for each in entries):
                return found[::-1], newest or after


def _parsed(entry_id: bytes, fields: dict[bytes, bytes]) -> AuditEntry:
    try:
        entry = AuditEntry.model_validate_json(fields.get(b"entry", b""))
    except ValidationError:
        raise Tampered(f"entry {entry_id.partition(b'-')[0].decode()} can't be read") from None
    return entry if entry.tells_of_money else entry.model_copy(update={"sealed_details": None})
