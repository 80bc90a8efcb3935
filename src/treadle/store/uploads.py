"""Uploads to a hub, sent in parts: a project's archive, or a board to import.

The parts are kept in the store, so that any hub can receive any of them.
"""

import base64
import hashlib
from typing import IO

from treadle.errors import BadInput
from treadle.platform import system
from treadle.store.database import Database
from treadle.util.text import DAY

PART_BYTES = 600_000
"""The size of a part. In base64, with its envelope, it is under a hub's limit of 1 MB."""
MAX_PARTS = 1_000
MAX_UPLOADS = 4
"""How many unfinished uploads a project keeps, which bounds the space that they take."""


def store_part(db: Database, project: str, digest: str, number: int, data: str) -> None:
    """Store one uploaded part.

    A project keeps its `MAX_UPLOADS` most recently written uploads, each for at most a day.
    """
    with db.write(project):
        db.lock("parcels")
        db.run("DELETE FROM parcels WHERE at < ?", system.now() - DAY)
        sql = (
            "SELECT digest FROM parcels WHERE project = ? AND digest != ?"
            " GROUP BY digest ORDER BY MAX(at) DESC"
        )
        for oldest in db.column(sql, project, digest)[MAX_UPLOADS - 1 :]:
            db.run("DELETE FROM parcels WHERE project = ? AND digest = ?", project, oldest)
        key = {"project": project, "digest": digest, "number": number}
        db.upsert("parcels", key, data=data, at=system.now())


def assemble_parts(db: Database, project: str, digest: str, file: IO[bytes], hint: str) -> None:
    """Write the stored parts to `file` and rewind it. Raises with `hint` if any is missing."""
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
        raise BadInput("incomplete_parcel", "The hub does not have all parts of the upload.", hint)
    file.seek(0)


def delete_parts(db: Database, project: str, digest: str | None = None) -> None:
    """Delete the parts of one upload, or of all the project's."""
    with db.write(project):
        db.lock("parcels")
        sql = "DELETE FROM parcels WHERE project = ? AND digest = COALESCE(?, digest)"
        db.run(sql, project, digest)
