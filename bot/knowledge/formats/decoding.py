"""Bytes into text."""

import re

import chardet

from bot.knowledge.document import Unreadable

MAX_TEXT_BYTES = 5_000_000
_CONTROL_CODES = re.compile(r"\x1b\[[\d;]*m|[\x01-\x08\x0e-\x1f\x7f\ufeff]")


def decode(data: bytes) -> str:
    if len(data) > MAX_TEXT_BYTES:
        raise Unreadable(f"it has over {MAX_TEXT_BYTES // 10**6} MB of text. Split it")
    try:
        text = data.decode(chardet.detect(data, max_bytes=MAX_TEXT_BYTES)["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise Unreadable("it is not text in a known encoding. Save it as UTF-8") from None
    if "\0" in text:
        raise Unreadable("it holds NUL bytes, so it is damaged or not text. Save it again as UTF-8")
    return _CONTROL_CODES.sub("", text)
