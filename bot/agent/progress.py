"""How a turn tells whoever waits what it is doing, in Slack or anywhere else."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from bot.locale import say
from tools import Tool, normalize_order_id

State = Literal["waiting", "succeeded", "card", "failed", "skipped"]
Checklist = Sequence[tuple[str, State]]


class Progress(Protocol):
    """Each call replaces what the last of its kind said, and returns at once. All text is plain or
    Markdown, with real values, and not escaped. None of it is the answer, which the turn returns.
    """

    @property
    def shows_text(self) -> bool:
        """Whether the answer so far is worth checking, as someone may soon see it."""

    def step(self, doing: str) -> None:
        """The step in hand, such as "Looking up #W2378156…"."""

    def plan(self, steps: Checklist) -> None:
        """A plan's steps, each with how far it has got."""

    def text(self, checked: str) -> None:
        """The answer so far, which has passed the evidence check. Empty takes it back."""

    def leaves(self, done: Sequence[str]) -> None:
        """What the turn has done for good, as it ends or is broken off. These add up."""


class Unwatched:
    shows_text = False

    def step(self, doing: str) -> None: ...

    def plan(self, steps: Checklist) -> None: ...

    def text(self, checked: str) -> None: ...

    def leaves(self, done: Sequence[str]) -> None: ...


def doing(tool: Tool, arguments: Mapping[str, Any]) -> str:
    order = normalize_order_id(str(arguments.get("order_id", "")))
    match tool.name, tool.effect:
        case "track_shipment", _ if order:
            return say("Tracking the parcel of {order}…", order=order)
        case _, "read" if order:
            return say("Looking up {order}…", order=order)
        case _, "write":
            return say("Preparing a card for {order}…", order=order) if order else say("Preparing a card…")
        case "find_customer" | "get_customer", _:
            return say("Looking up the customer…")
        case "get_product" | "search_products", _:
            return say("Searching the catalogue…")
        case "search_knowledge" | "return_policy", _:
            return say("Reading the shop's policies…")
    return say("Working on it…")


# A quicker reply is checked only once, whole.
CHECK_SECONDS = 0.7

_WHOLE_SENTENCES = re.compile(r".*(?:[.!?](?=\s)|[。！？\n])", re.DOTALL)


class Preview:
    def __init__(self, progress: Progress, cleared: Callable[[str], Awaitable[str | None]]) -> None:
        """`cleared` gives a text as staff may see it, or None if they may not."""
        self._progress = progress
        self._cleared = cleared
        self._written = ""
        self._is_shown = False

    def hear(self, written: str) -> None:
        self._written = written

    async def follow(self) -> None:
        judged = ""
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            whole = self._progress.shows_text and _WHOLE_SENTENCES.match(self._written)
            if whole and (sentences := whole[0].strip()) != judged:
                judged = sentences
                if text := await self._cleared(sentences):
                    self._progress.text(text)
                    self._is_shown = True

    def take_back(self) -> None:
        if self._is_shown:
            self._progress.text("")
        self._written, self._is_shown = "", False
