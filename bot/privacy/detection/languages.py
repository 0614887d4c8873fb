"""Tells the language of each stretch of a text, from how often each language uses its words."""

import re
from bisect import bisect
from typing import NamedTuple

from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.text import LETTER, MASK
from bot.privacy.detection.word_table import LANGUAGES

# In the table's unit: ten more means ten times less likely.
_UNSEEN, _HEAD_START, _CHANGE_BETWEEN_CLAUSES, _CHANGE_WITHIN = 15, 12, 24, 55
_COMMON = 33
_WORD = re.compile(rf"(?P<gap>[.!?:;,\"“„«»()\n{MASK}])|(?<![\d_]){LETTER}++(?![\d_])")


class Stretch(NamedTuple):
    start: int
    end: int
    language: str


def foreign_stretches(text: str, lexicon: Lexicon) -> list[Stretch]:
    """What is not English, along the likeliest path of languages through the words (Viterbi)."""
    if text.isascii() and lexicon.ordinary.issuperset(re.findall("[a-z]{2,}", text.lower())):
        return []
    words: list[tuple[int, int, dict[str, int]]] = []
    witnesses: list[int] = []  # words that are plainly of another language
    clause_start: int | None = 0
    for word in _WORD.finditer(text):
        if word["gap"]:
            clause_start = word.end()
            continue
        key = fold(word[0])
        row = lexicon.table.row(key)
        # A name says nothing of the language around it.
        is_listed = "given" in row or "family" in row
        is_name = lexicon.is_mostly_a_name(key) or (word[0].istitle() and (is_listed or clause_start is None))
        if re.match("[\u0400-\u04ff]", key):
            row = {"ru": row.get("ru", _UNSEEN) + 60, "uk": row.get("uk", _UNSEEN) + 55}
            witnesses += [word.start()] * 2
        elif is_name or len(key) == 1:
            row = {}
        commonest = max(filter(None, map(row.get, LANGUAGES)), default=0)
        if commonest >= max(row.get("en", 0) + 10, _COMMON) and not (
            is_listed and (commonest < 60 or len(text) < 16)
        ):
            witnesses.append(word.start())
        change = _CHANGE_WITHIN if clause_start is None else _CHANGE_BETWEEN_CLAUSES
        words.append((word.start() if clause_start is None else clause_start, change, row))
        clause_start = None
    if not witnesses:
        return []

    scores = {language: _HEAD_START * (language == "en") for language in LANGUAGES}
    steps: list[tuple[str, set[str]]] = []
    for _, change, row in words:
        best = max(scores, key=scores.__getitem__)
        floor = scores[best] - change
        steps.append((best, {language for language, score in scores.items() if score < floor}))
        scores = {each: max(score, floor) + row.get(each, _UNSEEN) for each, score in scores.items()}
    stretches, language, end = [], max(scores, key=scores.__getitem__), len(text)
    for (start, *_), (best, changed) in zip(reversed(words), reversed(steps), strict=True):
        if language in changed:
            stretches.append(Stretch(start, end, language))
            language, end = best, start
    # Beside English, a foreign word or two is more often part of a name or an address.
    enough = 2 if stretches else 1
    return [
        each
        for each in (Stretch(0, end, language), *reversed(stretches))
        if each.language != "en"
        and bisect(witnesses, each.end - 1) - bisect(witnesses, each.start - 1) >= enough
    ]
