"""Cuts a document into passages, by its headings first."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bot.knowledge.document import Block, Document, Entry, Heading, Paragraph
from bot.knowledge.formats.tables import with_tables

PASSAGE_CHARACTERS = 900
ENTRY_CHARACTERS = 1800  # an answer is better kept whole; a tool's text is cut at 2,000
_LONGEST_HEADING = 150
_WITHIN = " › "
_SENTENCE_END = re.compile(r"(?<=[.!?])(?= +[^a-z\d ])|(?<=[。！？])|(?=\n)")


@dataclass(frozen=True)
class Section:
    source: str
    heading: str  # the words above the text, which search counts as part of it
    text: str
    link: str | None


def split(document: Document, name: str) -> list[Section]:
    """`name` stands in for a missing title."""
    blocks = [_short_headings_only(block) for block in document.blocks]
    title = document.title or name
    if own_title := _title(blocks):
        title, blocks = own_title, blocks[1:]
    sections = [
        Section(f"{title}, {entry.place}", "", text, entry.link or document.link)
        for entry in blocks
        if isinstance(entry, Entry)
        for text in _pack([entry.text], ENTRY_CHARACTERS)
    ]
    for headings, paragraphs in _under_headings(blocks):
        source = _WITHIN.join([textwrap.shorten(title, _LONGEST_HEADING), *headings])
        heading = ": ".join(headings[-2:]) or own_title or ""
        sections += [Section(source, heading, text, document.link) for text in _pack(paragraphs)]
    return sections


def as_markdown(sections: Iterable[Section]) -> str:
    parts: list[str] = []
    above: list[str] = []
    for section in sections:
        headings = section.source.split(_WITHIN)
        parts += [
            f"{'#' * min(depth, 6)} {heading}"
            for depth, heading in enumerate(headings, 1)
            if headings[:depth] != above[:depth]
        ]
        parts += with_tables(section.text.splitlines())
        above = headings
    return "\n\n".join(parts)


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def _short_headings_only(block: Block) -> Block:
    return (
        Paragraph(block.text) if isinstance(block, Heading) and len(block.text) > _LONGEST_HEADING else block
    )


def _title(blocks: list[Block]) -> str | None:
    """A first heading that no other equals in rank."""
    if len(blocks) < 2 or not isinstance(first := blocks[0], Heading):
        return None
    outranks = all(block.level > first.level for block in blocks[1:] if isinstance(block, Heading))
    return first.text if outranks else None


def _under_headings(blocks: list[Block]) -> Iterator[tuple[list[str], list[str]]]:
    above: list[Heading] = []
    paragraphs: list[str] = []
    for block in [*blocks, Heading(0, "")]:
        if isinstance(block, Paragraph):
            paragraphs.append(block.text)
        elif isinstance(block, Heading):
            if paragraphs:
                yield [heading.text for heading in above], paragraphs
            elif above and above[-1].level >= block.level:
                # With nothing under it, this was a statement in large type.
                yield [heading.text for heading in above[:-1]], [above[-1].text]
            above, paragraphs = [*(heading for heading in above if heading.level < block.level), block], []


def _pack(paragraphs: Iterable[str], limit: int = PASSAGE_CHARACTERS) -> list[str]:
    passages: list[str] = []
    for paragraph in paragraphs:
        for piece in _pieces(unicodedata.normalize("NFC", paragraph), limit):
            if passages and len(passages[-1]) + len(piece) <= limit:
                passages[-1] += piece
            else:
                passages.append(piece)
    return [text for passage in passages if (text := passage.strip())]


def _pieces(paragraph: str, limit: int) -> list[str]:
    """The paragraph whole if it fits, else its sentences. Each piece begins with the space before it."""
    if len(paragraph) < limit:
        return [f"\n{paragraph}"]
    return [
        piece
        for sentence in _SENTENCE_END.split(f"\n{paragraph}")
        for piece in textwrap.wrap(sentence, limit, replace_whitespace=False, drop_whitespace=False)
    ]
