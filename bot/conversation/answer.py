"""A turn's outcome as what staff will see."""

from collections.abc import Sequence

from pydantic import BaseModel

from bot.agent.loop import Answered, Stopped
from bot.agent.progress import Checklist, State
from bot.agent.turn import Turn
from bot.conversation import turn_trace
from bot.inbox.jobs import Place
from bot.locale import say, worded
from bot.models.protocol import FOR_STAFF
from bot.privacy.placeholders import NEVER_KEPT
from bot.slack.views.blocks import Content, notice, trace_line
from bot.slack.views.choices import with_choices
from bot.slack.views.controls import draft_message
from bot.slack.views.markup import escape, from_markdown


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
    text: str = ""  # for a caller that is not Slack
    shareable: bool = False
    thread: CaseThread | None = None


def plainly(mrkdwn: str, *footnotes: str) -> Answer:
    """An answer in our own wording, with no turn behind it."""
    turn_trace.answered_by_code(mrkdwn)
    return Answer(messages=(notice(mrkdwn, *footnotes),))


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
    if not (turn.drafting and isinstance(outcome, Answered)) or outcome.text.startswith(FOR_STAFF):
        return None
    return "\n\n".join(filter(None, [turn.scrubber.restore(outcome.text), turn.voice.signature.strip()]))


def text_of(turn: Turn, outcome: Answered | Stopped) -> str:
    text = draft_of(turn, outcome) or _words(turn, outcome)
    orders = [] if text or turn.toolbox.proposed else list(turn.toolbox.orders_read.values())
    summaries = [f"{each.order_id}: {worded(each.status)}, {each.total}" for each in orders]
    return "\n".join(filter(None, [text, *summaries, *_refusals(turn, text)]))


def messages_for(
    turn: Turn, outcome: Answered | Stopped, corrected: Sequence[str], caveats: Sequence[str], trace_id: str
) -> list[Content]:
    text = _words(turn, outcome)
    lines = [*map(escape, _refusals(turn, text)), *caveats]
    lines += [
        say("Corrected to: {text}", text=escape(turn.scrubber.restore_known(each))) for each in corrected
    ]
    if any(marker in turn.asked.text for marker in NEVER_KEPT.values()):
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
    return [with_choices(notice(*body), [(restore(each.label), restore(each.text)) for each in choices])]


def _words(turn: Turn, outcome: Answered | Stopped) -> str:
    if isinstance(outcome, Stopped):
        return worded(outcome.reason)
    text = turn.scrubber.restore(outcome.text)
    return text.removeprefix(FOR_STAFF).strip() if turn.drafting else text


def _refusals(turn: Turn, text: str) -> list[str]:
    """Whatever the model makes of a refusal or an empty look-up, staff get it in our words too."""
    openings = {reason: reason.partition(". ")[0] for reason in turn.toolbox.refusals}
    return [
        worded(reason)
        for reason, opening in openings.items()
        if opening not in text and worded(reason) not in text
    ]
