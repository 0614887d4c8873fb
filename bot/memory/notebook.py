"""Long-term notes as one turn sees them. What it writes is held until the turn is kept."""

import asyncio
import hashlib
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from bot.memory.corrections import Correction
from bot.memory.notes import NoteStore, StoredNote
from bot.memory.ranking import Embeds, by_meaning, content_words, gist
from bot.memory.records import Message, Recalled, ToolMessage
from bot.memory.wording import corrects
from bot.privacy.scrubbed import Scrubbed, excerpts, fixed
from bot.privacy.scrubber import Scrubber
from bot.trace import recording, subjects
from tools import Refusal
from tools.core.context import Remembered
from tools.values.text import _

SHOWN_NOTES = 6
SHOWN_CASES = 3
RECALLED = 8
# The share of a note's words that staff must have used themselves.
OWN_WORDS = 0.6

_VALUE = re.compile(r"\[[A-Z_]+_\d+\]|\d+")

_SOMEONE = re.compile(r"\[(?:PERSON|EMAIL|CUSTOMER)_\d+\]")
_A_CUSTOMER = re.compile(r"\b(?:she|he|her|his|him|this customer)\b|她|他(?!们)", re.IGNORECASE)

Scope = Literal["customer", "channel"]


def new_note(
    kind: Literal["note", "case"], text: Scrubbed, scrubber: Scrubber, conversation: str, source: str
) -> StoredNote:
    # A retried job gives the same id, and so the same note.
    note_id = hashlib.sha256(f"{conversation} {source} {text}".encode()).hexdigest()[:6]
    return StoredNote(
        id=note_id,
        kind=kind,
        content=scrubber.carry_out(text),
        at=time.time(),
        conversation=conversation,
        source=source,
    )


