"""The helpdesk that Countersign keeps itself, in a SQLite file."""

import asyncio
from datetime import datetime
from pathlib import Path

from tools.model.helpdesk import HelpdeskUnavailable, NewTicket, Ticket
from tools.storage.database import Database, StorageError

FORMAT_VERSION = 1
_SCHEMA = ("CREATE TABLE tickets (id TEXT PRIMARY KEY, key TEXT UNIQUE, is_open INTEGER, record TEXT)",)


class BuiltinHelpdesk:
    """Opening it and its synchronous methods raise `StorageError` when the file cannot be used."""

    def __init__(self, data_dir: Path) -> None:
        self._database = Database(data_dir / "helpdesk.sqlite3", FORMAT_VERSION, _SCHEMA)

    async def check(self) -> str:
        await self.open_tickets(0)
        return "The built-in helpdesk"

    async def open_ticket(self, key: str, ticket: NewTicket) -> tuple[Ticket, bool]:
        try:
            return await asyncio.to_thread(self._open_once, key, ticket)
        except StorageError as error:
            raise HelpdeskUnavailable(str(error)) from error

    async def open_tickets(self, most: int) -> list[Ticket]:
        try:
            return (await asyncio.to_thread(self.list_tickets))[:most]
        except StorageError as error:
            raise HelpdeskUnavailable(str(error)) from error

    def list_tickets(self, *, include_closed: bool = False) -> list[Ticket]:
        """Oldest first."""
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT record FROM tickets WHERE is_open OR ? ORDER BY rowid", (include_closed,)
            )
            return [Ticket.model_validate_json(record) for (record,) in rows]

    def close_ticket(self, ticket_id: str, now: datetime) -> Ticket | None:
        """None when there is no such ticket. One that is closed already keeps its date."""
        number = ticket_id.strip().upper().removeprefix("T-")
        with self._database.transaction(write=True) as connection:
            row = connection.execute("SELECT record FROM tickets WHERE id = ?", (f"T-{number}",)).fetchone()
            if row is None:
                return None
            ticket = Ticket.model_validate_json(row[0])
            ticket = ticket.model_copy(update={"closed_at": ticket.closed_at or now})
            connection.execute(
                "UPDATE tickets SET is_open = 0, record = ? WHERE id = ?",
                (ticket.model_dump_json(), ticket.id),
            )
            return ticket

    def erase_words(self, ticket_ids: list[str]) -> int:
        """Returns how many still had any. A ticket keeps its number and its order, as work may be open."""
        with self._database.transaction(write=True) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            return connection.executemany(
                "UPDATE tickets SET record = json_set(record, '$.subject', '(erased)', '$.body', '') "
                "WHERE id = ? AND json_extract(record, '$.subject') != '(erased)'",
                [(each,) for each in ticket_ids],
            ).rowcount

    def _open_once(self, key: str, new: NewTicket) -> tuple[Ticket, bool]:
        with self._database.transaction(write=True) as connection:
            if row := connection.execute("SELECT record FROM tickets WHERE key = ?", (key,)).fetchone():
                return Ticket.model_validate_json(row[0]), False
            (last,) = connection.execute("SELECT coalesce(max(rowid), 0) FROM tickets").fetchone()
            ticket = Ticket(id=f"T-{last + 1}", **dict(new))
            connection.execute(
                "INSERT INTO tickets VALUES (?, ?, 1, ?)", (ticket.id, key, ticket.model_dump_json())
            )
            return ticket, True
