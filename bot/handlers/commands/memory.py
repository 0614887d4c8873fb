"""`/cs memory`: the notes and past cases that the bot keeps, to read and to delete."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.config.policy import PolicyFile
from bot.conversation.lookups import Lookups, NoAnswer
from bot.inbox.jobs import Command
from bot.locale import say
from bot.memory.callers import Callers
from bot.memory.notes import NoteStore, StoredNote
from bot.memory.store import MemoryStore
from bot.slack.views.blocks import Content, notice
from bot.slack.views.dates import day
from bot.slack.views.markup import escape

_DELETE = re.compile(r"(?:^|\s)(?:delete|remove)(?:\s+|$)(\S*)", re.IGNORECASE)


@dataclass(frozen=True)
class MemoryCommand:
    notes: NoteStore
    memories: MemoryStore
    callers: Callers
    lookups: Lookups
    policy: PolicyFile

    async def answer(self, command: Command, typed: str) -> Content:
        deletion, who = _DELETE.search(typed), _DELETE.sub("", typed).strip(" `")
        subjects = {} if who else {say("This channel"): self.notes.of_channel(command.channel)}
        if customer := who or await self._customer_in_hand(command):
            try:
                await self.lookups.require("get_customer", command.caller.user, command.channel)
                found = await self.lookups.run("get_customer", {"customer": customer})
                subjects[found.name] = self.notes.of_customer(found.customer)
            except NoAnswer:
                if who:
                    raise
        usage = escape(" ".join(filter(None, [command.name, "memory", who, "delete ID"])))
        if deletion:
            note_id = deletion[1].strip("`").lower()
            gone = [
                await self.notes.delete_where(each, lambda note: note.id == note_id)
                for each in subjects.values()
            ]
            return notice(
                say("Deleted.")
                if any(gone)
                else say("I have no note with that id here. Use `{usage}`.", usage=usage)
            )
        lists = [_listing(title, await self.notes.read(subject)) for title, subject in subjects.items()]
        hint = say(
            "`{usage}` deletes one. `{name} memory EMAIL` shows a customer's.",
            usage=usage,
            name=escape(command.name),
        )
        return notice("\n\n".join(lists), hint)

    async def _customer_in_hand(self, command: Command) -> str | None:
        if (conversation := await self.callers.latest(command.channel, command.caller.user)) is None:
            return None
        memory = await self.memories.load(conversation, self.policy.current.retention.conversation_seconds)
        return memory.vault.restore(memory.conversation.facts.customer or "") or None


def _listing(title: str, notes: list[StoredNote]) -> str:
    lines = [
        f"• `{note.id}` {day(datetime.fromtimestamp(note.at, UTC))}: {escape(note.content.restored())}"
        for note in reversed(notes)
    ]
    return "\n".join([f"*{escape(title)}*", *(lines or [say("No notes.")])])
