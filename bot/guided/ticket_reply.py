"""The reply to a ticket, from templates. Whatever they can't answer is left to staff."""

from collections.abc import Sequence

from bot.guided.action import Case
from bot.guided.actions import TRACK
from bot.guided.draft import draft_reply
from bot.guided.request import Request
from bot.guided.wording import paragraphs
from bot.locale import say, worded
from bot.memory.records import Message
from bot.models.protocol import FOR_STAFF, Reply
from tools import OPERATIONS
from tools.core.abilities import SEND_REPLY


def propose_reply(request: Request, case: Case, so_far: Reply, messages: Sequence[Message]) -> None:
    """Only where all of the request was met: by cards, or by news of the parcel."""
    steps = [step for step in case.steps if step.tool != SEND_REPLY]
    if SEND_REPLY not in case.tools or so_far.asks or any(s.status not in ("ok", "pending") for s in steps):
        return
    if (cards := [step for step in steps if step.status == "pending"]) and not so_far.text:
        text = paragraphs(
            say("Hello,"),
            *(worded(OPERATIONS[c.tool].done.filled(order=c.result.get("order_id") or "")) for c in cards),
            say("If you have any other questions, just reply to this message."),
        )
        case.call(SEND_REPLY, text=text, solve=True)
    elif [task.action for task in request.tasks] == [TRACK]:
        text = draft_reply(case, messages)
        if not text.startswith(FOR_STAFF):
            case.call(SEND_REPLY, text=text)
