"""Install a project's dependencies, or build the project, with pip, uv or Poetry."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from treadle.environments.preparation import Preparation
from treadle.environments.python.comparison import DependencyComparison
from treadle.environments.python.installations import (
    BIN_DIR,
    Installation,
    is_venv,
    python_executable,
)
from treadle.environments.python.manifests import PythonProject, RequirementGroup
from treadle.util.parsing import get_table

SUPPORTED_TOOLS = ("pip", "uv", "poetry")


def _group_names(groups: Iterable[RequirementGroup], kind: str) -> list[str]:
    return [name for group_kind, name in groups if group_kind == kind]


def _activation_variables(prep: Preparation, target: str) -> dict[str, str]:
    """Return the variables that make installers use the environment at `target`."""
    path = os.pathsep.join([os.path.join(target, BIN_DIR), prep.request.variables.get("PATH", "")])
    return {"VIRTUAL_ENV": target, "CONDA_DEFAULT_ENV": "", "PATH": path, "PYTHONPATH": ""}


def _uses_uv(prep: Preparation, user_env: Installation | None) -> bool:
    return bool(user_env and prep.which("uv") and "pip" not in user_env.distributions)


def _pip_install(prep: Preparation, folder: str, target: str, arguments: list[str]) -> str | None:
    """Run `pip install` with the environment's own pip, or else uv or the user's pip."""
    python, venv = python_executable(target), Installation(target)
    if "pip" in venv.distributions or os.path.exists(os.path.join(target, BIN_DIR, "pip")):
        command = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    elif uv := prep.which("uv"):
        command = [uv, "pip", "install", "--python", python]
    else:
        command = [venv.interpreter, "-m", "pip", "--python", python, "install"]
    return prep.execute(
        [*command, "--quiet", *arguments], folder, _activation_variables(prep, target)
    )


def _pip_arguments(prep: Preparation, comparison: DependencyComparison) -> list[str]:
    installed = [local.project for local in comparison.local_projects]
    arguments = []
    for project in comparison.projects:
        chosen = comparison.groups_to_install(project)
        is_global = comparison.user_env is None or bool(comparison.user_env.outer_sites)
        if is_built := project in installed or (is_global and project.is_package):
            extras = ",".join(_group_names(chosen, "extra"))
            path = prep.request.checkout_path(project.folder)
            arguments += ["--editable", f"{path}[{extras}]" if extras else path]
        for (kind, name), requirements in chosen.items():
            if kind == "file":
                arguments += ["--requirement", prep.request.checkout_path(name)]
            elif kind == "group" or not is_built:
                arguments += [str(r) for r in requirements if r.name != project.name]
    return arguments


def _write_constraints(prep: Preparation, comparison: DependencyComparison) -> str:
    """Write a file that pins the user's versions, so only what the commit changes differs."""
    skipped = {local.dist.name for local in comparison.local_projects}
    skipped |= {r.name for r in comparison.requirements if not comparison.is_met(r)}
    pins = (
        f"{name}=={dist.version}\n"
        for name, dist in comparison.installed.items()
        if name not in skipped and dist.version and not dist.direct_url
    )
    path = os.path.join(tempfile.mkdtemp(dir=prep.request.scratch), "constraints.txt")
    Path(path).write_text("".join(pins), encoding="utf-8")
    return path


def _install_with_pip(
    prep: Preparation, comparison: DependencyComparison, target: str, python: str
) -> str | None:
    folder = comparison.root.folder
    if (uv := prep.which("uv")) and _uses_uv(prep, comparison.user_env):
        create = [uv, "venv", "--quiet", "--no-project", "--python", python, target]
    else:
        create = [python, "-I", "-m", "venv", target]
    if failure := prep.execute(create, folder):
        return failure
    if not (arguments := _pip_arguments(prep, comparison)):
        return None
    pins = Path(_write_constraints(prep, comparison)).as_uri()
    if _pip_install(prep, folder, target, [*arguments, "--constraint", pins]) is None:
        return None
    return _pip_install(prep, folder, target, arguments)


def _install_with_uv(
    prep: Preparation, comparison: DependencyComparison, target: str, uv: str
) -> str | None:
    command = [uv, "sync", "--locked"]
    if comparison.user_env and comparison.has_suitable_python:
        command += ["--python", comparison.user_env.interpreter]
    if comparison.root.setting("tool.uv.workspace"):
        command.append("--all-packages")
    extras = {
        name
        for p in comparison.projects
        for name in _group_names(comparison.groups_to_install(p), "extra")
    }
    command += [f"--extra={name}" for name in sorted(extras)]
    command += [
        f"--group={name}"
        for name in _group_names(comparison.groups_to_install(comparison.root), "group")
    ]
    variables = _activation_variables(prep, target) | {"UV_PROJECT_ENVIRONMENT": target}
    return prep.execute(command, comparison.root.folder, variables)


def _install_with_poetry(
    prep: Preparation, comparison: DependencyComparison, target: str, poetry: str, python: str
) -> str | None:
    root, chosen = comparison.root, comparison.groups_to_install(comparison.root)
    if failure := prep.execute([python, "-I", "-m", "venv", "--without-pip", target], root.folder):
        return failure
    command = [poetry, "install", "--no-interaction", "--no-ansi"]
    command += [f"--extras={name}" for name in _group_names(chosen, "extra")]
    groups = get_table(root.setting("tool.poetry.group"))
    command += [
        f"--with={n}" for n in _group_names(chosen, "group") if get_table(groups, n).get("optional")
    ]
    if comparison.user_env and not any(
        local.project is root for local in comparison.local_projects
    ):
        command.append("--no-root")
    # With no environment on record for the project, Poetry fills the active one.
    empty_folder = tempfile.mkdtemp(dir=prep.request.scratch)
    variables = _activation_variables(prep, target) | {"POETRY_VIRTUALENVS_PATH": empty_folder}
    failure = prep.execute(command, root.folder, variables)
    if not comparison.lock_path:
        prep.record_created(prep.request.checkout_path(root.folder, "poetry.lock"))
    return failure


def has_installer(prep: Preparation, tool: str) -> bool:
    return tool == "pip" or (tool in SUPPORTED_TOOLS and prep.which(tool) is not None)


def base_interpreter(prep: Preparation, comparison: DependencyComparison) -> str:
    """Return the Python from which to create a new environment."""
    user_python = comparison.user_env.interpreter if comparison.user_env else None
    return user_python or prep.python or "python3"


def install(prep: Preparation, comparison: DependencyComparison, target: str) -> str | None:
    """Create a new environment at `target`. Return the failure, such as a stale lock file."""
    tool, python = comparison.tool, base_interpreter(prep, comparison)
    if tool not in SUPPORTED_TOOLS:
        return f"Treadle does not install with {tool}, so give it a `setup` that does"
    if tool == "pip":
        failure = _install_with_pip(prep, comparison, target, python)
    elif not (program := prep.which(tool)):
        return f"{tool} is not on the PATH"
    elif tool == "uv":
        failure = _install_with_uv(prep, comparison, target, program)
    else:
        failure = _install_with_poetry(prep, comparison, target, program, python)
    return failure or (None if is_venv(target) else f"{tool} made no environment")


def rebuild(prep: Preparation, projects: list[PythonProject], target: str) -> str | None:
    """Build and install projects again, with the environment's own build tools if it has them."""
    for project in projects:
        arguments = ["--no-deps", "--editable", prep.request.checkout_path(project.folder)]
        if _pip_install(prep, project.folder, target, ["--no-build-isolation", *arguments]) and (
            failure := _pip_install(prep, project.folder, target, arguments)
        ):
            return failure
    return None
