"""The job for what staff do without a model: a button of a look-up or of App Home, or a form."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel

# App Home has no channel. It holds one person, as a direct message does, and is admitted like one.
HOME = "D-home"


class ActionId(StrEnum):
    """Each is also the action id of its button, up to a colon."""

    LOOK = "desk_look"
    SHARE = "desk_share"
    OPERATE = "desk_operate"
    ADOPT = "desk_adopt"  # no button: tells a conversation of cards that were put into its thread
    HOME = "desk_home"
    TAKE_OVER = "desk_take_over"
    CLOSE = "desk_close"
    FOLLOW_UP = "desk_follow_up"
    RULES = "desk_rules"
    DOCUMENT = "desk_document"


class UiAction(BaseModel, frozen=True):
    kind: Literal["gesture"] = "gesture"
    act: ActionId
    user: str
    team: str | None = None
    channel: str = HOME
    thread_ts: str | None = None
    message_ts: str | None = None  # of the message whose button was pressed
    value: str = ""
    news: str = ""  # mrkdwn for the top of App Home
    response_url: str = ""
    view_id: str | None = None  # the modal that waits for the worker to fill it
    entered: dict[str, list[str]] | None = None  # of a submitted form
    inputs: list[dict[str, Any]] = []  # its blocks, so that it can come back while the shop is away


def lane_of(ui_action: UiAction) -> str:
    if ui_action.entered is not None and ui_action.act in (ActionId.RULES, ActionId.DOCUMENT):
        # One at a time, so that the audit trail has them in the order they applied.
        return "gesture:adjustments"
    return f"gesture:{ui_action.user}"
