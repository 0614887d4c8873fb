"""`countersign shop`: fill the built-in shop from a file, and read it back."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from tools import StorageError
from tools.shops.builtin import BuiltinShop, ShopDataError, read_shop_file

app = typer.Typer(help="Import and export the built-in shop.", no_args_is_help=True)


@app.command("import")
def import_shop(
    file: Annotated[Path, typer.Argument(help="JSON with products, users and orders; up to 200 MB.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Also when that erases approved changes.")
    ] = False,
) -> None:
    """Put a file's contents in place of the built-in shop's."""
    try:
        data = read_shop_file(file)
        imported = BuiltinShop(load_settings().data_dir).import_data(data, replace=replace)
    except ShopDataError as error:
        raise SetupError(f"Nothing was imported from {file}: {error}") from error
    except StorageError as error:
        raise SetupError(str(error)) from error
    typer.echo(
        f"Imported {imported.products} products, {imported.customers} customers and {imported.orders} orders."
    )
    if unknown := imported.unknown_fields:
        typer.echo(f"Kept, but not used (misspelt?): {', '.join(unknown[:20])}", err=True)


@app.command("export")
def export_shop() -> None:
    """Write the built-in shop to standard output, in the format that import reads."""
    try:
        data = BuiltinShop(load_settings().data_dir).export_data()
    except StorageError as error:
        raise SetupError(str(error)) from error
    typer.echo(json.dumps(data, indent=2))