class Notebook:
    def __init__(
        self,
        store: NoteStore,
        embedder: Embeds,
        scrubber: Scrubber,
        *,
        channel: str,
        conversation: str,
        source: str,
        staff_said: Sequence[Scrubbed],
    ) -> None:
        self._store = store
        self._embedder = embedder
        self._scrubber = scrubber
        self._channel = store.of_channel(channel)
        self._conversation = conversation
        self._source = source
        self._staff_said = " ".join(staff_said)
        self._request = staff_said[-1] if staff_said else fixed("")
        self._record: list[Scrubbed] = []
        self._customer: Scrubbed | None = None
        self._notes: dict[str, list[StoredNote]] = {}
        self._shown: dict[Scrubbed | None, tuple[Recalled, ...]] = {}
        self._changes: list[tuple[str, StoredNote, set[str]]] = []

    def turn_to(self, customer: Scrubbed | None, seen: Sequence[Message]) -> None:
        self._customer = customer
        self._record = [
            m.text for m in seen if isinstance(m, ToolMessage) and customer and customer in m.text
        ]

    async def relevant(self, question: Scrubbed) -> tuple[Recalled, ...]:
        customer = self._customer
        if customer not in self._shown:
            shown = []
            subjects = self._subjects()
            read = await asyncio.gather(*(self._read(subject) for subject, _about in subjects))
            for notes, (_subject, about) in zip(read, subjects, strict=True):
                stated = [note for note in notes if note.kind == "note"]
                if len(stated) > SHOWN_NOTES:
                    stated = (await self._ranked(question, stated, everything=True))[:SHOWN_NOTES]
                cases = [n for n in notes if n.kind == "case" and n.conversation != self._conversation]
                shown += [self._recalled(note, about) for note in [*stated, *cases[-SHOWN_CASES:]]]
            self._shown[customer] = tuple(shown)
        return self._shown[customer]

    async def recall(self, query: str) -> list[Remembered]:
        about = {note: who for subject, who in self._subjects() for note in await self._read(subject)}
        newest_first = sorted(about, key=lambda note: -note.at)
        found = await self._ranked(await self._scrubber.scrub(query), newest_first) if query else newest_first
        recalled = [self._recalled(note, about[note]) for note in found[:RECALLED]]
        return [Remembered(text=r.text, on=str(r.on), about=r.about or "this channel") for r in recalled]

    async def remember(self, fact: str, scope: Scope | None, replaces: str | None) -> Scope:
        text = await self._scrubber.scrub(fact)
        if not self._staff_stated(text):
            raise Refusal(
                _("I keep only what staff have said themselves."), "Use staff's own words, or ask them."
            )
        # What names someone goes under the customer's key, so that erasing them takes it too.
        personal = self._scrubber.carry_out(text).values or _A_CUSTOMER.search(text)
        scope = "customer" if personal else scope or ("customer" if self._customer else "channel")
        if scope == "customer" and (self._customer is None or self._names_someone_else(text)):
            raise Refusal(
                _("I need to know which customer this note is about."), "Look the customer up first."
            )
        subject, _whose = self._subjects()[-1 if scope == "customer" else 0]
        replaced = _plain(self._scrubber.restore_known(replaces or fact))

        def is_outdated(note: StoredNote) -> bool:
            alike = corrects(self._request) and content_words(note.content.text) == content_words(text)
            alike = alike or gist(self._scrubber.carry_in(note.content)) == gist(text)
            return note.kind == "note" and (alike or _plain(note.content.restored()) == replaced)

        self._change(subject, text, {note.id for note in await self._read(subject) if is_outdated(note)})
        return scope

    def _names_someone_else(self, fact: Scrubbed) -> bool:
        """Whether the request is about a person who is neither the customer in hand nor part of the note."""
        record = self._scrubber.restore_known(" ".join([*self._record, fact])).casefold()
        return any(
            self._scrubber.restore_known(each).casefold() not in record
            for each in excerpts(self._request, _SOMEONE)
        )

    async def correct(self, correction: Correction) -> None:
        """Carry a correction into the notes that were made from the message it corrects."""
        for subject, _whose in self._subjects():
            for note in await self._read(subject):
                if (note.conversation, note.source) == (self._conversation, correction.source):
                    before = self._scrubber.carry_in(note.content)
                    if (
                        after := self._scrubber.with_value_swapped(before, correction.old, correction.new)
                    ) != before:
                        self._change(subject, after, {note.id})

    async def save(self) -> None:
        for subject, note, outdated in self._changes:
            written = {"of": self._whose(subject), "text": note.content.text, "replaced": len(outdated)}
            with recording.step("memory", "write note", **written):
                await self._store.write(subject, note)
                await self._store.delete(subject, outdated - {note.id})

    def _change(self, subject: str, text: Scrubbed, outdated: set[str]) -> None:
        note = new_note("note", text, self._scrubber, self._conversation, self._source)
        self._changes.append((subject, note, outdated))
        self._notes[subject] = [*(each for each in self._notes[subject] if each.id not in outdated), note]

    def _subjects(self) -> list[tuple[str, Scrubbed | None]]:
        subjects: list[tuple[str, Scrubbed | None]] = [(self._channel, None)]
        if self._customer is not None:
            subjects.append((self._store.of_customer(self._scrubber.restore(self._customer)), self._customer))
        return subjects

    async def _read(self, subject: str) -> list[StoredNote]:
        if subject not in self._notes:
            with recording.step("memory", "read notes", of=self._whose(subject)) as step:
                self._notes[subject] = await self._store.read(subject)
                step.data["found"] = len(self._notes[subject])
        return self._notes[subject]

    def _whose(self, subject: str) -> str:
        return "channel" if subject == self._channel else "customer"

    def _recalled(self, note: StoredNote, about: Scrubbed | None) -> Recalled:
        recording.draws_on(subjects.message(note.conversation, note.source))
        on = datetime.fromtimestamp(note.at, UTC).date()
        return Recalled(text=self._scrubber.carry_in(note.content), on=on, about=about)

    async def _ranked(
        self, query: Scrubbed, notes: list[StoredNote], *, everything: bool = False
    ) -> list[StoredNote]:
        texts = [note.content.text for note in notes]
        return [
            notes[index] for index in await by_meaning(self._embedder, query, texts, everything=everything)
        ]

    def _staff_stated(self, text: Scrubbed) -> bool:
        # A name may come from the shop's record ("she" in staff's words); any other value must be theirs.
        values = {each for each in _VALUE.findall(text) if not each.startswith(("[PERSON", "[CUSTOMER"))}
        words = content_words(text)
        shared = words & content_words(self._staff_said)
        return values <= set(_VALUE.findall(self._staff_said)) and len(shared) >= OWN_WORDS * len(words) > 0


def _plain(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
