"""The helpdesk that Countersign keeps itself, in a SQLite file."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from tools.model.helpdesk import (
    Comment,
    CustomerTicket,
    CustomerWroteAgain,
    HelpdeskRefused,
    HelpdeskUnavailable,
    NewTicket,
    PublicReply,
    Ticket,
    TicketFilter,
    TicketUpdates,
)
from tools.storage.database import Database, StorageError
from tools.values.text import _

FORMAT_VERSION = 2
PAGE = 100
# `changed` rises with every write, across all tickets, and so serves as the cursor.
_CUSTOMER_TICKETS = (
    "CREATE TABLE customer_tickets (id INTEGER PRIMARY KEY, changed INTEGER UNIQUE, record TEXT)"
)
_SCHEMA = (
    "CREATE TABLE tickets (id TEXT PRIMARY KEY, key TEXT UNIQUE, is_open INTEGER, record TEXT)",
    _CUSTOMER_TICKETS,
)

T = TypeVar("T")


class BuiltinHelpdesk:
    """Opening it and its synchronous methods raise `StorageError` when the file cannot be used."""

    def __init__(self, data_dir: Path) -> None:
        self._database = Database(
            data_dir / "helpdesk.sqlite3", FORMAT_VERSION, _SCHEMA, upgrades={2: [_CUSTOMER_TICKETS]}
        )

    async def check(self) -> str:
        await self.open_tickets(0)
        return "The built-in helpdesk"

    async def open_ticket(self, key: str, ticket: NewTicket) -> tuple[Ticket, bool]:
        return await _in_thread(lambda: self._open_once(key, ticket))

    async def open_tickets(self, most: int) -> list[Ticket]:
        return (await _in_thread(self.list_tickets))[:most]

    async def read_ticket(self, ticket_id: str) -> CustomerTicket | None:
        def read() -> CustomerTicket | None:
            with self._database.transaction() as connection:
                return _load(connection, ticket_id)

        return await _in_thread(read)

    async def send_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        await _in_thread(lambda: self._reply_once(ticket_id, action_id, reply))

    async def has_reply(self, ticket_id: str, action_id: str) -> bool:
        ticket = await self.read_ticket(ticket_id)
        return ticket is not None and any(each.id == action_id for each in ticket.comments)

    async def finish_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        """A reply is one write here."""

    async def updated_tickets(self, wanted: TicketFilter, cursor: str | None) -> TicketUpdates:
        """It has one view, under any name: all tickets."""
        return await _in_thread(lambda: self._changed_since(wanted.tag, cursor))

    def receive(
        self,
        subject: str,
        text: str,
        name: str,
        email: str,
        tags: Sequence[str] = (),
        at: datetime | None = None,
    ) -> str:
        """A customer's new ticket. Returns its id."""
        first = Comment(id="1", by="customer", at=at or datetime.now(UTC), text=text, author_email=email)
        with self._database.transaction(write=True) as connection:
            (last,) = connection.execute("SELECT coalesce(max(id), 100) FROM customer_tickets").fetchone()
            ticket = CustomerTicket(
                id=str(last + 1),
                link="",
                state="new",
                subject=subject,
                requester_name=name,
                requester_email=email,
                comments=[first],
                tags=tags,
            )
            _save(connection, ticket)
        return ticket.id

    def receive_follow_up(
        self, ticket_id: str, text: str, at: datetime | None = None, *, automatic: bool = False
    ) -> None:
        with self._database.transaction(write=True) as connection:
            ticket = _existing(connection, ticket_id)
            comment = Comment(
                id=str(len(ticket.comments) + 1),
                by="customer",
                at=at or datetime.now(UTC),
                text=text,
                author_email=ticket.requester_email,
                automatic=automatic,
            )
            _save(connection, ticket, comments=[*ticket.comments, comment], state="open")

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

    def erase_customer_tickets(self, is_theirs: Callable[[CustomerTicket], bool]) -> int:
        """Each keeps its number, which must never be given again."""
        with self._database.transaction(write=True) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            rows = connection.execute("SELECT record FROM customer_tickets").fetchall()
            theirs = list(filter(is_theirs, (CustomerTicket.model_validate_json(row[0]) for row in rows)))
            for ticket in theirs:
                nobody = {"requester_name": None, "requester_email": None}
                _save(connection, ticket, subject="(erased)", comments=[], tags=[], state="solved", **nobody)
        return len(theirs)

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

    def _reply_once(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        with self._database.transaction(write=True) as connection:
            ticket = _existing(connection, ticket_id)
            if any(each.id == action_id for each in ticket.comments):
                return
            if reply.answers is not None and len(ticket.customer_messages) > reply.answers:
                raise CustomerWroteAgain
            comment = Comment(id=action_id, by="staff", at=datetime.now(UTC), text=reply.text, ours=True)
            _save(
                connection,
                ticket,
                comments=[*ticket.comments, comment],
                tags=list(dict.fromkeys([*ticket.tags, *reply.tags])),
                state="solved" if reply.solve else "open",
            )

    def _changed_since(self, tag: str | None, cursor: str | None) -> TicketUpdates:
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT changed, record FROM customer_tickets WHERE changed > ? ORDER BY changed LIMIT ?",
                (int(cursor or 0), PAGE),
            ).fetchall()
        tickets = [CustomerTicket.model_validate_json(record) for _changed, record in rows]
        return TicketUpdates(
            ticket_ids=[each.id for each in tickets if each.state != "solved" and tag in (None, *each.tags)],
            cursor=str(rows[-1][0]) if rows else cursor or "0",
            more=len(rows) == PAGE,
        )


async def _in_thread(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except StorageError as error:
        raise HelpdeskUnavailable(str(error)) from error


def _load(connection: sqlite3.Connection, ticket_id: str) -> CustomerTicket | None:
    row = connection.execute("SELECT record FROM customer_tickets WHERE id = ?", (ticket_id,)).fetchone()
    return CustomerTicket.model_validate_json(row[0]) if row else None


def _existing(connection: sqlite3.Connection, ticket_id: str) -> CustomerTicket:
    if (ticket := _load(connection, ticket_id)) is None:
        raise HelpdeskRefused(_("The ticket is no longer there."))
    return ticket


def _save(connection: sqlite3.Connection, ticket: CustomerTicket, **changes: object) -> None:
    (last,) = connection.execute("SELECT coalesce(max(changed), 0) FROM customer_tickets").fetchone()
    record = ticket.model_copy(update=changes).model_dump_json()
    connection.execute("REPLACE INTO customer_tickets VALUES (?, ?, ?)", (ticket.id, last + 1, record))
