"""The baseline schema and later migrations. Each commits with the version that records it."""

import os
import re

from treadle.store.database import BASELINE, WHOLE_STORE, Database

FOLDER = os.path.join(os.path.dirname(__file__), "migrations")


def _statements(version: int, engine: str) -> list[str]:
    (name,) = (name for name in os.listdir(FOLDER) if name.startswith(f"{version:04d}_"))
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        script = file.read()
    script = re.sub(rf"(?m)^.*-- (?!{engine})(sqlite|postgresql)$", "", script)
    script = re.sub(r"--.*", "", script)
    return [statement for statement in script.split(";") if statement.strip()]


def apply(db: Database, target: int) -> None:
    """Apply the migrations up to version `target`. An empty database starts from the baseline."""
    while db.version < target:
        # Every project's lock, so that no older process is half-way through a write.
        projects = db.column("SELECT id FROM projects") if db.version else []
        with db.exclusive(sorted([WHOLE_STORE, *projects]), durable=True, timeout=db.timeout):
            db.read_identity()  # another process may have got here first
            if db.version >= target:
                return
            # A new store appears whole, or a racing process would mistake it for an old one.
            first, reached = (db.version + 1, db.version + 1) if db.version else (BASELINE, target)
            for version in range(first, reached + 1):
                for statement in _statements(version, db.engine):
                    db.run(statement)
            if db.version == 0:
                db.insert("store", id=os.urandom(8).hex(), version=0)
            db.run("UPDATE store SET version = ?", reached)
        db.read_identity()
