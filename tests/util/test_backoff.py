"""Backoff delays and the retry loop."""

from itertools import islice

import pytest

from treadle.util import backoff
from treadle.util.backoff import Backoff, KeyedBackoff


def test_delays_grow_up_to_the_maximum_and_stay_there():
    assert list(islice(Backoff(2, 20), 6)) == [2, 4, 8, 16, 20, 20]
    assert Backoff(0.1, 2, factor=1.5).delay(10**6) == 2


def test_each_key_waits_longer_after_each_failure(monkeypatch):
    keyed = KeyedBackoff(Backoff(2, 60))
    monkeypatch.setattr(backoff.time, "monotonic", lambda: 0)
    for key in ("once", "twice", "twice"):
        keyed.record_failure(key)
    monkeypatch.setattr(backoff.time, "monotonic", lambda: 3)
    assert [*map(keyed.is_waiting, ("never", "once", "twice"))] == [False, False, True]
    keyed.clear()
    assert not keyed.is_waiting("twice")


@pytest.mark.parametrize(
    ("failures", "expected_waits", "raised"),
    [
        ([], [], None),
        ([TimeoutError] * 2, [0, 5], None),
        ([TimeoutError] * 3, [0, 5], TimeoutError),
        ([TimeoutError, ValueError], [0], ValueError),
    ],
)
def test_only_a_transient_error_is_retried_while_delays_last(failures, expected_waits, raised):
    remaining, waits = iter(failures), []

    def action():
        if failure := next(remaining, None):
            raise failure
        return "done"

    def run():
        return backoff.retry(action, (0, 5), lambda e: isinstance(e, TimeoutError), waits.append)

    if raised:
        with pytest.raises(raised):
            run()
    else:
        assert run() == "done"
    assert waits == expected_waits
