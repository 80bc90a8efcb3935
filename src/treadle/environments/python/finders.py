"""Updating the import finder of setuptools' editable install, which lists top-level packages."""

import ast
import posixpath
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from treadle.environments.layers import Layer
from treadle.environments.paths import is_under
from treadle.environments.preparation import Preparation, is_auxiliary
from treadle.environments.python.manifests import Project
from treadle.environments.python.members import Member
from treadle.parsing import strings, table

_FINDER = re.compile(r"__editable___\w+_finder\.py")
_FUNCTIONS = {"find_packages": False, "find_namespace_packages": True}
_NOT_PACKAGES = frozenset(
    {"bin", "build", "ci", "dist", "scripts", "tasks", "tools", "util", "utils", "python"}
)
"""Beside tests and docs, the usual folders that automatic discovery leaves out."""


def _rule_in_setup_py(project: Project) -> dict[str, Any] | None:
    with suppress(SyntaxError, ValueError, TypeError):
        for node in ast.walk(ast.parse(project.setup_py)):
            name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
            if isinstance(node, ast.Call) and name in _FUNCTIONS:
                given = dict(zip(("where", "exclude", "include"), node.args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
                values = {key: ast.literal_eval(value) for key, value in given.items()}
                rule = {k: [v] if isinstance(v, str) else list(v) for k, v in values.items()}
                return rule | {"namespaces": _FUNCTIONS[name]}
    return None


def _rule(project: Project) -> dict[str, Any] | None:
    """The project's search for packages, as `tool.setuptools.packages.find` would state it."""
    if (rule := project.setting("tool.setuptools.packages.find")) is not None:
        return table(rule)
    directive = table(project.cfg, "options").get("packages", "").strip()
    if directive in ("find:", "find_namespace:"):
        options = table(project.cfg, "options.packages.find").items()
        lists = {key: value.replace(",", " ").split() for key, value in options}
        return lists | {"namespaces": directive != "find:"}
    return _rule_in_setup_py(project)


def _search(work: Preparation, project: Project, rule: dict[str, Any]) -> dict[str, str]:
    """The top-level packages that a search finds, with their folders."""
    include, exclude = strings(rule.get("include")) or ["*"], strings(rule.get("exclude"))
    found = {}
    for where in strings(rule.get("where")) or ["."]:
        root = posixpath.normpath(posixpath.join("/", project.folder, where)).lstrip("/")
        for folder, names in work.by_folder.items():
            if not is_under(folder, root) or not any(name.endswith(".py") for name in names):
                continue
            parts = folder[len(root) :].strip("/").split("/")
            name, top = ".".join(parts), posixpath.join(root, parts[0])
            if (
                parts[0].isidentifier()
                and (rule.get("namespaces", True) or "__init__.py" in work.by_folder[top])
                and any(fnmatchcase(name, pattern) for pattern in include)
                and not any(fnmatchcase(name, pattern) for pattern in exclude)
                and not {parts[0], f"{parts[0]}*"}.intersection(exclude)
            ):
                found[parts[0]] = top
    return found


def _is_automatic(project: Project) -> bool:
    keys = {*table(project.setting("tool.setuptools")), *table(project.cfg, "options")}
    listed = r"\b(packages|py.modules|package.dir)\b"
    return not re.search(listed, " ".join([*keys, project.setup_py]))


def _discover(work: Preparation, project: Project) -> dict[str, str]:
    """The commit's top-level packages and their folders, unless the project lists them."""
    if (rule := _rule(project)) is not None:
        return _search(work, project, rule)
    if not _is_automatic(project):
        return {}
    if posixpath.join(project.folder, "src") in work.by_folder:
        return _search(work, project, {"where": ["src"]})
    found = {
        name: folder
        for name, folder in _search(work, project, {}).items()
        if not (is_auxiliary(name) or name in _NOT_PACKAGES or name.startswith("_"))
    }
    return found if len(found) == 1 else {}  # setuptools refuses to choose among several


def update(work: Preparation, layer: Layer, site: str, member: Member) -> None:
    """Add the packages that the commit has added or moved, which takes no build."""
    for path in (f"{site}/{name}" for name in member.dist.code if _FINDER.fullmatch(name)):
        text = layer.read(path)
        for name, folder in _discover(work, member.project).items():
            place = work.request.in_checkout(folder)
            if f"{name!r}: {place!r}" not in text:
                text += f"\nMAPPING.update({ {name: place}!r})\n"
            is_namespace = "__init__.py" not in work.by_folder[folder]
            if is_namespace and f"{name!r}: {[place]!r}" not in text:
                text += f"\nNAMESPACES.update({ {name: [place]}!r})\n"
        layer.update(path, text)
