"""Rust: a Cargo home of Treadle's own, with the user's settings and downloaded crates."""

import os
import posixpath
import re

from treadle.environments import caches, folders, paths
from treadle.environments.preparation import Preparation
from treadle.parsing import parse_toml, table

_LOCKED = re.compile(
    r'^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"\r?\nsource = "([^"]+)"', re.MULTILINE
)
_CONFIGS = ("config.toml", "config")
_BUILD_FOLDERS = {"CARGO_TARGET_DIR": "target-dir", "CARGO_BUILD_BUILD_DIR": "build-dir"}


def _index_path(crate: str) -> str:
    name = crate.lower()
    if len(name) < 3:
        return os.path.join(str(len(name)), name)
    return os.path.join(*(("3", name[0]) if len(name) == 3 else (name[:2], name[2:4])), name)


def _seed_crates(work: Preparation, lock: str, users: str, ours: str) -> None:
    def seed(*parts: str) -> None:
        caches.seed(work, os.path.join(users, *parts), os.path.join(ours, *parts))

    registries = [entry.name for entry in folders.entries(os.path.join(users, "registry", "index"))]
    clones = [entry.name for entry in folders.entries(os.path.join(users, "git", "db"))]
    for registry in registries:
        seed("registry", "index", registry, "config.json")
    for name, version, source in _LOCKED.findall(lock):
        if source.startswith("git+"):
            repository = re.split("[?#]", source)[0].rstrip("/").rpartition("/")[2]
            for clone in clones:
                if clone.rpartition("-")[0].lower() == repository.removesuffix(".git").lower():
                    seed("git", "db", clone)
            continue
        for registry in registries:
            seed("registry", "index", registry, ".cache", _index_path(name))
            seed("registry", "cache", registry, f"{name}-{version}.crate")


def _separate_builds(work: Preparation, users: str) -> None:
    """Cargo judges freshness by file times, so a shared build folder could give stale results."""
    configs = [folders.read(os.path.join(users, name)) for name in _CONFIGS]
    configs += [work.read(f".cargo/{name}") for name in _CONFIGS]
    for variable, setting in _BUILD_FOLDERS.items():
        chosen = [str(table(parse_toml(text), "build").get(setting, "")) for text in configs]
        is_shared = any(chosen[:2]) or any(os.path.isabs(c) or ".." in c for c in chosen)
        if is_shared or variable in work.request.variables:
            work.set(variable, os.path.join(work.request.scratch, "cargo", "target"))


def _verify_lock(work: Preparation, folder: str) -> None:
    """Cargo would otherwise bring an out-of-date lock file up to date without a word."""
    is_edited = any(
        posixpath.basename(path) in ("Cargo.toml", "Cargo.lock") and paths.is_under(path, folder)
        for path in work.changed
    )
    if not is_edited or not (cargo := work.which("cargo")):
        return
    command = [cargo, "update", "--workspace", "--locked"]
    if work.execute([*command, "--offline"], folder) and (failure := work.execute(command, folder)):
        work.report_failure(posixpath.join(folder, "Cargo.lock"), failure, blocks_merge=True)


def prepare(work: Preparation) -> None:
    users = work.request.variables.get("CARGO_HOME") or os.path.join(work.home, ".cargo")
    ours = caches.use(work, "CARGO_HOME", "cargo")
    # Cargo also reads `.cargo` in each folder above, and would apply lists of flags twice.
    above = paths.relative(work.request.checkout, os.path.dirname(users)) is not None
    if not (above and os.path.basename(users) == ".cargo"):
        for name in _CONFIGS:
            caches.seed(work, os.path.join(users, name), os.path.join(ours, name), link=True)
    if not (projects := work.holding("Cargo.toml")):
        return
    _separate_builds(work, users)
    for folder in projects:
        lock = posixpath.join(folder, "Cargo.lock")
        _seed_crates(work, work.read(lock) or work.read_users(lock), users, ours)
        if lock in work.files:
            _verify_lock(work, folder)
    work.report("Rust", "Treadle's Cargo home, filled from yours")
