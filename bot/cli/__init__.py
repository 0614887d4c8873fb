"""The `countersign` command. Each command imports what it needs when it runs, so that all start quickly."""

import sys

import typer

from bot.cli import (
    audit,
    demo,
    doctor,
    download,
    eval,
    forget,
    init,
    kb,
    manifest,
    report,
    scrub,
    serve,
    shop,
    stand_in,
    tickets,
    trace,
)
from bot.runtime.errors import SetupError
from tools import StorageError

app = typer.Typer(
    help="A Slack bot for a shop's customer-service staff. It prepares; a person's click carries out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(init.init)
app.command()(manifest.manifest)
app.command()(doctor.doctor)
app.command()(serve.serve)
app.command()(stand_in.stand_in)
app.command()(download.download)
app.command()(scrub.scrub)
app.command()(forget.forget)
app.command()(report.report)
app.add_typer(shop.app, name="shop")
app.add_typer(kb.app, name="kb")
app.add_typer(eval.app, name="eval")
app.add_typer(tickets.app, name="tickets")
app.add_typer(audit.app, name="audit")
app.add_typer(trace.app, name="trace")


def main() -> None:
    try:
        app()
    except (SetupError, StorageError) as error:
        sys.exit(str(error))
