"""Whether the standard OTEL_* settings ask for an export. The SDK reads the rest of them itself."""

import os
from collections.abc import Mapping

from dotenv import dotenv_values

from bot.runtime.errors import SetupError


def adopt_env_file() -> None:
    """The SDK looks only at the environment, which wins over `.env` as it does for every setting."""
    for name, value in dotenv_values(".env", encoding="utf-8-sig").items():
        if name.startswith("OTEL_") and value and not os.environ.get(name):
            os.environ[name] = value.strip()


def export_is_configured(environment: Mapping[str, str]) -> bool:
    def setting(*names: str) -> str:
        return next(filter(None, (environment.get(name, "").strip().lower() for name in names)), "")

    endpoint = setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
    if not endpoint or setting("OTEL_SDK_DISABLED") == "true" or setting("OTEL_TRACES_EXPORTER") == "none":
        return False
    if not endpoint.startswith(("http://", "https://")):
        raise SetupError("OTEL_EXPORTER_OTLP_ENDPOINT is wrong: write it as http://collector:4318.")
    if setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL") not in (
        "",
        "http/protobuf",
    ):
        raise SetupError(
            "OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf: name the collector's HTTP port, usually 4318."
        )
    return True
