"""One SQLite connection for the process, shared safely with other processes."""

import sqlite3
from collections.abc import AsyncGenerator, Generator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite
import anyio

from ...tools.errors import PrgateError
from .migrations import APPLICATION_ID, MIGRATIONS

BUSY_SECONDS = 30
Row = sqlite3.Row


class StoreError(PrgateError):
    """The database cannot be used."""


class Transaction:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, sql: str, *values: Any) -> list[Row]:
        # Always fetch everything: a half-read cursor breaks the next write.
        return list(await self._connection.execute_fetchall(sql, values))


class Database:
    def __init__(self, path: Path, connection: aiosqlite.Connection) -> None:
        self.path = path
        self._connection = connection
        self._statements = Transaction(connection)
        self._lock = anyio.Lock()

    async def rows(self, sql: str, *values: Any) -> list[Row]:
        """Run one statement, which is a transaction by itself."""
        async with self._lock:
            with _explained(self.path):
                return await self._statements.rows(sql, *values)

    @asynccontextmanager
    async def transaction(self, *, durable: bool = False) -> AsyncGenerator[Transaction]:
        """Once begun it is not cancelled. A `durable` one is on the disk before it returns."""
        async with self._lock:
            with _explained(self.path), anyio.CancelScope(shield=True):
                try:
                    if durable:
                        await self._statements.rows("PRAGMA synchronous = FULL")
                    await self._statements.rows("BEGIN IMMEDIATE")
                    yield self._statements
                    await self._statements.rows("COMMIT")
                except BaseException:
                    await self._connection.rollback()
                    raise
                finally:
                    if durable:
                        await self._statements.rows("PRAGMA synchronous = NORMAL")

    async def prepare(self) -> None:
        version = await self._known_version(self)  # before any write, so that a file we refuse stays as it was
        await self._switch_to_wal()
        for setting in ("synchronous = NORMAL", "foreign_keys = ON", "fullfsync = ON"):
            await self.rows(f"PRAGMA {setting}")
        if version < len(MIGRATIONS):
            async with self.transaction(durable=True) as transaction:
                for migration in MIGRATIONS[await self._known_version(transaction) :]:
                    for statement in migration():
                        await transaction.rows(statement)
                await transaction.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                await transaction.rows(f"PRAGMA user_version = {len(MIGRATIONS)}")

    async def _known_version(self, reader: "Database | Transaction") -> int:
        [(version, application, tables)] = await reader.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        )
        if version > len(MIGRATIONS):
            raise StoreError(
                f"The database {self.path} was written by a newer version of prgate (format {version}; this one reads "
                f"up to {len(MIGRATIONS)}) and was left untouched: upgrade prgate, or use another PRGATE_HOME."
            )
        if tables and application != APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's database: set PRGATE_HOME to another folder.")
        return version

    async def _switch_to_wal(self) -> None:
        # Processes that start together can be refused here in spite of the busy timeout.
        give_up = anyio.current_time() + BUSY_SECONDS
        with _explained(self.path):
            while True:
                try:
                    await self._statements.rows("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if "locked" not in str(error) or anyio.current_time() > give_up:
                        raise
                await anyio.sleep(0.02)


@asynccontextmanager
async def open_database(path: Path) -> AsyncGenerator[Database]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(
            f"Cannot write to {path.parent} ({error.strerror}): mend that, or set PRGATE_HOME to a writable folder."
        ) from error
    with _explained(path):
        connection = await aiosqlite.connect(path, isolation_level=None, timeout=BUSY_SECONDS)
    try:
        connection.row_factory = Row
        database = Database(path, connection)
        await database.prepare()
        yield database
    finally:
        with anyio.CancelScope(shield=True):
            await connection.close()


def marks(values: Sequence[object]) -> str:
    """The placeholders for `IN (...)`."""
    return ", ".join("?" * len(values))


@contextmanager
def _explained(path: Path) -> Generator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            problem = "is damaged, and was left untouched: restore a backup, or move it aside to start a new one"
        elif code == sqlite3.SQLITE_FULL:
            problem = "cannot grow because the disk is full: free some space; what was stored is safe"
        elif code == sqlite3.SQLITE_IOERR:
            problem = "gave a disk error: check that the disk is not full or failing; what was stored is safe"
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            problem = "or its folder is read-only: make both writable, or set PRGATE_HOME to another folder"
        elif code == sqlite3.SQLITE_BUSY:
            problem = f"has been locked by another program for {BUSY_SECONDS} s: close that program and try again"
        else:
            raise
        raise StoreError(f"The database {path} {problem}.") from error
