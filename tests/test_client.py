import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import treadle


def test_the_public_surface_is_the_client_and_its_error():
    assert treadle.__all__ == ["Client", "TreadleError"]
    assert not hasattr(treadle, "Site")


def test_threads_may_share_a_client(world):
    client = world.client("ann")
    with ThreadPoolExecutor(8) as pool:
        added = list(pool.map(client.task_add, ["Task"] * 40))
    assert len({task["id"] for task in added}) == 40


def test_a_client_can_name_its_own_home(blank):
    blank.client(home=blank.root / "elsewhere").init()
    assert (blank.root / "elsewhere/treadle.db").exists()
    assert not blank.home.exists()


def test_a_type_checker_knows_the_arguments_and_results(pytestconfig):
    program = """\
from treadle import Client
client = Client()
title: str = client.claim("T-1", touches=["src"], key="k")["task"]["title"]
client.task_add("Title", priority="high")
client.whoami()["hadnle"]
"""
    # With the options and the cache of `make lint`, only the program is new to mypy.
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "-c", program]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line] == [
        "4",
        "5",
    ]
