"""A turn's outcome as what staff will see."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from bot.agent.loop import Answered, Stopped
from bot.agent.progress import Checklist, State
from bot.agent.turn import Turn
from bot.conversation import report
from bot.conversation.lookups import Lookups
from bot.conversation.phrases import hello
from bot.conversation.state_line import StateLine
from bot.conversation.turn_runner import TurnResult
from bot.inbox.jobs import Place
from bot.locale import say, worded
from bot.models.protocol import FOR_STAFF
from bot.privacy.placeholders import NEVER_KEPT
from bot.slack.views.blocks import Content, notice, trace_line
from bot.slack.views.choices import with_choices, with_forms
from bot.slack.views.controls import draft_message, with_controls
from bot.slack.views.markdown import from_markdown
from bot.slack.views.markup import escape
from bot.slack.views.order_card import order_card
from bot.slack.views.state_line import with_state
from tools.lookups.views import OrderView

MAX_ORDER_CARDS = 3

Ending = Literal["answered", "failed", "stopped"]


class CaseThread(BaseModel, frozen=True):
    """Where the cards or the hand-off of a private question go."""

    place: Place
    ts: str  # of a message there, to link to
    conversation: str
    contacts: tuple[str, ...] = ()  # those that were held against the cards' customers


class Answer(BaseModel, frozen=True):
    checklist: Content | None = None  # how a plan ended
    cards: tuple[str, ...] = ()
    messages: tuple[Content, ...] = ()
    hand_off: str | None = None
    draft: str | None = None  # for staff to send to the customer
    ticket: str | None = None
    order_id: str | None = None
    status: Ending = "answered"
    # The same again, for a caller that is not Slack: a turn's words, or else a sentence of our own.
    text: str = ""
    fixed: str = ""
    choices: tuple[str, ...] = ()
    orders: tuple[OrderView, ...] = ()  # those that the turn read
    state: str = ""  # code's line on the orders that the words are about
    waiting: tuple[str, ...] = ()  # the cards that it says wait
    shareable: bool = False
    thread: CaseThread | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        """An answer to the API had its status and words under `result`."""
        return stored | stored["result"] if isinstance(stored, dict) and "result" in stored else stored


def plainly(text: str, *footnotes: str, status: Ending = "answered") -> Answer:
    """An answer in our own wording, with no turn behind it."""
    report.answered_by_code(escape(text))
    return Answer(messages=(notice(escape(text), *footnotes),), fixed=text, status=status)


def checklist_text(steps: Checklist) -> str:
    lines: dict[State, str] = {
        "waiting": ":hourglass_flowing_sand: {step}",
        "succeeded": ":white_check_mark: {step}",
        "card": ":eyes: " + say("{step}: a card follows"),
        "failed": ":x: " + say("{step}: did not work out"),
        "skipped": ":no_entry_sign: " + say("{step}: skipped"),
    }
    return "\n".join(
        lines[state].format(step=escape(label[:1].upper() + label[1:])) for label, state in steps
    )


def draft_of(turn: Turn, outcome: Answered | Stopped) -> str | None:
    if not (turn.question.drafting and isinstance(outcome, Answered)) or outcome.text.startswith(FOR_STAFF):
        return None
    return "\n\n".join(filter(None, [turn.scrubber.restore(outcome.text), turn.voice.signature.strip()]))


def text_of(turn: Turn, outcome: Answered | Stopped, state: StateLine) -> str:
    draft = draft_of(turn, outcome)
    text = draft or _words(turn, outcome)
    orders = [] if text or turn.toolbox.proposed else list(turn.toolbox.orders_read.values())
    summaries = [f"{each.order_id}: {worded(each.status)}, {each.total}" for each in orders]
    return "\n".join(filter(None, [text, *summaries, *_refusals(turn, text), None if draft else state.text]))


async def messages_of(result: TurnResult, state: StateLine, lookups: Lookups, trace_id: str) -> list[Content]:
    turn, outcome, toolbox, incoming = (
        result.turn,
        result.outcome,
        result.turn.toolbox,
        result.incoming[0],
    )
    caveats = result.material.caveats
    if result.material.photos and not toolbox.proposed:
        caveats = [*caveats, say("I don't look at photos. I will link them on this order's next card.")]
    messages = _reply(turn, outcome, result.corrected, caveats, trace_id)
    if messages and state.text:
        messages[-1] = with_state(messages[-1], state.text, state.waiting)
    if not toolbox.proposed and (isinstance(outcome, Stopped) or not outcome.text):
        # With no words to trust, staff get what the tools returned.
        messages[:0] = [
            order_card(view)
            if toolbox.outage
            else await lookups.card_for(view, toolbox.context, incoming.caller.user, incoming.place.channel)
            for view in list(toolbox.orders_read.values())[:MAX_ORDER_CARDS]
        ]
    if not (messages or toolbox.proposed or turn.question.asked.text):
        messages = [notice(hello())]
    only_asks = isinstance(outcome, Answered) and outcome.choices and not toolbox.refusals
    if messages and isinstance(outcome, Answered) and turn.question.asked.text and not only_asks:
        about = next(iter(toolbox.orders_read)) if len(toolbox.orders_read) == 1 else None
        drafts_on = None if turn.question.drafting or toolbox.proposed or outcome.choices else about
        messages[-1] = with_controls(messages[-1], trace_id, drafts_on)
    return messages


def _reply(
    turn: Turn, outcome: Answered | Stopped, corrected: Sequence[str], caveats: Sequence[str], trace_id: str
) -> list[Content]:
    text = _words(turn, outcome)
    lines = [*map(escape, _refusals(turn, text)), *caveats]
    lines += [
        say("Corrected to: {text}", text=escape(turn.scrubber.restore_known(each))) for each in corrected
    ]
    if any(marker in turn.question.asked.text for marker in NEVER_KEPT.values()):
        warning = say("Your message holds a card or id number. I did not keep it; please delete it here.")
        lines.append(f":warning: {warning}")
    if isinstance(outcome, Stopped):
        lines.append(trace_line(trace_id))
    if draft := draft_of(turn, outcome):
        return [draft_message(draft, lines)]
    body = [from_markdown(text), *lines] if text else ["\n".join(lines)]
    if not body[0]:
        return []
    choices = outcome.choices if isinstance(outcome, Answered) else ()
    restore = turn.scrubber.restore
    spoken = [(restore(each.label), restore(each.text)) for each in choices if each.form is None]
    forms = [
        (each.label, restore(each.text), turn.scrubber.restore_arguments(dict(each.form)))
        for each in choices
        if each.form is not None
    ]
    return [with_forms(with_choices(notice(*body), spoken), forms)]


def _words(turn: Turn, outcome: Answered | Stopped) -> str:
    if isinstance(outcome, Stopped):
        return worded(outcome.reason)
    text = turn.scrubber.restore(outcome.text)
    return text.removeprefix(FOR_STAFF).strip() if turn.question.drafting else text


def _refusals(turn: Turn, text: str) -> list[str]:
    """Whatever the model makes of a refusal or an empty look-up, staff get it in our words too."""
    openings = {reason: reason.partition(". ")[0] for reason in turn.toolbox.refusals}
    unsaid = [each for each, opening in openings.items() if opening not in text and worded(each) not in text]
    offer = [say("I can open a ticket for it.")] if turn.toolbox.for_a_ticket.intersection(unsaid) else []
    return [*map(worded, unsaid), *offer]
