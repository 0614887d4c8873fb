"""What App Home adds to the queue for approvers: the day's figures, the rules and the documents."""

from collections.abc import Sequence
from datetime import timedelta

from babel.dates import format_timedelta

from bot.approvals.recent import Figures
from bot.approvals.record import Event
from bot.inbox.ui_actions import ActionId
from bot.locale import say, spoken, worded
from bot.slack.views.blocks import DIVIDER, Block, actions, button, context, fields, header, plain
from bot.slack.views.markup import escape
from bot.slack.views.order_card import titled
from tools import OPERATIONS, Money
from tools.rules.settings import Returns
from tools.values.money import formatted

NEW_DOCUMENT = "+"


def figures_blocks(today: Figures) -> list[Block]:
    events, wait = today.events, "–"
    if today.median_wait is not None:
        wait = format_timedelta(timedelta(seconds=today.median_wait), locale=spoken())
    decided = [
        say("{count} prepared", count=events[Event.PROPOSED]),
        say("{count} done, {own} of them self-approved", count=today.done.total(), own=today.self_approved),
        say("{count} with an unpaid refund", count=today.unpaid) if today.unpaid else None,
        say("{count} rejected", count=events[Event.REJECTED]),
        say("{count} expired", count=events[Event.EXPIRED]),
    ]
    done = [
        f"{escape(worded(OPERATIONS[tool].button) if tool in OPERATIONS else tool)}: "
        + ", ".join([str(count), *(formatted(sum, unit) for unit, sum in today.amounts[tool].items() if sum)])
        for tool, count in today.done.most_common(15)
    ]
    cells = [
        titled(say("Cards"), *decided),
        titled(say("Carried out"), *(done or ["–"])),
        titled(say("Median wait for a decision"), wait),
        titled(say("Exceptions to a rule"), str(today.exceptions)),
    ]
    return [DIVIDER, header(say("Today")), *fields(cells)]


def settings_blocks(rules: Returns, limit: Money, documents: Sequence[tuple[str, str]]) -> list[Block]:
    """`documents` are pairs of a button's value and a name."""
    windows = [f"{escape(name)}: {_days(days)}" for name, days in rules.category_window_days.items()]
    cells = [
        titled(say("Return window"), _days(rules.window_days), *windows[:10]),
        titled(say("Self-approval limit"), escape(str(limit))),
    ]
    buttons = [
        button(say("Change rules"), ActionId.RULES, "rules"),
        button(say("Add a document"), ActionId.DOCUMENT, NEW_DOCUMENT),
    ]
    if documents:
        buttons.append(
            {
                "type": "static_select",
                "action_id": f"{ActionId.DOCUMENT}:edit",
                "placeholder": plain(say("Edit a document"), 150),
                "options": [{"text": plain(name, 75), "value": value} for value, name in documents[:100]],
            }
        )
    note = say("A change here goes into the audit trail, and the other approvers are told.")
    return [DIVIDER, header(say("Rules and documents")), *fields(cells), actions(*buttons), context(note)]


def _days(days: int | str) -> str:
    return say("unlimited") if days == "unlimited" else say("{days} days", days=days)
