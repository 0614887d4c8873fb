"""Short messages that code understands without a model."""

import re

from bot.locale import say
from tools import find_order_ids, normalize_order_id

_FILLER = r"(?:[\W_]|:[\w+-]+:)*"
_THANKS = re.compile(
    rf"{_FILLER}(?:(?:ok(?:ay)?|great|perfect|cool|nice|awesome|got it|好的?){_FILLER})?"
    r"(?:(?:many )?thanks?(?: you)?(?: (?:a lot|so much|very much|again))?|thx|ty|cheers|谢谢你?|多谢|感谢)"
    rf"{_FILLER}|(?::(?:\+1|pray|thumbsup|ok_hand|raised_hands|heart|skin-tone-\d):|[👍🙏\s])+",
    re.IGNORECASE,
)
_CONSENT = re.compile(
    r"(?:\W*(?:yes|yep|yeah|y|ok(?:ay)?|sure|please|(?:i )?(?:approved?|confirm(?:ed)?)(?: it)?"
    r"|go ahead|do it|proceed|lgtm|是的?|好的?|确认|同意|批准|可以)(?![a-z]))+\W*",
    re.IGNORECASE,
)
_FORGET = re.compile(r"forget(?: this(?: thread| conversation)?)?[.!]?", re.IGNORECASE)
_STOP = re.compile(
    r"(?:please )?stop(?:,? (?:it|that|now|please|stop)){0,3}[.!]*|停止?[。！]*", re.IGNORECASE
)
_MUTE = re.compile(
    r"(?:please )?(?:(un)?mute(?: (?:this|the) thread| yourself)?(?:,? please)?|(取消|解除)?静音)[.!。！]*",
    re.IGNORECASE,
)
_DRAFT = re.compile(
    r"\b(?:draft|write|compose|word)(?: up)? (?:(?:me|us|her|him|them|the customer|\[PERSON_\d+\]) )?"
    r"(?:(?:an?|the) )?(?:\w+ ){0,2}(?:reply|response|answer|apology|(?:e-?mail|message) (?:to|for) )"
    r"|\A\W*draft\W*\Z"
    r"|(?:起草|草拟|拟|写)一?[个份封条]?(?:给(?:客户|顾客|她|他)的)?(?:回复|回信|答复)",
    re.IGNORECASE,
)
_CHANGE = r"(?:cancel|return|exchange|swap|refund|replace|change|open|hand|escalate|remember)\b|退|换|取消|改"
_BUT_NOT = re.compile(
    r"(?:\b(?:don['’]?t|not|never|i(?:['’]ll| will)|no need to)|不要|不用|别)\W*\Z", re.IGNORECASE
)
_CHANGE_BEFORE = re.compile(
    rf"(?:\A|[.,;:]|\b(?:and|please))\s*(?:{_CHANGE})|[把帮请先].*(?:退|换|取消|改)", re.IGNORECASE
)
_CHANGE_AFTER = re.compile(rf"(?:\b(?:and|then|also)|然后|并且?)\s*(?:{_CHANGE}|send\b|发)", re.IGNORECASE)
_POINTS = re.compile(
    r"(?:(?:can|could) you )?(?:please )?(?:handle|deal with|take care of|see to|look (?:at|into)|help with) "
    r"(?:this|that|it)(?: one)?(?:,? please)?[.!?]*|(?:请|帮我)?(?:处理|看)一下[。！]?|",
    re.IGNORECASE,
)
_SHORT = 40


def is_thanks(text: str) -> bool:
    return len(text) <= _SHORT and bool(_THANKS.fullmatch(text))


def is_consent(text: str) -> bool:
    return len(text) <= _SHORT and bool(_CONSENT.fullmatch(text))


def asks_to_forget(text: str) -> bool:
    return bool(_FORGET.fullmatch(text))


def asks_to_stop(text: str) -> bool:
    return bool(_STOP.fullmatch(text))


def asks_to_mute(text: str) -> bool | None:
    """False for "unmute", and None for anything else."""
    return None if (match := _MUTE.fullmatch(text)) is None else not any(match.groups())


def only_points(text: str) -> bool:
    """Nothing, or no more than "handle this"."""
    return bool(_POINTS.fullmatch(text))


def asks_for_a_draft(own_words: str) -> bool:
    """For that alone: a turn that drafts can only read."""
    if (match := _DRAFT.search(own_words)) is None:
        return False
    before, after = own_words[: match.start()], own_words[match.end() :]
    return not (_BUT_NOT.search(before) or _CHANGE_BEFORE.search(before) or _CHANGE_AFTER.search(after))


def needs_no_model(text: str) -> bool:
    is_a_switch = asks_to_forget(text) or asks_to_stop(text) or asks_to_mute(text) is not None
    return is_thanks(text) or is_consent(text) or is_a_switch


def hello() -> str:
    return say(
        "Ask me about an order, a parcel or a customer, or for a return, a cancellation or a new address."
    )


def bare_order_id(text: str) -> str | None:
    """The order id, if the message is that and nothing else."""
    if len(text) > _SHORT or not text.isascii() or len(text.split()) != 1:
        return None
    order_id = normalize_order_id(text)
    is_a_number = text.isdigit() and len(text) <= 8  # a longer one is an item, a parcel or a phone
    return order_id if is_a_number or order_id in find_order_ids(text) else None
