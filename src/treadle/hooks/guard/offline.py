"""The guard for when the store or the hub is unreachable. It uses cached reservations."""

from __future__ import annotations

from contextlib import suppress

from treadle.claims import activity_log, globs, path_claims, pending_edits, reservation_cache
from treadle.claims.reservation_cache import Reservation
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hooks.guard import edits, risk_analysis, steps
from treadle.hooks.guard.activity_recorder import ActivityRecorder
from treadle.hooks.guard.shell_changes import reserved_changes
from treadle.hooks.reply import MAX_TOOL_BYTES, Reply
from treadle.util.text import TemplateLine, abbreviate_list


def _others_reservations(checkout: Checkout, session: str) -> list[Reservation]:
    return [cached for cached in reservation_cache.load(checkout) if cached.session != session]


def _stale_data_note(cause: str) -> TemplateLine:
    return TemplateLine(
        " That is as last seen: claims cannot be read now ({}), so tell the user.", cause
    )


def _refuse_edit(recorder: ActivityRecorder, cause: str) -> TemplateLine | None:
    for checkout, paths in recorder.edited:
        for each in _others_reservations(checkout, recorder.session):
            if reserved := [*filter(each.covers, paths)]:
                template = "Edit refused: «{}» is reserved by {} for {}. Work on other files."
                line = TemplateLine(template, abbreviate_list(reserved), each.holder, each.task)
                return line + _stale_data_note(cause)
    return None


def _refuse_steps(
    checkout: Checkout, checkout_steps: list[steps.ToolStep], recorder: ActivityRecorder, cause: str
) -> TemplateLine | None:
    session = recorder.session
    if not (reservations := _others_reservations(checkout, session)):
        return None
    patterns = [glob for each in reservations for glob in each.globs]
    try:
        risks = risk_analysis.files_at_risk(
            checkout, checkout_steps, session, [], patterns, seconds=recorder.seconds_for_git
        )
    except Unavailable:
        risks = risk_analysis.possible_risks(checkout_steps, patterns)
    if not activity_log.ActivityLog(checkout).has_other_sessions(session):
        # A session that is alone here may undo its own change.
        risks = [risk for risk in risks if risk[1] == risk_analysis.COMMIT or risk[3] != [session]]
    theirs = [
        (risk, each.holder)
        for risk in risks
        for each in reservations
        if any(globs.overlap(glob, risk[0]) for glob in each.globs) or each.covers(risk[0])
    ]
    if not theirs:
        return None
    line = TemplateLine("Refused: ")
    line += risk_analysis.format_risks([risk for risk, _ in theirs], [who for _, who in theirs])
    return line + TemplateLine(" They are reserved.") + _stale_data_note(cause)


def _before_tool(home: Home, recorder: ActivityRecorder, reply: Reply, cause: str) -> None:
    """Refuse a call that touches a reserved file, or else warn that nothing was checked."""
    event = recorder.event
    folders = (group[0] for group in path_claims.group_by_folder(event.edits or []))
    if any(layout.find_checkout(path, home.folder) for path in folders):
        edits.warn_unchecked(reply, cause)
    refusal = _refuse_edit(recorder, cause)
    for checkout, checkout_steps in [] if refusal else steps.find_risky(event, home):
        if reservation_cache.exists(checkout):
            edits.warn_unchecked(reply, cause)
            refusal = refusal or _refuse_steps(checkout, checkout_steps, recorder, cause)
    if refusal:
        reply.set_lines([refusal], MAX_TOOL_BYTES, deny=True)


def _after_tool(recorder: ActivityRecorder) -> None:
    """Queue the call's edits for the store, with the reserved files that a shell changed."""
    session = recorder.session
    for checkout, paths in recorder.edited:
        pending_edits.add(checkout, session, paths)
    for checkout in recorder.checkouts:
        patterns = [glob for each in _others_reservations(checkout, session) for glob in each.globs]
        with suppress(Unavailable):
            _, paths = reserved_changes(
                checkout, session, patterns, [], [], seconds=recorder.seconds_for_git
            )
            pending_edits.add(checkout, session, paths)


def handle(home: Home, recorder: ActivityRecorder, reply: Reply, cause: str) -> None:
    """Finish the hook before or after a tool call without the store, after a failure."""
    if recorder.event.type == "after_tool":
        _after_tool(recorder)
    elif not reply.decided:
        _before_tool(home, recorder, reply, cause)
