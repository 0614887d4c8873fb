"""A SQLite file that several threads and processes can share."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import structlog

log = structlog.get_logger()

BUSY_SECONDS = 10.0
_LASTING = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_FULL)


class StorageError(Exception):
    """The file cannot be used. The text is one line for the operator: cause, then fix."""

    lasting: str | None = None  # the cause, if nothing was written and only the operator can put it right


class Database:
    def __init__(
        self,
        path: Path,
        version: int,
        schema: Sequence[str],
        *,
        upgrades: Mapping[int, Sequence[str]] | None = None,
        keeps_open: bool = False,
    ) -> None:
        """`upgrades` gives, for each later version, the statements that lead to it."""
        self.path = path
        self._keeps_open = False
        self._idle: list[tuple[int, sqlite3.Connection]] = []
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Never open an existing file here: closing it would drop this process's SQLite locks.
            if not path.exists():
                path.touch(mode=0o600)
            self._prepare(version, schema, upgrades or {})
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from error
        self._keeps_open = keeps_open

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Readers see one moment's data and never wait. Writers take turns."""
        try:
            if write:
                self.close()  # SQLite folds a write into the main file when the last connection closes
            with self._connection(keep=self._keeps_open and not write) as connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
                connection.execute("COMMIT")  # after an exception, closing rolls back
        except (sqlite3.Error, FileNotFoundError) as error:
            raise self._unusable(error) from error

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[1].close()

    @contextmanager
    def _connection(self, *, keep: bool) -> Iterator[sqlite3.Connection]:
        """Opening one costs more than a look-up does, so one that ended well may be kept."""
        file, connection = self.path.stat().st_ino, None
        with suppress(IndexError):
            opened_on, connection = self._idle.pop()
            if opened_on != file:  # replaced, as by a restore
                connection.close()
                connection = None
        with ExitStack() as stack:
            yield (connection := stack.enter_context(closing(connection or self._connect())))
            if keep:
                stack.pop_all()
                self._idle.append((file, connection))

    def _unusable(self, error: Exception) -> StorageError:
        log.error("a data file can't be used", file=str(self.path), cause=str(error))
        fault = StorageError(f"Cannot use {self.path}: {error}. Check the file and its permissions.")
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _LASTING:  # the low byte is the kind
            fault.lasting = str(error)
        return fault

    def _connect(self) -> sqlite3.Connection:
        # "rw" makes a deleted file an error and not a new, empty one.
        uri = f"{self.path.absolute().as_uri()}?mode=rw"
        return sqlite3.connect(
            uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )

    def _prepare(self, version: int, schema: Sequence[str], upgrades: Mapping[int, Sequence[str]]) -> None:
        with self.transaction() as connection:
            found = _version(connection)
        if found > version:
            raise StorageError(
                f"{self.path} has format {found}, but this version reads up to {version}. "
                "Upgrade Countersign."
            )
        if found == 0:
            self._switch_to_wal()
        if found < version:
            with self.transaction(write=True) as connection:
                found = _version(connection)  # another process may have been first
                steps = [schema] if found == 0 else [upgrades[each + 1] for each in range(found, version)]
                for statement in (statement for step in steps for statement in step):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {version}")

    def _switch_to_wal(self) -> None:
        # This one statement fails at once on a busy file, whatever the timeout.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                with closing(self._connect()) as connection:
                    connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def why_unwritable(folder: Path) -> str | None:
    for path in (folder, *folder.glob("*.sqlite3")):
        if path.exists() and not os.access(path, os.W_OK):
            return f"{path} is read-only"
    return None


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
