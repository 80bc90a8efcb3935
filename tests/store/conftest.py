import os
import subprocess
import sys

import pytest

from support.world import Ran


@pytest.fixture
def altered_cli(blank):
    """Runs the command line in a process that first runs some Python of the test's."""

    def run(preamble, *arguments):
        script = f"{preamble}\nfrom treadle.__main__ import main\nmain()"
        command = [sys.executable, "-c", script, *arguments]
        return Ran(subprocess.run(command, cwd=blank.repo, capture_output=True, timeout=120))

    return run


@pytest.fixture
def switch_store(request, tmp_path, monkeypatch):
    """Points the rest of the test at a new home, with no store yet, on the engine named."""

    def switch(engine):
        monkeypatch.setenv("TREADLE_HOME", str(tmp_path.resolve() / os.urandom(4).hex()))
        monkeypatch.delenv("TREADLE_DATABASE_URL", raising=False)
        if engine == "postgresql":
            server = request.getfixturevalue("postgres")
            database = server.create_database()
            request.addfinalizer(lambda: server.drop_database(database))
            monkeypatch.setenv("TREADLE_DATABASE_URL", server.url(database))

    return switch
