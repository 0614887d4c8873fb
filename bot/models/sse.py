"""Server-sent events."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import httpx

_DATA = re.compile(r"(?:^|(?<=\r))data:([^\r\n]*)", re.MULTILINE)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


def events(stream: str) -> Iterator[Any]:
    """Each event's JSON. One may span several data lines, and some servers put no blank line between two."""
    data = "\n".join(line for line in _DATA.findall(stream) if line.strip() != "[DONE]")
    position = 0
    while (space := _SPACE.match(data, position)) and space.end() < len(data):
        event, position = _DECODER.raw_decode(data, space.end())
        yield event


def is_stream(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").startswith("text/event-stream"))


async def overhear(
    response: httpx.Response, text_in: Callable[[Any], str], on_text: Callable[[str], None]
) -> httpx.Response:
    """The whole response. On the way, `on_text` is told the text so far, less any thinking aloud."""
    chunks, unfinished, written, has_gap = [], "", "", False
    async for chunk in response.aiter_text():
        chunks.append(chunk)
        *lines, unfinished = (unfinished + chunk).split("\n")
        for line in filter(None, lines):
            try:
                with suppress(LookupError, TypeError, AttributeError):  # an event without text
                    written += "" if has_gap else "".join(map(text_in, events(line)))
            except (ValueError, RecursionError):
                has_gap = True  # the missing word may be "not"; the fault is met when the whole is read
        on_text(written.rpartition("</think>")[2].partition("<think>")[0])
    return httpx.Response(200, headers={"content-type": "text/event-stream"}, text="".join(chunks))
