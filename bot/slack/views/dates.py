"""Dates that Slack shows to each reader in their own time zone and language."""

from datetime import UTC, datetime, time

from bot.locale import say


def day(at: datetime) -> str:
    # Midnight sharp is a date without a time, which must not slip back a day in the west.
    if at.time() == time():
        return at.date().isoformat()
    return f"<!date^{int(at.timestamp())}^{{date_short}}|{at.date()}>"


def when(timestamp: float) -> str:
    return _stamp(timestamp, say("{date_short_pretty} at {time}"))


def ago(timestamp: float) -> str:
    return _stamp(timestamp, "{ago}")


def _stamp(timestamp: float, form: str) -> str:
    return f"<!date^{int(timestamp)}^{form}|{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC>"
