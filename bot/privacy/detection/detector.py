"""Runs the recognizers in Presidio, the surest first, and masks each find so that no two overlap."""

import os

# Read when Presidio is imported. Without it, a library of its own reaches out to the internet.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from presidio_analyzer import (
    AnalyzerEngine,
    ContextAwareEnhancer,
    EntityRecognizer,
    RecognizerRegistry,
    RecognizerResult,
)
from presidio_analyzer.nlp_engine import NoOpNlpEngine

from bot.config.privacy import DetectionOptions
from bot.ml.downloads import Progress
from bot.privacy.detection import safe
from bot.privacy.detection.assets import prepared_assets
from bot.privacy.detection.decoding import decoded
from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.ner import NameModel
from bot.privacy.detection.recognizers.addresses import AddressRecognizer
from bot.privacy.detection.recognizers.banking import CardRecognizer, IbanCodeRecognizer
from bot.privacy.detection.recognizers.base import Range, joined
from bot.privacy.detection.recognizers.birth_dates import BirthDateRecognizer
from bot.privacy.detection.recognizers.chinese_addresses import ChineseAddressRecognizer
from bot.privacy.detection.recognizers.chinese_names import ChineseNameRecognizer
from bot.privacy.detection.recognizers.cjk_names import JapaneseKoreanNameRecognizer
from bot.privacy.detection.recognizers.custom import PREFIX, CustomRecognizer
from bot.privacy.detection.recognizers.names import NameRecognizer
from bot.privacy.detection.recognizers.national_ids import NationalIdRecognizer
from bot.privacy.detection.recognizers.online import (
    CustomerIdRecognizer,
    EmailAddressRecognizer,
    IpAddressRecognizer,
)
from bot.privacy.detection.recognizers.phones import PhoneNumberRecognizer
from bot.privacy.detection.recognizers.script_addresses import ScriptAddressRecognizer
from bot.privacy.detection.span import Span
from bot.privacy.detection.terms import naming_things
from bot.privacy.detection.text import MASK, masked, plain
from bot.privacy.detection.vocabulary import Vocabulary
from bot.runtime.errors import SetupError

_UNSETTLED = re.compile(rf"[^{MASK}\s](?:[^{MASK}]*[^{MASK}\s])?")


class _NoBoost(ContextAwareEnhancer):
    def enhance_using_context(
        self, text: str, raw_results: list[RecognizerResult], *_: Any, **__: Any
    ) -> Any:
        return raw_results


class _Analyzer:
    """Presidio's engine, less its parsing and its context words. The recognizers read context themselves."""

    def __init__(self, recognizers: list[EntityRecognizer]) -> None:
        no_parser = NoOpNlpEngine([{"lang_code": "en", "model_name": ""}])
        self._engine = AnalyzerEngine(
            RecognizerRegistry(recognizers), no_parser, context_aware_enhancer=_NoBoost(0, 0, 0, 0)
        )
        self._unparsed = no_parser.process_text("", "en")

    def analyze(self, text: str, entity: str, extra: list[EntityRecognizer]) -> list[RecognizerResult]:
        return self._engine.analyze(
            text, "en", [entity], ad_hoc_recognizers=extra, nlp_artifacts=self._unparsed
        )


