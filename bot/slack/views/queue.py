"""The team's open work, as App Home and the `queue` command list it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.approvals.record import Approval, Event
from bot.inbox.ui_actions import ActionId
from bot.locale import say, worded
from bot.reports.report import Activity
from bot.slack.views.blocks import Block, Content, beside, button, content, context, sections
from bot.slack.views.dates import ago
from bot.slack.views.markup import escape, mention
from tools.values.text import _

Kind = Literal["card", "hand-off", "ticket"]

SHIFT_HOURS = 8
# With App Home's own blocks, a page of each stays within Slack's 100.
PAGE: dict[Kind, int] = {"card": 10, "hand-off": 6, "ticket": 7}
_HEADINGS: dict[Kind, str] = {"card": _("Open cards"), "hand-off": _("Hand-offs"), "ticket": _("Tickets")}


@dataclass(frozen=True)
class Task:
    kind: Kind
    id: str
    title: str
    since: float
    owner: str | None = None
    note: str = ""  # mrkdwn
    message: tuple[str, str] | None = None  # channel and ts
    link: str | None = None
    approval: Approval | None = None
    requester: str | None = None
    order_id: str | None = None

    @property
    def key(self) -> str:
        return f"{self.kind} {self.id}"


@dataclass(frozen=True)
class Queue:
    tasks: Sequence[Task]  # of one page
    totals: Counter[Kind]
    has_more: bool
    shift: Activity
    trouble: str = ""  # why the tickets are missing


def queue_blocks(queue: Queue, reader: str | None, under: Mapping[str, Sequence[Block]]) -> list[Block]:
    """`under` has more to show below a task, by its key. Without a reader there are no buttons."""
    blocks = sections(_summary(queue))
    for kind, heading in _HEADINGS.items():
        if tasks := [task for task in queue.tasks if task.kind == kind]:
            blocks += sections(f"*{worded(heading)}* ({queue.totals[kind]})")
        for task in tasks:
            mine = reader is None or task.owner == reader
            take_over = None if mine else button(say("Take over"), ActionId.TAKE_OVER, task.key)
            blocks += [*beside(_line(task), take_over), *under.get(task.key, ())]
    return [*blocks, context(f":warning: {escape(queue.trouble)}")] if queue.trouble else blocks


def queue_message(queue: Queue, reader: str | None) -> Content:
    hint = say("App Home has the rest.") if queue.has_more else say("Cards can also be decided in App Home.")
    return content(say("The team's queue"), [*queue_blocks(queue, reader, {}), context(hint)])


def _summary(queue: Queue) -> str:
    events, totals = queue.shift.events, queue.totals
    past = say(
        "*Last {hours} hours:* {made} prepared, {done} done, {rejected} rejected, {expired} expired.",
        hours=SHIFT_HOURS,
        made=events[Event.PROPOSED],
        done=queue.shift.done.total(),
        rejected=events[Event.REJECTED],
        expired=events[Event.EXPIRED],
    )
    if unpaid := queue.shift.unpaid:
        past += " " + say("Approved, with an unpaid refund: {count}.", count=unpaid)
    waiting = say(
        "*Waiting:* cards {cards}, hand-offs {hand_offs}, tickets {tickets}.",
        cards=totals["card"],
        hand_offs=totals["hand-off"],
        tickets=totals["ticket"],
    )
    return f"{past}\n{waiting if totals.total() or queue.trouble else say('Nothing is waiting.')}"


def _line(task: Task) -> str:
    title = escape(task.title[:200])
    if task.link and task.kind == "ticket":
        # A subject may be a customer's words, which must not become the face of a link.
        title = f"<{escape(task.link)}|{escape(task.id)}> {title}"
    elif task.link:
        title = f"<{task.link}|{title}>"
    elif task.kind == "ticket":
        title = f"{escape(task.id)} {title}"
    owner = (
        mention(task.owner)
        if task.owner
        else None
        if task.note and task.kind == "ticket"
        else say("No owner")
    )
    return f"{title}\n" + " · ".join(filter(None, [owner, ago(task.since), task.note]))
