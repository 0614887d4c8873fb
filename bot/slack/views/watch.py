"""The watch list, for App Home and the morning post."""

from bot.inbox.ui_actions import ActionId
from bot.locale import say, worded
from bot.reports.concerns import CHASE, DEALT_WITH, Concern
from bot.reports.watch import Watched
from bot.slack.views.blocks import MAX_BLOCKS, Block, Content, beside, button, content, context, header
from bot.slack.views.buttons import look_button, operation_button
from bot.slack.views.dates import ago
from bot.slack.views.markup import escape
from tools import OPERATIONS

_IN_A_MESSAGE = MAX_BLOCKS - 10


def watch_blocks(watched: Watched, room: int, page: int = 0) -> list[Block]:
    """At most `room` blocks, which must be three or more."""
    concerns, size = watched.concerns, room - 3
    if not concerns and watched.is_whole:
        return []
    blocks = [header(say("To follow up"))]
    for each in concerns[page * size : (page + 1) * size]:
        since = f" · {ago(each.since)}" if each.since else ""
        blocks += beside(f"*{escape(each.order_id)}*{since}\n{escape(worded(each.text))}", _button(each))
    if (left := len(concerns) - (page + 1) * size) > 0:
        following = page + 1 if room == _IN_A_MESSAGE else 0
        blocks += beside(say("{count} more", count=left), look_button(say("Show"), "watch", str(following)))
    notes = [
        say("The shop was read {when}.", when=ago(watched.looked_at)) if watched.looked_at else "",
        "" if watched.is_whole else say("I could not read all of its orders, so there may be more."),
    ]
    return [*blocks, context(" ".join(notes).strip())]


def watch_message(watched: Watched, page: int = 0) -> Content:
    blocks = watch_blocks(watched, _IN_A_MESSAGE, page)
    return content(say("To follow up"), blocks or [context(say("Nothing is waiting."))])


def _button(concern: Concern) -> Block:
    if concern.step in OPERATIONS:
        return operation_button(concern.step, concern.order_id)
    if concern.step in (CHASE, DEALT_WITH):
        label = say("Chase it") if concern.step == CHASE else say("Mark as paid")
        return button(label, ActionId.FOLLOW_UP, concern.key)
    return look_button(say("Open the order"), "order", concern.order_id)
