import os
import shutil
import subprocess
import sys

import pytest

from support.world import TREADLE, CommandResult

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


@pytest.fixture
def altered_cli(blank):
    """Runs the command line in a process that first runs some Python of the test's."""

    def run(preamble, *arguments):
        script = f"{preamble}\nfrom treadle.__main__ import main\nmain()"
        command = [sys.executable, "-c", script, *arguments]
        return CommandResult(
            subprocess.run(command, cwd=blank.repo, capture_output=True, timeout=120)
        )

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


@pytest.fixture
def with_mounts(blank, missing):
    """Runs a shell script whose mounts nobody else sees. `$T` is Treadle, `$H` its home."""

    def run(script):
        env = os.environ | {"PATH": SYSTEM_PATH, "T": TREADLE, "H": str(blank.home)}
        command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", script]
        return CommandResult(subprocess.run(command, env=env, cwd=blank.repo, capture_output=True))

    if not shutil.which("unshare", path=SYSTEM_PATH) or run('mount -t tmpfs none "$HOME"').status:
        missing("unshare cannot make a mount namespace here")
    return run
