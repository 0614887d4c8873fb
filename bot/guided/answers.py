"""Messages that answer a question of ours, typed or clicked. They need no model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from bot.guided.action import CLICK_SEPARATOR, Action, Utterance
from bot.guided.actions import ACTIONS, LEAVE
from bot.guided.follow_ups import NO, only_points, rivals
from bot.guided.pasted import adopted
from bot.guided.questions import Question
from bot.guided.request import Request
from bot.guided.thread import Turn
from bot.guided.words import NEGATION, Stance, Words, pattern
from bot.locale import CHINESE, ENGLISH, speaking

_YES = pattern(r"^\W*(?:yes|yeah|yea|yep|yup|y|sure|ok|okay|please do|please$|go ahead|go on|do it|correct)")
# Any words can answer these, a verb of ours included.
_OPEN_ENDED = (Question.REASON, Question.SUBJECT, Question.FACT)


def as_answer(turns: Sequence[Turn]) -> Request | None:
    """The request that the latest message completes, if it is a click or answers a question of ours."""
    words = turns[-1].words
    asked = _open_question(turns[-2]) if len(turns) > 1 else None
    if click := _click(words):
        action, words = click
        is_open = asked and (asked[0] is action or asked[1] is Question.ACTION)
        if not asked or not is_open or _is_about_another_order(words, turns[-2]):
            return Request.to(action, [Utterance(words)])
    elif asked and (meant := _meant(words, *asked)):
        action = meant
        if asked[1] is Question.ORDER and _is_an_order_number(words.own, turns[-2]):
            words = replace(words, own=f"#{words.own}")
    else:
        return None
    if before := as_answer(turns[:-1]):
        said = before.tasks[0].said
    else:
        said = [Utterance(adopted(turns[-2].words))]
    return Request.to(action, [*said, Utterance(words, asked[1])])


@cache
def _labels() -> dict[str, Action]:
    """A click arrives as a message that begins with its button's label, in either language."""
    labels: dict[str, Action] = {}
    for language in (ENGLISH, CHINESE):
        with speaking(language):
            labels |= {action.label: action for action in ACTIONS if action.deed}
    return labels


def _open_question(turn: Turn) -> tuple[Action, Question] | None:
    for action in ACTIONS:
        for question in (*action.asks, Question.CONFIRM, Question.ACTION) if action.deed else ():
            if turn.asks == (action.name, question.name):
                return action, question
    return None


def _click(words: Words) -> tuple[Action, Words] | None:
    label, *parts = words.typed.split(CLICK_SEPARATOR)
    if action := _labels().get(label):
        answer = " ".join(parts)
        return action, replace(words, own=answer, typed=parts[-1] if parts else "", clicked=True)
    return None


def _is_about_another_order(words: Words, asking: Turn) -> bool:
    """A button under an older question than the open one."""
    open_ids = {step.arguments.get("order_id") for step in asking.steps} - {None}
    return bool(open_ids and words.order_ids and open_ids.isdisjoint(words.order_ids))


def _is_an_order_number(answer: str, asking: Turn) -> bool:
    """Under a list of orders, "2" is the second of them."""
    return answer.isdecimal() and (len(answer) > 2 or "#" not in asking.reply)


def _meant(words: Words, action: Action, question: Question) -> Action | None:
    if question is Question.ACTION:
        named = [a for a in ACTIONS if a.has_effect and words.stance(a.cue) >= Stance.MENTIONED]
        return named[0] if len(named) == 1 and not words.order_ids else None
    return action if _is_answer(words, action, question) else None


def _is_answer(words: Words, action: Action, question: Question) -> bool:
    if NO.search(words.own):
        return False
    if action.has_effect and words.stance(action.cue) in (Stance.RULED_OUT, Stance.ASKED_ABOUT):
        # "don't return the watch, only the lamp" still says which items.
        return question is Question.ITEMS and len(list(words.clauses())) > 1
    others = [LEAVE] if question in _OPEN_ENDED and not words.is_question else rivals(action)
    if any(words.stance(other.cue) > Stance.RULED_OUT for other in others):
        return False
    if question is Question.CONFIRM:
        agrees = _YES.search(words.own) or (
            words.stance(action.cue) is Stance.REQUESTED and not words.order_ids
        )
        return bool(agrees) and not NEGATION.search(words.own)
    if question not in (Question.ORDER, Question.WHOSE, Question.SUBJECT) and words.order_ids:
        return only_points(words)
    return not words.is_question or only_points(words)
