"""Checks a reply against what tools returned and people wrote, before staff see it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, date, datetime

from bot.evidence.absence import unfounded_absence
from bot.evidence.amounts import unfounded_amount
from bot.evidence.claims import unfounded_claim
from bot.evidence.dates import unfounded_date
from bot.evidence.durations import unfounded_duration
from bot.evidence.ids import unfounded_id
from bot.evidence.links import unfounded_link
from bot.evidence.names import unfounded_contact, unfounded_name
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.statuses import needs_status, unfounded_status
from bot.evidence.wording import banned_word, leaked_instructions
from bot.memory.records import Facts, Message
from bot.privacy.scrubbed import Scrubbed

__all__ = ["needs_status", "objection"]

# The model hears only the first objection, so the gravest come first.
_CHECKS = (
    unfounded_link,
    unfounded_claim,
    unfounded_absence,
    unfounded_contact,
    unfounded_id,
    unfounded_status,
    unfounded_amount,
    unfounded_date,
    unfounded_duration,
    unfounded_name,
)


def objection(
    reply: Scrubbed,
    seen: Sequence[Message],
    facts: Facts,
    *,
    card_waits: bool,
    statuses: Mapping[str, str] = {},
    banned_words: Collection[str] = (),
    instructions: str = "",
    briefing: str = "",
    today: date | None = None,
    for_customer: bool = False,
) -> Scrubbed | None:
    """Why staff may not see this reply, worded for the model; None when they may.

    `seen` ends with this turn. `card_waits` says that this turn prepared a card, and `statuses` holds
    what the shop says now, by order id.
    """
    today = today or datetime.now(UTC).date()
    evidence = Evidence(seen, facts, card_waits, statuses, instructions, briefing, today, for_customer)
    prose = Prose(reply, evidence)
    return (
        leaked_instructions(prose, instructions)
        or banned_word(prose, banned_words)
        or next(filter(None, (check(prose, evidence) for check in _CHECKS)), None)
    )
