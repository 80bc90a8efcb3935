"""Update the import finder of a setuptools editable install, which lists its packages."""

import ast
import posixpath
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from treadle.environments.layers import Layer
from treadle.environments.preparation import Preparation, is_auxiliary
from treadle.environments.python.local_projects import LocalProject
from treadle.environments.python.manifests import PythonProject
from treadle.git.layout import is_under
from treadle.util.parsing import get_strings, get_table

_FINDER = re.compile(r"__editable___\w+_finder\.py")
_FIND_FUNCTIONS = {"find_packages": False, "find_namespace_packages": True}
_NOT_PACKAGES = frozenset(
    {"bin", "build", "ci", "dist", "scripts", "tasks", "tools", "util", "utils", "python"}
)
"""The usual folders, besides tests and docs, that automatic discovery leaves out."""


def _rule_in_setup_py(project: PythonProject) -> dict[str, Any] | None:
    with suppress(SyntaxError, ValueError, TypeError):
        for node in ast.walk(ast.parse(project.setup_py)):
            name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
            if isinstance(node, ast.Call) and name in _FIND_FUNCTIONS:
                arguments = dict(zip(("where", "exclude", "include"), node.args, strict=False))
                arguments |= {str(keyword.arg): keyword.value for keyword in node.keywords}
                values = {key: ast.literal_eval(value) for key, value in arguments.items()}
                rule = {k: [v] if isinstance(v, str) else list(v) for k, v in values.items()}
                return rule | {"namespaces": _FIND_FUNCTIONS[name]}
    return None


def _discovery_rule(project: PythonProject) -> dict[str, Any] | None:
    """Return the project's package search, in the form of `tool.setuptools.packages.find`."""
    if (rule := project.setting("tool.setuptools.packages.find")) is not None:
        return get_table(rule)
    directive = get_table(project.cfg, "options").get("packages", "").strip()
    if directive in ("find:", "find_namespace:"):
        options = get_table(project.cfg, "options.packages.find").items()
        lists = {key: value.replace(",", " ").split() for key, value in options}
        return lists | {"namespaces": directive != "find:"}
    return _rule_in_setup_py(project)


def _find_packages(
    prep: Preparation, project: PythonProject, rule: dict[str, Any]
) -> dict[str, str]:
    """Return the top-level packages that a search finds, with their folders."""
    include, exclude = get_strings(rule.get("include")) or ["*"], get_strings(rule.get("exclude"))
    packages = {}
    for where in get_strings(rule.get("where")) or ["."]:
        root = posixpath.normpath(posixpath.join("/", project.folder, where)).lstrip("/")
        for folder, names in prep.files_by_folder.items():
            if not is_under(folder, root) or not any(name.endswith(".py") for name in names):
                continue
            parts = folder[len(root) :].strip("/").split("/")
            name, top = ".".join(parts), posixpath.join(root, parts[0])
            if (
                parts[0].isidentifier()
                and (rule.get("namespaces", True) or "__init__.py" in prep.files_by_folder[top])
                and any(fnmatchcase(name, pattern) for pattern in include)
                and not any(fnmatchcase(name, pattern) for pattern in exclude)
                and not {parts[0], f"{parts[0]}*"}.intersection(exclude)
            ):
                packages[parts[0]] = top
    return packages


def _uses_auto_discovery(project: PythonProject) -> bool:
    keys = {*get_table(project.setting("tool.setuptools")), *get_table(project.cfg, "options")}
    listed = r"\b(packages|py.modules|package.dir)\b"
    return not re.search(listed, " ".join([*keys, project.setup_py]))


def _discover(prep: Preparation, project: PythonProject) -> dict[str, str]:
    """Return the commit's top-level packages and folders; empty if the project lists them."""
    if (rule := _discovery_rule(project)) is not None:
        return _find_packages(prep, project, rule)
    if not _uses_auto_discovery(project):
        return {}
    if posixpath.join(project.folder, "src") in prep.files_by_folder:
        return _find_packages(prep, project, {"where": ["src"]})
    packages = {
        name: folder
        for name, folder in _find_packages(prep, project, {}).items()
        if not (is_auxiliary(name) or name in _NOT_PACKAGES or name.startswith("_"))
    }
    return packages if len(packages) == 1 else {}  # setuptools refuses to choose among several


def update(prep: Preparation, layer: Layer, site_dir: str, local: LocalProject) -> None:
    """Add the packages that the commit has added or moved, without a build."""
    for path in (f"{site_dir}/{name}" for name in local.dist.code_files if _FINDER.fullmatch(name)):
        text = layer.read(path)
        for name, folder in _discover(prep, local.project).items():
            package_dir = prep.request.checkout_path(folder)
            if f"{name!r}: {package_dir!r}" not in text:
                text += f"\nMAPPING.update({ {name: package_dir}!r})\n"
            is_namespace = "__init__.py" not in prep.files_by_folder[folder]
            if is_namespace and f"{name!r}: {[package_dir]!r}" not in text:
                text += f"\nNAMESPACES.update({ {name: [package_dir]}!r})\n"
        layer.update(path, text)
