"""Go: caches of Treadle's own, filled with the modules that the user has already downloaded."""

import os
import posixpath
import re
from contextlib import suppress

from treadle.environments import caches, folders
from treadle.environments.preparation import Preparation

_SUMMED = re.compile(r"^(\S+) (v[^\s/]+)(/go\.mod)? h1:", re.MULTILINE)
_TOOLCHAIN = re.compile(r"toolchain@v[\d.]+-(go.+)\.\w+-\w+")


def _users_settings(work: Preparation) -> dict[str, str]:
    """What `go env -w` saved, under the user's variables."""
    given = work.request.variables
    config = caches.system_folder(work, "XDG_CONFIG_HOME", "Application Support", ".config")
    saved = folders.read(given.get("GOENV") or os.path.join(config, "go", "env"))
    return dict(line.split("=", 1) for line in saved.splitlines() if "=" in line) | dict(given)


def _seed_modules(work: Preparation, users: str, ours: str) -> None:
    for folder in work.holding("go.sum"):
        for module, version, only_mod in _SUMMED.findall(
            work.read(posixpath.join(folder, "go.sum"))
        ):
            stem = re.sub("[A-Z]", lambda c: f"!{c[0].lower()}", f"{module}/@v/{version}")
            if ".." in stem.split("/"):
                continue
            for suffix in (".mod", ".info") if only_mod else (".zip", ".ziphash"):
                path = os.path.join("cache", "download", *(stem + suffix).split("/"))
                caches.seed(work, os.path.join(users, path), os.path.join(ours, path))


def _link_toolchains(users: str, programs: str) -> None:
    """Go looks for `go1.N.M` on the PATH before it downloads that toolchain."""
    for entry in folders.entries(os.path.join(users, "golang.org")):
        if found := _TOOLCHAIN.fullmatch(entry.name):
            with suppress(OSError):
                os.makedirs(programs, exist_ok=True)
                os.symlink(os.path.join(entry, "bin", "go"), os.path.join(programs, found[1]))


def prepare(work: Preparation) -> None:
    """Go's build cache is keyed by content, so checkouts may share it."""
    caches.use(work, "GOCACHE", "go-build")
    caches.use(work, "GOPATH", "go")
    ours = caches.use(work, "GOMODCACHE", os.path.join("go", "pkg", "mod"))
    if not work.holding("go.mod"):
        return
    settings = _users_settings(work)
    gopath = settings.get("GOPATH", "").split(os.pathsep)[0] or os.path.join(work.home, "go")
    users = settings.get("GOMODCACHE") or os.path.join(gopath, "pkg", "mod")
    flags = work.variables.get("GOFLAGS") or settings.get("GOFLAGS", "")
    work.set("GOFLAGS", f"{flags} -modcacherw".strip())  # or the cache could not be removed
    _seed_modules(work, users, ours)
    _link_toolchains(users, work.variables["GOBIN"])
    work.report("Go", "Treadle's module cache, filled from yours")
