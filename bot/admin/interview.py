"""The questions of `countersign init`."""

import json
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import typer

from bot.admin import answers
from bot.admin.checks.connectors import check_helpdesk, check_mail, check_shop
from bot.admin.checks.finding import Findings
from bot.admin.checks.model import about_hosted
from bot.admin.checks.rehearsal import without_a_shop
from bot.admin.checks.slack import check_slack
from bot.admin.checks.storage import check_redis
from bot.admin.manifest import creation_link
from bot.admin.names import Names
from bot.admin.questions import CLEAR, Questions, Reader, answer
from bot.config import typed_values
from bot.config.policy import Policy, load_policy
from bot.config.settings import EVERYONE, Settings, is_local_model
from bot.models.endpoints import main_endpoint
from tools.shops.builtin import BuiltinShop, ShopDataError, importing, read_shop_file
from tools.shops.connectors import GROUP
from tools.shops.sample import sample_shop

_PROVIDERS = {
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com",
    "Gemini": "https://generativelanguage.googleapis.com/v1beta/openai/",
    "DeepSeek": "https://api.deepseek.com",
    "Mistral": "https://api.mistral.ai/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Ollama": "http://localhost:11434/v1",
}
# For each shop and helpdesk: the variable, the question, and what reads the answer. None is a secret.
_CONNECTORS: dict[str, tuple[tuple[str, str, Reader | None], ...]] = {
    "shopify": (
        ("SHOPIFY_URL", "The store's address", answers.shopify_address),
        ("SHOPIFY_CLIENT_ID", "The Shopify app's client id (docs/shopify.md)", str),
        ("SHOPIFY_CLIENT_SECRET", "Its client secret", None),
    ),
    "medusa": (
        ("MEDUSA_URL", "The backend's address", answers.web_address),
        ("MEDUSA_API_KEY", "A secret API key (Settings > Secret API Keys)", None),
    ),
    "zendesk": (
        ("ZENDESK_URL", "Its address, as in yourshop.zendesk.com", str),
        ("ZENDESK_CLIENT_ID", "The OAuth client's identifier (docs/zendesk.md)", str),
        ("ZENDESK_CLIENT_SECRET", "Its secret", None),
    ),
    "gorgias": (
        ("GORGIAS_URL", "Its address, as in yourshop.gorgias.com", str),
        ("GORGIAS_EMAIL", "The email of the user whose key it is", str),
        ("GORGIAS_API_KEY", "The API key (Settings > REST API)", None),
    ),
}


