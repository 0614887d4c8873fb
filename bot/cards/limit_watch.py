"""When a limit is lowered, in App Home, the file or the environment, waiting cards are looked at again."""

import asyncio
import secrets
from contextlib import suppress

import structlog
from redis.exceptions import RedisError

from bot.approvals.record import State
from bot.cards.posting import Cards

log = structlog.get_logger()

FOLLOW_SECONDS = 1.0
MOST_CARDS = 10_000


async def watch_limits(cards: Cards) -> None:
    changed, seen = asyncio.Event(), None
    cards.policy.on_change = changed.set
    while True:
        policy = cards.policy.current
        changed.clear()
        if policy is not seen:
            try:
                await _review_those_over(cards)
                seen = policy
            except RedisError:
                log.warning("waiting cards not held against the limits: Redis is away")
        with suppress(TimeoutError):
            async with asyncio.timeout(FOLLOW_SECONDS):
                await changed.wait()


async def _review_those_over(cards: Cards) -> None:
    # Every worker asks for itself, as one that has not yet heard of the change may take another's job.
    once = f"limits {secrets.token_hex(6)}"
    for card in (await cards.store.open_cards(MOST_CARDS))[0]:
        if card.state is State.PENDING and not card.needs_approver:
            details = await cards.store.details(card)
            if details and await cards.offers.why_over_limit(card, details.proposal):
                await cards.review(card.id, once)
