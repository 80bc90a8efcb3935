import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

EACH_FIRST = """
import gc, importlib, pkgutil, sys
import treadle

gc.disable()
for module in list(pkgutil.walk_packages(treadle.__path__, "treadle.")):
    part = module.name.split(".")[1]
    vars(treadle).pop(part, None)
    for name in [name for name in sys.modules if name.split(".")[:2] == ["treadle", part]]:
        del sys.modules[name]
    print(importlib.import_module(module.name).__name__)
"""


@pytest.mark.slow
def test_any_module_can_be_the_first_to_be_imported():
    """Commands import lazily, and a cycle that depends on the order cannot show in a fork.

    `lint-imports` rules out cycles between the top-level parts, so only the module's own is reset.
    """
    done = subprocess.run([sys.executable, "-c", EACH_FIRST], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "treadle.cli.app" in done.stdout.split()


def test_no_modules_import_each_other():
    """Imports inside functions and for type checking count too. A cycle raises `CycleError`."""
    graph = grimp.build_graph("treadle", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("treadle.errors") < order.index("treadle.cli.app")


def test_daily_commands_load_no_heavy_library(local):
    tasks = ("task add Title --label x", "task list --ready --limit 3", "claim --next")
    for line in (*tasks, "access", "log", "rotation list"):
        command = [sys.executable, "-X", "importtime", "-m", "treadle", *line.split()]
        done = subprocess.run(command, capture_output=True, text=True, cwd=local.repo)
        loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
        assert (done.returncode, "click" in loaded) == (0, True), done.stderr
        assert not loaded & {"msgspec", "dataclasses", "subprocess", "yaml", "rich"}, line


def test_the_client_loads_no_installer():
    code = "import sys, treadle.client; sys.exit('treadle.environments.python' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env={}).returncode == 0
