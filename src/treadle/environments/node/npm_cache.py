"""Filling Treadle's npm cache with the locked packages that the user has downloaded."""

import base64
import os
import re
import sys

from treadle.environments import caches
from treadle.environments.node.projects import Project
from treadle.environments.preparation import Preparation

_INTEGRITY = re.compile(r"sha512-([A-Za-z0-9+/]{86}==)")


def _users_cache(work: Preparation) -> str:
    given = work.request.variables
    usual = os.path.join(work.home, ".npm")
    if sys.platform == "win32":
        usual = os.path.join(given.get("LOCALAPPDATA", work.home), "npm-cache")
    return given.get("npm_config_cache") or given.get("NPM_CONFIG_CACHE") or usual


def seed(work: Preparation, project: Project) -> None:
    """Copy each by its checksum, which is all that `npm ci` looks for."""
    if project.manager != "npm" or not project.lock:
        return
    both = (_users_cache(work), work.variables["npm_config_cache"])
    for integrity in _INTEGRITY.findall(work.read(project.lock)):
        digest = base64.b64decode(integrity).hex()
        path = os.path.join("_cacache", "content-v2", "sha512", digest[:2], digest[2:4], digest[4:])
        caches.seed(work, *(os.path.join(cache, path) for cache in both))
