"""Messages that mean nothing without the turn before, or that only name an order or a person."""

from collections.abc import Sequence

from bot.guided.action import Action
from bot.guided.actions import ACTIONS, CUSTOMER, LEAVE, ORDER
from bot.guided.thread import Turn
from bot.guided.words import PEOPLE, PLACEHOLDER, Stance, Words, pattern, without_order_ids

NO = pattern(r"^\W*(?:no|nope|nah|not now|not yet|neither|none)(?:,? thanks|,? thank you)?\W*$")

_WITHDRAWS_CARD = pattern(r"^\W*(?:\w+\W+)?cancel (?:that|this|the card|the request)\W*$")
_SAME_AGAIN = pattern(r"same (?:for|with|on)|likewise|too|as well")
_ONLY_POINTS = pattern(r"and|what about|how about|now|also|order|for|please|it'?s|sorry|i meant?|no")


def follow_up(words: Words, earlier: Sequence[Turn]) -> Action | None:
    previous = earlier[-1] if earlier else None
    tool = previous.steps[-1].tool if previous and previous.steps else None
    last = next((action for action in ACTIONS if tool in action.tools), None)
    if NO.search(words.own) or (previous and previous.left_a_card and _WITHDRAWS_CARD.search(words.own)):
        return LEAVE
    if words.pasted:
        return None
    if last and words.order_ids:
        if _SAME_AGAIN.search(words.own) and only_points(Words(_SAME_AGAIN.sub("", words.own))):
            return last if not words.is_question or last.kind == "read" else ORDER
        if last.kind == "read" and last.verb and only_points(words) and " " in words.own:
            return last
    elif last and _amends(words, last, earlier[-1]):
        return last
    if only_points(words):
        if words.order_ids and not words.placeholders("ADDRESS"):
            return ORDER
        if words.placeholders(*PEOPLE):
            return CUSTOMER
    return None


def rivals(action: Action) -> list[Action]:
    """The actions whose words show that staff have moved on from this one."""
    return [
        other
        for other in ACTIONS
        if other is not action
        and other.name not in action.covers
        and (other.kind != "talk" or other is LEAVE)
    ]


def only_points(words: Words) -> bool:
    """Nothing but an id or a person, as in "and #1042?"."""
    rest = _ONLY_POINTS.sub("", PLACEHOLDER.sub("", without_order_ids(words.own)))
    return not any(character.isalpha() for character in rest)


def _amends(words: Words, action: Action, turn: Turn) -> bool:
    if not (action.amends and action.amends(words, turn)):
        return False
    return not any(words.stance(other.cue) > Stance.RULED_OUT for other in rivals(action))
