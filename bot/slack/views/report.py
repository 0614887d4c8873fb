"""A report, as the `report` command shows it and, in short, App Home."""

from datetime import timedelta

from babel.dates import format_timedelta

from bot.inbox.jobs import API_CALLER
from bot.locale import say, spoken, worded
from bot.reports.report import APART, KINDS, PEOPLE, SPLITS, Report, Split, operation_name
from bot.slack.views.blocks import Block, Content, actions, content, context, fields, header, sections
from bot.slack.views.buttons import look_button
from bot.slack.views.markup import escape, mention
from bot.slack.views.order_card import titled
from tools.values.money import formatted
from tools.values.text import _

MOST_GROUPS = 8
_PERIODS = {
    "today": _("Today"),
    "yesterday": _("Yesterday"),
    "week": _("This week"),
    "month": _("This month"),
    "last month": _("Last month"),
}


def report_message(report: Report) -> Content:
    title = say("Report for {period}", period=report.period)
    splits = [block for split in SPLITS for block in _split(report, split)]
    return content(title, [header(title), *figures(report), *splits, *_caveats(report), period_buttons()])


def today_blocks(report: Report) -> list[Block]:
    return [header(say("Today")), *figures(report), *_caveats(report), period_buttons()]


def period_buttons() -> Block:
    buttons = (look_button(worded(label), "report", words) for words, label in _PERIODS.items())
    return actions(*(each | {"action_id": f"{each['action_id']}:{n}"} for n, each in enumerate(buttons)))


def figures(report: Report) -> list[Block]:
    sums, activity, cards = (
        {each: report.sums(each) for each in report.currencies},
        report.activity,
        report.cards,
    )
    cells = []
    for kind, label in KINDS.items():
        amounts = [escape(formatted(its[kind], currency)) for currency, its in sums.items() if its[kind]]
        if amounts or kind not in APART:
            nothing = escape(formatted(sums[report.currency][kind], report.currency))
            cells.append(titled(worded(label), *(amounts or [nothing])))
    wait = "–"
    if activity.median_wait is not None:
        wait = format_timedelta(timedelta(seconds=activity.median_wait), locale=spoken())
    decided = [
        say("{count} prepared", count=cards["prepared"]),
        say(
            "{count} done, {own} of them self-approved",
            count=activity.done.total(),
            own=activity.self_approved,
        ),
        say("{count} with an unpaid refund", count=activity.unpaid) if activity.unpaid else None,
        say("{count} rejected", count=cards["rejected"]),
        say("{count} expired", count=cards["expired"]),
    ]
    done = [
        f"{escape(worded(operation_name(tool)))}: {count}" for tool, count in activity.done.most_common(15)
    ]
    cells += [
        titled(say("Cards"), *decided),
        titled(say("Cases finished"), *(done or ["–"])),
        titled(say("Median time to approve"), wait),
        titled(say("Exceptions to a rule"), str(activity.exceptions)),
    ]
    return fields(cells)


def _caveats(report: Report) -> list[Block]:
    return [context(escape(" ".join(map(worded, report.caveats))))]


def _split(report: Report, split: Split) -> list[Block]:
    lines = []
    for currency in report.currencies:
        groups = list(report.by(split, currency).items())
        for group, sums in groups[:MOST_GROUPS]:
            moved = (
                f"{worded(KINDS[kind])} {formatted(each, currency)}" for kind, each in sums.items() if each
            )
            lines.append(f"• {_name(split, group)}: {escape(' · '.join(moved))}")
        if left := len(groups[MOST_GROUPS:]):
            lines.append(say("{count} more are in the console's report.", count=left))
    return sections("\n".join([f"*{worded(SPLITS[split])}*", *lines])) if lines else []


def _name(split: Split, group: str) -> str:
    if split in PEOPLE and (group.isalnum() or group == API_CALLER):
        return mention(group)
    return escape(worded(operation_name(group) if split == "operation" else group))
