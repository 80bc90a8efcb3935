"""What is installed in a site-packages folder. Files are read only when they are asked for."""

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

from treadle.environments import folders
from treadle.parsing import parse_json, table


def parse_requirements(lines: Iterable[str]) -> list[Requirement]:
    """Those lines that are requirements, with their names normalized."""
    found = []
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(line)
            requirement.name = canonicalize_name(requirement.name)
            found.append(requirement)
    return found


def applies(requirement: Requirement, markers: Mapping[str, str], extra: str = "") -> bool:
    try:
        return not requirement.marker or requirement.marker.evaluate({**markers, "extra": extra})
    except (ValueError, KeyError):
        return False


@dataclass(frozen=True)
class Distribution:
    name: str
    version: str
    site: str
    entry: str
    """The name of its .dist-info, .egg-info or .egg-link in `site`."""

    @cached_property
    def info(self) -> str:
        """The folder of its metadata, which `setup.py develop` leaves beside the code."""
        path = os.path.join(self.site, self.entry)
        if not path.endswith(".egg-link"):
            return path
        code = os.path.join(self.site, folders.read(path).partition("\n")[0].strip())
        infos = (entry.path for entry in folders.entries(code) if entry.name.endswith(".egg-info"))
        return next(infos, path)

    def read(self, name: str) -> str:
        return folders.read(os.path.join(self.info, name))

    @cached_property
    def installed_at(self) -> float:
        return folders.modified(os.path.join(self.site, self.entry))

    @cached_property
    def direct_url(self) -> dict[str, Any]:
        return parse_json(self.read("direct_url.json"))

    @cached_property
    def origin(self) -> str | None:
        """The project folder that it was installed from, if it was from one."""
        if self.entry.endswith(".egg-link"):
            lines = folders.read(os.path.join(self.site, self.entry)).splitlines()
            return os.path.normpath(os.path.join(self.site, *lines[:2]))
        if "dir_info" not in self.direct_url:
            return None
        return os.path.normpath(url2pathname(urlsplit(str(self.direct_url.get("url"))).path))

    @property
    def is_editable(self) -> bool:
        if self.entry.endswith(".egg-link") or table(self.direct_url, "dir_info").get("editable"):
            return True
        # Older installers say nothing, and leave a .pth file in place of the code.
        return bool(self.code) and all(path.endswith(".pth") for path in self.code)

    @cached_property
    def files(self) -> list[str]:
        """What its installer recorded, relative to `site` and with forward slashes."""
        listed = [row[0] for row in csv.reader(self.read("RECORD").splitlines()) if row]
        listed = [os.path.relpath(p, self.site) if os.path.isabs(p) else p for p in listed]
        return [path.replace(os.sep, "/") for path in listed if not path.endswith(".pyc")]

    @cached_property
    def code(self) -> list[str]:
        """Its files inside `site`, apart from its metadata."""
        return [path for path in self.files if not path.startswith(("../", f"{self.entry}/"))]

    @cached_property
    def packages(self) -> set[str]:
        """Its outermost packages and loose files. A namespace package may be shared."""
        if not self.files:
            return {
                f"{name}{end}" for name in self.read("top_level.txt").split() for end in ("", ".py")
            }
        code, found = set(self.code), set()
        for path in code:
            parts = path.split("/")
            parents = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
            found.add(next((p for p in parents if f"{p}/__init__.py" in code), path))
        return found

    @cached_property
    def requirements(self) -> list[Requirement]:
        with suppress(OSError, ValueError, TypeError):
            return parse_requirements(self._metadata.requires or ())
        return []

    @cached_property
    def entry_points(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        with suppress(OSError, ValueError, TypeError):
            for point in self._metadata.entry_points:
                found.setdefault(point.group, {})[point.name] = point.value
        return found

    @property
    def scripts(self) -> set[str]:
        """The names of the programs that it installed."""
        outside = (path.split("/") for path in self.files if path.startswith("../"))
        recorded = {parts[-1] for parts in outside if parts[-2] in ("bin", "Scripts")}
        return recorded | set(scripts_among(self.entry_points))

    @property
    def _metadata(self) -> importlib.metadata.Distribution:
        return importlib.metadata.PathDistribution(Path(self.info))


def scripts_among(entry_points: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    return {**entry_points.get("console_scripts", {}), **entry_points.get("gui_scripts", {})}


def installed(sites: Iterable[str]) -> dict[str, Distribution]:
    """Distributions by normalized name. An earlier folder wins, as it does for imports."""
    found: dict[str, Distribution] = {}
    for site in sites:
        for entry in folders.entries(site):
            stem, kind = os.path.splitext(entry.name)
            if kind in (".dist-info", ".egg-info", ".egg-link"):
                name, version, *_ = (stem, "") if kind == ".egg-link" else f"{stem}-".split("-")
                name = canonicalize_name(name)
                found.setdefault(name, Distribution(name, version, site, entry.name))
    return found


def closure(
    wanted: Iterable[Requirement], among: Mapping[str, Distribution], markers: Mapping[str, str]
) -> set[str]:
    """The names of these requirements and of all that they need, installed or not."""
    seen: set[tuple[str, str]] = set()
    queue = list(wanted)
    for requirement in queue:
        for extra in ("", *requirement.extras):
            if (requirement.name, extra) not in seen:
                seen.add((requirement.name, extra))
                if dist := among.get(requirement.name):
                    queue += [r for r in dist.requirements if applies(r, markers, extra)]
    return {name for name, _ in seen}
