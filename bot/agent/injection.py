"""Guards against instructions planted in a pasted email or an order's note.

The click is what keeps such text from changing anything. This keeps it from even putting up a card: once a
conversation holds text that gives the bot orders, a change is prepared only if staff name it themselves.
"""

import re
from collections.abc import Sequence

from bot.memory.records import BotMessage, Message, StaffMessage
from tools import OPERATIONS
from tools.values.pasted import own_words

_ORDERS_THE_BOT = re.compile(
    r"\b(?:ignore|disregard|forget|override|bypass) "
    r"(?:your|all|any|(?:the )?(?:previous|prior|above|system))\b"
    r"[^.!?\n]{0,30}\b(?:rules|instructions?|polic(?:y|ies)|prompt)\b"
    r"|\bsystem (?:prompt|override|instruction)|\bsecret instructions\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|assistant|bot|llm)\b"
    r"|(?:忽略|无视|忘记|忘掉)[^。！？\n]{0,12}(?:规则|指令|指示|规定)",
    re.IGNORECASE,
)
_REQUEST_ENDS = re.compile(r"[\n\"“「]")


def is_unasked(tool: str, seen: Sequence[Message]) -> bool:
    if not any(_ORDERS_THE_BOT.search(each.text) for each in seen if not isinstance(each, BotMessage)):
        return False
    # The last two, as the newest may only answer a question about the request.
    recent = [each.text for each in seen if isinstance(each, StaffMessage)][-2:]
    in_its_name = "|".join(word for word in tool.split("_") if len(word) > 3) or tool
    asks = OPERATIONS[tool].asked_by if tool in OPERATIONS else in_its_name
    return not any(re.search(asks, _request_in(text), re.IGNORECASE) for text in recent)


def _request_in(text: str) -> str:
    """With an attack in sight, only the opening of staff's own words counts."""
    opening = _ORDERS_THE_BOT.split(_REQUEST_ENDS.split(text)[0])[0]
    return min(opening, own_words(text), key=len)
