"""Changing `.env` without losing anything that is in it."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from bot.runtime.errors import SetupError

_HEADING = "# Countersign's settings. .env.example explains them all; `countersign doctor` checks them.\n"


def set_values(path: Path, values: Mapping[str, str]) -> None:
    """A line that is replaced stays as a comment. Only the file's owner can read the result."""
    target = path.resolve()
    try:
        text = target.read_bytes().decode("utf-8-sig") if target.exists() else _HEADING
        with tempfile.TemporaryDirectory(dir=target.parent) as private:
            draft = Path(private, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(_with_values(text, values).encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise SetupError(f"{path} can't be written: {error.strerror}.") from None


def _with_values(text: str, values: Mapping[str, str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith(("\n", "\r")):
        text += newline
    bindings = list(parse_stream(io.StringIO(text, newline="")))
    last = {(each.key or "").upper(): each for each in bindings}  # of two lines, the later one counts
    written = []
    for binding in bindings:
        name, original = (binding.key or "").upper(), binding.original.string
        if name not in values or last[name] is not binding:
            written.append(original)
            continue
        statement = original.lstrip()
        written.append(original.removesuffix(statement))
        if binding.value or "#" in statement:
            written += [f"# {line}{newline}" for line in statement.splitlines()]
        written.append(_line(name, values[name]) + newline)
    written += [_line(name, value) + newline for name, value in values.items() if name not in last]
    return "".join(written)


def _line(name: str, value: str) -> str:
    # `docker run --env-file` takes quotes as part of the value, so they are used only where needed.
    if re.fullmatch(r"[\w@%+=:,./?&~-]*", value):
        return f"{name}={value}"
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"{name}='{escaped}'"
