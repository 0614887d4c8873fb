"""Ordering notes by how near they are to a question."""

import re
from collections.abc import Sequence
from typing import Any, Protocol

from bot.ml.embedding import EmbedderUnavailable
from bot.privacy.placeholders import CANONICAL

# Below this cosine, and with no word in common, a note is about something else.
NEAR = 0.25

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]{2,}")
_TOKEN = re.compile(r"[\u3400-\u9fff]|[$€£¥%]|(?<!['’])[^\W\u3400-\u9fff]+")
_SUBJECT = re.compile(r"\A\[(?:PERSON|CUSTOMER)_\d+\]")
_FILLERS = frozenset("a她他的了")
_STEM = 5
_COMMON = frozenset(
    "the an and or to of in on at by for with is are was be been it its this that she he her his him they "  # noqa: SIM905
    "their them we our you has have had will would should please customer wants likes".split()
)


class Embeds(Protocol):
    async def embed(self, texts: Sequence[str]) -> Any: ...


def content_words(text: str) -> set[str]:
    words = _WORD.findall(CANONICAL.sub(" ", text).casefold())
    return {word.removesuffix("s")[:_STEM] for word in words if word not in _COMMON}


def gist(text: str) -> set[str]:
    """Equal for two wordings of one note. Every value counts, be it a single letter."""
    words = _TOKEN.findall(_SUBJECT.sub("", text).casefold())
    return {word.removesuffix("s") or word for word in words if word not in _COMMON | _FILLERS}


async def by_meaning(embedder: Embeds, query: str, texts: Sequence[str], *, everything: bool) -> list[int]:
    """Indexes into `texts`, nearest first. While the model is not there, shared words alone decide."""
    if not texts:
        return []
    asked = content_words(query)
    scores = [NEAR * min(1.5, len(asked & content_words(text))) for text in texts]
    try:
        vectors = await embedder.embed([CANONICAL.sub(" ", text) for text in (query, *texts)])
        scores = [score + float(near) for score, near in zip(scores, vectors[1:] @ vectors[0], strict=True)]
    except EmbedderUnavailable:
        everything = True  # nothing can be ruled out
    ranked = sorted(range(len(texts)), key=lambda index: -scores[index])
    return [index for index in ranked if everything or scores[index] >= NEAR]
