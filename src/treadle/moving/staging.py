"""The parts of a parcel, kept in the store so that any hub can take any of them."""

import base64
import hashlib
from typing import IO

from treadle import system
from treadle.errors import BadInput
from treadle.store.database import Database
from treadle.text import DAY


def store_part(db: Database, project: str, digest: str, number: int, data: str) -> None:
    """Store one uploaded part.

    A project has one archive at a time, and one that is never loaded is deleted after a day.
    """
    with db.write(project):
        db.lock("parcels")
        sql = "DELETE FROM parcels WHERE (project = ? AND digest != ?) OR at < ?"
        db.run(sql, project, digest, system.now() - DAY)
        key = {"project": project, "digest": digest, "number": number}
        db.upsert("parcels", key, data=data, at=system.now())


def assemble_parts(db: Database, project: str, digest: str, file: IO[bytes]) -> None:
    """Write the stored parts to `file` and rewind it. Raises unless they match the digest."""
    hasher, number = hashlib.sha256(), 0
    sql = "SELECT data FROM parcels WHERE project = ? AND digest = ? AND number = ?"
    while data := db.value(sql, project, digest, number):
        try:
            part = base64.b64decode(data, validate=True)
        except ValueError:
            break
        hasher.update(part)
        file.write(part)
        number += 1
    if hasher.hexdigest() != digest:
        message = "The hub does not have all parts of the project. Nothing was moved."
        raise BadInput("incomplete_parcel", message, "Move it again, from one place at a time.")
    file.seek(0)


def delete_parts(db: Database, project: str, digest: str) -> None:
    with db.write(project):
        db.lock("parcels")
        db.run("DELETE FROM parcels WHERE project = ? AND digest = ?", project, digest)
