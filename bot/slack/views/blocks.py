"""Block Kit pieces that stay within Slack's limits. Arguments named `mrkdwn` must be escaped already."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from bot.slack.views.markup import spaced

Block = dict[str, Any]

MAX_BLOCKS = 50
MAX_SECTION = 3000
MAX_FIELD = 2000
MAX_TEXT_BYTES = 4000  # what chat.update takes
DIVIDER: Block = {"type": "divider"}


class Content(BaseModel, frozen=True):
    """A message. `text` is what a notification shows."""

    text: str
    blocks: list[Block]


def content(mrkdwn: str, blocks: Sequence[Block]) -> Content:
    if len(blocks) > MAX_BLOCKS:
        # The end holds the money, the buttons and the outcome, so the cut comes out of the middle.
        blocks = [*blocks[: MAX_BLOCKS - 11], context("… too long to show in full …"), *blocks[-10:]]
    fitting = len(spaced(mrkdwn).encode(errors="replace")[:MAX_TEXT_BYTES].decode(errors="ignore"))
    return Content(text=next(_pieces(mrkdwn, min(fitting, MAX_SECTION)), ""), blocks=list(blocks))


def notice(mrkdwn: str, *footnotes: str) -> Content:
    return content("\n".join([mrkdwn, *footnotes]), [*sections(mrkdwn), *map(context, footnotes)])


def plain(text: str, limit: int) -> Block:
    return {"type": "plain_text", "text": text if len(text) <= limit else text[: limit - 1] + "…"}


def _mrkdwn(text: str) -> Block:
    # Without `verbatim`, Slack makes a bare @here or #channel live.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def sections(mrkdwn: str) -> list[Block]:
    # Without `expand`, Slack may fold a card's end away while its buttons show.
    return [
        {"type": "section", "text": _mrkdwn(piece), "expand": True} for piece in _pieces(mrkdwn, MAX_SECTION)
    ]


def fields(cells: Sequence[str]) -> list[Block]:
    """Two columns. A cell that would be cut gets the whole width instead."""
    cells = [spaced(cell) for cell in cells]
    fitting = [_mrkdwn(cell) for cell in cells if len(cell) <= MAX_FIELD]
    rows = [
        {"type": "section", "fields": fitting[at : at + 10], "expand": True}
        for at in range(0, len(fitting), 10)
    ]
    return [*rows, *(block for cell in cells if len(cell) > MAX_FIELD for block in sections(cell))]


def context(mrkdwn: str) -> Block:
    return {"type": "context", "elements": [_mrkdwn(piece) for piece in _pieces(mrkdwn, MAX_FIELD)][:10]}


def button(label: str, action_id: str, value: str, style: str | None = None) -> Block:
    element = {"type": "button", "text": plain(label, 75), "action_id": action_id, "value": value}
    return element | ({"style": style} if style else {})


def beside(mrkdwn: str, accessory: Block | None) -> list[Block]:
    first, *rest = sections(mrkdwn)
    return [first | ({"accessory": accessory} if accessory else {}), *rest]


def actions(*buttons: Block) -> Block:
    return {"type": "actions", "elements": list(buttons)}


def _pieces(mrkdwn: str, limit: int) -> Iterator[str]:
    """Split at line ends where there are any, and never inside an escape such as `&amp;`."""
    mrkdwn, start = spaced(mrkdwn), 0
    while len(mrkdwn) - start > limit:
        end = max(mrkdwn.rfind("\n", start, start + limit), start)
        if end == start:
            escape = mrkdwn.rfind("&", start + limit - 5, start + limit)
            end = escape if escape > 0 else start + limit
        if piece := mrkdwn[start:end].strip():
            yield piece
        start = end
    if piece := mrkdwn[start:].strip():
        yield piece


def trace_line(trace_id: str) -> str:
    return f"Trace `{trace_id}`"
