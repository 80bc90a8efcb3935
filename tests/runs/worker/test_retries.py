"""Which runs a running worker backs off from."""

from treadle.runs.model import MERGE, Run
from treadle.runs.worker.dispatch import RETRY_BACKOFF, delay_unfinished, retry_key
from treadle.util.backoff import KeyedBackoff


def run(step, reason=None):
    return Run("shop", 1, 1, "shop", "", "", "", 0, 0, "", "", "", 1, step=step, reason=reason)


def test_a_run_that_a_person_queues_again_is_taken_at_once():
    retries, refused = KeyedBackoff(RETRY_BACKOFF), run(MERGE, "push_refused")
    delay_unfinished(retries, [run(None), *[refused] * 6])
    assert retries.is_waiting(retry_key(refused))
    assert not retries.is_waiting(retry_key(run(MERGE)))
