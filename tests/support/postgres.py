"""A throwaway PostgreSQL server, reachable only through a socket in its own folder."""

import glob
import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import closing
from functools import cached_property
from pathlib import Path

import psycopg

from treadle.store import migrate
from treadle.store.database import LOCK_TIMEOUT, VERSION
from treadle.store.postgres import Postgres

_SHORT_LIVED = "-c fsync=off -c full_page_writes=off -c autovacuum=off -c shared_buffers=16MB"


def find_programs(path):
    """Return the folder that holds initdb, or None. Debian keeps it off the PATH."""
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or [
        shutil.which("initdb", path=path)
    ]
    return found[-1] and Path(found[-1]).resolve().parent


class Server:
    """A running server, whose data is deleted when it is closed."""

    def __init__(self, programs, settings=_SHORT_LIVED):
        self.programs, self.settings = programs, settings
        # Not under pytest's folder: a socket's path must be short, and another user must reach it.
        self.folder = Path(tempfile.mkdtemp(prefix="treadle-pg-", dir="/tmp"))
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
        if self.user:
            os.chown(self.folder, pwd.getpwnam(self.user).pw_uid, -1)
        self._numbers = itertools.count()
        self._run("initdb", "--no-sync", "--auth=trust", "--username=treadle", "--encoding=UTF8")
        # From version 15 the default is to copy a database page by page, through the log.
        version = int((self.folder / "data/PG_VERSION").read_text())
        self._strategy = "STRATEGY FILE_COPY" if version >= 15 else ""
        self.start()

    def _run(self, program, *arguments):
        subprocess.run(
            [self.programs / program, "--pgdata", self.folder / "data", *arguments],
            user=self.user,
            cwd=self.folder,
            env={"PATH": "/usr/bin:/bin", "LC_ALL": "C"},
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def start(self):
        options = f"-k {self.folder} -c listen_addresses= {self.settings}"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def url(self, database):
        return f"postgresql://treadle@/{database}?host={self.folder}"

    def _administer(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self, template="template1"):
        name = f"test{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name} TEMPLATE {template} {self._strategy}")
        return name

    def create_store(self):
        """Create a database with Treadle's tables by copying, twice as fast as migrating."""
        return self.create_database(template=self._migrated)

    @cached_property
    def _migrated(self):
        name = self.create_database()
        with closing(Postgres(self.url(name), LOCK_TIMEOUT)) as db:
            migrate.apply(db, VERSION)
        return name

    def drop_database(self, name):
        self._administer(f"DROP DATABASE {name} WITH (FORCE)")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)
