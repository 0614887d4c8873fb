"""Tells a shop's word for a thing from the same word as a person's name: "in brown", but "Mrs Brown"."""

from bisect import bisect_left
from collections.abc import Sequence

from bot.privacy.detection.lexicon import Lexicon
from bot.privacy.detection.recognizers.base import Range
from bot.privacy.detection.recognizers.name_rules import Passage
from bot.privacy.detection.recognizers.name_words import Cue, split_words
from bot.privacy.detection.text import word_set
from bot.privacy.detection.words import BELONGINGS, DETERMINERS, WHAT_PEOPLE_DO

# These introduce a thing as readily as a person: "swap it for Woody".
_BEFORE_EITHER = word_set("for with by it's its says said called")


def naming_things(text: str, terms: Sequence[Range], lexicon: Lexicon) -> list[Range]:
    """The terms, less those that the words around them make a person."""
    if not terms:
        return []
    passage = Passage(text, split_words(text, lexicon))
    starts = [word.start for word in passage.words]
    return [
        (start, end)
        for start, end in terms
        if not _is_a_person(passage, bisect_left(starts, start), bisect_left(starts, end) - 1)
    ]


def _is_a_person(passage: Passage, first: int, last: int) -> bool:
    word, earlier, following = passage.at(first), passage.at(first - 1), passage.at(last + 1)
    if word.cue >= Cue.NAMED:
        return True
    if earlier.key in DETERMINERS or not (word.is_listed_name or word.is_unknown):
        return False
    if word.cue and earlier.key not in _BEFORE_EITHER:
        return True
    if following.key == "'s":
        return passage.at(last + 2).key in BELONGINGS
    return following.key in WHAT_PEOPLE_DO
