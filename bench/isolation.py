"""Measure the time that isolation adds to a check, and a run's memory with a large file.

The added time is that of a whole check on the target (checkout, environment, sandbox, command and
removal), less the same command's in the user's own checkout. Each environment is generated, with
about as many packages and files as a real one of its size.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import tomlkit
from measure import TREADLE, git, missed, print_summary, scratch_repository

from treadle import Client
from treadle.operations.core.executor import Executor
from treadle.runs.execution import sandboxing
from treadle.runs.gates import target_checks
from treadle.runs.gates.verdicts import PASS
from treadle.runs.planning.target import Target

TARGET_SECONDS = {"required": 0.3, "off": 3.0}
TARGET_MEGABYTES = 200
ENVIRONMENT_BYTES, FILE_BYTES = 300_000_000, 100_000_000
LARGE_FILES = {
    "binary": f"head -c {FILE_BYTES} /dev/urandom > large.bin",
    "text": f"seq -f 'row %.0f of a table, with some words' 9999999 | head -c {FILE_BYTES} > a.csv",
}


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(repository: Path, settings: dict[str, object]) -> None:
    write(repository, {".treadle/config.toml": tomlkit.dumps(settings)})
    git("add", "--all")
    git("commit", "--quiet", "--message", "Settings")


def write_packages(folder: Path, count: int, files_each: int, suffix: str) -> Iterator[str]:
    """Fill `folder` with packages, ten files to a subfolder, and yield their names."""
    text = "#" * (ENVIRONMENT_BYTES // count // files_each)
    for name in (f"package{number}" for number in range(count)):
        write(folder / name, {f"part{n // 10}/file{n}{suffix}": text for n in range(files_each)})
        yield name


def create_python_project(repository: Path) -> str:
    """Create an editable install beside 100 packages of 100 files. Return its check command."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    (library,) = repository.glob(".venv/lib/*/site-packages")
    names = list(write_packages(library, 100, 100, ".py"))
    for name in (*names, "shop"):
        write(library / f"{name}-1.0.dist-info", {"METADATA": f"Name: {name}\nVersion: 1.0\n"})
    origin = json.dumps({"url": repository.as_uri(), "dir_info": {"editable": True}})
    write(
        library, {"shop.pth": f"{repository}/src\n", "shop-1.0.dist-info/direct_url.json": origin}
    )
    for name in names[:30]:
        write(repository, {f".venv/bin/{name}": f"#!{repository}/.venv/bin/python\n"})
    manifest = tomlkit.dumps({"project": {"name": "shop", "version": "1.0", "dependencies": names}})
    write(repository, {"pyproject.toml": manifest, "src/shop.py": "", ".gitignore": ".venv\n"})
    return ".venv/bin/python -Bc 'import os, shop; assert shop.__file__.startswith(os.getcwd())'"


def create_node_project(repository: Path) -> str:
    """Create an npm workspace beside 1,000 packages of 30 files. Return its check command."""
    modules = repository / "node_modules"
    names = list(write_packages(modules, 1000, 30, ".js"))
    (modules / "cart").symlink_to("../cart")
    locked = {f"node_modules/{name}": {"version": "1.0.0"} for name in names}
    lock = json.dumps({"packages": locked | {"node_modules/cart": {"link": True}}})
    manifest = {"workspaces": ["cart"], "dependencies": dict.fromkeys(names[:50], "1.0.0")}
    files = {"package.json": json.dumps(manifest), ".gitignore": "node_modules\n"}
    files |= {"cart/package.json": '{"name": "cart"}', "cart/index.js": ""}
    write(repository, files | {"package-lock.json": lock, "node_modules/.package-lock.json": lock})
    return """node -e 'assert(require.resolve("cart").startsWith(process.cwd()))'"""


def median_seconds(action: Callable[[], object], times: int) -> float:
    """Return the median time of `times` calls, after one that warms up."""
    timings = []
    for _ in range(times + 1):
        started = time.perf_counter()
        action()
        timings.append(time.perf_counter() - started)
    return statistics.median(timings[1:])


def added_seconds(repository: Path, command: str, times: int) -> float | None:
    """Return the time that isolation adds, or None if a required sandbox is unavailable."""
    with closing(Executor(str(repository))) as executor:
        board = executor.open_board(writes=True, who="operator")
        target = Target.load(board)
        settings = target.settings.check_settings()
        if settings.sandbox == "required" and not sandboxing.describe(settings)["name"]:
            return None

        def isolated() -> None:
            verdict, log = target_checks.try_check(board, target, settings, "test", command)
            if verdict.outcome != PASS or ": yours" not in log:
                raise SystemExit(f"the check did not pass with the user's environment: {log}")

        bare = median_seconds(lambda: subprocess.run(command, shell=True, check=True), times)
        return median_seconds(isolated, times) - bare


def report(what: str, figure: float, target: float, unit: str) -> bool:
    verdict = missed(figure <= target)
    print(f"{what:38} {figure:6.0f} {unit}  (target {target:.0f} {unit}){verdict}")
    return figure <= target


def measure_time(name: str, create: Callable[[Path], str], times: int) -> Iterator[bool]:
    with scratch_repository(f"{name}, a 300 MB environment") as repository:
        command = create(repository)
        os.sync()
        with Client(repository) as client:
            client.init()
        for sandbox, target in TARGET_SECONDS.items():
            commit(repository, {"run": {"sandbox": sandbox}})
            what = f"added to a check, {'without a' if sandbox == 'off' else 'in the'} sandbox"
            if (seconds := added_seconds(repository, command, times)) is None:
                print(f"{what:38} not measured: this machine has none")
            else:
                yield report(what, seconds * 1000, target * 1000, "ms")


def measure_memory(kind: str) -> bool:
    """Measure the peak resident size of the worker, or of any one process that it waited for."""
    with scratch_repository(f"A run that adds 100 MB of {kind}") as repository:
        lane = {"command": ["sh", "-c", f"{LARGE_FILES[kind]}; echo done"]}
        settings = {"checks": {"test": "true"}, "lanes": {"large": lane}, "run": {"merge": "auto"}}
        commit(repository, dict(settings))
        with Client(repository) as client:
            client.init()
            command = [TREADLE, "run", "start", client.task_add("Add a large file")["id"]]
            worker = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            peak = os.wait4(worker.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            if (run := client.run_show("R-0001"))["state"] != "merged":
                raise SystemExit(f"the run did not merge: {run['state']}, {run['reason']}")
    return report("peak memory", peak / 1e6, TARGET_MEGABYTES, "MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=5)
    options = parser.parse_args()
    # Memory first: on Linux a child's peak starts from its parent's size.
    met = [measure_memory(kind) for kind in LARGE_FILES]
    met += measure_time("Python", create_python_project, options.times)
    if shutil.which("node"):
        met += measure_time("Node", create_node_project, options.times)
    print_summary(met)
