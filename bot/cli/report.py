import asyncio
import json
import logging
import sys
from contextlib import suppress
from typing import Annotated

import typer

from bot.cli import running
from bot.config.settings import Settings, load_settings
from bot.runtime.errors import SetupError
from bot.runtime.logs import configure_logs

SLACK_SECONDS = 20


def report(
    since: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="From this day, in the shop's time zone.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Up to and with it.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write a row for each movement of money.")] = False,
) -> None:
    """What was refunded, charged, credited and given free. Today by default."""
    configure_logs(logging.WARNING)
    if as_csv and as_json:
        raise typer.BadParameter("choose one of --csv and --json")
    from bot.app import open_stores
    from bot.approvals.audit import Tampered
    from bot.reports import export
    from bot.reports.period import between
    from tools import Refusal

    async def written() -> str:
        async with open_stores(settings := load_settings(), running.report) as stores:
            made = await stores.reporter.report(between(since, until, stores.reporter.zone))
        names = await _names(settings, export.people_in(made))
        if as_csv:
            print(*made.caveats[:-1], sep="\n", end="\n" if made.caveats[:-1] else "", file=sys.stderr)
            return export.as_csv(made, names)
        if as_json:
            return json.dumps(export.as_json(made, names), ensure_ascii=False, indent=2) + "\n"
        return export.as_text(made, names) + "\n"

    try:
        sys.stdout.write(asyncio.run(written()))
    except Refusal as refusal:
        raise typer.BadParameter(refusal.reason) from None
    except Tampered as finding:
        raise SetupError(f"The audit trail was tampered with: {finding}.") from None


async def _names(settings: Settings, people: set[str]) -> dict[str, str]:
    from bot.app.ingress import open_slack
    from bot.console.names import Names
    from bot.slack.client.api import SlackAway, SlackRefused

    if people and settings.slack_bot_token:
        with suppress(SlackAway, SlackRefused, SetupError, TimeoutError):
            async with asyncio.timeout(SLACK_SECONDS), open_slack(settings) as (api, _installation):
                return await Names(lambda: api).people(people)
    if people:
        running.report("Slack could not be asked for names, so people appear by their member ids.")
    return {}
