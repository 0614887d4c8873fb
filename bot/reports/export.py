"""A report as JSON, CSV and plain text. `names` has staff's names by their Slack ids."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from bot.approvals.audit_report import as_cell
from bot.reports.report import APART, KINDS, PEOPLE, SPLITS, Report, Split, Sums, operation_name
from tools.values.money import formatted

Names = Mapping[str, str]

COLUMNS = (
    "time",
    "kind",
    "amount",
    "currency",
    "operation",
    "order_id",
    "reason",
    "products",
    "asked_by",
    "approved_by",
    "reference",
    "card",
)


def people_in(report: Report) -> set[str]:
    return {each for row in report.rows for each in (row.agent, row.approver) if each.isalnum()}


def group_name(split: Split, group: str, names: Names) -> str:
    return (
        operation_name(group)
        if split == "operation"
        else names.get(group, group)
        if split in PEOPLE
        else group
    )


def as_json(report: Report, names: Names) -> dict[str, Any]:
    """The shop's own currency stands at the top. Amounts are strings, so that no cent is lost."""

    def amounts(sums: Sums) -> dict[str, str]:
        return {kind: str(amount) for kind, amount in sums.items()}

    def groups(split: Split, currency: str) -> list[dict[str, str]]:
        return [
            {split: group, "name": group_name(split, group, names)} | amounts(sums)
            for group, sums in report.by(split, currency).items()
        ]

    def money(currency: str) -> dict[str, Any]:
        return amounts(report.sums(currency)) | {f"by_{split}": groups(split, currency) for split in SPLITS}

    period, wait = report.period, report.activity.median_wait
    return {
        "since": str(period.since),
        "until": str(period.until),
        "time_zone": period.zone.key,
        "currency": report.currency,
        **money(report.currency),
        "other_currencies": {each: money(each) for each in report.currencies[1:]},
        "cases_finished": report.activity.done.total(),
        "cases_by_operation": dict(report.activity.done.most_common()),
        "cards": report.cards,
        "median_seconds_to_approve": None if wait is None else round(wait, 1),
        "not_counted": list(report.not_counted),
        "notes": report.caveats,
    }


def as_csv(report: Report, names: Names) -> str:
    sheet = csv.writer(text := io.StringIO())
    sheet.writerow(COLUMNS)
    for row in report.rows:
        cells = (
            *(row.at.isoformat(timespec="seconds"), row.kind, str(row.signed), row.currency, row.operation),
            *(row.order_id, row.reason, ", ".join(row.products)),
            *(names.get(row.agent, row.agent), names.get(row.approver, row.approver)),
            *(row.reference, row.card),
        )
        sheet.writerow(map(as_cell, cells))
    return text.getvalue()


def as_text(report: Report, names: Names) -> str:
    lines = [f"Report for {report.period}"]
    for currency in report.currencies:
        sums = report.sums(currency)
        shown = [kind for kind in KINDS if sums[kind] or kind not in APART]
        lines += ["", *(f"{KINDS[kind]:<27}{formatted(sums[kind], currency):>14}" for kind in shown)]
        for split, heading in SPLITS.items():
            groups = report.by(split, currency)
            lines += ["", heading] if groups else []
            for group, its in groups.items():
                moved = ", ".join(f"{kind} {formatted(each, currency)}" for kind, each in its.items() if each)
                lines.append(f"  {group_name(split, group, names)}: {moved}")
    wait = report.activity.median_wait
    lines += ["", f"Cases finished: {report.activity.done.total()}"]
    lines += [] if wait is None else [f"Median time to approve: {wait:,.0f} s"]
    return "\n".join([*lines, "", *report.caveats])
