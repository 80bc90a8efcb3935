"""Make uv treat an environment as current, so that `uv run` needs no build or network."""

import json
import os
import posixpath
import shutil
import subprocess
import sys

from treadle.environments.layers import Layer
from treadle.environments.preparation import Preparation
from treadle.environments.python import build_artifacts
from treadle.environments.python.manifests import MANIFESTS
from treadle.util.parsing import get_table, parse_json


def copy_ignored_lock(prep: Preparation, folder: str) -> None:
    """Copy a git-ignored `uv.lock`, without which uv would query the index for every package."""
    path = posixpath.join(folder, "uv.lock")
    if not prep.is_tracked(path) and os.path.isfile(user_lock := prep.request.user_path(path)):
        ignored = prep.git.filter_ignored(prep.request.checkout, [path])
        build_artifacts.copy_into_checkout(
            prep, dict.fromkeys(ignored, os.path.realpath(user_lock))
        )


def skip_sync(prep: Preparation, folder: str) -> None:
    """Make `uv run` use a project's environment as it is, where it would try to install."""
    if os.path.exists(prep.request.checkout_path(folder, "uv.lock")):
        prep.set_variable("UV_NO_SYNC", "1")


def _timestamp(nanoseconds: int) -> dict[str, int]:
    seconds, rest = divmod(nanoseconds, 10**9)
    return {"secs_since_epoch": seconds, "nanos_since_epoch": rest}


def _folder_identity(folder: str) -> dict[str, int] | int | None:
    """Return uv's identity for a folder: its creation time, or else its inode.

    Python cannot read the creation time, so this runs `stat`.
    """
    if not os.path.isdir(folder):
        return None
    status = os.stat(folder)
    if sys.platform == "win32":
        return _timestamp(status.st_ctime_ns)
    options = ["-c", "%.9W"] if sys.platform == "linux" else ["-f", "%.9FB"]
    if stat := shutil.which("stat", path=os.defpath):
        output = subprocess.run([stat, *options, folder], capture_output=True, env={}).stdout
        if (digits := output.strip().replace(b".", b"")).isdigit() and int(digits):
            return _timestamp(int(digits))
    return status.st_ino


def mark_fresh(layer: Layer, info: str, project: str) -> None:
    """Record the checkout's file times as those of the build. If uv disagrees, it rebuilds."""
    record = parse_json(layer.read(f"{info}/uv_cache.json"))
    manifests = [os.path.join(project, name) for name in MANIFESTS]
    times = [
        os.stat(path).st_mtime_ns if sys.platform == "win32" else os.stat(path).st_ctime_ns
        for path in filter(os.path.isfile, manifests)
    ]
    if not times or "timestamp" not in record:
        return
    record["timestamp"] = _timestamp(max(times))
    directories = get_table(record, "directories")
    for name in directories:
        directories[name] = _folder_identity(os.path.join(project, name))
    layer.write(f"{info}/uv_cache.json", json.dumps(record))
