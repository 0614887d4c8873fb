"""Which passages fit a question well enough to be shown, and in what order."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.knowledge.splitting import Section

# Set on the tuning questions of tests/knowledge/calibration.py.
_FITS = 0.4
_FITS_RERANKED = -0.7  # log odds
_FITS_BY_KEYWORDS = 0.4
_BEHIND_THE_BEST = 0.12
_MARGIN_FOR_LOG_ODDS = 0.06
_RIVALS, _LONG_QUESTION = 3, 20
# What an unrelated passage scores, and what is high enough however many others score as much.
_RELEVANCE_RANGE, _SIMILARITY_RANGE = (-4.0, 0.0), (0.15, 0.45)

Matches = Mapping[str, Mapping[int, float]]
"""For each of the question's keywords, the passages that hold it and their BM25 scores."""


@dataclass(frozen=True)
class Candidate:
    section: Section
    coverage: float
    similarity: float | None  # none while the passage has no vectors, or the model is not ready
    support: float | None = None
    relevance: float | None = None  # none unless the reranker is ready, and reads the language


def shortlist(
    matches: Matches, coverage: Mapping[int, float], similarities: Mapping[int, float], length: int
) -> list[int]:
    """The passages that are worth a closer look."""

    def promise(passage: int) -> tuple[float, float]:
        share = coverage.get(passage, 0)
        bm25 = sum(found.get(passage, 0) for found in matches.values())
        return similarities.get(passage, share / 2) + 0.4 * share, bm25

    return sorted({*coverage, *similarities}, key=promise, reverse=True)[:length]


def fitting(question: str, candidates: Sequence[Candidate]) -> list[Section]:
    """Best first, and without those that are far behind the best."""
    margins = [(_margin(question, each, candidates), each.section) for each in candidates]
    margins.sort(key=lambda each: -each[0])
    return [section for margin, section in margins if margin >= max(0, margins[0][0] - _BEHIND_THE_BEST)]


def _margin(question: str, passage: Candidate, candidates: Sequence[Candidate]) -> float:
    """By how much the passage fits; below zero it does not."""
    if passage.similarity is None or passage.support is None:
        return (passage.coverage - _FITS_BY_KEYWORDS) / 2
    if passage.relevance is None:
        margin = 0.4 * passage.similarity + 0.6 * passage.support + 0.1 * passage.coverage - _FITS
    else:
        # A logistic model. In a question's own words every score is low, but an answer still stands out.
        rivals = [each for each in candidates if each.relevance is not None and each is not passage]
        log_odds = (
            1.23 * (passage.relevance - _level([each.relevance for each in rivals], *_RELEVANCE_RANGE))
            + 7.7 * (passage.similarity - _level([each.similarity for each in rivals], *_SIMILARITY_RANGE))
            + 8.5 * passage.support
            + 0.72 * math.log(min(len(question.split()), _LONG_QUESTION))
            - 6.83
        )
        margin = (log_odds - _FITS_RERANKED) * _MARGIN_FOR_LOG_ODDS
    # The models know nothing of codes and brand names, so holding every keyword is enough.
    return max(margin, 0) if math.isclose(passage.coverage, 1) else margin


def _level(scores: Sequence[float | None], unrelated: float, enough: float) -> float:
    """The mean of the best few."""
    best = sorted(each for each in scores if each is not None)[-_RIVALS:]
    return min(enough, (sum(best) + unrelated * (_RIVALS - len(best))) / _RIVALS)


def keyword_coverage(matches: Matches, passages: int) -> dict[int, float]:
    """The share of the question that each passage holds, rare words counting most.

    Unlike a BM25 score it falls when the question has words that no document has, which is a sign that
    the documents are silent on it.
    """
    weights = {word: math.log(1 + (passages + 1) / (len(found) + 1)) for word, found in matches.items()}
    total = sum(weights.values())
    coverage: dict[int, float] = defaultdict(float)
    for word, found in matches.items():
        for passage in found:
            coverage[passage] += weights[word] / total
    return coverage
