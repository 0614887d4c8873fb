import logging
import os
from typing import Annotated

import typer

from bot.admin.env_file import set_values
from bot.admin.manifest import manifest
from bot.cli.manifest import Command, Url
from bot.config.settings import ENV_FILE, read_env_file
from bot.runtime.logs import configure_logs
from tools.shops.builtin import BuiltinShop

SlackUrl = Annotated[str | None, typer.Option(help="Slack's API, if not the real one: see `stand-in`.")]


def init(command: Command = "/cs", url: Url = None, slack_url: SlackUrl = None) -> None:
    """Ask a few questions, try each answer, and write the settings. What existing files hold is kept."""
    from bot.admin.interview import Interview
    from bot.admin.rules_file import set_rules

    configure_logs(logging.CRITICAL)
    interview = Interview(read_env_file())
    if slack_url:
        if not slack_url.startswith(("http://", "https://")):
            raise typer.BadParameter("write the whole URL", param_hint="--slack-url")
        interview.values["SLACK_API_URL"] = slack_url
    try:
        changes = interview.changes(manifest(command, url))
    except typer.Abort:
        raise SystemExit(f"\nStopped before the last question: {ENV_FILE} is as it was.") from None
    set_values(ENV_FILE, changes)
    typer.echo(f"\nWrote {ENV_FILE.absolute()}, which only you can read.")
    settings = interview.settings
    if interview.rules:
        set_rules(settings.policy_file, interview.rules)
        typer.echo(f"Wrote {settings.policy_file.absolute()}.")
    if interview.orders:
        typer.echo(f"Imported {BuiltinShop(settings.data_dir).import_data(interview.orders).orders} orders.")
    for name, value in changes.items():
        if os.environ.get(name) not in (None, "", value):
            typer.echo(f"{name} is also set in the environment, which wins over the file.")
    if not settings.staff:
        typer.echo("You named no staff, and the bot does not start until COUNTERSIGN_STAFF is set.")
    if not settings.model:
        typer.echo("You chose no model, and the bot does not start without one.")
    typer.echo("Next: `countersign doctor`, then `countersign serve`.")
