"""Installing a project's dependencies, or building the project, with its own tool."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from treadle.environments.preparation import Preparation
from treadle.environments.python.comparison import Comparison
from treadle.environments.python.installations import BIN, Installation, is_venv, python_in
from treadle.environments.python.manifests import Group, Project
from treadle.parsing import table

SUPPORTED = ("pip", "uv", "poetry")


def _named(groups: Iterable[Group], kind: str) -> list[str]:
    return [name for each, name in groups if each == kind]


def _inside(work: Preparation, target: str) -> dict[str, str]:
    """The variables by which installers know the environment at `target` as the one to fill."""
    path = os.pathsep.join([os.path.join(target, BIN), work.request.variables.get("PATH", "")])
    return {"VIRTUAL_ENV": target, "CONDA_DEFAULT_ENV": "", "PATH": path, "PYTHONPATH": ""}


def _uses_uv(work: Preparation, users: Installation | None) -> bool:
    return bool(users and work.which("uv") and "pip" not in users.distributions)


def _pip(work: Preparation, folder: str, target: str, arguments: list[str]) -> str | None:
    """`pip install`, by the environment's own pip, or else by uv or the user's pip."""
    python, filled = python_in(target), Installation(target)
    if "pip" in filled.distributions or os.path.exists(os.path.join(target, BIN, "pip")):
        command = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    elif uv := work.which("uv"):
        command = [uv, "pip", "install", "--python", python]
    else:
        command = [filled.interpreter, "-m", "pip", "--python", python, "install"]
    return work.execute([*command, "--quiet", *arguments], folder, _inside(work, target))


def _pip_arguments(work: Preparation, found: Comparison) -> list[str]:
    installed = [member.project for member in found.members]
    arguments = []
    for project in found.projects:
        chosen = found.chosen(project)
        is_global = found.users is None or bool(found.users.outer_sites)
        if is_built := project in installed or (is_global and project.is_package):
            extras = ",".join(_named(chosen, "extra"))
            path = work.request.in_checkout(project.folder)
            arguments += ["--editable", f"{path}[{extras}]" if extras else path]
        for (kind, name), requirements in chosen.items():
            if kind == "file":
                arguments += ["--requirement", work.request.in_checkout(name)]
            elif kind == "group" or not is_built:
                arguments += [str(r) for r in requirements if r.name != project.name]
    return arguments


def _constraints(work: Preparation, found: Comparison) -> str:
    """A file that keeps the user's versions, so that only what the commit changes is different."""
    skipped = {member.dist.name for member in found.members}
    skipped |= {r.name for r in found.wanted if not found.is_met(r)}
    pins = (
        f"{name}=={dist.version}\n"
        for name, dist in found.installed.items()
        if name not in skipped and dist.version and not dist.direct_url
    )
    path = os.path.join(tempfile.mkdtemp(dir=work.request.scratch), "constraints.txt")
    Path(path).write_text("".join(pins), encoding="utf-8")
    return path


def _install_with_pip(work: Preparation, found: Comparison, target: str, python: str) -> str | None:
    folder = found.root.folder
    if (uv := work.which("uv")) and _uses_uv(work, found.users):
        create = [uv, "venv", "--quiet", "--no-project", "--python", python, target]
    else:
        create = [python, "-I", "-m", "venv", target]
    if failure := work.execute(create, folder):
        return failure
    if not (arguments := _pip_arguments(work, found)):
        return None
    pins = Path(_constraints(work, found)).as_uri()
    if _pip(work, folder, target, [*arguments, "--constraint", pins]) is None:
        return None
    return _pip(work, folder, target, arguments)


def _install_with_uv(work: Preparation, found: Comparison, target: str, uv: str) -> str | None:
    command = [uv, "sync", "--locked"]
    if found.users and found.has_suitable_python:
        command += ["--python", found.users.interpreter]
    if found.root.setting("tool.uv.workspace"):
        command.append("--all-packages")
    extras = {name for p in found.projects for name in _named(found.chosen(p), "extra")}
    command += [f"--extra={name}" for name in sorted(extras)]
    command += [f"--group={name}" for name in _named(found.chosen(found.root), "group")]
    variables = _inside(work, target) | {"UV_PROJECT_ENVIRONMENT": target}
    return work.execute(command, found.root.folder, variables)


def _install_with_poetry(
    work: Preparation, found: Comparison, target: str, poetry: str, python: str
) -> str | None:
    root, chosen = found.root, found.chosen(found.root)
    if failure := work.execute([python, "-I", "-m", "venv", "--without-pip", target], root.folder):
        return failure
    command = [poetry, "install", "--no-interaction", "--no-ansi"]
    command += [f"--extras={name}" for name in _named(chosen, "extra")]
    groups = table(root.setting("tool.poetry.group"))
    command += [f"--with={n}" for n in _named(chosen, "group") if table(groups, n).get("optional")]
    if found.users and not any(member.project is root for member in found.members):
        command.append("--no-root")
    # With no environment on record for the project, Poetry fills the active one.
    nothing = tempfile.mkdtemp(dir=work.request.scratch)
    variables = _inside(work, target) | {"POETRY_VIRTUALENVS_PATH": nothing}
    failure = work.execute(command, root.folder, variables)
    if not found.lock_path:
        work.made(work.request.in_checkout(root.folder, "poetry.lock"))
    return failure


def has_installer(work: Preparation, tool: str) -> bool:
    return tool == "pip" or (tool in SUPPORTED and work.which(tool) is not None)


def interpreter(work: Preparation, found: Comparison) -> str:
    """The Python from which a new environment is made."""
    users = found.users.interpreter if found.users else None
    return users or work.python or "python3"


def install(work: Preparation, found: Comparison, target: str) -> str | None:
    """Make a new environment at `target`. Returns the failure; an out-of-date lock file is one."""
    tool, python = found.tool, interpreter(work, found)
    if tool not in SUPPORTED:
        return f"Treadle does not install with {tool}, so give it a `setup` that does"
    if tool == "pip":
        failure = _install_with_pip(work, found, target, python)
    elif not (program := work.which(tool)):
        return f"{tool} is not on the PATH"
    elif tool == "uv":
        failure = _install_with_uv(work, found, target, program)
    else:
        failure = _install_with_poetry(work, found, target, program, python)
    return failure or (None if is_venv(target) else f"{tool} made no environment")


def rebuild(work: Preparation, projects: list[Project], target: str) -> str | None:
    """Build and install projects again, with the environment's own build tools if it has them."""
    for project in projects:
        arguments = ["--no-deps", "--editable", work.request.in_checkout(project.folder)]
        if _pip(work, project.folder, target, ["--no-build-isolation", *arguments]) and (
            failure := _pip(work, project.folder, target, arguments)
        ):
            return failure
    return None
