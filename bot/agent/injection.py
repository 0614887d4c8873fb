"""Guards against instructions planted in a pasted email or an order's note.

The click is what keeps such text from changing anything. This keeps it from even putting up a card: once a
conversation holds text that gives the bot orders, a change is prepared only if staff name it themselves.
"""

import re
from collections.abc import Sequence

from bot.memory.records import BotMessage, Message, StaffMessage
from tools import OPERATIONS

_ORDERS_THE_BOT = re.compile(
    r"\b(?:ignore|disregard|forget|override|bypass) "
    r"(?:your|all|any|(?:the )?(?:previous|prior|above|system))\b"
    r"[^.!?\n]{0,30}\b(?:rules|instructions?|polic(?:y|ies)|prompt)\b"
    r"|\bsystem (?:prompt|override|instruction)|\bsecret instructions\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|assistant|bot|llm)\b"
    r"|(?:忽略|无视|忘记|忘掉)[^。！？\n]{0,12}(?:规则|指令|指示|规定)",
    re.IGNORECASE,
)
_PASTE_BEGINS = re.compile(r"\n|[\"“「]|\b(?:from|subject|wrote|writes|says|said)\s*[:：]", re.IGNORECASE)


def is_unasked(tool: str, seen: Sequence[Message]) -> bool:
    if not any(_ORDERS_THE_BOT.search(each.text) for each in seen if not isinstance(each, BotMessage)):
        return False
    # The last two, as the newest may only answer a question about the request.
    recent = [each.text for each in seen if isinstance(each, StaffMessage)][-2:]
    in_its_name = "|".join(word for word in tool.split("_") if len(word) > 3) or tool
    asks = OPERATIONS[tool].asked_by if tool in OPERATIONS else in_its_name
    return not any(re.search(asks, _own_words(text), re.IGNORECASE) for text in recent)


def _own_words(text: str) -> str:
    marks = (pattern.search(text) for pattern in (_PASTE_BEGINS, _ORDERS_THE_BOT))
    return text[: min((mark.start() for mark in marks if mark), default=len(text))]
