"""Filling Treadle's npm cache with the locked packages that the user has downloaded."""

import base64
import os
import re
import sys

from treadle.environments import caches
from treadle.environments.node.projects import NodeProject
from treadle.environments.preparation import Preparation

_INTEGRITY = re.compile(r"sha512-([A-Za-z0-9+/]{86}==)")


def _user_npm_cache(prep: Preparation) -> str:
    variables = prep.request.variables
    default = os.path.join(prep.home, ".npm")
    if sys.platform == "win32":
        default = os.path.join(variables.get("LOCALAPPDATA", prep.home), "npm-cache")
    return variables.get("npm_config_cache") or variables.get("NPM_CONFIG_CACHE") or default


def seed_npm_cache(prep: Preparation, project: NodeProject) -> None:
    """Copy the locked packages from the user's npm cache to Treadle's.

    Each is copied by its checksum, which is all that `npm ci` looks for.
    """
    if project.manager != "npm" or not project.lock:
        return
    cache_dirs = (_user_npm_cache(prep), prep.variables["npm_config_cache"])
    for integrity in _INTEGRITY.findall(prep.read(project.lock)):
        digest = base64.b64decode(integrity).hex()
        path = os.path.join("_cacache", "content-v2", "sha512", digest[:2], digest[2:4], digest[4:])
        caches.seed_cache(prep, *(os.path.join(cache, path) for cache in cache_dirs))
