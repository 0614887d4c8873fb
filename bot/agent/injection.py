"""Guards against instructions planted in a pasted email or an order's note.

The click is what keeps such text from changing anything. This keeps it from even putting up a card: once a
conversation holds text that gives the bot orders, a change is prepared only if staff name it themselves.
"""

import re
from collections.abc import Sequence

from bot.memory.records import BotMessage, Message, StaffMessage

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
_ASKS_FOR = {
    "cancel_order": "cancel|call off|取消",
    "return_items": "return|send.{0,20}back|take.{0,20}back|refund|退",
    "exchange_items": "exchange|swap|换",
    "change_order_items": "change|swap|换|改",
    "change_order_payment": "pay|支付|付款",
    "change_order_address": "address|send|ship|deliver|地址",
    "change_customer_address": "address|地址",
    "complete_return": "complete|finish|pay|release|refund|完成|退款",
    "replace_items": "replace|another|resend|补发|重发",
    "refund_items": "refund|退款",
}


def is_unasked(tool: str, seen: Sequence[Message]) -> bool:
    if not any(_ORDERS_THE_BOT.search(each.text) for each in seen if not isinstance(each, BotMessage)):
        return False
    # The last two, as the newest may only answer a question about the request.
    recent = [each.text for each in seen if isinstance(each, StaffMessage)][-2:]
    asks = _ASKS_FOR.get(tool) or "|".join(word for word in tool.split("_") if len(word) > 3) or tool
    return not any(re.search(asks, _own_words(text), re.IGNORECASE) for text in recent)


def _own_words(text: str) -> str:
    marks = (pattern.search(text) for pattern in (_PASTE_BEGINS, _ORDERS_THE_BOT))
    return text[: min((mark.start() for mark in marks if mark), default=len(text))]
