"""Checking in depth that the store is what its journals say."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import TypedDict

from treadle.agents import actors
from treadle.board import piles, replay
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import Unavailable
from treadle.mail import checks as mail_checks
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import marker, resolve
from treadle.remote.checkouts import is_afar
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import Database, marks

_MAX_PROBLEMS = 100


class Problem(TypedDict):
    project: str | None
    code: str
    message: str


class Rewritten(TypedDict):
    project: str
    event: int
    redaction: int


class Audit(TypedDict):
    ok: bool
    projects: int
    events: int
    tasks: int
    anchors: int
    problems: list[Problem]
    rewritten: list[Rewritten]


def other_copy(common: str, db: Database) -> str | None:
    """Where this clone last wrote, if that is the store that ours was restored from, or to."""
    last = marker.read(common).get(db.id, {}).get("store")
    return last if last in marker.elsewhere(common, db.location) else None


def split_stores(site: Site, db: Database) -> Iterator[Problem]:
    clones = {row["common"]: row["project"] for row in db.query("SELECT * FROM clones")}
    if checkout := site.checkout():
        clones.setdefault(checkout.common, None)
    for common, project in clones.items():
        if is_afar(common):
            continue
        for other in marker.elsewhere(common, db.location):
            if other == other_copy(common, db):
                continue  # trying out a backup is no fault, so only `health` mentions it
            message = (
                f"{common} also has a board in {other}, and agents on the two cannot see each "
                f"other. Use one store; to disown the other, delete {marker.path(common)} and "
                "run `treadle init`."
            )
            yield {"project": project, "code": "split_store", "message": message}


def _faults(
    db: Database, context: RequestContext, project: str, rewritten: list[Rewritten]
) -> Iterator[tuple[str, str]]:
    def note(event: journal.Event) -> None:
        by = event.amended_by or event.redacted_by or 0
        rewritten.append({"project": project, "event": event.seq, "redaction": by})

    place = resolve.by_id(db, project)
    if place is None:
        yield "project_missing", "It has events or tasks, but the project itself is gone."
        return
    try:
        workflow = Workflow.stored(place.workflow)
    except journal.UNREADABLE:
        yield "workflow_unreadable", "The store's copy of the workflow cannot be read."
        workflow = Workflow.stored(None)
    yield from journal.verify(db, project, note)
    yield from mail_checks.faults(db, project)
    found = replay.disagreements(
        Board(db, context, place, actors.unsaved(actors.OPERATOR), workflow)
    )
    # A wrong task would only be reported again, as a wrong count.
    yield from chain([first], found) if (first := next(found, None)) else piles.faults(db, project)


def _contents(
    db: Database, context: RequestContext, rewritten: list[Rewritten]
) -> Iterator[Problem]:
    for line in [] if context.limiting_token else db.damage():
        yield {"project": None, "code": "store_corrupt", "message": line}
    for project in db.column(
        "SELECT id FROM projects UNION SELECT project FROM events UNION SELECT project FROM tasks"
    ):
        for code, message in (
            _faults(db, context, project, rewritten) if context.covers(project) else ()
        ):
            yield {"project": str(project), "code": code, "message": message}


def _count(db: Database, context: RequestContext, table: str, column: str = "project") -> int:
    """It reads no row's project, which may be the very thing that is damaged."""
    token = context.limiting_token
    own = token.projects if token else None
    where = "" if own is None else f" WHERE {column} IN {marks(own)}"
    return int(db.value(f"SELECT COUNT(*) FROM {table}{where}", *own or ()))


@operation("site", "all", who="anyone", needs_project=False, in_run="refused")
def audit(site: Site) -> Audit:
    """Verify each journal against merges in git, tasks and mail against it, and the one store."""
    from treadle.runs import anchors  # `doctor` loads this module too

    db = site.existing_store()
    if site.project and (token := site.context.limiting_token):
        token.require(site.project)
    problems = [] if site.context.limiting_token else list(split_stores(site, db))
    anchored, unread = anchors.read(db, site.context)
    if (checkout := site.checkout()) and is_afar(checkout.root):
        theirs = anchors.of_caller(db, site.context, site.locate()[1].project, checkout)
        anchored = list({anchor["commit"]: anchor for anchor in theirs + anchored}.values())
    unread = [(project, message) for project, message in unread if site.context.covers(project)]
    problems += [
        {"project": p, "code": "anchors_unread", "message": message} for p, message in unread
    ]
    rewritten: list[Rewritten] = []
    with db.read():
        try:
            for project, message in islice(anchors.faults(db, anchored), _MAX_PROBLEMS):
                problems.append({"project": project, "code": "anchor_mismatch", "message": message})
            for problem in islice(_contents(db, site.context, rewritten), _MAX_PROBLEMS):
                problems.append(problem)
        except Unavailable as error:
            if error.code != "store_corrupt":
                raise
            problems.append({"project": None, "code": error.code, "message": error.message})
        return {
            "ok": not problems,
            "projects": _count(db, site.context, "projects", "id"),
            "events": _count(db, site.context, "events"),
            "tasks": _count(db, site.context, "tasks"),
            "anchors": len(anchored),
            "problems": problems,
            "rewritten": rewritten,
        }
