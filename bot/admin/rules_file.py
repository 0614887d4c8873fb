"""Changing `countersign.toml` without losing its comments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from bot.runtime.errors import SetupError


def set_rules(path: Path, values: Mapping[str, str | int]) -> None:
    """By dotted keys. An empty value removes its key."""
    try:
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "format = 1\n")
        for key, value in values.items():
            *tables, name = key.split(".")
            table: Any = document
            for each in tables:
                table = table.setdefault(each, {})
            if value == "":
                table.pop(name, None)
            else:
                table[name] = value
        path.write_text(tomlkit.dumps(document), "utf-8")
    except OSError as error:
        raise SetupError(f"{path} can't be written: {error.strerror}.") from None
