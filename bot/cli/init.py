import os

import typer

from bot.admin.env_file import set_values
from bot.admin.manifest import manifest
from bot.cli.manifest import Command, Url
from bot.config.settings import ENV_FILE, read_env_file


def init(command: Command = "/cs", url: Url = None) -> None:
    """Ask a few questions and write .env. What an existing one holds is kept."""
    from bot.admin.interview import Interview

    try:
        changes = Interview(read_env_file()).changes(manifest(command, url))
    except typer.Abort:
        raise SystemExit(f"\nStopped before the last question: {ENV_FILE} is as it was.") from None
    set_values(ENV_FILE, changes)
    typer.echo(f"\nWrote {ENV_FILE.absolute()}, which only you can read.")
    for name, value in changes.items():
        if os.environ.get(name) not in (None, "", value):
            typer.echo(f"{name} is also set in the environment, which wins over the file.")
    if not (read_env_file().get("COUNTERSIGN_STAFF") or os.environ.get("COUNTERSIGN_STAFF")):
        typer.echo("You named no staff, and the bot does not start until COUNTERSIGN_STAFF is set.")
    typer.echo("Next: `countersign doctor`, then `countersign serve`.")
