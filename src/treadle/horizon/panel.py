"""What the verdicts of a panel's seats add up to."""

from collections.abc import Sequence

from treadle.runs.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE

INFRA_FAIL = "infra_fail"


def outcome(seats: Sequence[str], on_block: Sequence[str] = ()) -> str:
    """A seat that is `unavailable` abstains. Second opinions can soften a block, never pass it."""
    if all(said == UNAVAILABLE for said in seats):
        return INFRA_FAIL
    if BLOCK in seats:
        is_overruled = BLOCK not in on_block and any(said != UNAVAILABLE for said in on_block)
        return REVISE if is_overruled else BLOCK
    return PASS if seats.count(REVISE) < min(seats.count(PASS), 2) else REVISE
