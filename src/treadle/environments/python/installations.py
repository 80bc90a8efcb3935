"""A Python with its packages: a virtual environment, or a conda, pyenv or system Python."""

import os
import re
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property

from treadle.environments import filesystem
from treadle.environments.preparation import Preparation
from treadle.environments.python import distributions
from treadle.environments.python.distributions import Distribution
from treadle.util.parsing import get_strings, parse_json

BIN_DIR = "Scripts" if sys.platform == "win32" else "bin"
_PROBE_SCRIPT = """\
import sys
sys.path = [path for path in sys.path if path]
import json, os, site, sysconfig, venv
venv.create(sys.argv[1], symlinks=os.name != "nt")
sites, scripts = site.getsitepackages(), [sysconfig.get_path("scripts")]
if site.ENABLE_USER_SITE:
    sites.append(site.getusersitepackages())
    scripts.insert(0, sysconfig.get_path("scripts", os.name + "_user"))
scripts.append(os.path.dirname(sys.executable))
with open(sys.argv[2], "w") as file:
    json.dump({"sites": [path for path in sys.path if path in sites], "scripts": scripts}, file)
"""


def python_executable(prefix: str) -> str:
    return os.path.join(prefix, BIN_DIR, "python.exe" if sys.platform == "win32" else "python")


def is_venv(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


@dataclass(frozen=True)
class Installation:
    """The virtual environment at `prefix`.

    For any other ("outer") Python, `prefix` is an empty venv and `outer_sites` has the packages.
    """

    prefix: str
    outer_sites: tuple[str, ...] = ()
    outer_scripts: tuple[str, ...] = ()

    @cached_property
    def config(self) -> dict[str, str]:
        lines = filesystem.read_text(os.path.join(self.prefix, "pyvenv.cfg")).splitlines()
        return {key.strip(): value.strip() for key, _, value in (x.partition("=") for x in lines)}

    @cached_property
    def markers(self) -> dict[str, str]:
        """The environment markers in which it may differ from the Python that runs Treadle."""
        text = self.config.get("version") or self.config.get("version_info", "")
        parts = [*re.findall(r"\d+", text), "0", "0", "0"]
        return {"python_version": ".".join(parts[:2]), "python_full_version": ".".join(parts[:3])}

    @cached_property
    def site_packages(self) -> str:
        """The path of its site-packages, relative to `prefix`."""
        if sys.platform == "win32":
            return "Lib/site-packages"
        version = self.markers["python_version"]
        names = [entry.name for entry in filesystem.list_dir(os.path.join(self.prefix, "lib"))]
        name = next((n for n in names if version in n), f"python{version}")
        return f"lib/{name}/site-packages"

    @property
    def site_dirs(self) -> tuple[str, ...]:
        return self.outer_sites or (
            os.path.normpath(os.path.join(self.prefix, self.site_packages)),
        )

    @property
    def script_dirs(self) -> tuple[str, ...]:
        return self.outer_scripts or (os.path.join(self.prefix, BIN_DIR),)

    @property
    def interpreter(self) -> str:
        """The base Python that it was created from."""
        if sys.platform == "win32":
            return os.path.join(self.config.get("home", ""), "python.exe")
        return os.path.realpath(python_executable(self.prefix))

    @cached_property
    def distributions(self) -> dict[str, Distribution]:
        return distributions.find_installed(self.site_dirs)


def probe(prep: Preparation, python: str) -> Installation | None:
    """Ask a Python where its packages are; None if it does not start."""
    request = prep.request
    folder = tempfile.mkdtemp(prefix="probe-", dir=request.scratch)
    prefix, result_file = os.path.join(folder, "venv"), os.path.join(folder, "answer.json")
    variables = {name: value for name, value in request.variables.items() if name != "PYTHONPATH"}
    # pyenv chooses a version by the folder, and the file that says which may be untracked.
    pin = ".python-version"
    has_untracked_pin = pin not in prep.files and prep.read_user_file(pin)
    cwd = request.user_checkout if has_untracked_pin else request.checkout
    request.execute([python, "-B", "-c", _PROBE_SCRIPT, prefix, result_file], cwd, variables)
    if not (found := parse_json(filesystem.read_text(result_file))):
        return None
    sites, scripts = (tuple(dict.fromkeys(get_strings(found[key]))) for key in ("sites", "scripts"))
    return Installation(prefix, sites, scripts)
