"""Finding values that a conversation has already learned, however they are typed the next time."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import phonenumbers

from bot.privacy.detection import Span
from tools.values.address import state_code
from tools.values.countries import country_code
from tools.values.postal import Address

_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+")
_DIGIT_RUN = re.compile(r"(?<![A-Za-z0-9_#])\+?\(?\d(?:[ .()-]{0,2}\d){6,14}(?!\d)")
# Enough to mask a known number by, with or without its country code or trunk zero.
_PHONE_DIGITS = 9
_NOT_A_NAME_ALONE = frozenset(
    "mr mrs ms miss mx dr prof sir jr sr van von de der den del da di du la le el al bin and the of".split()  # noqa: SIM905
)
_MONTH = r"(?:jan|april|may|june|august)"
_PRONOUN = r"(?:i|we|you|he|she|it|they|this|that|there)"
# Where a word that is also a name is plainly doing another job.
_OTHER_SENSE = re.compile(
    rf"\b{_MONTH}\.? \d|\d(?:st|nd|rd|th)? (?:of )?{_MONTH}\b"
    rf"|\b{_PRONOUN} (?:will|may)\b|\b(?:will|may) (?:{_PRONOUN}|be|not|have|the)\b"
    r"|\b(?:credit|gift)_card_\w+|[$€£¥#]\w+(?:[.,]\d+)*",
    re.IGNORECASE,
)

_AS_A_THING = re.compile(r"(?:\b(?:the|an?|in|her|his|their|colou?r:?) |[(:,] ?)$", re.IGNORECASE)

_SHORT_FORMS = {
    **{"street": "st", "road": "rd", "avenue": "ave", "drive": "dr", "lane": "ln", "boulevard": "blvd"},
    **{"court": "ct", "place": "pl", "highway": "hwy", "parkway": "pkwy", "square": "sq", "terrace": "ter"},
    **{"apartment": "apt", "suite": "ste", "north": "n", "south": "s", "east": "e", "west": "w"},
}

Words = tuple[str, ...]


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def folded_words(text: str) -> Words:
    return tuple(_fold(word) for word in _WORD.findall(text))


def _last_digits(number: str) -> str:
    return re.sub(r"\D", "", number)[-_PHONE_DIGITS:]


def _national_number(number: str) -> str:
    with suppress(phonenumbers.NumberParseException):
        return str(phonenumbers.parse(number).national_number)
    return re.sub(r"\D", "", number).lstrip("0")


def same_value_key(kind: str, value: str) -> str:
    """Equal for two spellings of one value."""
    if kind == "PHONE":
        return f"{kind}:{_national_number(value)}"
    if kind in ("PERSON", "ADDRESS"):
        return f"{kind}:{' '.join(word.casefold() for word in _WORD.findall(value))}"
    return f"{kind}:{value.casefold()}"


def same_address_key(address: Address) -> str:
    """Equal however the street, the state and the country are spelt out or shortened."""
    street = re.sub(r"(?i)(?:\b(?:apt|apartment)\W*)?#", " apt ", f"{address.address1} {address.address2}")
    words = _WORD.findall(f"{street} {address.city} {state_code(address)}".casefold())
    spelt = " ".join(short_form(word) for word in words)
    return f"{spelt}|{address.zip.replace(' ', '').upper()}|{country_code(address.country)}"


def short_form(word: str) -> str:
    return _SHORT_FORMS.get(word) or re.sub(r"strasse$", "str", word)


def phones_in(text: str) -> list[str]:
    """Equal for two spellings of one number."""
    return [_last_digits(run[0]) for run in _DIGIT_RUN.finditer(text)]


class _Phrases:
    """Finds word sequences in time linear in the text."""

    def __init__(self) -> None:
        self._labels: dict[Words, str] = {}
        self._lengths: dict[str, set[int]] = {}

    def add(self, words: Words, label: str) -> None:
        if words:
            self._labels.setdefault(words, label)
            self._lengths.setdefault(words[0], set()).add(len(words))

    def find(self, matches: Sequence[re.Match[str]], words: Words) -> Iterator[Span]:
        for index, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if index + length <= len(words) and (
                    label := self._labels.get(words[index : index + length])
                ):
                    yield Span(matches[index].start(), matches[index + length - 1].end(), label)


@lru_cache(maxsize=2)
def _shop_phrases(vocabulary: frozenset[str]) -> _Phrases:
    phrases = _Phrases()
    for name in vocabulary:
        phrases.add(folded_words(name), "shop")
    return phrases


class KnownValues:
    def __init__(self) -> None:
        self._phrases = _Phrases()
        self._phones: set[str] = set()

    def add(self, kind: str, value: str) -> None:
        if kind == "PHONE":
            self._phones.add(_last_digits(value))
        elif kind != "TEXT" and not (value.isdigit() and len(value) < 5):
            for words in (folded_words(value), *_parts(kind, value)):
                if len("".join(words)) > 1:
                    self._phrases.add(words, kind)

    def find(self, text: str, vocabulary: frozenset[str]) -> list[Span]:
        """Spans may overlap each other."""
        matches = list(_WORD.finditer(text))
        words = tuple(_fold(match[0]) for match in matches)
        found = list(self._phrases.find(matches, words))
        if found:
            spared = {i for match in _OTHER_SENSE.finditer(text) for i in range(*match.span())}
            for start, end, _ in _shop_phrases(vocabulary).find(matches, words):
                # A lone word, such as a colour, is also how a surname is typed.
                if not text[start:end].isalpha() or _AS_A_THING.search(text, max(0, start - 12), start):
                    spared.update(range(start, end))
            found = [span for span in found if not spared.issuperset(range(span.start, span.end))]
        if self._phones:
            runs = _DIGIT_RUN.finditer(text)
            found += [Span(*run.span(), "PHONE") for run in runs if _last_digits(run[0]) in self._phones]
        return found


def _parts(kind: str, value: str) -> list[Words]:
    """The pieces of a value that give it away by themselves."""
    if kind == "ADDRESS":
        street = folded_words(re.split(r"[,\n]", value)[0])
        is_numbered = len(street) == 2 and street[1][0].isdigit() and len(street[0]) > 6  # Lindenweg 4
        return [street, tuple(map(short_form, street))] if len(street) > 2 or is_numbered else []
    if kind != "PERSON":
        return []
    words = folded_words(value)
    if re.fullmatch(rf"[{_HAN}]{{3,4}}", value):
        return [words[-2:]]  # the given name
    return [(word,) for word in words if word not in _NOT_A_NAME_ALONE and not word.isdigit()]
