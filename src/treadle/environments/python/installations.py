"""A Python with its packages: a virtual environment, or a conda, pyenv or system Python."""

import os
import re
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property

from treadle.environments import folders
from treadle.environments.preparation import Preparation
from treadle.environments.python import distributions
from treadle.environments.python.distributions import Distribution
from treadle.parsing import parse_json, strings

BIN = "Scripts" if sys.platform == "win32" else "bin"
_PROBE = """\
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


def python_in(prefix: str) -> str:
    return os.path.join(prefix, BIN, "python.exe" if sys.platform == "win32" else "python")


def is_venv(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


@dataclass(frozen=True)
class Installation:
    """The virtual environment at `prefix`.

    For any other Python it is a new and empty one, and the packages are in `outer_sites`.
    """

    prefix: str
    outer_sites: tuple[str, ...] = ()
    outer_scripts: tuple[str, ...] = ()

    @cached_property
    def config(self) -> dict[str, str]:
        lines = folders.read(os.path.join(self.prefix, "pyvenv.cfg")).splitlines()
        return {key.strip(): value.strip() for key, _, value in (x.partition("=") for x in lines)}

    @cached_property
    def markers(self) -> dict[str, str]:
        """The environment markers in which it may differ from the Python that runs Treadle."""
        text = self.config.get("version") or self.config.get("version_info", "")
        parts = [*re.findall(r"\d+", text), "0", "0", "0"]
        return {"python_version": ".".join(parts[:2]), "python_full_version": ".".join(parts[:3])}

    @cached_property
    def site(self) -> str:
        """Its site-packages, relative to `prefix`."""
        if sys.platform == "win32":
            return "Lib/site-packages"
        version = self.markers["python_version"]
        names = [entry.name for entry in folders.entries(os.path.join(self.prefix, "lib"))]
        name = next((n for n in names if version in n), f"python{version}")
        return f"lib/{name}/site-packages"

    @property
    def sites(self) -> tuple[str, ...]:
        return self.outer_sites or (os.path.normpath(os.path.join(self.prefix, self.site)),)

    @property
    def scripts(self) -> tuple[str, ...]:
        return self.outer_scripts or (os.path.join(self.prefix, BIN),)

    @property
    def interpreter(self) -> str:
        """The Python that it was made from."""
        if sys.platform == "win32":
            return os.path.join(self.config.get("home", ""), "python.exe")
        return os.path.realpath(python_in(self.prefix))

    @cached_property
    def distributions(self) -> dict[str, Distribution]:
        return distributions.installed(self.sites)


def probe(work: Preparation, python: str) -> Installation | None:
    """Ask a Python where its packages are; None if it does not start."""
    request = work.request
    folder = tempfile.mkdtemp(prefix="probe-", dir=request.scratch)
    prefix, answer = os.path.join(folder, "venv"), os.path.join(folder, "answer.json")
    variables = {name: value for name, value in request.variables.items() if name != "PYTHONPATH"}
    # pyenv chooses a version by the folder, and the file that says which may be untracked.
    is_chosen_there = ".python-version" not in work.files and work.read_users(".python-version")
    cwd = request.source if is_chosen_there else request.checkout
    request.execute([python, "-B", "-c", _PROBE, prefix, answer], cwd, variables)
    if not (found := parse_json(folders.read(answer))):
        return None
    sites, scripts = (tuple(dict.fromkeys(strings(found[key]))) for key in ("sites", "scripts"))
    return Installation(prefix, sites, scripts)
