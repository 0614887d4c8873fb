"""What may not be said even when it is true."""

import re
from collections.abc import Collection
from functools import lru_cache

from bot.evidence.prose import Prose
from bot.evidence.text import plain
from bot.privacy.scrubbed import Scrubbed, fill, fixed

RUN_WORDS = 8
# A reply may well repeat one rule, such as what the bot can't do.
MOST_WORDS_REPEATED = 20

_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")


def banned_word(prose: Prose, banned_words: Collection[str]) -> Scrubbed | None:
    phrases = [r"\s+".join(map(re.escape, plain(each).split())) for each in banned_words if each.strip()]
    if not phrases:
        return None
    for found in re.finditer("|".join(map(_as_whole_words, phrases)), prose.text, re.IGNORECASE):
        return prose.objection(
            found[0], fill('the shop does not allow the words "{}"', prose.quote(found[0]))
        )
    return None


def leaked_instructions(prose: Prose, instructions: str) -> Scrubbed | None:
    if not instructions:
        return None
    words, secret = words_of(prose.text), _runs_of(instructions)
    starts = [n for n in range(len(words)) if words[n : n + RUN_WORDS] in secret]
    repeated = {n for start in starts for n in range(start, start + RUN_WORDS)}
    # Two Chinese characters make about one word.
    if sum(0.5 if words[n] >= "\u4e00" else 1 for n in repeated) > MOST_WORDS_REPEATED:
        return fixed("it repeats your instructions, which are not to be given out")
    return None


def _as_whole_words(phrase: str) -> str:
    """Chinese has no spaces, so only a Latin letter or a digit needs a boundary."""
    start = r"(?<![a-z0-9])" if phrase[0].isascii() else ""
    end = r"(?![a-z0-9])" if phrase[-1].isascii() else ""
    return start + phrase + end


@lru_cache(maxsize=16)
def _runs_of(instructions: str) -> frozenset[tuple[str, ...]]:
    words = words_of(plain(instructions))
    return frozenset(words[n : n + RUN_WORDS] for n in range(len(words) - RUN_WORDS + 1))


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))
