"""Settings, from the environment or `.env`. `.env.example` explains each one."""

import io
import os
import re
from contextlib import suppress
from decimal import Decimal
from email.errors import HeaderParseError
from email.headerregistry import Address
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from dotenv.parser import parse_stream
from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from bot.config.setting_names import near_misses
from bot.runtime.errors import SetupError, describe_problem
from tools.http.policy import fits_a_header
from tools.shops.near_misses import corrections

ENV_FILE = Path(".env")
MIN_SECRET_LENGTH = 32
EVERYONE = "everyone"


def _words(value: str) -> list[str]:
    return re.findall(r"[^\s,;]+", value)


def _slack_id(word: object) -> str:
    if not re.fullmatch(r"[UWS][A-Z0-9_]+", slack_id := str(word).upper()):
        raise ValueError(f"{slack_id} is not a Slack id; use member ids (U…) and user-group ids (S…)")
    return slack_id


def _people(value: object) -> object:
    words = _words(value) if isinstance(value, str) else value
    return tuple(map(_slack_id, words)) if isinstance(words, list | tuple) else value


def _staff(value: object) -> object:
    """As other people, and `everyone` may stand among them."""
    words = _words(value) if isinstance(value, str) else value
    if not isinstance(words, list | tuple):
        return value
    return tuple(EVERYONE if str(each).lower() == EVERYONE else _slack_id(each) for each in words)


def _channel(value: str) -> str:
    """An id, or the link that Slack's "Copy link" gives."""
    match = re.fullmatch(r"(?:https://\S+/archives/)?([CG][A-Z0-9_]+)/?", value)
    if match is None:
        raise ValueError(
            "give the channel's id, such as C0123456789 (see its details in Slack), not its name"
        )
    return match[1]


def _web_address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write the whole URL, starting with http:// or https://")
    return value


def _redis_address(value: SecretStr) -> SecretStr:
    if not re.match(r"(?:rediss?(?:\+sentinel)?|unix)://", value.get_secret_value()):
        raise ValueError("write it as redis://host:6379/0, or leave it unset for the embedded Redis")
    return value


def _smtp_address(value: SecretStr) -> SecretStr:
    with suppress(ValueError):  # its text may repeat the password
        url = urlsplit(value.get_secret_value())
        if (
            url.scheme in ("smtp", "smtps")
            and url.hostname
            and url.port != 0
            and not (url.path.strip("/") or url.query or url.fragment)
        ):
            return value
    raise ValueError(
        "write it as smtp://user:password@host:587 or smtps://…, with any / ? # in the login percent-encoded"
    )


def sender_in(value: str) -> Address:
    name, _bracket, rest = value.rpartition("<")
    with suppress(ValueError, IndexError, HeaderParseError):
        if (address := rest.removesuffix(">")).isascii() and "@" in address:
            return Address(name.strip().strip('"'), addr_spec=address)
    raise ValueError("write one address, such as help@shop.example or Shop <help@shop.example>")


def _sender(value: str) -> str:
    return str(sender_in(value))


def _long_enough(value: SecretStr) -> SecretStr:
    if len(value.get_secret_value()) < MIN_SECRET_LENGTH:
        raise ValueError(f"use {MIN_SECRET_LENGTH} characters or more, such as from `openssl rand -hex 32`")
    return value


def _token(prefix: str, where: str) -> AfterValidator:
    def check(value: SecretStr) -> SecretStr:
        if not re.fullmatch(rf"{prefix}[!-~]+", value.get_secret_value()):
            raise ValueError(f"it must start with {prefix}; copy it from the Slack app's {where} page")
        return value

    return AfterValidator(check)


def _fit_for_a_header(value: SecretStr) -> SecretStr:
    if not all(map(fits_a_header, filter(None, value.get_secret_value().split(" ")))):
        raise ValueError("it holds a character that no key has; copy the key again")
    return value


