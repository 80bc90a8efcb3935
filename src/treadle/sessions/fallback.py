"""The guard while the store or the hub cannot be reached, by the reservations last seen."""

from __future__ import annotations

from contextlib import suppress

from treadle.claims import activity, globs, guard, last_seen, pending
from treadle.claims.last_seen import Reservation
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.sessions import edits, losses, steps
from treadle.sessions.recording import Recorder
from treadle.sessions.reply import AT_TOOL, Reply
from treadle.sessions.shell_changes import reserved_changes
from treadle.text import Line, some


def _of_others(checkout: Checkout, session: str) -> list[Reservation]:
    return [each for each in last_seen.load(checkout) if each.session != session]


def _last_known(cause: str) -> Line:
    return Line(" That is as last seen: claims cannot be read now ({}), so tell the user.", cause)


def _refuse_edit(recorder: Recorder, cause: str) -> Line | None:
    for checkout, paths in recorder.edited:
        for each in _of_others(checkout, recorder.session):
            if reserved := [*filter(each.covers, paths)]:
                template = "Edit refused: «{}» is reserved by {} for {}. Work on other files."
                return Line(template, some(reserved), each.holder, each.task) + _last_known(cause)
    return None


def _refuse_steps(
    checkout: Checkout, there: list[steps.Step], recorder: Recorder, cause: str
) -> Line | None:
    session = recorder.session
    if not (reservations := _of_others(checkout, session)):
        return None
    patterns = [glob for each in reservations for glob in each.globs]
    try:
        risks = losses.files_at_risk(
            checkout, there, session, [], patterns, seconds=recorder.seconds_for_git
        )
    except Unavailable:
        risks = losses.possible(there, patterns)
    if not activity.Activity(checkout).has_others_than(session):  # so it may undo its own change
        risks = [risk for risk in risks if risk[1] == losses.COMMIT or risk[3] != [session]]
    theirs = [
        (risk, each.holder)
        for risk in risks
        for each in reservations
        if any(globs.overlap(glob, risk[0]) for glob in each.globs) or each.covers(risk[0])
    ]
    if not theirs:
        return None
    line = losses.line([risk for risk, _ in theirs], [holder for _, holder in theirs])
    return Line("Refused: ") + line + Line(" They are reserved.") + _last_known(cause)


def _before_tool(home: Home, recorder: Recorder, reply: Reply, cause: str) -> None:
    """Refuse what touches a reserved file, and otherwise warn that nothing was checked."""
    event = recorder.event
    folders = (group[0] for group in guard.by_folder(event.edits or []))
    if any(layout.locate(path, home.folder) for path in folders):
        edits.unchecked(reply, cause)
    refusal = _refuse_edit(recorder, cause)
    for checkout, there in [] if refusal else steps.of(event, home):
        if last_seen.exists(checkout):
            edits.unchecked(reply, cause)
            refusal = refusal or _refuse_steps(checkout, there, recorder, cause)
    if refusal:
        reply.say([refusal], AT_TOOL, deny=True)


def _after_tool(recorder: Recorder) -> None:
    """Keep the call's edits for the store, with the reserved files that a shell has changed."""
    session = recorder.session
    for checkout, paths in recorder.edited:
        pending.add(checkout, session, paths)
    for checkout in recorder.checkouts:
        patterns = [glob for each in _of_others(checkout, session) for glob in each.globs]
        with suppress(Unavailable):
            _, paths = reserved_changes(
                checkout, session, patterns, [], [], seconds=recorder.seconds_for_git
            )
            pending.add(checkout, session, paths)


def handle(home: Home, recorder: Recorder, reply: Reply, cause: str) -> None:
    """Finish a hook around a tool call, after a failure."""
    if recorder.event.moment == "after_tool":
        _after_tool(recorder)
    elif not reply.decided:
        _before_tool(home, recorder, reply, cause)
