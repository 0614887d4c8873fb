import asyncio
import csv
import json
import logging
import sys
from collections.abc import Coroutine
from datetime import date
from typing import Annotated

import typer

from bot.cli.running import report
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from bot.runtime.logs import configure_logs

app = typer.Typer(help="Read, verify and export the audit trail.")

_SHOWN = ("time", "event", "tool", "order_id", "amount", "currency", "user", "marks", "reference", "trace_id")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.replace("/", "-"))
    except ValueError:
        raise typer.BadParameter("write the day as YYYY-MM-DD") from None


@app.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    order: Annotated[str | None, typer.Option(help="Only this order.")] = None,
    user: Annotated[str | None, typer.Option(help="Only what this Slack member id did or asked for.")] = None,
    event: Annotated[str | None, typer.Option(help="Only this event, such as approved or rejected.")] = None,
    since: Annotated[
        date | None, typer.Option(parser=_day, metavar="YYYY-MM-DD", help="From this day (UTC).")
    ] = None,
    until: Annotated[
        date | None, typer.Option(parser=_day, metavar="YYYY-MM-DD", help="Up to and with it.")
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Add the cards' personal details.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write CSV that is safe in a spreadsheet.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON Lines.")] = False,
) -> None:
    """List the trail, oldest first."""
    configure_logs(logging.WARNING)
    if context.invoked_subcommand is not None:
        return
    if as_csv and as_json:
        raise typer.BadParameter("choose one of --csv and --json")
    from bot.app import open_stores
    from bot.approvals.audit_report import COLUMNS, Selection, as_cell, rows

    selection = Selection(order, user, event, since, until)

    async def write() -> None:
        sheet = csv.writer(sys.stdout)
        async with open_stores(load_settings(), report) as stores:
            if as_csv:
                sheet.writerow([*COLUMNS, "details"] if details else COLUMNS)
            async for row in rows(stores.audit, selection, stores.approvals.keys if details else None):
                if as_csv:
                    sheet.writerow(map(as_cell, row.values()))
                elif as_json:
                    print(json.dumps(row, ensure_ascii=False))
                else:
                    print(*(row[name] for name in (*_SHOWN, "details") if row.get(name)), sep="  ")

    _reading(write())


@app.command()
def verify() -> None:
    """Check that no entry was changed, removed or added by anyone without the secret."""
    from bot.app import open_stores

    async def check() -> None:
        async with open_stores(load_settings(), report) as stores:
            count, last = await stores.audit.verify()
        print(f"The audit trail is intact. Entries: {count}. Last: {last.number} {last.digest}".rstrip())

    _reading(check())


def _reading(job: Coroutine[None, None, None]) -> None:
    from bot.approvals.audit import Tampered

    try:
        asyncio.run(job)
    except Tampered as finding:
        raise SetupError(f"The audit trail was tampered with: {finding}.") from None
