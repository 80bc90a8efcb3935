"""Tarballs in the commit that a project depends on."""

import base64
import hashlib
import os
from pathlib import Path

from treadle.environments.node.projects import NodeProject
from treadle.environments.preparation import Preparation


def check_tarball_checksums(prep: Preparation, project: NodeProject) -> str | None:
    """Return why the lock file is out of date for a tarball in the commit, if it is.

    An install would take the old tarball from a cache.
    """
    lock = prep.read(project.lock) if project.lock and project.manager in ("npm", "pnpm") else ""
    for path in project.archives if "sha512-" in lock else ():
        file = prep.request.checkout_path(path)
        digest = hashlib.sha512(Path(file).read_bytes() if os.path.isfile(file) else b"").digest()
        if base64.b64encode(digest).decode() not in lock:
            return f"{project.lock} does not have the checksum of {path}"
    return None
