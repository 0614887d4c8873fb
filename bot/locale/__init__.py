"""Words a text for its reader. A language is one `.po` file in this folder, named by its code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from typing import Annotated

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from pydantic import AliasChoices, BeforeValidator, Field

from tools.values.pasted import split_pasted
from tools.values.text import Text, _

ENGLISH, CHINESE = "en", "zh"
FOLDER = Path(__file__).parent

_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
# Ids, emails and placeholders are the same in every language.
_WORD = re.compile(r"(?<![\w@.#\[-])[a-z]{2,}(?![\w@\]-]|\.\w)", re.IGNORECASE | re.ASCII)

# A record's field. Format 1 stored it as `chinese`, true or false.
Language = Annotated[
    str,
    BeforeValidator(lambda stored: {True: CHINESE, False: ENGLISH}.get(stored, stored)),
    Field(validation_alias=AliasChoices("language", "chinese")),
]

_language = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def spoken() -> str:
    return _language.get()


def language_of_locale(locale: str) -> str:
    """For one of Slack's, such as "zh-CN"."""
    codes = (locale.replace("-", "_"), locale.partition("-")[0])
    return next((code for code in codes if code in catalogues()), ENGLISH)


def language_of_question(text: str, *, reader: str = ENGLISH) -> str:
    """Chinese is told by its script. For the rest, and for a bare order id, the reader's profile decides."""
    # A paste with nothing beside it stands for itself, unless it is a quotation.
    typed = split_pasted(text).typed or ("" if text.startswith(">") else text)
    han, words = len(_HAN.findall(typed)), len(_WORD.findall(typed))
    if han and han >= words and not _KANA.search(typed):
        return CHINESE
    return ENGLISH if reader == CHINESE and (han or words) else reader


def say(message: str, /, **values: object) -> str:
    """A literal message, in the language that is being spoken."""
    return worded(_(message, **values))


def worded(text: str) -> str:
    """A `Text` in the language that is being spoken. Other words stay as they are."""
    if isinstance(text, Text) and (language := spoken()) in catalogues():
        return text.worded(_compiled(catalogues()[language]), language)
    return text


@cache
def catalogues() -> dict[str, Path]:
    return {path.stem: path for path in FOLDER.glob("*.po")}


@cache
def _compiled(catalogue: Path) -> GNUTranslations:
    with catalogue.open("rb") as source:
        write_mo(compiled := BytesIO(), read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)