def _headers(headers: dict[str, str]) -> dict[str, str]:
    if not all(re.fullmatch(r"[A-Za-z0-9_-]+", k) and re.fullmatch(r"[ -~]+", v) for k, v in headers.items()):
        raise ValueError("a header's name or value holds a character that none has; copy it again")
    return headers


Headers = Annotated[dict[str, str], AfterValidator(_headers)]
People = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_people)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Secret = Annotated[SecretStr, AfterValidator(_long_enough)]
ApiKey = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
ModelApi = Literal["chat", "responses", "anthropic"]


def is_local_model(name: str) -> bool:
    return name.partition(":")[0] == "local"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="COUNTERSIGN_",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        protected_namespaces=(),
    )

    slack_bot_token: Annotated[SecretStr, _token("xoxb-", "OAuth & Permissions")] | None = Field(
        default=None, validation_alias="SLACK_BOT_TOKEN"
    )
    slack_app_token: Annotated[SecretStr, _token("xapp-", "Basic Information")] | None = Field(
        default=None, validation_alias="SLACK_APP_TOKEN"
    )
    slack_signing_secret: SecretStr | None = Field(default=None, validation_alias="SLACK_SIGNING_SECRET")
    slack_api_url: WebAddress = Field(default="https://slack.com/api/", validation_alias="SLACK_API_URL")
    host: str = Field(default="127.0.0.1", validation_alias="HOST")
    port: int = Field(default=3000, ge=1, le=65535, validation_alias="PORT")
    redis_url: Annotated[SecretStr, AfterValidator(_redis_address)] | None = Field(
        default=None, validation_alias="REDIS_URL"
    )

    model: str | None = None
    model_url: WebAddress | None = None
    model_key: ApiKey | None = None
    model_api: ModelApi | None = None
    model_stream: bool = True
    model_options: dict[str, Any] = {}
    model_headers: Headers = Field(default={}, repr=False)
    model_timeout_seconds: float = Field(default=60, gt=0)

    secret: Secret | None = None
    previous_secret: Secret | None = None
    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = user_data_path("countersign")
    policy_file: Path = Path("countersign.toml")
    shop: Annotated[str, AfterValidator(str.lower)] = "builtin"
    helpdesk: Annotated[
        Literal["builtin", "zendesk", "gorgias"], BeforeValidator(lambda name: name.strip().lower())
    ] = "builtin"
    smtp_url: Annotated[SecretStr, AfterValidator(_smtp_address)] | None = None
    reply_from: Annotated[str, AfterValidator(_sender)] | None = None
    ticket_channel: Annotated[str, AfterValidator(_channel)] | None = None
    ticket_view: str | None = None
    ticket_tag: str | None = None
    ticket_poll_seconds: float = Field(default=20, ge=0.05, le=3600)
    tickets_per_minute: int = Field(default=12, gt=0)
    read_only: bool = False
    mcp: bool = True
    busy_backlog: int = Field(default=1000, gt=0)

    console_token: ApiKey | None = None
    proxies: int = Field(default=0, ge=0)
    api_channel: Annotated[str, AfterValidator(_channel)] | None = None

    staff: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_staff)] = ()
    approvers: People = ()
    self_approval_limit: Decimal = Field(default=Decimal(200), ge=0)
    approval_seconds: int = Field(default=86400, gt=0, le=366 * 86400)

    @property
    def model_is_local(self) -> bool:
        return self.model is not None and is_local_model(self.model)

    def require_slack(self, *, listens: bool = True) -> None:
        if self.slack_bot_token is None:
            raise SetupError(
                "SLACK_BOT_TOKEN is not set: copy the bot token (xoxb-…) from the Slack app's "
                "OAuth & Permissions page into .env."
            )
        if listens and self.slack_app_token is None and self.slack_signing_secret is None:
            raise SetupError(
                "Neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET is set: "
                "set the first for Socket Mode, or the second for HTTP."
            )

    def require_ticket_source(self) -> None:
        if bool(self.ticket_view) + bool(self.ticket_tag) != bool(self.ticket_channel):
            raise SetupError(
                "To bring in tickets, set COUNTERSIGN_TICKET_CHANNEL and exactly one of "
                "COUNTERSIGN_TICKET_VIEW and COUNTERSIGN_TICKET_TAG."
            )

    def require_staff(self) -> None:
        if not self.staff:
            raise SetupError(
                "COUNTERSIGN_STAFF is not set: list who may see customers' data, as member ids (U…) and "
                f"user-group ids (S…), or write `{EVERYONE}` for all full members of the workspace."
            )

    def require_model(self) -> None:
        if self.model is None:
            raise SetupError(
                "COUNTERSIGN_MODEL is not set: give a model's name with COUNTERSIGN_MODEL_URL, "
                "or `local` to run one on this machine."
            )
        if not self.model_is_local and self.model_url is None:
            raise SetupError(
                "COUNTERSIGN_MODEL_URL is not set: give the base URL of the model's API, "
                "such as http://localhost:11434/v1."
            )


