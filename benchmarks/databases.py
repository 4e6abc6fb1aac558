"""PostgreSQL and Redis servers on loopback, and what PostgreSQL has spent."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg


@dataclass(frozen=True)
class Postgres:
    url: str

    @contextmanager
    def new_database(self) -> Iterator["Postgres"]:
        self._ask(f"CREATE DATABASE {(name := f'l2q_{uuid4().hex}')}")
        try:
            yield Postgres(urlsplit(self.url)._replace(path=name).geturl())
        finally:
            self._ask(f"DROP DATABASE {name} WITH (FORCE)")

    def stored_bytes(self) -> int:
        """With the indexes, and with the old versions of rows that still take room."""
        return int(self._ask("SELECT pg_database_size(current_database())"))

    def totals(self) -> dict[str, float]:
        """Those that the server tells. Statements need its module `pg_stat_statements`."""
        time.sleep(0.5)  # for the sessions that have ended to report
        totals, own = {}, "WHERE datname = current_database()"
        if urlsplit(self.url).hostname in ("127.0.0.1", "localhost"):
            with suppress(OSError, psycopg.Error):
                totals["Database's CPU, s"] = self._cpu_seconds()
        with suppress(psycopg.Error):
            self._ask("CREATE EXTENSION IF NOT EXISTS pg_stat_statements")
            calls = "SELECT sum(calls) FROM pg_stat_statements JOIN pg_database d ON dbid = d.oid"
            totals["Statements"] = float(self._ask(f"{calls} {own}") or 0)
        totals["Transactions"] = self._ask(f"SELECT xact_commit FROM pg_stat_database {own}")
        return totals

    def _cpu_seconds(self) -> float:
        """Of the server's first process, with its children: those that live and those that did."""
        server = int(self._ask("SELECT pg_read_file('postmaster.pid')").split()[0])
        ticks = 0
        for path in Path("/proc", str(server)).resolve(strict=True).parent.glob("[0-9]*/stat"):
            with suppress(OSError):
                fields = path.read_text().rpartition(")")[2].split()
                if server in (int(path.parent.name), int(fields[1])):
                    ticks += sum(map(int, fields[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def _ask(self, statement: str) -> Any:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement.encode())
            return next(cursor)[0] if cursor.description else None


@contextmanager
def postgres_server() -> Iterator[str]:
    """The URL of a new server with the default settings, so every commit waits for the disk."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = Path(_installed(str(debian[-1]) if debian else "initdb")).resolve()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory(prefix="l2q-postgres-") as folder:
        port, password = _free_port(), uuid4().hex
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        options = "-D data -U l2q -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [initdb, *options.split()], cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL
        )
        command = [str(initdb.with_name("postgres")), "-D", "data", "-h", "127.0.0.1", "-k", ""]
        command += "-p", str(port), "-c", "shared_preload_libraries=pg_stat_statements"
        with _running(command, folder, user, signal.SIGQUIT):
            yield f"postgresql://l2q:{password}@127.0.0.1:{port}/postgres"


@contextmanager
def redis_server() -> Iterator[str]:
    """The URL of a new server."""
    port, password = _free_port(), uuid4().hex
    command = [_installed("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
    command += "--save", "", "--requirepass", password
    with TemporaryDirectory() as folder, _running(command, folder):
        yield f"redis://:{password}@127.0.0.1:{port}/0"


@contextmanager
def _running(
    command: Sequence[str], folder: str, user: str | None = None, stop: int = signal.SIGTERM
) -> Iterator[None]:
    with (log := Path(folder, "log")).open("w") as output:
        process = subprocess.Popen(command, cwd=folder, user=user, stdout=output, stderr=output)
    try:
        while "ready to accept" not in log.read_text().lower():
            if process.poll() is not None:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        process.send_signal(stop)
        process.wait()


def _installed(program: str) -> str:
    if not (path := shutil.which(program)):
        raise SystemExit(f"{program} is not installed; pass the URL of a server")
    return path


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return int(holder.getsockname()[1])
