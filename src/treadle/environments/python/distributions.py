"""The distributions installed in a site-packages folder, read lazily."""

import csv
import importlib.metadata
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from treadle.environments import filesystem
from treadle.util.parsing import get_table, parse_json


def parse_requirements(lines: Iterable[str]) -> list[Requirement]:
    """Parse the lines that are requirements, normalizing their names."""
    found = []
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(line)
            requirement.name = canonicalize_name(requirement.name)
            found.append(requirement)
    return found


def applies(requirement: Requirement, markers: Mapping[str, str], extra: str = "") -> bool:
    """Return whether a requirement's marker holds for this environment and extra."""
    try:
        return not requirement.marker or requirement.marker.evaluate({**markers, "extra": extra})
    except (ValueError, KeyError):
        return False


@dataclass(frozen=True)
class Distribution:
    """One installed distribution."""

    name: str
    version: str
    site_dir: str
    metadata_name: str
    """The name of its .dist-info, .egg-info or .egg-link in `site_dir`."""

    @cached_property
    def metadata_dir(self) -> str:
        """The folder of its metadata, which `setup.py develop` leaves beside the code."""
        path = os.path.join(self.site_dir, self.metadata_name)
        if not path.endswith(".egg-link"):
            return path
        code = os.path.join(self.site_dir, filesystem.read_text(path).partition("\n")[0].strip())
        infos = (
            entry.path for entry in filesystem.list_dir(code) if entry.name.endswith(".egg-info")
        )
        return next(infos, path)

    def read_metadata(self, name: str) -> str:
        return filesystem.read_text(os.path.join(self.metadata_dir, name))

    @cached_property
    def installed_at(self) -> float:
        return filesystem.mtime(os.path.join(self.site_dir, self.metadata_name))

    @cached_property
    def direct_url(self) -> dict[str, Any]:
        return parse_json(self.read_metadata("direct_url.json"))

    @cached_property
    def origin(self) -> str | None:
        """The project folder that it was installed from, if it was from one."""
        if self.metadata_name.endswith(".egg-link"):
            link = filesystem.read_text(os.path.join(self.site_dir, self.metadata_name))
            return os.path.normpath(os.path.join(self.site_dir, *link.splitlines()[:2]))
        if "dir_info" not in self.direct_url:
            return None
        return os.path.normpath(url2pathname(urlsplit(str(self.direct_url.get("url"))).path))

    @property
    def is_editable(self) -> bool:
        dir_info = get_table(self.direct_url, "dir_info")
        if self.metadata_name.endswith(".egg-link") or dir_info.get("editable"):
            return True
        # Older installers record no such flag, and leave a .pth file in place of the code.
        return bool(self.code_files) and all(path.endswith(".pth") for path in self.code_files)

    @cached_property
    def files(self) -> list[str]:
        """The files that its installer recorded, relative to `site_dir`, with forward slashes."""
        listed = [row[0] for row in csv.reader(self.read_metadata("RECORD").splitlines()) if row]
        listed = [os.path.relpath(p, self.site_dir) if os.path.isabs(p) else p for p in listed]
        return [path.replace(os.sep, "/") for path in listed if not path.endswith(".pyc")]

    @cached_property
    def code_files(self) -> list[str]:
        """The distribution's files inside `site_dir`, apart from its metadata."""
        return [
            path for path in self.files if not path.startswith(("../", f"{self.metadata_name}/"))
        ]

    @cached_property
    def packages(self) -> set[str]:
        """The outermost packages and loose files. A namespace package may be shared."""
        if not self.files:
            return {
                f"{name}{end}"
                for name in self.read_metadata("top_level.txt").split()
                for end in ("", ".py")
            }
        code, outermost = set(self.code_files), set()
        for path in code:
            parts = path.split("/")
            parents = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
            outermost.add(next((p for p in parents if f"{p}/__init__.py" in code), path))
        return outermost

    @cached_property
    def requirements(self) -> list[Requirement]:
        with suppress(OSError, ValueError, TypeError):
            return parse_requirements(self._metadata.requires or ())
        return []

    @cached_property
    def entry_points(self) -> dict[str, dict[str, str]]:
        by_group: dict[str, dict[str, str]] = {}
        with suppress(OSError, ValueError, TypeError):
            for point in self._metadata.entry_points:
                by_group.setdefault(point.group, {})[point.name] = point.value
        return by_group

    @property
    def scripts(self) -> set[str]:
        """The names of the programs that it installed."""
        outside = (path.split("/") for path in self.files if path.startswith("../"))
        recorded = {parts[-1] for parts in outside if parts[-2] in ("bin", "Scripts")}
        return recorded | set(script_entry_points(self.entry_points))

    @property
    def _metadata(self) -> importlib.metadata.Distribution:
        return importlib.metadata.PathDistribution(Path(self.metadata_dir))


def script_entry_points(entry_points: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """Return the console and GUI scripts among a distribution's entry points."""
    return {**entry_points.get("console_scripts", {}), **entry_points.get("gui_scripts", {})}


def find_installed(site_dirs: Iterable[str]) -> dict[str, Distribution]:
    """Return the distributions by normalized name. An earlier folder wins, as for imports."""
    by_name: dict[str, Distribution] = {}
    for site_dir in site_dirs:
        for entry in filesystem.list_dir(site_dir):
            stem, kind = os.path.splitext(entry.name)
            if kind in (".dist-info", ".egg-info", ".egg-link"):
                name, version, *_ = (stem, "") if kind == ".egg-link" else f"{stem}-".split("-")
                name = canonicalize_name(name)
                by_name.setdefault(name, Distribution(name, version, site_dir, entry.name))
    return by_name


def dependency_closure(
    wanted: Iterable[Requirement], available: Mapping[str, Distribution], markers: Mapping[str, str]
) -> set[str]:
    """Return the names of these requirements and all their dependencies, installed or not."""
    seen: set[tuple[str, str]] = set()
    queue = list(wanted)
    for requirement in queue:
        for extra in ("", *requirement.extras):
            if (requirement.name, extra) not in seen:
                seen.add((requirement.name, extra))
                if dist := available.get(requirement.name):
                    queue += [r for r in dist.requirements if applies(r, markers, extra)]
    return {name for name, _ in seen}
