import logging
from typing import Annotated

import typer

from bot.cli.running import report, run_until_stopped
from bot.config.settings import load_settings


def demo(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default PORT, or 3000.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Try everything on this machine: a sample shop, a local model and a stand-in for Slack."""
    from bot.demo.run import run_demo

    settings = load_settings()
    run_until_stopped(
        run_demo(settings, port or settings.port, report, open_browser=browser), logging.WARNING
    )
