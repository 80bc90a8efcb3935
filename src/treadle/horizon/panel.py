"""What the verdicts of a panel's seats add up to."""

from collections.abc import Sequence

from treadle.runs.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE

INFRA_FAIL = "infra_fail"


def combine_verdicts(seat_outcomes: Sequence[str], on_block: Sequence[str] = ()) -> str:
    """Combine the seats' verdicts into the panel's outcome.

    A seat that is `unavailable` abstains. Second opinions can soften a block, but never pass it.
    """
    if all(verdict == UNAVAILABLE for verdict in seat_outcomes):
        return INFRA_FAIL
    if BLOCK in seat_outcomes:
        is_overruled = BLOCK not in on_block and any(verdict != UNAVAILABLE for verdict in on_block)
        return REVISE if is_overruled else BLOCK
    return PASS if seat_outcomes.count(REVISE) < min(seat_outcomes.count(PASS), 2) else REVISE
