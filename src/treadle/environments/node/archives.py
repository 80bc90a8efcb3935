"""Tarballs in the commit that a project depends on."""

import base64
import hashlib
import os
from pathlib import Path

from treadle.environments.node.projects import Project
from treadle.environments.preparation import Preparation


def lock_failure(work: Preparation, project: Project) -> str | None:
    """Why the lock file is out of date for one. An install would take the old one from a cache."""
    lock = work.read(project.lock) if project.lock and project.manager in ("npm", "pnpm") else ""
    for path in project.archives if "sha512-" in lock else ():
        file = work.request.in_checkout(path)
        digest = hashlib.sha512(Path(file).read_bytes() if os.path.isfile(file) else b"").digest()
        if base64.b64encode(digest).decode() not in lock:
            return f"{project.lock} does not have the checksum of {path}"
    return None