class Interview(Questions):
    def __init__(self, existing: Mapping[str, str]) -> None:
        super().__init__(existing)
        self._existing = existing
        self.rules: dict[str, str | int] = {}  # changes to countersign.toml
        self.orders: Any = None  # to put into the empty built-in shop

    def changes(self, manifest: dict[str, Any]) -> dict[str, str]:
        """Asks, and returns the settings that now differ from the file's."""
        policy = load_policy(self.settings.policy_file)
        typer.echo(f"Enter keeps the value in [brackets], or skips. A lone {CLEAR} clears it.")
        _heading("Slack")
        if not (self.values.get("SLACK_BOT_TOKEN") or self.values.get("SLACK_API_URL")):
            typer.echo("Create the app with this link, then install it to your workspace:")
            typer.echo(f"\n{creation_link(manifest)}\n")
        self.until_it_works(partial(self._slack, manifest), check_slack)
        _heading("The model")
        self.until_it_works(self._model, partial(_check_model, policy))
        _heading("The shop")
        self.until_it_works(self._shop, check_shop)
        _heading("The helpdesk")
        self.until_it_works(self._helpdesk, check_helpdesk)
        _heading("People and rules")
        self._people()
        self._rules(policy)
        _heading("Emails to customers")
        if self.values["COUNTERSIGN_SHOP"] == "shopify":
            self.switch("SHOPIFY_NOTIFY_CUSTOMERS", "Should Shopify email them about changes?", default=False)
        self.until_it_works(self._mail, check_mail)
        _heading("Running it")
        self.until_it_works(self._redis, lambda settings: check_redis(settings, typer.echo))
        self._start()
        return {name: value for name, value in self.values.items() if value != self._existing.get(name, "")}

    def _slack(self, manifest: dict[str, Any]) -> bool:
        token = self.ask("SLACK_BOT_TOKEN", "Bot token (OAuth & Permissions, xoxb-…)", secret=True)
        by_http = self.values.get("SLACK_SIGNING_SECRET") and not self.values.get("SLACK_APP_TOKEN")
        if by_http or not manifest["settings"]["socket_mode_enabled"]:
            self.ask("SLACK_SIGNING_SECRET", "Signing secret (Basic Information)", secret=True)
            self.values["SLACK_APP_TOKEN"] = ""  # with one, the bot would not listen for HTTP
        else:
            question = "App-level token with connections:write (Basic Information, xapp-…)"
            self.ask("SLACK_APP_TOKEN", question, secret=True)
        return bool(token)

    def _model(self) -> bool:
        values, names = self.values, [*_PROVIDERS, "other", "local"]
        model, url = values.get("COUNTERSIGN_MODEL", ""), values.get("COUNTERSIGN_MODEL_URL", "")
        held = next((name for name, at in _PROVIDERS.items() if at == url), "other" if url else "")
        held = "local" if is_local_model(model) else held
        typer.echo("`other` is any compatible server. `local` is a small model on this machine, for a trial.")
        provider = answer(f"Provider ({_numbered(names)})", partial(answers.one_of, names), held)
        if provider and provider != held:  # one provider's key must not be tried at another
            values |= {
                f"COUNTERSIGN_MODEL{each}": "" for each in ("", "_KEY", "_API", "_HEADERS", "_OPTIONS")
            }
            values["COUNTERSIGN_MODEL_URL"] = _PROVIDERS.get(provider, "")
        if provider in ("", "local"):
            values["COUNTERSIGN_MODEL"] = values.get("COUNTERSIGN_MODEL") or provider
            return False
        if provider in ("other", "Ollama"):
            self.ask("COUNTERSIGN_MODEL_URL", "The base URL of its API", answers.web_address)
        self.ask("COUNTERSIGN_MODEL", "The model's name, as the provider writes it")
        self.ask("COUNTERSIGN_MODEL_KEY", "The key, if it takes one", secret=True)
        if provider == "Anthropic":
            self.ask("COUNTERSIGN_MODEL_HEADERS", "The workspace's id, if the key is for several", _workspace)
        return True

    def _shop(self) -> bool:
        plugged_in = (each.name.lower() for each in entry_points(group=GROUP))
        names = list(dict.fromkeys(["builtin", "shopify", "medusa", *plugged_in]))
        if self._connector("COUNTERSIGN_SHOP", "Where the orders are", names):
            return True
        if BuiltinShop(self.settings.data_dir).is_empty():
            answer("It is empty. A file of orders (docs/builtin-shop.md), or `sample`", self._read_orders)
        return False

    def _read_orders(self, typed: str) -> str:
        if typed.lower() == "sample":
            self.orders = sample_shop(datetime.now(UTC).date())
            return typed
        try:
            importing.check_shop(orders := read_shop_file(Path(typed).expanduser()))
        except ShopDataError as error:
            raise ValueError(str(error)) from None
        self.orders = orders
        return typed

    def _helpdesk(self) -> bool:
        return self._connector("COUNTERSIGN_HELPDESK", "Where tickets are", ["builtin", "zendesk", "gorgias"])

    def _connector(self, setting: str, question: str, names: list[str]) -> bool:
        read = partial(answers.one_of, names)
        chosen = self.ask(setting, f"{question} ({_numbered(names)})", read, default="builtin")
        token = next(
            filter(self.values.get, (f"{chosen.upper()}_{k}_TOKEN" for k in ("ACCESS", "API"))), None
        )
        for name, asked, reader in _CONNECTORS.get(chosen, ()):
            if not (token and "_CLIENT_" in name):
                self.ask(name, asked, reader or str, secret=reader is None)
        if token:  # set up by hand, in place of a client id and secret
            self.ask(token, "Its token", secret=True)
        return chosen not in ("", "builtin")

    def _people(self) -> None:
        names = Names(self.settings)

        async def read(typed: str) -> str:
            found = await names.people(typed)
            if any(each != name for each, name in found.items()):
                typer.echo(f"  That is {', '.join(found.values())}.")
            return ",".join(found)

        typer.echo("Give names, @handles, emails or user groups, with commas between.")
        self.ask("COUNTERSIGN_STAFF", f"Staff, or `{EVERYONE}` for all full members of the workspace", read)
        self.ask("COUNTERSIGN_APPROVERS", "Approvers", read)

    def _rules(self, policy: Policy) -> None:
        question, on_file = "The most that staff may confirm alone", policy.approvals.self_approval_limit
        if on_file is None:
            usual = str(self.settings.self_approval_limit)
            self.ask("COUNTERSIGN_SELF_APPROVAL_LIMIT", question, typed_values.amount, default=usual)
        else:  # the file's wins over the setting
            self._rule("approvals.self_approval_limit", question, typed_values.amount, f"{on_file:.2f}")
        question = "A channel that also gets the cards that need an approver"
        self._rule(
            "approvals.channel", question, Names(self.settings).channel, policy.approvals.channel or ""
        )
        window = str(policy.rules.returns.window_days)
        self._rule("rules.returns.window_days", "The return window, in days", typed_values.days, window)

    def _rule(self, key: str, question: str, read: Reader, held: str) -> None:
        if (value := answer(question, read, held)) != held:
            self.rules[key] = int(value) if value.isdigit() else value

    def _mail(self) -> bool:
        question = "A mail server for replies that have no ticket, as in smtp://user:password@host:587"
        if url := self.ask("COUNTERSIGN_SMTP_URL", question, secret=True):
            while not self.ask("COUNTERSIGN_REPLY_FROM", "The address that replies come from"):
                typer.echo("Mail needs a sender.")
        return bool(url)

    def _redis(self) -> bool:
        redis = self.ask("REDIS_URL", "Your Redis's URL, or Enter for the bot to run its own", secret=True)
        # A Redis that was in use has its secret somewhere, and no other one opens its records.
        if redis and not (self._existing.get("REDIS_URL") or self.values.get("COUNTERSIGN_SECRET")):
            self.values["COUNTERSIGN_SECRET"] = secrets.token_hex(32)
            typer.echo("Made COUNTERSIGN_SECRET. Back it up: without it nothing in that Redis opens.")
        return bool(redis)

    def _start(self) -> None:
        has_console = self.values.get("COUNTERSIGN_CONSOLE_TOKEN")
        if not has_console and typer.confirm("Turn on the web console and the API?", default=True):
            self.values["COUNTERSIGN_CONSOLE_TOKEN"] = secrets.token_hex(32)
            typer.echo("Made COUNTERSIGN_CONSOLE_TOKEN, which is in .env. Sign in to /console with it.")
        question = "Start in read-only mode, in which the bot answers but prepares no change?"
        self.switch("COUNTERSIGN_READ_ONLY", question, default=not self._existing.get("SLACK_BOT_TOKEN"))


async def _check_model(policy: Policy, settings: Settings) -> Findings:
    turn = without_a_shop(settings, policy)
    for finding in await about_hosted(main_endpoint(settings), policy, turn, briefly=True):
        yield finding


def _workspace(typed: str) -> str:
    return typed if typed.startswith("{") else json.dumps({"anthropic-workspace-id": typed})


def _numbered(names: list[str]) -> str:
    return ", ".join(f"{number} {name}" for number, name in enumerate(names, 1))


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)
