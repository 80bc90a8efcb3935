import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from real.machine import Machine
from real.namespace import UNSHARE

CHECKOUT = Path(__file__).parents[2]
SURROUNDINGS = dict(os.environ)
"""For downloading packages, and for finding programs. No agent CLI ever sees it."""
IMPORT_ALL = """
import importlib, pkgutil, treadle
for module in pkgutil.walk_packages(treadle.__path__, "treadle."):
    # One needs an extra, and the other runs in the user's pytest.
    if "postgres" not in module.name and not module.name.endswith(".treadle_pytest"):
        importlib.import_module(module.name)
"""


def tune_node(link):
    """Gemini CLI spends two seconds of every run on optimising its WebAssembly."""
    node = shlex.quote(str(link.resolve()))
    link.unlink()
    # NODE_OPTIONS does not take these.
    link.write_text(f'#!/bin/sh\nexec {node} --liftoff-only --no-opt "$@"\n')
    link.chmod(0o755)


@pytest.fixture(scope="session")
def host_programs(missing, runtimes, tmp_path_factory):
    """A folder with the pinned agent CLIs, and what it takes to run them in isolation."""
    folder = tmp_path_factory.mktemp("hosts")
    for name in ("claude", "codex", "gemini", "kimi", "opencode", "pi"):
        program = CHECKOUT / ".tools/hosts/node_modules/.bin" / name
        if not program.exists():
            missing(f"the pinned {name} is not installed: run `make hosts`")
        (folder / name).symlink_to(program)
    for name in ("ip", "nsenter", "tmux", "unshare"):
        program = shutil.which(name, path=f"{SURROUNDINGS['PATH']}:/usr/sbin:/sbin")
        if program is None:
            missing(f"{name} is not installed")
        (folder / name).symlink_to(program)
    (folder / "node").symlink_to(runtimes / "node")
    (folder / "pwsh").symlink_to(runtimes / "../powershell/pwsh")
    tune_node(folder / "node")
    tried = subprocess.run(
        [*UNSHARE, sys.executable, "-V"], env={"PATH": str(folder)}, capture_output=True, text=True
    )
    if tried.returncode:
        missing(f"namespaces are not permitted: {tried.stderr.strip()}")
    return folder


def install_wheel(uv, venv):
    def run(*arguments):
        subprocess.run([uv, "--quiet", *arguments], env=SURROUNDINGS, cwd=venv.parent, check=True)

    python, dist = ["--python", sys.executable], venv.with_name("dist")
    run("build", *python, "--wheel", "--no-build-isolation", "--out-dir", dist, CHECKOUT)
    run("venv", *python, "--clear", venv)
    # uv would split a path with spaces in it.
    shutil.copy(CHECKOUT / "requirements.lock", venv.parent)
    options = ["--python", venv, "--constraints", "requirements.lock"]
    run("pip", "install", *options, *dist.glob("*.whl"))
    # Compiles only what is used, and before any host is waiting with a time limit.
    subprocess.run([venv / "bin/python", "-c", IMPORT_ALL], env={}, cwd=venv, check=True)
    # Only now, so that those imports were made without the extra.
    run("pip", "install", *options, f"{next(dist.glob('*.whl'))}[postgres]")


@pytest.fixture(scope="session")
def installed(missing, host_programs, shared_folder):
    """A folder with the `treadle` of a freshly built wheel. Parallel workers share one."""
    import fcntl

    uv = CHECKOUT / ".tools/uv/bin/uv"
    if not uv.exists():
        missing("uv is not installed in .tools/uv: run `make test`")
    folder = shared_folder / "Zoë's tools"
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "bin/treadle").exists():
            install_wheel(uv, folder / "venv")
            (folder / "bin/treadle").symlink_to(folder / "venv/bin/treadle")  # as pipx does
    return folder / "bin"


@pytest.fixture
def unconnected(blank, host_programs, installed, monkeypatch):
    """A machine on which Treadle is installed and has never run."""
    monkeypatch.setenv("PATH", f"{installed}:{host_programs}:{os.environ['PATH']}:/usr/bin:/bin")
    return Machine(blank)


@pytest.fixture
def untrusting(unconnected):
    """A machine after `treadle setup --yes`, on which Codex has not been asked about hooks."""
    unconnected.treadle("setup", "--yes")
    return unconnected


@pytest.fixture
def machine(untrusting):
    """Ready for every agent, with the task T-0001 on the board."""
    untrusting.trust_hooks()
    untrusting.treadle("task", "add", "Fix the login")
    return untrusting
