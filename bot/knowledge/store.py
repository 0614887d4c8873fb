"""Documents, passages, their keywords and their vectors, in one SQLite file."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bot.knowledge.document import Unreadable
from bot.knowledge.keywords import keywords
from bot.knowledge.splitting import Section
from tools.storage.database import Database

FORMAT = 1
MAX_PASSAGES = 5_000

# Vectors go by the digest of their text: one process may be embedding a passage while another replaces it.
_SCHEMA = (
    "CREATE TABLE documents (name TEXT PRIMARY KEY, origin TEXT NOT NULL UNIQUE, added_at TEXT NOT NULL)",
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY, document TEXT NOT NULL, digest TEXT NOT NULL,
        source TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL, link TEXT)""",
    "CREATE INDEX passages_by_digest ON passages (digest)",
    "CREATE VIRTUAL TABLE words USING fts5(heading, text, tokenize = 'porter unicode61 remove_diacritics 2')",
    "CREATE TABLE vectors (digest TEXT PRIMARY KEY, model TEXT NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE revision (number INTEGER NOT NULL)",
    "INSERT INTO revision VALUES (0)",
)


@dataclass(frozen=True)
class StoredDocument:
    name: str
    origin: str  # the file or article that it was read from
    added_at: datetime
    passages: int


@dataclass(frozen=True)
class Unembedded:
    digest: str
    heading: str
    text: str


class Store:
    def __init__(self, data_dir: Path) -> None:
        self._database = Database(data_dir / "knowledge.sqlite3", FORMAT, _SCHEMA, keeps_open=True)
        self.close = self._database.close

    @contextmanager
    def snapshot(self) -> Iterator["Snapshot"]:
        with self._database.transaction() as connection:
            yield Snapshot(connection)

    def put(self, name: str, origin: str, sections: Sequence[Section]) -> bool:
        """Replaces the document of that name, and the one from that file. True if there was one."""
        with self._changing() as connection:
            same = "SELECT name FROM documents WHERE name = ? OR origin = ?"
            earlier = [row[0] for row in connection.execute(same, (name, origin))]
            for each in earlier:
                _delete(connection, each)
            if Snapshot(connection).count() + len(sections) > MAX_PASSAGES:
                raise Unreadable(
                    f"with its {len(sections):,} passages there would be over {MAX_PASSAGES:,} in all. "
                    "Shorten it, or remove other documents"
                )
            now = datetime.now(UTC).isoformat()
            connection.execute("INSERT INTO documents VALUES (?, ?, ?)", (name, origin, now))
            for section in sections:
                _insert(connection, name, section)
        return bool(earlier)

    def remove(self, name: str) -> bool:
        with self._changing() as connection:
            return _delete(connection, name)

    def documents(self) -> list[StoredDocument]:
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT name, origin, added_at, count(*) FROM documents JOIN passages ON document = name "
                "GROUP BY name ORDER BY name"
            )
            return [
                StoredDocument(name, origin, datetime.fromisoformat(at), n) for name, origin, at, n in rows
            ]

    def sections(self, name: str) -> list[Section]:
        with self._database.transaction() as connection:
            sql = "SELECT source, heading, text, link FROM passages WHERE document = ? ORDER BY id"
            return [Section(*row) for row in connection.execute(sql, (name,))]

    def unembedded(self, model: str) -> list[Unembedded]:
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT DISTINCT digest, heading, text FROM passages "
                "WHERE digest NOT IN (SELECT digest FROM vectors WHERE model = ?)",
                (model,),
            )
            return [Unembedded(*row) for row in rows]

    def put_vectors(self, model: str, by_digest: dict[str, bytes]) -> None:
        with self._database.transaction(write=True) as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO vectors (digest, model, data) "
                "SELECT digest, ?, ? FROM passages WHERE digest = ? LIMIT 1",
                [(model, data, digest) for digest, data in by_digest.items()],
            )
            connection.execute("UPDATE revision SET number = number + 1")

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with self._database.transaction(write=True) as connection:
            yield connection
            connection.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
            connection.execute("UPDATE revision SET number = number + 1")


class Snapshot:
    """The base at one moment, whatever another process does meanwhile."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def revision(self) -> int:
        return int(self._connection.execute("SELECT number FROM revision").fetchone()[0])

    def count(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM passages").fetchone()[0])

    def matches(self, keyword: str) -> dict[int, float]:
        """The passages that hold the word, each with its BM25 score. A heading counts double."""
        sql = "SELECT rowid, -bm25(words, 2, 1) FROM words WHERE words MATCH ?"
        return dict(self._connection.execute(sql, (f'"{keyword}"',)))

    def vectors(self, model: str) -> dict[int, bytes]:
        sql = "SELECT passages.id, data FROM passages JOIN vectors USING (digest) WHERE model = ?"
        return dict(self._connection.execute(sql, (model,)))

    def section(self, passage_id: int) -> Section:
        sql = "SELECT source, heading, text, link FROM passages WHERE id = ?"
        return Section(*self._connection.execute(sql, (passage_id,)).fetchone())


def _insert(connection: sqlite3.Connection, name: str, section: Section) -> None:
    digest = hashlib.sha256(f"{section.heading}\n{section.text}".encode()).hexdigest()
    passage_id = connection.execute(
        "INSERT INTO passages (document, digest, source, heading, text, link) VALUES (?, ?, ?, ?, ?, ?)",
        (name, digest, section.source, section.heading, section.text, section.link),
    ).lastrowid
    connection.execute(
        "INSERT INTO words (rowid, heading, text) VALUES (?, ?, ?)",
        (passage_id, " ".join(keywords(section.heading)), " ".join(keywords(section.text))),
    )


def _delete(connection: sqlite3.Connection, name: str) -> bool:
    connection.execute(
        "DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE document = ?)", (name,)
    )
    connection.execute("DELETE FROM passages WHERE document = ?", (name,))
    return connection.execute("DELETE FROM documents WHERE name = ?", (name,)).rowcount > 0
