"""People's names in spaced scripts. Rules pick the words in doubt, and the model reads around those only."""

import re
from collections.abc import Iterator
from itertools import product

from bot.privacy.detection.languages import foreign_stretches
from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.ner import MAX_WORDS, NameModel
from bot.privacy.detection.recognizers.base import Range, Recognizer, joined
from bot.privacy.detection.recognizers.foreign_names import ForeignNames
from bot.privacy.detection.recognizers.name_rules import Passage
from bot.privacy.detection.recognizers.name_words import Cue, Word, split_words
from bot.privacy.detection.text import LETTER, MASK, any_of, masked, pattern
from bot.privacy.detection.vocabulary import Vocabulary
from bot.privacy.detection.words import BRANDS_NAMED_AFTER_PEOPLE, WHAT_PEOPLE_DO

CONTEXT_WORDS = 4
SAINTS = ("san", "santa", "santo", "saint")

_NO_INITIALS = r"""
    (?! (?: U\.?[SKN] | E\.?[UG] | [AP]\.?M | P\.?[SO] | N\.?[BY] | I\.?[DTE] | [CH]\.?[SRQ] | O\.?K
        | Q\.?[AC] | A\.?I | X\.?[SL] ) \b )
"""
_INITIALS = pattern(rf"""
      \b (?: ask | tell | ping | customer | initials(?:[ ]are)? | signed(?:[ ]by)? | thanks | regards
          | cheers | dear | hi | mrs? | ms )
      [\s,:.]{{1,3}} {_NO_INITIALS} (?P<announced> (?-i: (?:[A-Z]\.){{2,3}} | [A-Z]{{2}}\b ) )
          (?![ ]?(?-i:[A-Z])|[-\d])
    | (?<![\w.]) {_NO_INITIALS} (?P<acting> (?-i: (?:[A-Z]\.){{2,3}} | [A-Z]{{2}} ) )
        (?=[ ](?-i:{any_of(WHAT_PEOPLE_DO)})\b)
""")
_FIRM = re.compile(r"\b[A-Z]\w+(?:, [A-Z]\w+ (?:and|&) [A-Z]\w+(?= is an? )| (?:and|&) (?:Sons|Co)\b)")
_IN_A_LINK = pattern(rf"""
    [?&;] (?:first|last|full|sur|customer|[fl])? [_-]? name = ({LETTER}{{2,30}} (?:[+'-]{LETTER}{{1,30}}
        | [ ](?-i:[A-Z]){LETTER}{{1,30}}){{0,3}})
""")


class NameRecognizer(Recognizer):
    entity = "PERSON"

    def __init__(self, lexicon: Lexicon, model: NameModel) -> None:
        self._lexicon = lexicon
        self._model = model
        self._foreign = ForeignNames(lexicon, model)
        self._brands = Vocabulary(BRANDS_NAMED_AFTER_PEOPLE)
        super().__init__()

    def find(self, text: str) -> list[Range]:
        text = masked(text, [*self._brands.find(text), *(firm.span() for firm in _FIRM.finditer(text))])
        stretches = foreign_stretches(text, self._lexicon)
        foreign = [name for stretch in stretches for name in self._foreign.find(text, stretch)]
        initials = (match.span(str(match.lastgroup)) for match in _INITIALS.finditer(text))
        linked = (match.span(1) for match in _IN_A_LINK.finditer(text))
        return joined(
            [
                *foreign,
                *initials,
                *linked,
                *self._in_english(masked(text, (stretch[:2] for stretch in stretches))),
            ]
        )

    def _in_english(self, text: str) -> list[Range]:
        passage = Passage(text, split_words(text, self._lexicon))
        words, positions = passage.words, range(len(passage.words))

        names = [passage.whole_name(n) for n in positions if passage.is_announced_name(n)]
        plain = (n for n in positions if passage.is_plain_full_name(n) and passage.is_worth_reading(n))
        names += map(passage.whole_name, plain)
        settled = {n for name in names for n in name}
        doubtful = [n for n in positions if n not in settled and passage.is_worth_reading(n)]
        self._read(passage, doubtful)
        names += [passage.whole_name(n) for n in doubtful if passage.is_name(n)]
        names = [name for name in names if not (passage.is_business(name) or self._is_place(passage, name))]

        # A word that is a name once is a name wherever else the text has it.
        seen = {words[n].key for name in names for n in name}
        names += [
            passage.whole_name(n)
            for n in doubtful
            if words[n].key in seen and (words[n].is_unknown or words[n].stands_out)
        ]
        return joined((words[name[0]].start, words[name[-1]].end) for name in names)

    def _is_place(self, passage: Passage, name: range) -> bool:
        """It is all or part of a place of several words: "Milton Keynes", the "York" of "New York"."""
        first, last = passage.at(name[0]), passage.at(name[-1])
        is_led_to = passage.at(name[0] - 1).key in ("in", "to", "from", "near", "via")
        is_doubtful = first.cue or last.is_family_name or not (is_led_to or first.as_place > 0.5)
        is_full_name = len(name) > 1 and first.is_given_name and is_doubtful and first.key not in SAINTS
        for start, end in product(range(max(0, name[0] - 2), name[0] + 1), (name[-1], name[-1] + 1)):
            key = fold(passage.text[passage.at(start).start : passage.at(end).end]) if end > start else ""
            if self._lexicon.is_well_known_place(key) or (self._lexicon.is_place(key) and not is_full_name):
                return first.cue < Cue.NAMED
        return False

    def _read(self, passage: Passage, doubtful: list[int]) -> None:
        raised = set(doubtful)
        for start, stop in _windows(doubtful):
            words = passage.words[start:stop]
            shown = [_as_in_print(word, n in raised) for n, word in enumerate(words, start)]
            for word, reading in zip(words, self._model.read(shown), strict=True):
                word.as_person, word.as_place = reading.person, reading.place


def _windows(doubtful: list[int]) -> Iterator[Range]:
    """Stretches of words that hold every doubtful one with its context and fit the model."""
    start = stop = 0
    for position in doubtful:
        if position - CONTEXT_WORDS > stop or position + CONTEXT_WORDS >= start + MAX_WORDS:
            if stop:
                yield start, stop
            start = max(0, position - CONTEXT_WORDS)
        stop = position + CONTEXT_WORDS + 1
    if stop:
        yield start, stop


def _as_in_print(word: Word, is_doubtful: bool) -> str:
    """The model learned from newspapers, so it needs their capitals and knows no line breaks."""
    if word.text == MASK:
        return "0"
    if word.text.startswith("\n"):
        return ","
    if word.is_capitalised or not word.is_alphabetic:
        return word.text
    return word.text.title() if is_doubtful or word.starts_sentence or word.key == "i" else word.text.lower()