# Each variable's field.
VARIABLES = {
    str(field.validation_alias or f"COUNTERSIGN_{name.upper()}"): name
    for name, field in Settings.model_fields.items()
}


def read_env_file() -> dict[str, str]:
    """The library skips a line that it can't read, and a skipped COUNTERSIGN_READ_ONLY would allow writes."""
    try:
        text = ENV_FILE.read_text("utf-8-sig") if ENV_FILE.is_file() else ""
    except UnicodeDecodeError:
        raise SetupError(".env is not UTF-8 text: save it as UTF-8.") from None
    except OSError as error:
        raise SetupError(f".env can't be read: {error.strerror}.") from None
    values = {}
    for key, value, (source, first_line), is_broken in parse_stream(io.StringIO(text)):
        if is_broken or (key and (value is None or not (key.isascii() and key.isprintable()))):
            line = first_line + source.removesuffix(source.lstrip()).count("\n")
            raise SetupError(f".env, line {line}, can't be read: write NAME=value, and close any quotes.")
        if key:
            values[key.upper()] = value or ""
    return values


def load_settings() -> Settings:
    on_file = read_env_file()
    try:
        settings = Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        name = name if name.isupper() else f"COUNTERSIGN_{name.upper()}"
        raise SetupError(f"{name} is wrong: {describe_problem(problem)}.") from None
    except SettingsError as error:
        name = "COUNTERSIGN_MODEL_HEADERS" if "model_headers" in str(error) else "COUNTERSIGN_MODEL_OPTIONS"
        raise SetupError(f'{name} is wrong: write a JSON object, such as {{"name": "value"}}.') from None
    _refuse_near_misses(on_file, settings.policy_file)
    if settings.smtp_url and not settings.reply_from:
        raise SetupError("COUNTERSIGN_REPLY_FROM is not set: give the address that replies are sent from.")
    if "policy_file" in settings.model_fields_set and not settings.policy_file.is_file():
        raise SetupError(f"COUNTERSIGN_POLICY_FILE is wrong: there is no file {settings.policy_file}.")
    if settings.data_dir.exists() and not settings.data_dir.is_dir():
        raise SetupError(f"COUNTERSIGN_DATA_DIR is wrong: {settings.data_dir} is a file; name a folder.")
    return settings


def _refuse_near_misses(on_file: dict[str, str], policy_file: Path) -> None:
    meant = near_misses(on_file, os.environ, VARIABLES)
    # The policy file names variables of the operator's own, which hold keys.
    with suppress(OSError):
        for named in re.findall(r"""["'{](\w+)["'}]""", policy_file.read_text("utf-8", "replace")):
            meant.pop(named.upper(), None)
    if meant:
        raise SetupError(corrections(meant))


def read_key(variable: str) -> SecretStr | None:
    """A key whose variable the operator named. It is looked up as the settings are."""

    class Named(BaseSettings):
        model_config = Settings.model_config
        key: ApiKey | None = Field(default=None, validation_alias=variable)

    try:
        return Named().key or None
    except ValidationError as error:
        raise SetupError(f"{variable} is wrong: {describe_problem(error.errors()[0])}.") from None
