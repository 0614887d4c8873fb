"""A reply as sentences, with the orders that each speaks of."""

import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from bot.evidence.sources import Evidence
from bot.evidence.text import pattern, plain
from bot.privacy.scrubbed import Scrubbed, excerpts, fill, fixed
from tools.values.order_ids import ID_TAIL, REFERENCE, find_order_ids

# No check looks further than this from a word, which keeps the time linear.
REACH = 160

_SENTENCE_END = pattern(
    r"""
    \n|。|[!?](?![\w=/])|
    (?<!\be\.g)(?<!\bi\.e)(?<!approx)(?<!\bno)(?<!\best)\.(?=\s)(?! \d{1,2}\b(?!\.))(?<!\s\d\.)(?<!\s\d\d\.)
    |(?<=\d)\.(?= (?:it|the|she|he|I|we|her|his|no|order)\b| \#)
    """
)
_AS_WRITTEN = re.compile(r"\S.{0,400}?(?:[。！？]|[.!?](?=\s)(?<!\s\d\.)(?<!\s\d\d\.)|$)", re.MULTILINE)
_ID = rf"""(?:\#(?:[a-z]{{1,12}}[-_./]?(?:[a-z]{{1,6}}[-_])?)?\d{{1,20}}[a-z0-9]{{0,6}}
    |\b(?:(?:{REFERENCE})-)?[a-z]\d{{6,9}}){ID_TAIL}\b"""
_ID_LIST = pattern(rf"{_ID}(?:(?:,? and |,? or |, ?| & |、| ?[和与及] ?)(?:order |订单 ?)?{_ID}){{0,30}}")
# "commande 1042". The mark takes the place of the character before, so that nothing moves.
_BARE = re.compile(r"[^\w#$€£¥.,/-](\d{4,20})\b(?![.,/-]\d)", re.ASCII)
_LEADS_TO_IDS = pattern(
    r"(?: (?:orders?|ones?))?(?: (?:is|are|for|on|of))?(?:的?订单[是有]?)?:? ?\(?(?:order )?"
)
_OTHER_ORDERS = pattern(
    r"""
    \b(?:others?|rest|remaining|another|orders|both|all|ones?|two|three|four|five|six
    |(?<![$€£¥.,-])\d{1,2}(?= [a-z])(?! (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|day|x ))
    |latest|newest|oldest|previous)\b(?! days?)|其他|其余|另|[个笔]订单|都
    """
)
_QUOTED = re.compile(r'"([^"\n]{8,2000})"|^> ?(.{8,2000})$', re.MULTILINE)
_NOTE_LABEL = pattern(r"\bnote\b|备注")
_TOOLS_OWN_WORDS = ("reason", "terms", "ask", "money", "description")


@dataclass(frozen=True)
class Sentence:
    text: str
    orders_before: tuple[str, ...] = ()  # the last ones that the reply named
    known: Collection[str] = ()  # orders that it may name without their "#"

    @cached_property
    def id_lists(self) -> list[tuple[int, int, tuple[str, ...]]]:
        marked = _BARE.sub(lambda id: f"#{id[1]}" if f"#{id[1]}" in self.known else id[0], self.text)
        return [(*found.span(), tuple(find_order_ids(found[0]))) for found in _ID_LIST.finditer(marked)]

    def before(self, position: int) -> str:
        return self.text[max(0, position - REACH) : position]

    def after(self, position: int) -> str:
        return self.text[position : position + REACH]

    def orders_at(self, start: int, end: int, default: list[str]) -> tuple[str, ...]:
        """The orders that the words there are about. Empty when it could be any."""
        index = bisect_right(self.id_lists, start, key=lambda each: each[0])
        following = self.id_lists[index] if index < len(self.id_lists) else None
        if following and _LEADS_TO_IDS.fullmatch(self.text, min(end, following[0]), following[0]):
            return following[2]
        since = self.id_lists[index - 1][1] if index else 0
        if _OTHER_ORDERS.search(self.text[max(since, start - REACH) : end] + self.after(end)[:7]):
            return ()
        if index:
            return self.id_lists[index - 1][2]
        if following:
            return following[2]
        implied = self.orders_before or tuple(default)
        return implied if len(implied) == 1 else ()


@dataclass
class Prose:
    reply: Scrubbed
    evidence: Evidence

    @cached_property
    def text(self) -> str:
        return plain(self.reply)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences_of(self.text, self.evidence.order_ids)

    @cached_property
    def without_tool_words(self) -> str:
        """Less this turn's tools' own sentences, and an order's note where the reply calls it one."""
        text, evidence = self.text, self.evidence
        for said in {plain(each) for r in evidence.fresh for each in r.texts(*_TOOLS_OWN_WORDS)}:
            if " " in said:
                text = text.replace(said, "\n")
        if _NOTE_LABEL.search(text):
            for note in {" ".join(plain(each).split()) for r in evidence.results for each in r.texts("note")}:
                label, found, rest = text.partition(note) if note else ("", "", "")
                if found and _NOTE_LABEL.search(label[-40:]):
                    text = f"{label}\n{rest}"
        return text

    @cached_property
    def own_sentences(self) -> list[Sentence]:
        """What the model says itself, as opposed to what it quotes."""
        text = _QUOTED.sub(self._unless_given, self.without_tool_words, count=20)
        return self.sentences if text == self.text else sentences_of(text, self.evidence.order_ids)

    def quote(self, words: str) -> Scrubbed:
        """For an objection. Only a piece of the reply itself is known to be scrubbed."""
        found = excerpts(self.reply, re.compile(re.escape(words.strip()[:80]), re.IGNORECASE))
        return found[0] if found else fixed("a value")

    def objection(self, words: str, why: Scrubbed) -> Scrubbed:
        """With the sentence that has those words, as the model wrote it."""
        written = excerpts(self.reply, _AS_WRITTEN)
        sentence = max(written, key=lambda each: _overlap(plain(each), words), default=self.reply)
        return fill('in "{}", {}', sentence, why)

    def _unless_given(self, quoted: re.Match[str]) -> str:
        words = (quoted[1] or quoted[2]).lower().strip(" .,")
        is_a_phrase = words.count(" ") >= 2 or not words.isascii()
        return '"…"' if is_a_phrase and words in self.evidence.lowered else quoted[0]


def _overlap(sentence: str, words: str) -> int:
    if words.lower() in sentence.lower():
        return len(words) + 1
    return sum(len(word) for word in set(words.split()[:40]) if word in sentence)


def sentences_of(text: str, known: Collection[str] = ()) -> list[Sentence]:
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    sentences, named = [], tuple[str, ...]()
    for piece in filter(None, pieces):
        sentences.append(sentence := Sentence(piece, named, known))
        if sentence.id_lists:
            named = tuple(dict.fromkeys(each for *_, ids in sentence.id_lists[-10:] for each in ids))
    return sentences
