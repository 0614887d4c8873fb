"""The money that moved in a period, by day and by who and what it was for."""

from aiohttp import web

from bot.approvals.audit import Tampered
from bot.console.charts import Chart, Plot
from bot.console.site import SITE, Problem
from bot.reports import export
from bot.reports.period import DAY, between, period_in
from bot.reports.report import APART, KINDS, MOVED, SPLITS, Kind, Report, operation_name
from tools import Refusal

routes = web.RouteTableDef()

PERIODS = ("today", "week", "month", "last month")
MOST_BARS = 62
_CHARTS: dict[str, tuple[Kind, ...]] = {
    "Paid back and given": ("refunded", "credited", "given"),
    "Charged": ("charged",),
}


@routes.get("/report")
async def figures(request: web.Request) -> web.Response:
    report, names = await _report(request)
    return await request.app[SITE].page(
        request,
        "report",
        report=report,
        charts={currency: _charts(report, currency) for currency in report.currencies},
        periods={words: period_in(words, report.period.zone) for words in PERIODS},
        kinds=KINDS,
        moved=MOVED,
        apart=APART,
        splits=SPLITS,
        group_name=lambda split, group: export.group_name(split, group, names),
        operation_name=operation_name,
    )


@routes.get("/report.csv")
async def spreadsheet(request: web.Request) -> web.Response:
    report, names = await _report(request)
    name = f"report-{report.period.since}-{report.period.until}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    # Without the byte order mark, Excel misreads names that are not ASCII.
    return web.Response(
        text="\ufeff" + export.as_csv(report, names), content_type="text/csv", headers=headers
    )


async def _report(request: web.Request) -> tuple[Report, dict[str, str]]:
    site, query = request.app[SITE], request.query
    reporter = site.stores.reporter
    try:
        report = await reporter.report(between(query.get("since"), query.get("until"), reporter.zone))
    except Refusal as refusal:
        raise Problem(400, refusal.reason) from None
    except Tampered as finding:
        raise Problem(409, f"The audit trail was tampered with: {finding}.") from None
    return report, await site.names.people(export.people_in(report))


def _charts(report: Report, currency: str) -> list[Chart]:
    """A long period has several days to a bar. One day alone is no chart."""
    since, length = report.period.since, (report.period.until - report.period.since).days + 1
    if length == 1:
        return []
    step = 1 if length <= MOST_BARS else 7 * -(-length // (7 * MOST_BARS))
    days = [since + count * DAY for count in range(0, length, step)]
    sums = {kind: [0.0] * len(days) for kind in KINDS}
    for row in report.rows:
        if row.currency == currency:
            sums[row.kind][(row.at.date() - since).days // step] += float(row.amount)
    unit = f"{currency} a day" if step == 1 else f"{currency} in {step} days"
    return [
        # Every kind keeps its place among the series, and so its colour.
        Plot(
            days,
            [(label, sums[kind] if kind in drawn else [None] * len(days)) for kind, label in MOVED.items()],
            lambda value: f"{value:,.2f}".removesuffix(".00"),
        ).as_bars(title, unit)
        for title, drawn in _CHARTS.items()
    ]
