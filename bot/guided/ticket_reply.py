"""The reply to a ticket, from templates. Whatever they can't answer is left to staff."""

from collections.abc import Sequence

from bot.guided.action import Case
from bot.guided.actions import TRACK
from bot.guided.draft import draft_reply
from bot.guided.request import Request
from bot.guided.thread import Step
from bot.guided.wording import bullets, paragraphs
from bot.locale import say, worded
from bot.memory.records import Message
from bot.models.protocol import FOR_STAFF, Reply
from tools import OPERATIONS
from tools.core.abilities import SEND_REPLY


def is_only_talk(request: Request) -> bool:
    """The usual answers to that are worded for staff, and would pass over the customer's message."""
    return not request.unsure_of and all(task.action.kind == "talk" for task in request.tasks)


def left_to_staff() -> str:
    return say("I prepared nothing from this message. Tell me what to do, or answer it in the helpdesk.")


def propose_reply(request: Request, case: Case, so_far: Reply, messages: Sequence[Message]) -> None:
    """Only where all of the request was met: by cards, or by news of the parcel."""
    steps = [step for step in case.steps if step.tool != SEND_REPLY]
    if SEND_REPLY not in case.tools or so_far.asks or any(s.status not in ("ok", "pending") for s in steps):
        return
    if (cards := [step for step in steps if step.status == "pending"]) and not so_far.text:
        text = paragraphs(
            _greeting(steps),
            *map(_news_of, cards),
            say("If you have any other questions, just reply to this message."),
        )
        case.call(SEND_REPLY, text=text, solve=True)
    elif [task.action for task in request.tasks] == [TRACK]:
        text = draft_reply(case, messages)
        if not text.startswith(FOR_STAFF):
            case.call(SEND_REPLY, text=text)


def _greeting(steps: Sequence[Step]) -> str:
    names = [step.result["name"] for step in steps if step.tool == "get_order" and step.status == "ok"]
    return say("Hello {name},", name=names[0]) if names else say("Hello,")


def _news_of(card: Step) -> str:
    done = worded(OPERATIONS[card.tool].done.filled(order=card.result.get("order_id") or ""))
    return f"{done}\n{bullets(card.result.get('items', ()))}".strip()
