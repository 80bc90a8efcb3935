"""Parse a Python project's manifests, requirements files and lock files."""

import configparser
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from treadle.environments.preparation import Preparation
from treadle.environments.python.distributions import parse_requirements
from treadle.util.parsing import get_strings, get_table, parse_toml

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
TOOL_BY_LOCK_FILE = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv",
}
MAIN_GROUP = ("main", "")
RequirementGroup = tuple[str, str]
"""`MAIN_GROUP`, or a kind (`extra`, `group` or requirements `file`) and a name."""
TEST_GROUP_PATTERN = re.compile(r"(?<![a-z])(dev|develop|development|tests?|testing)(?![a-z])")

_REQUIREMENTS_FILE = re.compile(r"(.*[-_.])?(requirements|constraints)([-_.].*)?\.txt")
_INCLUDE = re.compile(r"(?:(?P<requirements>-r|--requirement)|-c|--constraint)[ =]*(?P<path>\S+)")
_LOCKED_PACKAGE = re.compile(r'^name = "([^"]+)"\r?\n(?:version = "([^"]+)")?', re.MULTILINE)
_CONDITIONS = {"optional", "python", "platform", "markers"}
_UNDECIDED = '; extra == "undecided"'
"""A marker for a requirement that is declared, but need not be installed."""
_DEPENDENCY_KEYS = (
    *("project.dependencies", "project.optional-dependencies", "project.requires-python"),
    *("dependency-groups", "tool.pdm.dev-dependencies", "tool.pdm.source"),
    *(
        f"tool.poetry.{k}"
        for k in ("dependencies", "dev-dependencies", "group", "extras", "source")
    ),
    *(f"tool.uv.{k}" for k in ("sources", "index", "workspace", "default-groups", "conflicts")),
    *(f"tool.uv.{k}-dependencies" for k in ("dev", "override", "constraint", "exclude")),
    *(f"tool.setuptools.dynamic.{k}" for k in ("dependencies", "optional-dependencies")),
)
_BUILD_KEYS = (
    *("build-system", "project.name", "tool.setuptools", "tool.setuptools_scm", "tool.flit.module"),
    *(f"tool.hatch.build.{k}" for k in ("hooks", "packages", "sources", "targets.wheel")),
    *(f"tool.poetry.{k}" for k in ("name", "packages", "build", "package-mode")),
    *("tool.pdm.build", "tool.uv.build-backend", "tool.uv.package"),
    *("tool.maturin", "tool.scikit-build", "tool.meson-python"),
)


def is_requirements_file(path: str) -> bool:
    folder, name = posixpath.split(path)
    is_grouped = posixpath.basename(folder) == "requirements" and name.endswith(".txt")
    return is_grouped or bool(_REQUIREMENTS_FILE.fullmatch(name))


def manifests_in(prep: Preparation, folder: str) -> list[str]:
    """Return the paths of a project's manifests, including any that the change deletes."""
    nested = posixpath.join(folder, "requirements")
    deleted = [posixpath.split(path) for path in prep.changed - prep.files]
    present = [(f, name) for f in (folder, nested) for name in prep.files_by_folder.get(f, ())]
    return sorted(
        posixpath.join(parent, name)
        for parent, name in present + deleted
        if (parent == folder and (name in (*MANIFESTS, "Pipfile") or is_requirements_file(name)))
        or (parent == nested and name.endswith(".txt"))
    )


def locked_versions(lock: str) -> dict[str, set[str]]:
    """Return the versions in a uv, Poetry or PDM lock file, by package.

    It uses a regular expression, since parsing the file as TOML takes 100 times longer.
    """
    found: dict[str, set[str]] = {}
    for name, version in _LOCKED_PACKAGE.findall(lock):
        found.setdefault(canonicalize_name(name), set()).add(version)
    return found


def without_versions(lock: str, names: Collection[str]) -> str:
    """Return a lock file's text without the versions of these packages."""
    return _LOCKED_PACKAGE.sub(lambda m: m[1] if canonicalize_name(m[1]) in names else m[0], lock)


