"""The buttons around an answer: Stop while it is worked out, then Draft a reply and the thumbs."""

from collections.abc import Sequence

from bot.locale import say
from bot.slack.views.blocks import (
    MAX_SECTION,
    Block,
    Content,
    actions,
    button,
    content,
    context,
    plain,
    sections,
)
from bot.slack.views.choices import ACTION_PREFIX

STOP = "turn_stop"
DRAFT = "draft_reply"
FEEDBACK = "answer_feedback"
SHORTCUT = "ask_about_message"


def stop_button(trace_id: str) -> Block:
    return actions(button(say("Stop"), STOP, trace_id))


def draft_button(order_id: str) -> Block:
    """Its value is the request, so that it still means this order after the talk has moved on."""
    return button(say("Draft a reply"), DRAFT, say("Draft a reply about {order}", order=order_id))


def draft_message(draft: str, mrkdwn_notes: Sequence[str]) -> Content:
    """In plain text, so that what is copied is what was written."""
    pieces = [
        {"type": "section", "text": plain(each["text"]["text"], MAX_SECTION)} for each in sections(draft)
    ]
    caption = say("A draft for the customer. I have not sent it.")
    return content(caption, [context(caption), *pieces, *sections("\n".join(mrkdwn_notes))])


def with_controls(message: Content, trace_id: str, order_id: str | None) -> Content:
    thumbs = {
        "type": "feedback_buttons",
        "action_id": FEEDBACK,
        "positive_button": {"text": plain(say("Good answer"), 75), "value": f"up {trace_id}"},
        "negative_button": {"text": plain(say("Bad answer"), 75), "value": f"down {trace_id}"},
    }
    draft = [actions(draft_button(order_id))] if order_id else []
    return content(message.text, [*message.blocks, *draft, {"type": "context_actions", "elements": [thumbs]}])


def without_controls(message: Content) -> Content:
    """For a copy outside the conversation, where they would have nothing to speak to."""

    def is_control(element: Block) -> bool:
        return str(element.get("action_id")).startswith((DRAFT, FEEDBACK, ACTION_PREFIX))

    kept = [each for each in message.blocks if not any(map(is_control, each.get("elements", ())))]
    return content(message.text, kept)
