"""Quoting the other side in a terminal, without any secret that it repeats."""

import json
import os
import re
from collections.abc import Iterator

from bot.config.settings import read_env_file

THEY_SAID = "It said:"
_LONGEST = 400
_MESSAGE_FIELDS = ("message", "msg", "error_description", "description", "detail", "error", "errors")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_CREDENTIAL = re.compile(r"(?<=Bearer )[\w.~+/=-]{12,}|(?<=Basic )[\w+/=]{12,}")


def quoted(said: str, *more_secrets: str) -> str:
    """A sentence to append, or nothing."""
    try:
        text = next(_messages(json.loads(said)), said)
    except (ValueError, RecursionError):
        text = re.sub(r"<[^<>]*>", " ", said)  # a proxy's page
    settings = (*read_env_file().items(), *os.environ.items())
    secrets = {*more_secrets, *(value for name, value in settings if _SECRET_NAME.search(name.upper()))}
    for secret in sorted((each for each in secrets if len(each) > 3), key=len, reverse=True):
        text = text.replace(secret, "***")
    text = "".join(filter(str.isprintable, " ".join(_CREDENTIAL.sub("***", text).split())))
    return f' {THEY_SAID} "{text[:_LONGEST]}"' if text else ""


def _messages(body: object) -> Iterator[str]:
    if isinstance(body, str):
        yield body
    for each in body if isinstance(body, list) else ():
        yield from _messages(each)
    for field in _MESSAGE_FIELDS:
        if isinstance(body, dict) and body.get(field):
            yield from _messages(body[field])
