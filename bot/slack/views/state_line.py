"""The small line under a reply, and the reply as it stands once a card that it tells of is decided."""

import re
from collections.abc import Sequence

from bot.slack.views.blocks import Block, Content, content, context
from bot.slack.views.markup import escape

BLOCK_ID = "cs-state"

_ID_LENGTH = 8  # of a card's id, so that twenty fit in a block's
_MOST_CARDS = 25
# The plain cases. Words in another language stay, above a line that says what has happened since.
_TELLS_OF_WAITING = re.compile(
    r"\bclick|\b(?:a?wait|pending|ready)\w*\b.*\b(?:approval|confirmation)|\b(?:you|to|please) approve\b"
    r"|\bcard\b.*\b(?:wait|ready|is up)|\bnothing (?:has|was|is)\b.*\byet\b|点击|待(?:审批|批准|确认)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".+?(?:[.!?](?:\s+|$)|[。！？\n]|$)", re.DOTALL)


def with_state(message: Content, line: str, waiting: Sequence[str]) -> Content:
    """The block's id names the cards that wait, so that the message can be found again."""
    block_id = " ".join([BLOCK_ID, *(each[-_ID_LENGTH:] for each in waiting[-_MOST_CARDS:])])
    block = context(escape(line)) | {"block_id": block_id}
    at = next((n for n, each in enumerate(message.blocks) if each["type"] == "actions"), len(message.blocks))
    return content(message.text, [*message.blocks[:at], block, *message.blocks[at:]])


def is_state(block: Block) -> bool:
    return str(block.get("block_id")).startswith(BLOCK_ID)


def waits_for(blocks: Sequence[Block], card: str) -> bool:
    return any(is_state(each) and card[-_ID_LENGTH:] in each["block_id"].split() for each in blocks)


def overtaken(blocks: Sequence[Block], note: str) -> Content | None:
    """Without what it said of waiting. None when it said nothing else."""
    kept, words = [], []
    for block in blocks:
        if is_state(block):
            kept.append(context(note) | {"block_id": BLOCK_ID})
        elif block["type"] != "section":
            kept.append(block)
        elif text := _without_waiting(block["text"]):
            kept.append(block | {"text": block["text"] | {"text": text}})
            words.append(text if block["text"]["type"] == "mrkdwn" else escape(text))
    return content("\n".join(words), kept) if words else None


def _without_waiting(text: Block) -> str:
    if text["type"] != "mrkdwn":  # a draft
        return str(text["text"])
    return "".join(
        each for each in _SENTENCE.findall(text["text"]) if not _TELLS_OF_WAITING.search(each)
    ).strip()
