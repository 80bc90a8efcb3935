"""Prepare Go, with Treadle's own caches seeded from the user's downloaded modules."""

import os
import posixpath
import re
from contextlib import suppress

from treadle.environments import cache_redirects, filesystem
from treadle.environments.preparation import Preparation

_GO_SUM_LINE = re.compile(r"^(\S+) (v[^\s/]+)(/go\.mod)? h1:", re.MULTILINE)
_TOOLCHAIN = re.compile(r"toolchain@v[\d.]+-(go.+)\.\w+-\w+")


def _user_settings(prep: Preparation) -> dict[str, str]:
    """Return what `go env -w` saved, overridden by the user's variables."""
    variables = prep.request.variables
    config = cache_redirects.user_os_folder(
        prep, "XDG_CONFIG_HOME", "Application Support", ".config"
    )
    saved = filesystem.read_text(variables.get("GOENV") or os.path.join(config, "go", "env"))
    return dict(line.split("=", 1) for line in saved.splitlines() if "=" in line) | dict(variables)


def _seed_modules(prep: Preparation, user_cache: str, run_cache: str) -> None:
    for folder in prep.folders_with("go.sum"):
        sums = prep.read(posixpath.join(folder, "go.sum"))
        for module, version, only_mod in _GO_SUM_LINE.findall(sums):
            stem = re.sub("[A-Z]", lambda c: f"!{c[0].lower()}", f"{module}/@v/{version}")
            if ".." in stem.split("/"):
                continue
            for suffix in (".mod", ".info") if only_mod else (".zip", ".ziphash"):
                path = os.path.join("cache", "download", *(stem + suffix).split("/"))
                cache_redirects.seed_cache(
                    prep, os.path.join(user_cache, path), os.path.join(run_cache, path)
                )


def _link_toolchains(user_cache: str, bin_dir: str) -> None:
    """Link the user's toolchains as `go1.N.M`, which Go tries before it downloads one."""
    for entry in filesystem.list_dir(os.path.join(user_cache, "golang.org")):
        if found := _TOOLCHAIN.fullmatch(entry.name):
            with suppress(OSError):
                os.makedirs(bin_dir, exist_ok=True)
                os.symlink(os.path.join(entry, "bin", "go"), os.path.join(bin_dir, found[1]))


def prepare(prep: Preparation) -> None:
    """Redirect and seed Go's caches. The build cache is keyed by content, so it is shared."""
    cache_redirects.redirect_cache(prep, "GOCACHE", "go-build")
    cache_redirects.redirect_cache(prep, "GOPATH", "go")
    run_cache = cache_redirects.redirect_cache(prep, "GOMODCACHE", os.path.join("go", "pkg", "mod"))
    if not prep.folders_with("go.mod"):
        return
    settings = _user_settings(prep)
    gopath = settings.get("GOPATH", "").split(os.pathsep)[0] or os.path.join(prep.home, "go")
    user_cache = settings.get("GOMODCACHE") or os.path.join(gopath, "pkg", "mod")
    flags = prep.variables.get("GOFLAGS") or settings.get("GOFLAGS", "")
    # Without -modcacherw the cache could not be removed.
    prep.set_variable("GOFLAGS", f"{flags} -modcacherw".strip())
    _seed_modules(prep, user_cache, run_cache)
    _link_toolchains(user_cache, prep.variables["GOBIN"])
    prep.report("Go", "Treadle's module cache, filled from yours")
