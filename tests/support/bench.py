"""Reaching the programs in bench/, some of whose names are those of folders of tests."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

BENCH = Path(__file__).parents[2] / "bench"


@contextmanager
def importable():
    sys.path.append(str(BENCH))
    try:
        yield
    finally:
        sys.path.remove(str(BENCH))


def run(program, *arguments):
    """What it prints. It must succeed."""
    command = [sys.executable, BENCH / program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
