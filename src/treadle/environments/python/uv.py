"""Telling uv that an environment is current, so that `uv run` needs no build or network."""

import json
import os
import posixpath
import shutil
import subprocess
import sys

from treadle.environments.layers import Layer
from treadle.environments.preparation import Preparation
from treadle.environments.python import products
from treadle.environments.python.manifests import MANIFESTS
from treadle.parsing import parse_json, table


def bring_lock(work: Preparation, folder: str) -> None:
    """Copy a `uv.lock` that git ignores, without which uv would ask the index for every package."""
    path = posixpath.join(folder, "uv.lock")
    if not work.is_tracked(path) and os.path.isfile(users := work.request.in_source(path)):
        ignored = work.repository.ignored(work.request.checkout, [path])
        products.bring(work, dict.fromkeys(ignored, os.path.realpath(users)))


def skip_sync(work: Preparation, folder: str) -> None:
    """Make `uv run` use a project's environment as it is, where it would try to install."""
    if os.path.exists(work.request.in_checkout(folder, "uv.lock")):
        work.set("UV_NO_SYNC", "1")


def _timestamp(nanoseconds: int) -> dict[str, int]:
    seconds, rest = divmod(nanoseconds, 10**9)
    return {"secs_since_epoch": seconds, "nanos_since_epoch": rest}


def _identity(folder: str) -> dict[str, int] | int | None:
    """uv knows a folder by when it was made, which Python cannot tell, or else by its inode."""
    if not os.path.isdir(folder):
        return None
    status = os.stat(folder)
    if sys.platform == "win32":
        return _timestamp(status.st_ctime_ns)
    options = ["-c", "%.9W"] if sys.platform == "linux" else ["-f", "%.9FB"]
    if stat := shutil.which("stat", path=os.defpath):
        said = subprocess.run([stat, *options, folder], capture_output=True, env={}).stdout
        if (digits := said.strip().replace(b".", b"")).isdigit() and int(digits):
            return _timestamp(int(digits))
    return status.st_ino


def mark_fresh(layer: Layer, info: str, project: str) -> None:
    """Record the checkout's file times as those of the build. If uv disagrees, it builds again."""
    record = parse_json(layer.read(f"{info}/uv_cache.json"))
    manifests = [os.path.join(project, name) for name in MANIFESTS]
    times = [
        os.stat(path).st_mtime_ns if sys.platform == "win32" else os.stat(path).st_ctime_ns
        for path in filter(os.path.isfile, manifests)
    ]
    if not times or "timestamp" not in record:
        return
    record["timestamp"] = _timestamp(max(times))
    directories = table(record, "directories")
    for name in directories:
        directories[name] = _identity(os.path.join(project, name))
    layer.write(f"{info}/uv_cache.json", json.dumps(record))
