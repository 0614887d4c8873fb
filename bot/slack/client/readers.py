"""A person's language and time zone, as their Slack profile has them."""

from dataclasses import dataclass
from datetime import UTC, timezone

from bot.locale import ENGLISH


@dataclass(frozen=True)
class Reader:
    language: str = ENGLISH
    zone: timezone = UTC
