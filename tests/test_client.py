from concurrent.futures import ThreadPoolExecutor

import generate_client
import treadle


def test_the_public_api_is_the_client_and_its_error():
    assert treadle.__all__ == ["Client", "TreadleError"]
    assert not hasattr(treadle, "Executor")


def test_threads_may_share_a_client(world):
    client = world.client("ann")
    with ThreadPoolExecutor(8) as pool:
        added = list(pool.map(client.task_add, ["Task"] * 40))
    assert len({task["id"] for task in added}) == 40


def test_a_client_can_name_its_own_home(blank):
    blank.client(home=blank.root / "elsewhere").init()
    assert (blank.root / "elsewhere/treadle.db").exists()
    assert not blank.home.exists()


def test_the_generated_methods_are_current():
    assert generate_client.PATH.read_text() == generate_client.text(), "run `make docs`"
