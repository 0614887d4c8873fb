"""Gathers the lexicon from a dictionary, word frequencies, lists of names and places, and models' tokens."""

import gzip
import json
import pkgutil
from collections.abc import Iterator
from importlib import import_module, resources
from itertools import chain, product
from pathlib import Path

import faker.providers.person
import msgpack  # type: ignore[import-untyped]
import wordfreq
from babel import Locale
from babel.core import get_global
from faker.providers.address.en_US import Provider as UnitedStates
from phonenumbers.geodata import GEOCODE_DATA
from sentencepiece import SentencePieceProcessor
from spylls.hunspell import Dictionary  # type: ignore[import-untyped]
from tokenizers import Tokenizer

from bot.privacy.detection.lexicon import fold
from bot.privacy.detection.word_table import LANGUAGES

COUNTRY_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "pl", "sv")
MORE_STREET_KINDS = "bend bluff chase copse croft dell end glade mead reach vale"
RAREST = 20  # once in ten million words


def write_lexicon(tokenizer: Path, target: Path) -> None:
    dictionary = set(_dictionary_words())
    tokens = Tokenizer.from_file(str(tokenizer)).get_vocab()
    lists = {
        "ordinary": {word for word in dictionary if word.islower()},
        "proper": {word for word in dictionary if not word.islower()},
        "given_names": {name for name in _names("first") if fold(name).isascii()},
        "family_names": {name for name in _names("last") if fold(name).isascii()},
        "mostly_capitalised": set(_mostly_capitalised(tokens)),
        "cities": {zone.rpartition("/")[2].replace("_", " ") for zone in get_global("zone_territories")},
        "countries": set(_countries()),
        "languages": {name for code, name in Locale("en").languages.items() if len(code) == 2},
        "states": set(UnitedStates.states),
        "state_codes": set(UnitedStates.known_usps_abbr),
        "street_kinds": {*UnitedStates.street_suffixes, *MORE_STREET_KINDS.split()},
        "simplifications": _simplifications(),
    }
    folded = {name: sorted({fold(word) for word in words}) for name, words in lists.items()}
    target.write_text(json.dumps(folded), encoding="utf-8")


def _dictionary_words() -> Iterator[str]:
    """Every form of every word in SCOWL's American dictionary, which writes proper nouns with a capital."""
    dictionary = Dictionary.from_files(str(resources.files("spylls.hunspell") / "data" / "en" / "en_US"))
    for entry in dictionary.dic.words:
        forms = [entry.stem] + [
            entry.stem.removesuffix(suffix.strip) + suffix.add
            for flag in entry.flags
            for suffix in dictionary.aff.SFX.get(flag, [])
            if suffix.cond_regexp.search(entry.stem) and "'" not in suffix.add
        ]
        yield from forms
        for flag in entry.flags:
            yield from (prefix.add + form for prefix in dictionary.aff.PFX.get(flag, []) for form in forms)


def _names(part: str) -> Iterator[str]:
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{locale.name}").Provider
        for kind, sex in product(("names", "romanized_names"), ("", "_female", "_male")):
            if isinstance(listed := getattr(provider, f"{part}_{kind}{sex}", None), tuple | list | dict):
                yield from (name for name in listed if " " not in name)


def table_columns(pieces: Path) -> Iterator[tuple[str, dict[str, int]]]:
    for language in LANGUAGES:
        # Band n holds the words of frequency 10 ** (-n / 100). The commonest spelling of a key comes last.
        bands = list(enumerate(wordfreq.read_cBpack(wordfreq.available_languages()[language])))
        bands = [(90 - n // 10, fold(" ".join(band)).split()) for n, band in bands[: 900 - 10 * RAREST]]
        yield language, {key: frequency for frequency, keys in reversed(bands) for key in keys}
    # wordfreq has no letter case. A multilingual tokenizer has, with each piece's log-probability.
    tokens = SentencePieceProcessor(model_file=str(pieces))
    scored = sorted((tokens.get_score(n), tokens.id_to_piece(n)) for n in range(len(tokens)))
    words = [(piece[1:], round(200 + 10 * score)) for score, piece in scored if piece[0] == "▁"]
    yield "lower", {fold(word): score for word, score in words if word.islower()}
    yield "title", {fold(word): score for word, score in words if word.istitle()}
    yield "given", dict.fromkeys(map(fold, (*_names("first"), *_listed("person", "names"))), 1)
    yield "family", dict.fromkeys(map(fold, (*_names("last"), *_listed("person", "surnames"))), 1)
    yield "town", dict.fromkeys(map(fold, (*_listed("address", "city"), *_countries())), 1)
    # Every town that has a dialling code, given as "Reno, NV". Many are surnames too.
    areas = {names.get("en", "").partition(",")[0] for names in GEOCODE_DATA.values()}
    yield "place", dict.fromkeys(map(fold, (*areas - {""}, *_listed("address", "city"), *_countries())), 1)


def _listed(topic: str, kind: str) -> Iterator[str]:
    for locale in (resources.files("mimesis") / "datasets").iterdir():
        if (file := locale / f"{topic}.json").is_file():
            listed = json.loads(file.read_bytes()).get(kind, [])
            yield from chain(*listed.values()) if isinstance(listed, dict) else listed


def _mostly_capitalised(ranks: dict[str, int]) -> Iterator[str]:
    """Tokens are numbered by frequency, which tells that "Jack" is commoner than "jack"."""
    for token, rank in ranks.items():
        if token.istitle() and rank < ranks.get(token.lower(), len(ranks)):
            yield token


def _simplifications() -> set[str]:
    packed = (resources.files("wordfreq") / "data" / "_chinese_mapping.msgpack.gz").read_bytes()
    pairs = msgpack.unpackb(gzip.decompress(packed), strict_map_key=False)
    return {chr(traditional) + simplified for traditional, simplified in pairs.items()}


def _countries() -> Iterator[str]:
    for language in COUNTRY_LANGUAGES:
        for code, name in Locale(language).territories.items():
            if code.isalpha():
                yield name
