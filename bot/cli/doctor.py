import asyncio
import logging

import typer

from bot.cli.running import report
from bot.runtime.logs import configure_logs

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


def doctor() -> None:
    """Check the settings, Slack, Redis, the model and the shop, and give the fix for each failure."""
    from bot.admin.doctor import examine

    async def print_findings() -> list[str]:
        verdicts = []
        async for subject, finding in examine(report):
            mark = typer.style(f"{finding.verdict:4}", fg=_COLOURS[finding.verdict], bold=True)
            typer.echo(f"{mark}  {subject:9} {finding.text}")
            verdicts.append(str(finding.verdict))
        return verdicts

    configure_logs(logging.CRITICAL)
    verdicts = asyncio.run(print_findings())
    failures, warnings = verdicts.count("FAIL"), verdicts.count("warn")
    ending = f"{failures} to fix" if failures else "Ready for `countersign serve`"
    typer.echo(f"\n{ending}{f'; {warnings} to consider' if warnings else ''}.")
    raise typer.Exit(1 if failures else 0)
