"""The questions of `countersign init`."""

import secrets
import sys
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from typing import Any

import typer
from pydantic import TypeAdapter, ValidationError

from bot.admin.manifest import creation_link
from bot.config.settings import EVERYONE, VARIABLES, Settings, is_local_model
from bot.runtime.errors import describe_problem
from tools.shops.connectors import GROUP

CLEAR = "-"

# For each shop: the variable, the question, and whether the answer is a secret.
_SHOPS: dict[str, tuple[tuple[str, str, bool], ...]] = {
    "builtin": (),
    "shopify": (
        ("SHOPIFY_URL", "The store's address, as in https://example.myshopify.com", False),
        ("SHOPIFY_CLIENT_ID", "The Shopify app's client id (docs/shopify.md)", False),
        ("SHOPIFY_CLIENT_SECRET", "Its client secret", True),
    ),
    "medusa": (
        ("MEDUSA_URL", "The backend's address, as in https://shop.example.com", False),
        ("MEDUSA_API_KEY", "A secret API key (Settings > Secret API Keys)", True),
    ),
}


class Interview:
    def __init__(self, existing: Mapping[str, str]) -> None:
        self._existing = existing
        self._values = dict(existing)

    def changes(self, manifest: dict[str, Any]) -> dict[str, str]:
        """Asks, and returns the settings that now differ from the file's."""
        typer.echo(f"Enter keeps the value in [brackets], or skips. A lone {CLEAR} clears it.")
        self._slack(manifest)
        self._model()
        self._people()
        self._shop()
        self._storage()
        return {name: value for name, value in self._values.items() if value != self._existing.get(name, "")}

    def _slack(self, manifest: dict[str, Any]) -> None:
        _heading("Slack")
        if not self._values.get("SLACK_BOT_TOKEN"):
            typer.echo("Create the app with this link, then install it to your workspace:")
            typer.echo(f"\n{creation_link(manifest)}\n")
        self._ask("SLACK_BOT_TOKEN", "Bot token (OAuth & Permissions, xoxb-…)", secret=True)
        by_http = self._values.get("SLACK_SIGNING_SECRET") and not self._values.get("SLACK_APP_TOKEN")
        if by_http or not manifest["settings"]["socket_mode_enabled"]:
            self._ask("SLACK_SIGNING_SECRET", "Signing secret (Basic Information)", secret=True)
            self._values["SLACK_APP_TOKEN"] = ""  # with one, the bot would not listen for HTTP
        else:
            question = "App-level token with connections:write (Basic Information, xapp-…)"
            self._ask("SLACK_APP_TOKEN", question, secret=True)

    def _model(self) -> None:
        _heading("The model")
        question = "Its name, or `local` for a small one on this machine"
        name = self._ask("COUNTERSIGN_MODEL", question, default="local")
        if name and not is_local_model(name):
            self._ask("COUNTERSIGN_MODEL_URL", "The base URL of its API, as in http://localhost:11434/v1")
            self._ask("COUNTERSIGN_MODEL_KEY", "Its key, if it takes one", secret=True)

    def _people(self) -> None:
        _heading("People")
        typer.echo("Give member ids (profile > ⋮ > Copy member ID) or user-group ids, with commas between.")
        self._ask("COUNTERSIGN_STAFF", f"Staff, or `{EVERYONE}` for all full members of the workspace")
        self._ask("COUNTERSIGN_APPROVERS", "Approvers")
        limit = str(Settings.model_fields["self_approval_limit"].default)
        self._ask("COUNTERSIGN_SELF_APPROVAL_LIMIT", "The most that staff may confirm alone", default=limit)

    def _shop(self) -> None:
        _heading("The shop")
        known = [*_SHOPS, *(each.name.lower() for each in entry_points(group=GROUP))]
        names = ", ".join(dict.fromkeys(known))
        shop = self._ask(
            "COUNTERSIGN_SHOP",
            f"Where the orders are: {names}",
            default="builtin",
            problem=lambda typed: None if typed.lower() in known else f"choose one of {names}",
        )
        for name, question, secret in _SHOPS.get(shop.lower(), ()):
            self._ask(name, question, secret=secret)

    def _storage(self) -> None:
        _heading("Storage and the console")
        redis = self._ask("REDIS_URL", "Your Redis's URL; none means that the bot runs its own", secret=True)
        # A Redis that was in use has its secret somewhere, and no other one opens its records.
        if redis and not (self._existing.get("REDIS_URL") or self._values.get("COUNTERSIGN_SECRET")):
            self._values["COUNTERSIGN_SECRET"] = secrets.token_hex(32)
            typer.echo("Made COUNTERSIGN_SECRET. Back it up: without it nothing in that Redis opens.")
        has_console = self._values.get("COUNTERSIGN_CONSOLE_TOKEN")
        if not has_console and typer.confirm("Turn on the web console and the API?", default=True):
            self._values["COUNTERSIGN_CONSOLE_TOKEN"] = secrets.token_hex(32)
            typer.echo("Made COUNTERSIGN_CONSOLE_TOKEN. Sign in to /console with it.")

    def _ask(
        self,
        name: str,
        question: str,
        *,
        default: str = "",
        secret: bool = False,
        problem: Callable[[str], str | None] = lambda typed: None,
    ) -> str:
        held = self._values.get(name) or default
        shown = f"{question} [{'set' if secret else held}]" if held else question
        while True:
            # With piped answers there is no echo to hide, and hiding would read the terminal instead.
            hidden = secret and sys.stdin.isatty()
            typed = _unquoted(typer.prompt(shown, default="", show_default=False, hide_input=hidden))
            value = "" if typed == CLEAR else typed or held
            if value and (cause := _problem(name, value) or problem(value)):
                typer.echo(f"That won't do: {cause}.")
                continue
            self._values[name] = value
            return value


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)


def _unquoted(typed: str) -> str:
    typed = typed.strip()
    return typed[1:-1].strip() if len(typed) > 1 and typed[0] + typed[-1] in ('""', "''", "“”") else typed


def _problem(name: str, value: str) -> str | None:
    if "${" in value or not value.isprintable():
        return ".env can't hold ${ or an invisible character; copy it again, or set it in the environment"
    if field := Settings.model_fields.get(VARIABLES.get(name, "")):
        try:
            TypeAdapter(field.rebuild_annotation()).validate_python(value)
        except ValidationError as error:
            return describe_problem(error.errors()[0])
    return None
