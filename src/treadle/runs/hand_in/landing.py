"""Tell whether the code of a hand-in is in the target, however it was merged."""

from contextlib import suppress

from treadle.errors import NotFound, Unavailable
from treadle.git.layout import Checkout
from treadle.git.merge_detection import MergeDetector, scratch_repository
from treadle.request.context import RequestContext
from treadle.runs.hand_in import keeping
from treadle.runs.planning.target import Target


def _is_merged_unreverted(detector: MergeDetector, head: str) -> bool:
    work = detector.find_by_branch("", head)
    return bool(work and not detector.find_revert(work))


def has_landed(
    checkout: Checkout | None,
    context: RequestContext,
    is_team: bool,
    base: str,
    head: str,
    ref: str | None,
) -> bool:
    """Return whether the target has this change: merged, squashed, rebased or cherry-picked."""
    target = Target.load_offline(context, checkout, is_team)
    if target.deliver != "local":
        with suppress(Unavailable):  # then the last fetch decides
            target.repository.fetch(target.name)
    try:
        keeping.require_commit(target.repository, head, ref, None)
    except NotFound:
        return False
    tips = target.all_tips()
    if any(target.repository.contains(tip, head) for tip in tips):
        return True
    with scratch_repository(target.repository) as scratch:
        return bool(scratch.changed_paths(base, head)) and any(
            scratch.contains_change(tip, base, head)
            or _is_merged_unreverted(MergeDetector(scratch, tip), head)
            for tip in tips
        )