def _logical_lines(text: str) -> list[str]:
    lines = re.sub(r"\\\r?\n", " ", text.removeprefix("\ufeff")).splitlines()
    return [line for raw in lines if (line := re.sub(r"(^|\s)#.*", "", raw).strip())]


def _sibling_path(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _poetry_lines(dependencies: dict[str, Any]) -> Iterator[str]:
    """Yield Poetry's dependencies as bare names, since the lock file has the versions."""
    for name, rule in dependencies.items():
        is_conditional = isinstance(rule, list) or not _CONDITIONS.isdisjoint(get_table(rule))
        if name != "python":
            yield name + _UNDECIDED * is_conditional


class PythonProject:
    """The project in a folder, parsed from the files at `paths` as `read` gives them."""

    def __init__(self, folder: str, paths: Iterable[str], read: Callable[[str], str]) -> None:
        self.folder, self.paths, self._read = folder, list(paths), read

    def _text(self, name: str) -> str:
        return self._read(posixpath.join(self.folder, name)).replace("\r\n", "\n")

    @cached_property
    def toml(self) -> dict[str, Any]:
        return parse_toml(self._text("pyproject.toml"))

    @cached_property
    def setup_py(self) -> str:
        return self._text("setup.py")

    @cached_property
    def cfg(self) -> dict[str, dict[str, str]]:
        parser = configparser.RawConfigParser()
        with suppress(configparser.Error):
            parser.read_string(self._text("setup.cfg"))
        return {name: dict(parser[name]) for name in parser.sections()}

    def setting(self, key: str) -> Any:
        """Return a value of pyproject.toml by its dotted key, or None."""
        *tables, last = key.split(".")
        return get_table(self.toml, *tables).get(last)

    def _metadata(self, key: str) -> str:
        return str(self.setting(f"project.{key}") or self.setting(f"tool.poetry.{key}") or "")

    @cached_property
    def name(self) -> str:
        in_code = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']""", self.setup_py)
        name = self._metadata("name") or get_table(self.cfg, "metadata").get("name")
        return canonicalize_name(name or (in_code[1] if in_code else ""))

    @property
    def version(self) -> str:
        """The project's version, if pyproject.toml states it."""
        return self._metadata("version")

    @property
    def is_package(self) -> bool:
        is_built = "build-system" in self.toml or bool(self.setup_py)
        return is_built and self.setting("tool.poetry.package-mode") is not False

    @property
    def has_static_dependencies(self) -> bool:
        if "project" in self.toml:
            return "dependencies" not in get_strings(self.setting("project.dynamic"))
        return bool(self.paths) and not self.setup_py

    @property
    def entry_points(self) -> dict[str, dict[str, str]] | None:
        """The project's entry points by group; None if only a build could tell."""
        dynamic = set(get_strings(self.setting("project.dynamic")))
        is_static = "project" in self.toml or self.setting("tool.poetry")
        if not is_static or dynamic & {"scripts", "gui-scripts", "entry-points"}:
            return None
        poetry, project = get_table(self.toml, "tool", "poetry"), get_table(self.toml, "project")
        found = get_table(poetry, "plugins") | get_table(project, "entry-points")
        found["gui_scripts"] = project.get("gui-scripts")
        found["console_scripts"] = get_table(poetry, "scripts") | get_table(project, "scripts")
        found = {group: get_table(points) for group, points in found.items() if get_table(points)}
        is_plain = all(isinstance(v, str) for points in found.values() for v in points.values())
        return found if is_plain else None

    def _group_lines(self, name: str, seen: frozenset[str] = frozenset()) -> Iterator[str]:
        items = get_table(self.toml, "dependency-groups").get(name)
        for item in items if isinstance(items, list) and name not in seen else ():
            if isinstance(item, str):
                yield item
            else:
                yield from self._group_lines(
                    str(get_table(item).get("include-group")), seen | {name}
                )

    def _file_lines(self, path: str, seen: frozenset[str] = frozenset()) -> Iterator[str]:
        for line in _logical_lines(self._read(path)) if path not in seen else ():
            if (include := _INCLUDE.match(line)) and include["requirements"]:
                yield from self._file_lines(_sibling_path(path, include["path"]), seen | {path})
            else:
                yield line

    @cached_property
    def _requirement_files(self) -> dict[str, list[str]]:
        """The lines of each requirements file, with those that `-r`, `-c` and `file` include."""
        dynamic = get_table(self.setting("tool.setuptools.dynamic"))
        rules = [dynamic.get("dependencies"), *get_table(dynamic, "optional-dependencies").values()]
        files = [get_table(rule).get("file") for rule in rules]
        names = [name for value in files for name in get_strings(value) or get_strings([value])]
        queue = [posixpath.normpath(posixpath.join(self.folder, name)) for name in names]
        queue += [path for path in self.paths if path.endswith(".txt")]
        lines_by_path: dict[str, list[str]] = {}
        for path in queue:
            if path not in lines_by_path:
                lines_by_path[path] = _logical_lines(self._read(path))
                includes = filter(None, map(_INCLUDE.match, lines_by_path[path]))
                queue += [_sibling_path(path, include["path"]) for include in includes]
        return lines_by_path

    @property
    def files(self) -> list[str]:
        """The project's manifests, and the files that they include."""
        return [*dict.fromkeys([*self.paths, *self._requirement_files])]

    @property
    def requirement_lines(self) -> list[str]:
        return [line for lines in self._requirement_files.values() for line in lines]

    @property
    def uv_find_links(self) -> list[str]:
        return get_strings(self.setting("tool.uv.find-links"))

    def _declarations(self) -> Iterator[tuple[RequirementGroup, Iterable[str]]]:
        yield MAIN_GROUP, get_strings(self.setting("project.dependencies"))
        yield MAIN_GROUP, _poetry_lines(get_table(self.setting("tool.poetry.dependencies")))
        yield MAIN_GROUP, _logical_lines(get_table(self.cfg, "options").get("install_requires", ""))
        for key in ("project.optional-dependencies", "tool.poetry.extras"):
            for name, lines in get_table(self.setting(key)).items():
                yield ("extra", name), get_strings(lines)
        for name, text in get_table(self.cfg, "options.extras_require").items():
            yield ("extra", name), _logical_lines(text)
        for name in get_table(self.toml, "dependency-groups"):
            yield ("group", name), self._group_lines(name)
        for name, group in get_table(self.setting("tool.poetry.group")).items():
            yield ("group", name), _poetry_lines(get_table(group, "dependencies"))
        poetry_dev = get_table(self.setting("tool.poetry.dev-dependencies"))
        yield ("group", "dev"), _poetry_lines(poetry_dev)
        yield ("group", "dev"), get_strings(self.setting("tool.uv.dev-dependencies"))
        for path in self.paths:
            if path.endswith(".txt") and "constraints" not in posixpath.basename(path):
                lines = self._file_lines(path)
                yield ("file", path), (re.split(r"\s--?[a-zA-Z]", line)[0] for line in lines)

    @cached_property
    def groups(self) -> dict[RequirementGroup, list[Requirement]]:
        by_group: dict[RequirementGroup, list[Requirement]] = {}
        for group, lines in self._declarations():
            if listed := list(lines):
                by_group.setdefault(group, []).extend(parse_requirements(listed))
        return by_group

    @property
    def required_names(self) -> set[str]:
        return {requirement.name for group in self.groups.values() for requirement in group}

    @cached_property
    def dependency_settings(self) -> dict[str, object]:
        """Everything but a lock file that decides which dependencies are installed."""
        settings: dict[str, object] = {key: self.setting(key) for key in _DEPENDENCY_KEYS}
        settings |= self._requirement_files
        settings["install_requires"] = get_table(self.cfg, "options").get("install_requires")
        settings["extras_require"] = self.cfg.get("options.extras_require")
        settings["Pipfile"] = self._text("Pipfile")
        settings["setup.py"] = "" if self.has_static_dependencies else self.setup_py
        return {key: value for key, value in settings.items() if value}

    @cached_property
    def build_settings(self) -> dict[str, object]:
        """Everything that decides how the project itself is built and installed."""
        settings: dict[str, object] = {key: self.setting(key) for key in _BUILD_KEYS}
        settings |= {name: part for name, part in self.cfg.items() if name.startswith("options")}
        settings["setup.py"] = self.setup_py
        return {key: value for key, value in settings.items() if value}
