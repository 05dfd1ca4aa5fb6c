"""Transactions on a SQLite file that may be read-only, damaged, or replaced at any time."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from indexer.errors import StoreError, UnavailableError
from indexer.forks import without_forking

Value = TypeVar("Value")

_WAIT_SECONDS = 120
_READ_ATTEMPTS = 50
_DAMAGE = (
    "no such table",
    "no such column",
    "vtable constructor",
    "Could not decode",
    "unsupported file",
)
"""How the operational errors begin that are not the disk's fault, but the file's."""


class Database:
    """No connection outlives a call, so none is shared between threads or across a fork."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def stamp(self) -> tuple[int, ...]:
        """Changes whenever the file is written to or replaced."""
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def check_writable(self) -> None:
        if path := self._read_only_part():
            raise read_only_error(path)

    def read(self, query: Callable[[sqlite3.Connection], Value]) -> Value:
        """What `query` finds in one state of the file. It may be called more than once."""
        if not self._read_only_part():
            return self._read(query, "mode=rw")
        # SQLite's locks lie in files beside this one. They exist only while someone with the
        # right to write has it open. At other times we must read with no lock, and so we read
        # again if the file has changed meanwhile.
        for _ in range(_READ_ATTEMPTS):
            stamp, has_locks = self.stamp(), self._has_log()
            try:
                value = self._read(query, "mode=ro" if has_locks else "immutable=1")
            except StoreError:
                if self.stamp() == stamp:
                    raise
            except UnavailableError:
                if not has_locks or not os.access(self.path, os.R_OK):  # else they have just gone
                    raise
            else:
                if has_locks or (self.stamp() == stamp and not self._has_log()):
                    return value
        raise UnavailableError(
            f"{self.path} is being written, or a writer left it unfinished. Try again, or open "
            "it once as a user who may write to it."
        )

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        self.check_writable()
        with self._connection("mode=rw") as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def create(self) -> None:
        """Make the file, with no tables, unless it exists."""
        from filelock import FileLock

        self.check_writable()
        self.path.parent.mkdir(exist_ok=True)
        # SQLite does not wait for its own lock while it changes the journal mode.
        with self._connection("mode=rwc") as connection, FileLock(self.path.with_name("lock")):
            connection.execute("PRAGMA journal_mode = WAL")

    def shrink(self) -> None:
        with self._connection("mode=rw") as connection:
            connection.execute("VACUUM")

    def _read(self, query: Callable[[sqlite3.Connection], Value], mode: str) -> Value:
        if not self.path.stat().st_size:  # SQLite would take it for a new database
            raise self._damaged("it is empty")
        with self._connection(mode) as connection:
            connection.execute("BEGIN")
            try:
                return query(connection)
            except (ValueError, TypeError) as error:  # SQLite does not check the bytes of a value
                raise self._damaged("a row cannot be read") from error

    @contextmanager
    def _connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.absolute().as_uri()}?{mode}"
        try:
            with without_forking():
                connection = sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
                with closing(connection), connection:
                    connection.execute("PRAGMA synchronous = FULL")
                    yield connection
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError) or str(error).startswith(_DAMAGE):
                raise self._damaged(" ".join(str(error).split())[:100]) from error
            raise UnavailableError(
                f"{self.path}: {error}. Check the disk's space and permissions, and try again."
            ) from error

    def _has_log(self) -> bool:
        return Path(f"{self.path.resolve()}-wal").exists()

    def _read_only_part(self) -> Path | None:
        """The file or its folder, if we may not write to it. SQLite needs both."""
        existing = [path for path in (self.path, *self.path.parents[:2]) if path.exists()]
        needed = existing[:2] if self.path in existing else existing[:1]
        return next((path for path in needed if not os.access(path, os.W_OK)), None)

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(
            f"{self.path} is damaged ({cause}). Restore it from a copy, or delete it and add the "
            "texts again."
        )


def read_only_error(path: Path) -> UnavailableError:
    return UnavailableError(
        f"{path} is read-only for this user, so the store cannot be changed. Get permission to "
        "write there, or use another store."
    )
