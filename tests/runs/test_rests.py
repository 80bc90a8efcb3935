"""Which runs a standing worker leaves alone for a while."""

from treadle.runs.model import MERGE, Run
from treadle.runs.rests import Rests, name_of


def run(step, reason=None):
    return Run("shop", 1, 1, "shop", "", "", "", 0, 0, "", "", "", 1, step=step, reason=reason)


def test_a_run_that_a_person_queues_again_is_taken_at_once():
    rests, refused = Rests(), run(MERGE, "push_refused")
    rests.note([run(None), *[refused] * 6])
    assert name_of(refused) in rests
    assert name_of(run(MERGE)) not in rests
