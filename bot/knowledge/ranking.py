"""Which passages fit a question well enough to be shown, and in what order."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.knowledge.splitting import Section

# Set on the tuning questions of tests/knowledge/calibration.py.
_FITS = 0.4
_FITS_RERANKED = 0.034
_FITS_BY_KEYWORDS = 0.4
_BEHIND_THE_BEST = 0.12

Matches = Mapping[str, Mapping[int, float]]
"""For each of the question's keywords, the passages that hold it and their BM25 scores."""


@dataclass(frozen=True)
class Candidate:
    section: Section
    coverage: float
    similarity: float | None  # none while the passage has no vectors, or the model is not ready
    support: float | None = None
    relevance: float | None = None  # none unless the reranker is ready, and reads the language

    @property
    def margin(self) -> float:
        """By how much the passage fits; below zero it does not."""
        if self.similarity is None or self.support is None:
            return (self.coverage - _FITS_BY_KEYWORDS) / 2
        if self.relevance is None:
            margin = 0.4 * self.similarity + 0.6 * self.support + 0.1 * self.coverage - _FITS
        else:
            margin = 0.022 * self.relevance + 0.32 * self.support - _FITS_RERANKED
        # The model knows nothing of codes and brand names, so holding every keyword is enough.
        return max(margin, 0) if math.isclose(self.coverage, 1) else margin


def shortlist(
    matches: Matches, coverage: Mapping[int, float], similarities: Mapping[int, float], length: int
) -> list[int]:
    """The passages that are worth a closer look."""

    def promise(passage: int) -> tuple[float, float]:
        share = coverage.get(passage, 0)
        bm25 = sum(found.get(passage, 0) for found in matches.values())
        return similarities.get(passage, share / 2) + 0.4 * share, bm25

    return sorted({*coverage, *similarities}, key=promise, reverse=True)[:length]


def fitting(candidates: Sequence[Candidate]) -> list[Section]:
    """Best first, and without those that are far behind the best."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.margin)
    return [each.section for each in ranked if each.margin >= max(0, ranked[0].margin - _BEHIND_THE_BEST)]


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
