"""Prepare Python: pip, uv and Poetry environments, and Pythons without an environment."""

import os
import posixpath
from dataclasses import replace

from treadle.environments import cache_redirects
from treadle.environments.preparation import Preparation
from treadle.environments.python import discovery, installations, local_projects, poetry
from treadle.environments.python.discovery import VenvLocation
from treadle.environments.python.installations import Installation
from treadle.environments.python.provisioner import VenvProvisioner


def _redirect_caches(prep: Preparation) -> None:
    cache_redirects.redirect_cache(prep, "PIP_CACHE_DIR", "pip")
    cache_redirects.redirect_cache(prep, "UV_CACHE_DIR", "uv")
    cache_redirects.redirect_cache(prep, "POETRY_CACHE_DIR", "poetry")
    prep.set_variable("POETRY_VIRTUALENVS_PATH", poetry.run_venvs_folder(prep))
    # Through a hard link, a run could edit the shared cache.
    prep.set_variable("UV_LINK_MODE", "copy")
    for name in ("HATCH_DATA_DIR", "WORKON_HOME"):  # where Hatch and Pipenv make environments
        prep.set_variable(name, os.path.join(prep.request.scratch, name.lower()))
    if "PIP_REQUIRE_VIRTUALENV" not in prep.request.variables:
        prep.set_variable("PIP_REQUIRE_VIRTUALENV", "1")


def _load_user_env(
    prep: Preparation, location: VenvLocation, *, is_needed: bool
) -> Installation | None:
    """Load the user's environment. Unless `is_needed`, probe it, to inherit and not copy it."""
    if location.venv is None:
        return None
    installation = Installation(location.venv)
    if is_needed and installation.config.get("include-system-site-packages") != "true":
        return installation
    return installations.probe(prep, installations.python_executable(location.venv))


def _provide_global(prep: Preparation, location: VenvLocation, *, may_install: bool) -> bool:
    """Provide a virtual environment for the Python on the PATH, to protect it from pip."""
    user_env = installations.probe(prep, prep.python) if prep.python else None
    location = replace(location, venv=None, is_shared=location.is_shared or not may_install)
    return user_env is not None and VenvProvisioner(prep, location, user_env).provide()


def _guard_outer_pytest(prep: Preparation, location: VenvLocation, user_env: Installation) -> None:
    """Put the project on PYTHONPATH if pytest comes from outside the environment.

    Such a pytest may have the user's checkout installed beside it.
    """
    if "pytest" in user_env.distributions or not prep.which("pytest"):
        return
    if local_projects.load_project(prep, location.folder).is_package:
        layout = "src" if posixpath.join(location.folder, "src") in prep.files_by_folder else ""
        prep.prepend_path("PYTHONPATH", prep.request.checkout_path(location.folder, layout))


def prepare(prep: Preparation) -> None:
    """Provide every Python environment that the run needs, and activate one of them."""
    _redirect_caches(prep)
    is_python = discovery.is_python_project(prep)
    for location in discovery.find(prep):
        is_inside = location.target.startswith(prep.request.checkout + os.sep)
        is_needed = is_python or is_inside or location.is_extra
        user_env = _load_user_env(prep, location, is_needed=is_needed)
        tool = discovery.detect_installer(prep, location.folder)
        has_env = user_env is not None or (tool in ("uv", "poetry") and bool(prep.which(tool)))
        is_provided = has_env and VenvProvisioner(prep, location, user_env).provide()
        if location.is_active:
            discovery.relink_programs(prep)
        if is_provided and location.venv:
            venv_aliases = (location.venv, os.path.realpath(location.venv))
            prep.venv_paths |= dict.fromkeys(venv_aliases, location.target)
        if location.is_active and not is_provided:
            is_wanted = is_python or prep.request.has_setup or "CONDA_PREFIX" in prep.variables
            is_provided = is_wanted and _provide_global(prep, location, may_install=not has_env)
        if location.is_active and is_provided:
            discovery.activate(prep, location)
            if user_env:
                _guard_outer_pytest(prep, location, user_env)
        discovery.override_uv_environment(prep, location)
