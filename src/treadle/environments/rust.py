"""Prepare Rust, with Treadle's own Cargo home seeded from the user's config and crates."""

import os
import posixpath
import re

from treadle.environments import cache_redirects, filesystem, path_mapping
from treadle.environments.preparation import Preparation
from treadle.git.layout import is_under
from treadle.util.parsing import get_table, parse_toml

_LOCKED_CRATE = re.compile(
    r'^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"\r?\nsource = "([^"]+)"', re.MULTILINE
)
_CONFIGS = ("config.toml", "config")
_BUILD_FOLDERS = {"CARGO_TARGET_DIR": "target-dir", "CARGO_BUILD_BUILD_DIR": "build-dir"}


def _index_path(crate: str) -> str:
    name = crate.lower()
    if len(name) < 3:
        return os.path.join(str(len(name)), name)
    return os.path.join(*(("3", name[0]) if len(name) == 3 else (name[:2], name[2:4])), name)


def _seed_crates(prep: Preparation, lock: str, user_home: str, run_home: str) -> None:
    def seed(*parts: str) -> None:
        cache_redirects.seed_cache(
            prep, os.path.join(user_home, *parts), os.path.join(run_home, *parts)
        )

    registries = [
        entry.name for entry in filesystem.list_dir(os.path.join(user_home, "registry", "index"))
    ]
    clones = [entry.name for entry in filesystem.list_dir(os.path.join(user_home, "git", "db"))]
    for registry in registries:
        seed("registry", "index", registry, "config.json")
    for name, version, source in _LOCKED_CRATE.findall(lock):
        if source.startswith("git+"):
            repository = re.split("[?#]", source)[0].rstrip("/").rpartition("/")[2]
            for clone in clones:
                if clone.rpartition("-")[0].lower() == repository.removesuffix(".git").lower():
                    seed("git", "db", clone)
            continue
        for registry in registries:
            seed("registry", "index", registry, ".cache", _index_path(name))
            seed("registry", "cache", registry, f"{name}-{version}.crate")


def _isolate_build_folder(prep: Preparation, user_home: str) -> None:
    """Give the checkout its own build folder if a shared one is configured.

    Cargo judges freshness by file times, so a shared folder could give stale results.
    """
    configs = [filesystem.read_text(os.path.join(user_home, name)) for name in _CONFIGS]
    configs += [prep.read(f".cargo/{name}") for name in _CONFIGS]
    for variable, setting in _BUILD_FOLDERS.items():
        chosen = [str(get_table(parse_toml(text), "build").get(setting, "")) for text in configs]
        is_shared = any(chosen[:2]) or any(os.path.isabs(c) or ".." in c for c in chosen)
        if is_shared or variable in prep.request.variables:
            prep.set_variable(variable, os.path.join(prep.request.scratch, "cargo", "target"))


def _verify_lock(prep: Preparation, folder: str) -> None:
    """Report an out-of-date lock file, which Cargo would otherwise update silently."""
    is_edited = any(
        posixpath.basename(path) in ("Cargo.toml", "Cargo.lock") and is_under(path, folder)
        for path in prep.changed
    )
    if not is_edited or not (cargo := prep.which("cargo")):
        return
    command = [cargo, "update", "--workspace", "--locked"]
    if prep.execute([*command, "--offline"], folder) and (failure := prep.execute(command, folder)):
        prep.report_failure(posixpath.join(folder, "Cargo.lock"), failure, blocks_merge=True)


def prepare(prep: Preparation) -> None:
    """Redirect and seed Cargo's home, and verify any lock file that the change affects."""
    user_home = prep.request.variables.get("CARGO_HOME") or os.path.join(prep.home, ".cargo")
    run_home = cache_redirects.redirect_cache(prep, "CARGO_HOME", "cargo")
    # Cargo also reads `.cargo` in each folder above, and would apply lists of flags twice.
    is_above = (
        path_mapping.relative_to(prep.request.checkout, os.path.dirname(user_home)) is not None
    )
    if not (is_above and os.path.basename(user_home) == ".cargo"):
        for name in _CONFIGS:
            cache_redirects.seed_cache(
                prep, os.path.join(user_home, name), os.path.join(run_home, name), link=True
            )
    if not (projects := prep.folders_with("Cargo.toml")):
        return
    _isolate_build_folder(prep, user_home)
    for folder in projects:
        lock = posixpath.join(folder, "Cargo.lock")
        _seed_crates(prep, prep.read(lock) or prep.read_user_file(lock), user_home, run_home)
        if lock in prep.files:
            _verify_lock(prep, folder)
    prep.report("Rust", "Treadle's Cargo home, filled from yours")
