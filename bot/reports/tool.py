"""The report's figures for the model. The policy lets only approvers ask for them."""

from typing import Annotated

from pydantic import Field

from bot.reports.period import period_in
from bot.reports.report import APART, KINDS, Split, Sums, operation_name
from bot.reports.reporter import Reporter
from tools import Context, Refusal, Tool, View
from tools.values.money import formatted
from tools.values.text import _

MOST_GROUPS = 5
_SPLITS: tuple[Split, ...] = ("reason", "operation", "product")


class ReportView(View, frozen=True):
    """Reasons are scrubbed already, and staff are left out."""

    period: str
    totals: tuple[dict[str, str], ...]  # one for each currency
    largest: tuple[dict[str, str], ...]
    cases_finished: int
    notes: tuple[str, ...]


def report_tool(reporter: Reporter) -> Tool:
    async def get_report(
        context: Context,
        period: Annotated[
            str, Field(max_length=60, description="today, week, last month, 30 days, or 1-2 ISO dates")
        ] = "",
    ) -> ReportView:
        """How much the shop refunded, charged, credited and gave free."""
        if (days := period_in(period, reporter.zone)) is None:
            raise Refusal(_("I need the period."), "Give one such as `last week` or `2026-01-01 2026-03-31`.")
        report = await reporter.report(days)
        return ReportView(
            period=str(days),
            totals=tuple(_written(report.sums(each), each) for each in report.currencies),
            largest=tuple(
                {split: operation_name(name) if split == "operation" else name}
                | _written({kind: amount for kind, amount in sums.items() if amount}, currency)
                for currency in report.currencies
                for split in _SPLITS
                for name, sums in list(report.by(split, currency).items())[:MOST_GROUPS]
            ),
            cases_finished=report.activity.done.total(),
            notes=tuple(report.caveats),
        )

    tool = Tool(get_report, "read")
    tool.rare = True
    return tool


def _written(sums: Sums, currency: str) -> dict[str, str]:
    return {
        KINDS[kind]: formatted(each, currency) for kind, each in sums.items() if each or kind not in APART
    }
