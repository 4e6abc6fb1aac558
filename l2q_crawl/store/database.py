"""Opening a SQLite file or a PostgreSQL database as a store, and naming its failures."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from l2q_crawl.errors import L2QError
from l2q_crawl.store import schema
from l2q_crawl.store.migrations import migrate

_PATIENCE = 60  # seconds to wait for another process's transaction
_CREATION_LOCK = 0x4C3251


class StoreError(L2QError):
    """The store cannot be opened, read or written."""


class Database:
    """The connection to a store's SQLite file or PostgreSQL database.

    `location` is the file's path or the database's URL, and `name` is the same without any
    password.
    """

    def __init__(self, location: str | Path, *, create: bool) -> None:
        url = _url(str(location))
        self.is_sqlite = url.get_backend_name() == "sqlite"
        given = [url.password, *url.normalized_query.get("password", ())]
        self._copy: TemporaryDirectory[str] | None = None
        self._passwords = [password for password in given if password]
        self.name = str(url.database) if self.is_sqlite else _public(url)
        try:
            if self.is_sqlite and create:
                Path(self.name).parent.mkdir(parents=True, exist_ok=True)
            elif self.is_sqlite and not Path(self.name).exists():
                raise NoStore(f"there is no store at {self.name}")
            self._engine = _engine(url)
        except (OSError, ImportError, ArgumentError) as error:
            raise self._failure("open", error) from None
        try:
            self._prepare(create)
        except StoreError:
            self.close()
            raise

    @contextmanager
    def transaction(self, purpose: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise self._failure(purpose, error.orig) from None

    def lock_schema(self, connection: Connection) -> None:
        """Several processes may find tables missing at the same moment."""
        if self.is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(_CREATION_LOCK)))

    def close(self) -> None:
        self._engine.dispose()
        if self._copy:
            self._copy.cleanup()

    def _prepare(self, create: bool) -> None:
        with self.transaction("open") as connection:
            tables = self._tables(connection)
            if not tables and not create:
                raise NoStore(f"there is no store at {self.name}")
            if self.is_sqlite and create:
                _write_ahead(connection)
            found = _format(connection) if tables else schema.FORMAT
            if tables >= schema.metadata.tables.keys() and found == schema.FORMAT:
                return None
        try:
            self._update()
        except DBAPIError as error:
            if not create and _sqlite_code(error.orig) == sqlite3.SQLITE_READONLY:
                return self._read_a_copy()
            failure = self._failure("open", error.orig)
            if found == schema.FORMAT:
                raise failure from None
            raise StoreError(
                f"{failure}. It has format {found} and is unchanged; to upgrade it to format "
                f"{schema.FORMAT}, open it once with the right to alter its tables"
            ) from None

    def _update(self) -> None:
        """Create what is missing and migrate, all or nothing. Another process may have done so."""
        with self._engine.begin() as connection:
            self.lock_schema(connection)
            is_new = not self._tables(connection)
            schema.metadata.create_all(connection)
            if is_new:
                connection.execute(schema.version.insert(), {"version": schema.FORMAT})
            else:
                migrate(connection, _format(connection))

    def _read_a_copy(self) -> None:
        """A read-only file cannot be migrated, but a temporary copy can."""
        self._copy = TemporaryDirectory(prefix="l2q-")
        path = str(Path(self._copy.name, "harvest.db"))
        with self.transaction("copy") as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (path,))
        self._engine.dispose()
        self._engine = _engine(_url(path))
        self._prepare(create=True)
        # What was written to the copy would be lost without a word.
        self._engine.dispose()
        event.listen(self._engine, "connect", lambda new, _: new.execute("PRAGMA query_only=ON"))

    def _tables(self, connection: Connection) -> set[str]:
        """Their names, or none if no store is there. Raises `StoreError` if something else is."""
        tables = inspect(connection).get_table_names()
        if schema.version.name not in tables:
            # A server's database may be shared with other programs, but a file is one's own.
            if tables and self.is_sqlite:
                raise StoreError(f"{self.name} is another program's database, not a store")
            return set()
        if (found := _format(connection)) not in range(1, schema.FORMAT + 1):
            raise StoreError(
                f"the store {self.name} has format {found}, and this release reads "
                f"formats up to {schema.FORMAT}: upgrade l2q-crawl"
            )
        return set(tables)

    def _failure(self, purpose: str, error: BaseException | None) -> StoreError:
        cause = str(error).strip().partition("\n")[0]
        for password in self._passwords:
            cause = cause.replace(password, "***")
        if isinstance(error, ImportError):
            cause += "; install the driver: pip install 'l2q-crawl[postgres]'"
        elif _sqlite_code(error) == sqlite3.SQLITE_IOERR:
            cause += "; is the disk full?"
        return StoreError(f"cannot {purpose} the store {self.name}: {cause}")


class NoStore(StoreError):
    """Raised when the location holds no store yet."""


def _url(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise StoreError("the store's address is not a valid database URL") from None
    if "@" in f"{url.host}{url.database}" and url.get_backend_name() != "sqlite":
        raise StoreError("write an @ in the store's password as %40")
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise StoreError(f"a store is a SQLite file or a postgresql:// URL, not {url.drivername}")
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise StoreError("a SQLite store needs a file, such as sqlite:///harvest.db")
    # SQLAlchemy 2.0 would look for psycopg2.
    return url.set(drivername="postgresql+psycopg") if url.drivername == "postgresql" else url


def _engine(url: URL) -> Engine:
    return create_engine(
        url,
        connect_args={"timeout": _PATIENCE} if url.get_backend_name() == "sqlite" else {},
        json_serializer=schema.to_json,
        hide_parameters=True,
    )


def _format(connection: Connection) -> int:
    return connection.scalar(select(schema.version.c.version)) or 0


def _sqlite_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _public(url: URL) -> str:
    return str(url.set(drivername=url.get_backend_name(), query={}))


def _write_ahead(connection: Connection) -> None:
    """Readers never wait, and a commit survives the process without waiting for the disk."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        except OperationalError as error:
            # SQLite does not wait for a lock here, as it does elsewhere.
            busy = _sqlite_code(error.orig) == sqlite3.SQLITE_BUSY
            if not busy or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            connection.exec_driver_sql("PRAGMA synchronous=NORMAL")
            return
