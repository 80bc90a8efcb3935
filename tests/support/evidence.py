"""A small Python project with a real pytest suite, for the tests of evidence."""

import shlex
import sys
from importlib.metadata import entry_points

_SLOW_PLUGINS = [f"-pno:{each.name}" for each in entry_points(group="pytest11")]
PYTEST = shlex.join([sys.executable, "-m", "pytest", "-q", *_SLOW_PLUGINS])
BREAK = "sed -i 's/a + b/a - b/' cart.py; "
"""The start of a script: a defect that `test_total` notices."""
FILES = {
    ".gitignore": "__pycache__/\n",
    "cart.py": "def total(a, b):\n    return a + b\n",
    "tests/test_total.py": "import cart\n\n\ndef test_total():\n    assert cart.total(2, 3) == 5\n",
    "tests/test_other.py": "def test_other():\n    assert 'a'.upper() == 'A'\n",
}


def append(path, text):
    """Return the part of a script that adds lines to a file."""
    return f"printf '%s\\n' {shlex.quote(text)} >> {path}; "


def set_up(shop, files=None, check=PYTEST, **run):
    """Commit the project, with a check that counts its runs."""
    for path, text in (FILES | (files or {})).items():
        shop.world.write(path, text)
    shop.world.git("add", "--all")
    shop.configure({"test": shop.shell(f'echo >> "$SHOP/count"; {check}')}, **run)


def count_check_runs(shop):
    """Return how often the check has run since this was last called."""
    count = len((shop.folder / "count").read_text())
    (shop.folder / "count").write_text("")
    return count


def start(shop, script, **fields):
    """Run a task's script, and return the run with its evidence."""
    return shop.show(shop.start(shop.task(f"{script}\necho done", **fields))["id"])


def list_findings(run):
    return [(finding["kind"], finding["text"]) for finding in run["evidence"]["findings"]]


def list_kinds(run):
    return {finding["kind"] for finding in run["evidence"]["findings"]}
