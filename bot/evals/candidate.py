"""The model that a run tries, and the little of the operator's configuration that goes with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bot.config.policy import load_policy
from bot.config.settings import Settings, WebAddress, is_local_model, read_key
from bot.runtime.errors import SetupError, describe_problem


@dataclass(frozen=True)
class Candidate:
    settings: Settings  # at their defaults, but for the model's
    tables: dict[str, Any]  # of countersign.toml

    @property
    def name(self) -> str:
        return self.settings.model or ""


def candidates(
    configured: Settings, names: Sequence[str], urls: Sequence[str] = (), key_variables: Sequence[str] = ()
) -> list[Candidate]:
    """One for each `--model`, or the configured one."""
    count = len(names) or 1
    if count > 2:
        raise SetupError("--model is given more than twice: compare two models at a time.")
    # A model that is named is measured alone, without the fallback or the A/B split.
    models: Any = {"prices", "temperatures"} if names or urls else True
    tables = load_policy(configured.policy_file).model_dump(
        include={"agent": True, "limits": True, "models": models}, exclude_defaults=True
    )
    return [
        Candidate(_model_settings(configured, name, url, key_variable), tables)
        for name, url, key_variable in zip(
            names or [""], _each("--url", urls, count), _each("--key-env", key_variables, count), strict=True
        )
    ]


def user_settings(agent: Candidate, name: str, url: str, key_variable: str) -> Settings:
    """For the model that plays a customer. It shares the agent's server unless it is given its own."""
    if is_local_model(name):
        raise SetupError("--user-model can't be local, which only picks actions: name a chat model.")
    if not url and agent.settings.model_url is None:
        raise SetupError(f"{name} has no URL: give --user-url.")
    return _model_settings(agent.settings, name, url, key_variable)


def _model_settings(configured: Settings, name: str, url: str, key_variable: str) -> Settings:
    # Only what is listed is kept, so that a setting added later can't lead a run to the real shop or Slack.
    kept: dict[str, Any] = {field: value for field, value in configured if field.startswith("model")}
    if url and _checked(url).rstrip("/") != (configured.model_url or "").rstrip("/"):
        # The configured key and options are for the configured server alone.
        kept = {field: kept[field] for field in ("model", "model_timeout_seconds")} | {"model_url": url}
    if name:
        kept["model"] = name
    if key_variable:
        kept["model_key"] = read_key(key_variable)
        if kept["model_key"] is None:
            raise SetupError(
                "The variable named for the model's key is not set: export it, or put it in .env."
            )
    settings = Settings.model_construct(**kept)
    if settings.model is None:
        raise SetupError("No model is set: give --model NAME with --url URL, or --model local.")
    if settings.model_url is None and not settings.model_is_local:
        raise SetupError(f"{settings.model} has no URL: give --url, or set COUNTERSIGN_MODEL_URL.")
    return settings


def _each(option: str, values: Sequence[str], count: int) -> Sequence[str]:
    if len(values) > count:
        raise SetupError(f"{option} is given more often than --model: give it once, or once for each model.")
    return values if len(values) == count else [values[0] if values else ""] * count


def _checked(url: str) -> str:
    try:
        return TypeAdapter(WebAddress).validate_python(url)
    except ValidationError as error:
        raise SetupError(f"The model's URL is wrong: {describe_problem(error.errors()[0])}.") from None
