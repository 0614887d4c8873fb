"""Checks a reply against what tools returned and people wrote, before staff see it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, date, datetime

from bot.evidence.absence import unfounded_absence
from bot.evidence.amounts import unfounded_amount
from bot.evidence.binding import misbound_value
from bot.evidence.claims import needs_status, unfounded_claim
from bot.evidence.dates import unfounded_date
from bot.evidence.durations import unfounded_duration
from bot.evidence.ids import unfounded_id
from bot.evidence.links import unfounded_link
from bot.evidence.names import unfounded_contact, unfounded_name
from bot.evidence.prose import Prose, sentences_of
from bot.evidence.sources import Evidence
from bot.evidence.text import plain
from bot.evidence.wording import banned_word, leaked_instructions
from bot.memory.records import Facts, Message
from bot.privacy.scrubbed import Scrubbed
from tools.values.order_ids import find_order_ids

__all__ = ["needs_status", "objection", "orders_named"]

# The model hears only the first objection, so the gravest come first.
_CHECKS = (
    unfounded_link,
    unfounded_claim,
    unfounded_absence,
    unfounded_contact,
    unfounded_id,
    misbound_value,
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


def orders_named(text: str, seen: Sequence[Message]) -> list[str]:
    """Those that a tool or a person gave, also by their digits alone, as in "commande 1042"."""
    evidence = Evidence(seen, Facts(), False, {}, "", "", date.min)
    sentences = sentences_of(plain(text), evidence.order_ids)
    named = [*find_order_ids(text), *(each for s in sentences for *_, ids in s.id_lists for each in ids)]
    return [each for each in dict.fromkeys(named) if each.lstrip("#").lower() in evidence.lowered]
