"""The knowledge base: adding documents, embedding them in the background, and searching."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from bot.knowledge.abroad import with_other_countries
from bot.knowledge.document import Document, Unreadable
from bot.knowledge.formats import read_document
from bot.knowledge.keywords import keywords, without_particulars
from bot.knowledge.meaning import MeaningIndex, packed, texts_to_embed, word_support
from bot.knowledge.ranking import Candidate, fitting, keyword_coverage, shortlist
from bot.knowledge.splitting import Section, as_markdown, split
from bot.knowledge.store import Snapshot, Store, StoredDocument
from bot.knowledge.web_page import read_page
from bot.ml.embedding import Embedder, EmbedderUnavailable, Vectors
from bot.runtime.errors import SetupError
from bot.runtime.tasks import cancel
from tools import Passage, StorageError

_PATIENCE_SECONDS = 2.0
_PASSAGES_A_WRITE = 8
_MOST_KEYWORDS = 64
_SHORTLIST = 8

log = structlog.get_logger()


@dataclass(frozen=True)
class Added:
    name: str
    passages: int
    replaced: bool
    caveat: str | None


class KnowledgeBase:
    def __init__(self, data_dir: Path, embedder: Embedder) -> None:
        self._store = Store(data_dir)
        self._embedder = embedder
        self._index = (-1, MeaningIndex({}))
        self._embedded_revision = -1
        self._catching_up: asyncio.Task[None] | None = None
        self._patience_ends = 0.0

    def is_empty(self) -> bool:
        with self._store.snapshot() as snapshot:
            return snapshot.count() == 0

    def documents(self) -> list[StoredDocument]:
        return self._store.documents()

    def text_of(self, name: str) -> str:
        """The document as Markdown, which gives the same passages when it is added again."""
        return as_markdown(self._store.sections(name))

    def passages_of(self, name: str) -> list[Section]:
        return self._store.sections(name)

    def remove(self, name: str) -> bool:
        return self._store.remove(name)

    async def add_file(self, path: Path, *, name: str | None = None, link: str | None = None) -> Added:
        """Keywords find it at once. Its vectors follow at `embed_missing`, or at the next search."""
        try:
            return await asyncio.to_thread(self._add, path, _printable(name or path.name), link)
        except Unreadable as cause:
            raise SetupError(f"Could not add {_printable(str(path))}: {cause}.") from cause

    async def add_page(self, address: str, *, link: str | None = None) -> Added:
        """It is read once, now. A password in the address is neither kept nor shown."""
        shown = re.sub(r"(?<=//)[^/]*@", "", address, count=1)
        try:
            document = replace(await read_page(address), link=link or shown)
            return await asyncio.to_thread(self.add_document, document, shown.partition("//")[2], shown)
        except Unreadable as cause:
            raise SetupError(f"Could not add {_printable(shown)}: {cause}.") from cause

    def add_document(self, document: Document, name: str, origin: str) -> Added:
        """Replaces the one of that name or origin. Raises `Unreadable`."""
        name = _printable(name)
        if not (sections := split(document, name)):
            raise Unreadable("it has no text, or only a row of column names")
        replaced = self._store.put(name, _printable(origin), sections)
        return Added(name, len(sections), replaced, document.caveat)

    async def embed_missing(self, report: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Wait for the model and embed what has no vectors from it. Raises `EmbedderUnavailable`."""
        missing = await asyncio.to_thread(self._store.unembedded, self._embedder.name)
        if missing:
            await self._embedder.start()
        for start in range(0, len(missing), _PASSAGES_A_WRITE):
            vectors = {
                each.digest: packed(await self._embedder.embed(texts_to_embed(each.heading, each.text)))
                for each in missing[start : start + _PASSAGES_A_WRITE]
            }
            await asyncio.to_thread(self._store.put_vectors, self._embedder.name, vectors)
            report(start + len(vectors), len(missing))

    async def get_ready(self, report: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Wait until search is at its best. Raises `EmbedderUnavailable`."""
        await self._embedder.start()
        await self.embed_missing(report)
        await self._embedder.start_reranker()

    def warm_up(self) -> None:
        """If there are documents, begin to load the model and to embed them, in the background."""
        with self._store.snapshot() as snapshot:
            revision, is_empty = snapshot.revision(), snapshot.count() == 0
        is_busy = self._catching_up is not None and not self._catching_up.done()
        if not (is_empty or is_busy or revision == self._embedded_revision):
            self._patience_ends = time.monotonic() + _PATIENCE_SECONDS
            self._catching_up = asyncio.create_task(self._catch_up(revision))

    async def search(self, query: str, limit: int) -> list[Passage]:
        """The passages that fit, best first. By keywords alone while the model is not ready."""
        query = without_particulars(query)
        if not any(map(str.isalnum, query)) or self.is_empty():
            return []
        self.warm_up()
        query = await asyncio.to_thread(with_other_countries, query, self._is_named)
        length = max(limit, _SHORTLIST)
        try:
            candidates = await self._by_meaning(query, length)
        except EmbedderUnavailable:
            candidates = await asyncio.to_thread(self._shortlist, query, None, length)
        return [Passage(each.source, each.text, each.link) for each in fitting(query, candidates)[:limit]]

    async def close(self) -> None:
        """The embedder stays open, as others may share it."""
        if self._catching_up:
            await cancel([self._catching_up])
        self._store.close()

    def _add(self, path: Path, name: str, link: str | None) -> Added:
        document = read_document(path)
        return self.add_document(replace(document, link=link or document.link), name, str(path.resolve()))

    async def _catch_up(self, revision: int) -> None:
        try:
            await self.get_ready()
            self._embedded_revision = revision
        except EmbedderUnavailable:
            return  # the embedder has said why; the next search tries again
        except StorageError:
            log.exception("could not store the documents' vectors")

    async def _by_meaning(self, query: str, length: int) -> list[Candidate]:
        [question] = await self._embedder.embed([query])
        if self._catching_up:
            await asyncio.wait([self._catching_up], timeout=max(0, self._patience_ends - time.monotonic()))
        candidates = await asyncio.to_thread(self._shortlist, query, question, length)
        return [await self._looked_at(query, each) for each in candidates]

    async def _looked_at(self, query: str, candidate: Candidate) -> Candidate:
        heading, text = candidate.section.heading, candidate.section.text
        with suppress(EmbedderUnavailable):
            if read := await self._embedder.read(query, heading, text):
                support = word_support(read.asked, read.said)
                return replace(
                    candidate, relevance=read.relevance, similarity=read.similarity, support=support
                )
        asked, said = [await self._embedder.embed_words(each) for each in (query, f"{heading}\n{text}")]
        return replace(candidate, support=word_support(asked, said))

    def _is_named(self, name: str) -> bool:
        with self._store.snapshot() as snapshot:
            return bool((words := keywords(name)) and snapshot.matches(" ".join(words)))

    def _shortlist(self, query: str, question: Vectors | None, length: int) -> list[Candidate]:
        words = list(dict.fromkeys(keywords(query)))[:_MOST_KEYWORDS]
        with self._store.snapshot() as snapshot:
            matches = {word: snapshot.matches(word) for word in words}
            coverage = keyword_coverage(matches, snapshot.count())
            similarities = {} if question is None else self._meaning(snapshot).similarities(question)
            return [
                Candidate(snapshot.section(passage), coverage.get(passage, 0), similarities.get(passage))
                for passage in shortlist(matches, coverage, similarities, length)
            ]

    def _meaning(self, snapshot: Snapshot) -> MeaningIndex:
        revision, index = self._index
        if revision != snapshot.revision():
            index = MeaningIndex(snapshot.vectors(self._embedder.name))
            self._index = (snapshot.revision(), index)
        return index


def _printable(name: str) -> str:
    """A file's name may hold line breaks, and bytes that are not text."""
    return "".join(character if character.isprintable() else "?" for character in name)