class Detector:
    def __init__(self, progress: Progress) -> None:
        folder = prepared_assets(progress)
        try:
            self._lexicon, model = Lexicon.load(folder), NameModel(folder)
        except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
            raise SetupError(
                f"The files in {folder} are damaged: delete that folder and run again."
            ) from error
        recognizers: list[EntityRecognizer] = [
            EmailAddressRecognizer(),
            CustomerIdRecognizer(self._lexicon),
            IpAddressRecognizer(),
            IbanCodeRecognizer(),
            NationalIdRecognizer(),
            CardRecognizer(),
            PhoneNumberRecognizer(),
            AddressRecognizer(self._lexicon),
            ChineseAddressRecognizer(),
            NameRecognizer(self._lexicon, model),
            ChineseNameRecognizer(self._lexicon),
            JapaneseKoreanNameRecognizer(self._lexicon),
            ScriptAddressRecognizer(),
            BirthDateRecognizer(),
        ]
        self._analyzer = _Analyzer(recognizers)
        self._terms: frozenset[str] = frozenset()
        self._vocabulary = Vocabulary(self._terms)

    def find(
        self, texts: Sequence[str], options: DetectionOptions, vocabulary: frozenset[str]
    ) -> list[list[Span]]:
        """Each text's spans, sorted and without overlap. `vocabulary` is the shop's names for things."""
        if vocabulary is not self._terms:
            self._terms, self._vocabulary = vocabulary, Vocabulary(filter(_is_distinctive, vocabulary))
        custom = [CustomRecognizer(name, pattern) for name, pattern in options.patterns.items()]
        allowed = Vocabulary(options.allow)
        return [
            [
                Span(places[start], places[end], kind)
                for start, end, kind in self._find_in(plain(text), custom, allowed)
            ]
            for text, places in map(decoded, texts)
        ]

    def _find_in(self, text: str, custom: list[CustomRecognizer], allowed: Vocabulary) -> list[Span]:
        search = _Search(text, self._analyzer)
        search.keep_matches(safe.REFERENCES)
        search.take("EMAIL")
        search.keep_matches(safe.SHOP_IDS)
        for recognizer in custom:
            search.take(recognizer.entity, recognizer)
        search.take("CUSTOMER")
        search.take("IP")
        if any(map(str.isdigit, search.text)):
            search.take("IBAN")
            search.take("BIRTH_DATE")
            search.keep_matches(safe.CODES_DATES_AND_AMOUNTS)
            for entity in ("NATIONAL_ID", "CARD", "PHONE"):
                search.take(entity)

        # A term can be part of something personal: "Orchard" of an address, "Morgan" of a full name.
        terms = naming_things(search.text, list(self._vocabulary.find(search.text)), self._lexicon)
        terms += allowed.find(search.text)
        search.ignore_finds_within(terms)
        search.take("ADDRESS")
        search.keep(term for term in terms if not self._lexicon.is_name(fold(text[slice(*term)])))
        search.take("PERSON")
        return sorted(span for span in search.spans if text[span.start : span.end] not in allowed)


def _is_distinctive(term: str) -> bool:
    """Size "M" is also an initial, and size "12" a house number."""
    return sum(map(str.isalpha, term)) > 1


class _Search:
    """One text, with everything settled so far masked."""

    def __init__(self, text: str, analyzer: _Analyzer) -> None:
        self.text = text
        self._term_ends: dict[int, int] = {}
        self.spans: list[Span] = []
        self._analyzer = analyzer

    def keep(self, ranges: Iterable[Range]) -> None:
        self.text = masked(self.text, ranges)

    def keep_matches(self, pattern: re.Pattern[str]) -> None:
        self.keep(match.span() for match in pattern.finditer(self.text))

    def ignore_finds_within(self, terms: Iterable[Range]) -> None:
        for start, end in sorted(terms, key=lambda term: term[1]):
            self._term_ends.update(dict.fromkeys(range(start, end), end))

    def take(self, entity: str, *extra: EntityRecognizer) -> None:
        results = self._analyzer.analyze(self.text, entity, list(extra))
        found = [
            piece.span()
            for start, end in joined((result.start, result.end) for result in results)
            for piece in _UNSETTLED.finditer(self.text, start, end)
            if not self._is_within_terms(*piece.span())
        ]
        self.spans += [Span(start, end, entity.removeprefix(PREFIX)) for start, end in found]
        self.keep(found)

    def _is_within_terms(self, start: int, end: int) -> bool:
        """Within one term, that is: two colours make "Rose Brown"."""
        letters = [position for position in range(start, end) if self.text[position].isalpha()]
        return bool(letters) and self._term_ends.get(letters[0], 0) > letters[-1]
