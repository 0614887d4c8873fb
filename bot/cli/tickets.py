"""`countersign tickets`: the built-in helpdesk."""

from datetime import UTC, datetime
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from tools import StorageError
from tools.helpdesks.builtin import BuiltinHelpdesk

app = typer.Typer(help="List and close the built-in helpdesk's tickets.", no_args_is_help=True)


@app.command("list")
def list_tickets(
    include_closed: Annotated[bool, typer.Option("--all", help="Closed tickets too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object per line.")] = False,
) -> None:
    """Show the open tickets, oldest first."""
    try:
        tickets = _helpdesk().list_tickets(include_closed=include_closed)
    except StorageError as error:
        raise SetupError(str(error)) from error
    if as_json:
        for ticket in tickets:
            typer.echo(ticket.model_dump_json())
    elif not tickets:
        typer.echo("There are no tickets." if include_closed else "There are no open tickets.")
    else:
        table = Table("Ticket", "Opened", "State", "Order", "About", box=None)
        for ticket in tickets:
            state = "closed" if ticket.closed_at else "urgent" if ticket.urgent else "open"
            about = f"{ticket.subject}\n{ticket.body}".strip()
            table.add_row(ticket.id, f"{ticket.opened_at:%Y-%m-%d}", state, ticket.order_id, about)
        Console(markup=False).print(table)  # "[name]" is text here, not a style


@app.command("close")
def close_ticket(ticket_id: Annotated[str, typer.Argument(metavar="TICKET", help="Such as T-12.")]) -> None:
    """Mark a ticket as dealt with."""
    try:
        ticket = _helpdesk().close_ticket(ticket_id, datetime.now(UTC))
    except StorageError as error:
        raise SetupError(str(error)) from error
    if ticket is None:
        raise SetupError(f"There is no ticket {ticket_id}. `countersign tickets list --all` shows them.")
    typer.echo(f"{ticket.id} is closed.")


def _helpdesk() -> BuiltinHelpdesk:
    settings = load_settings()
    if settings.helpdesk != "builtin":
        typer.echo(
            f"These are the built-in helpdesk's tickets. New ones go to {settings.helpdesk.title()}.",
            err=True,
        )
    return BuiltinHelpdesk(settings.data_dir)
