"""Importing and running the programs in bench/."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

BENCH = Path(__file__).parents[2] / "bench"


@contextmanager
def importable():
    """Put bench/ on the path temporarily, since some of its names are also test folders'."""
    sys.path.append(str(BENCH))
    try:
        yield
    finally:
        sys.path.remove(str(BENCH))


def run(program, *arguments):
    """Run a benchmark, which must succeed, and return its output."""
    command = [sys.executable, BENCH / program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
