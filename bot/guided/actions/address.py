"""Where an order goes, and where a customer's later orders will."""

import re
from dataclasses import replace

from bot.guided.action import Action, Case
from bot.guided.questions import ABOUT_AN_ORDER, Question
from bot.guided.subject import order_in_hand, which_customer, which_order
from bot.guided.thread import Turn
from bot.guided.wording import paragraphs
from bot.guided.words import NEGATION, PEOPLE, Words, pattern
from bot.locale import say, worded
from tools.values.text import _

_PART = r"(?:\[ADDRESS_\d+\]|(?:apt|apartment|suite|unit|flat|floor)\.? ?#?\w{1,5}\b)"
_PLACEHOLDERS = re.compile(rf"{_PART}(?:[,\s]+{_PART})*", re.IGNORECASE)
_SPELLED_OUT = re.compile(r"(?:^|\bto |\bis |: )(\d+\w? [^\n]+,[^\n]+)", re.IGNORECASE)
_IS_THE_OLD_ONE = re.compile(
    r"\b(?:from|not|instead of|was|old (?:\w+ )?is|(?:zip|post) ?(?:code)?)\W*$", re.I
)
_CORRECTS = pattern(r"\[ADDRESS_\d+\]|\d+\w?,? not \d+\w?")
_ANNOUNCES = pattern(r"(?:new|her|his|correct) address|moved|moving|lives|now at|(?:ship|send|deliver)\w*")
_DEFAULT = r"(?:default|account|profile|saved|main|primary|home) (?:\w+ )?address|address on file"
_THE_DEFAULT_TOO = pattern(r"and (?:on )?(?:her|his|their|the) (?:default|account|profile)")
_ABOUT_AN_ORDER = pattern(r"orders?|parcel|package|deliver\w*|ship\w*|send|redirect|re-?route")
_ASK_FOR_IT_WHOLE = _("Send it whole: street, city, postcode and country.")


async def _change_address(case: Case) -> str:
    names_no_order = not (order_in_hand(case) or _ABOUT_AN_ORDER.search(case.text) or case.said[1:])
    if names_no_order and case.request.placeholders(*PEOPLE) and case.can(DEFAULT_ADDRESS):
        return await _change_default(replace(case, action=DEFAULT_ADDRESS))
    order = which_order(case, likely=["pending"])
    address = _new_address(case, order.customer, order.address)
    if not address and not order.status.startswith("pending"):
        # Its own address finds out whether the rules allow a change, before staff are asked for one.
        return case.propose("change_order_address", order_id=order.order_id, address=order.address)
    if not address:
        before = say("{order} goes to {address}.", order=order.order_id, address=order.address)
        case.ask(Question.ADDRESS, before=before, after=worded(_ASK_FOR_IT_WHOLE))
    refusal = case.propose("change_order_address", order_id=order.order_id, address=address)
    if _THE_DEFAULT_TOO.search(case.request.own):
        return paragraphs(refusal, await _change_default(replace(case, action=DEFAULT_ADDRESS)))
    return refusal


async def _change_default(case: Case) -> str:
    customer = which_customer(case)
    if not (address := _new_address(case, customer.customer, customer.address)):
        case.ask(Question.DEFAULT_ADDRESS, after=worded(_ASK_FOR_IT_WHOLE))
    return case.propose("change_customer_address", customer=customer.customer, address=address)


def _new_address(case: Case, customer: str, present: str | None) -> str | None:
    texts = [
        s.words.text for s in reversed(case.said) if s.answers not in (Question.WHOSE, Question.CUSTOMER)
    ]
    proposed = [
        s.arguments.get("address") for t in case.earlier[-1:] for s in t.steps if s.tool in case.action.tools
    ]
    if not case.answer_to(Question.ADDRESS, Question.DEFAULT_ADDRESS):
        # Memory mends the earlier message after "12, not 21", so what that now holds is the correction.
        texts += [turn.words.own for turn in case.earlier[-1:] if proposed]
        texts += [
            stated.text
            for stated in reversed(case.facts.constraints)
            if stated.customer in (None, customer)
            and _ANNOUNCES.search(stated.text)
            and not NEGATION.search(stated.text.partition("[ADDRESS")[0])
        ]
    for text in texts:
        if found := _addresses(text):
            new = [address for address in found if address != present] or found
            is_unmended = (
                new[0] in proposed and _CORRECTS.search(case.request.own) and new[0] not in case.text
            )
            return new[0] if len(new) == 1 and not is_unmended else None
    return None


def _amends(words: Words, _: Turn) -> bool:
    return bool(_CORRECTS.search(words.own)) and not words.is_question


def _addresses(text: str) -> list[str]:
    found = [
        match[0]
        for match in _PLACEHOLDERS.finditer(text)
        if "[ADDRESS" in match[0] and not _IS_THE_OLD_ONE.search(text[: match.start()])
    ]
    if spelled_out := _SPELLED_OUT.search(text):  # the scrubber missed it, or a part of it
        return [spelled_out[1].strip(" .")]
    return list(dict.fromkeys(found))


_CHANGE = r"(?:change|update|fix|correct|edit|switch|set|amend|save)"

ADDRESS = Action(
    name="address",
    meaning="change the address an order is sent to",
    kind="write",
    tools=("change_order_address",),
    deed=_("change the order's address"),
    verb=_("redirect"),
    topic=_("Addresses"),
    asks=(*ABOUT_AN_ORDER, Question.ADDRESS),
    covers=("exchange", "replace"),
    cue=pattern(
        rf"{_CHANGE} (?:(?!default|account|profile|saved|main|primary|home)\S+ ){{0,4}}"
        r"address(?! (?:on|in) (?:file|(?:\S+ )?(?:account|profile)))|redirect|re-?route|address change"
        rf"|(?:ship|send|deliver|go) (?:\S+ ){{0,3}}to(?= \[ADDRESS| \w+ (?:{_DEFAULT}))"
        r"|new (?:\w+ )?address (?:for|on)(?= (?:order|#|[a-z]\d))"
    ),
    amends=_amends,
    run=_change_address,
)

DEFAULT_ADDRESS = Action(
    name="profile",
    meaning="change the default address on a customer's account",
    kind="write",
    tools=("change_customer_address",),
    deed=_("change the default address"),
    asks=(Question.CUSTOMER, Question.DEFAULT_ADDRESS),
    covers=("exchange",),
    cue=pattern(
        rf"(?:{_CHANGE}|new) (?:(?!to )\S+ ){{0,4}}(?:{_DEFAULT}|account|profile|default)"
        r"(?! (?:e-?mail|password|payment|card))"
    ),
    amends=_amends,
    run=_change_default,
)
