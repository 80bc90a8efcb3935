import itertools
import os
import time

import pytest


class Notes:
    """A memory folder, written to by hand."""

    def __init__(self, path):
        self.path = path
        self._numbers = itertools.count(1)
        path.mkdir()

    def save(self, name, content):
        """Dated in the past, or the index would read it again each time, as too fresh to trust."""
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.settle(path, path.parent)
        return path

    def settle(self, *paths):
        for path in paths or [self.path]:
            os.utime(path, (time.time() - 60.5,) * 2)

    def add(self, summary, body="", *, name=None, **fields):
        """An entry with an older, unquoted header. Returns its ref."""
        number = next(self._numbers)
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_780_000_000 + number))
        usual = {"id": f"{number:08x}", "agent": "icarus", "timestamp": at, "type": "note"}
        fields = usual | {"summary": summary, "project_id": "shop"} | fields
        lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
        self.save(name or f"{number}.md", f"---\n{lines}---\n\n{body}\n")
        return f"{fields['agent']}:{fields['id']}"

    def contents(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


@pytest.fixture
def notes(tmp_path, isolated):
    """`~/fabric`, which Treadle adopts because it is empty or holds entries."""
    return Notes(tmp_path / "home/fabric")


@pytest.fixture
def adopted(notes, monkeypatch):
    """`notes`, even if nothing in it looks like an entry."""
    monkeypatch.setenv("FABRIC_DIR", str(notes.path))


@pytest.fixture
def ann(local, notes):
    return local.client("ann")
