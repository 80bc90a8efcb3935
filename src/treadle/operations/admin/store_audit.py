"""The `audit` operation: a full check of the store against its journals."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import TypedDict

from treadle.agents import actors
from treadle.board import readiness_index, task_audit
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import Unavailable
from treadle.mail import message_audit
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.projects import marker, resolve
from treadle.remote.checkouts import is_remote_path
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import Database, placeholders

_MAX_PROBLEMS = 100


class AuditProblem(TypedDict):
    """An inconsistency that the audit found."""

    project: str | None
    code: str
    message: str


class RewrittenEvent(TypedDict):
    """A journal event that a redaction rewrote."""

    project: str
    event: int
    redaction: int


class AuditResult(TypedDict):
    """The result of `audit`."""

    ok: bool
    projects: int
    events: int
    tasks: int
    anchors: int
    problems: list[AuditProblem]
    rewritten: list[RewrittenEvent]


def find_other_copy(common: str, db: Database) -> str | None:
    """Return the store that this clone last wrote to, if it is a copy of this one.

    One of the two was then restored from a backup of the other.
    """
    last = marker.read(common).get(db.id, {}).get("store")
    return last if last in marker.other_stores(common, db.location) else None


def find_split_stores(executor: Executor, db: Database) -> Iterator[AuditProblem]:
    """Yield a problem for each clone that also has a board in another store."""
    clones = {row["common"]: row["project"] for row in db.query("SELECT * FROM clones")}
    if checkout := executor.checkout():
        clones.setdefault(checkout.common_dir, None)
    for common, project in clones.items():
        if is_remote_path(common):
            continue
        for other in marker.other_stores(common, db.location):
            if other == find_other_copy(common, db):
                continue  # trying a backup is not an error; only `health` mentions it
            message = (
                f"{common} also has a board in {other}, and agents on the two cannot see each "
                f"other. Use one store; to disown the other, delete {marker.path(common)} and "
                "run `treadle init`."
            )
            yield {"project": project, "code": "split_store", "message": message}


def _project_problems(
    db: Database, context: RequestContext, project: str, rewritten: list[RewrittenEvent]
) -> Iterator[tuple[str, str]]:
    """Yield the code and message of each problem in one project."""

    def record_rewrite(event: journal.Event) -> None:
        by = event.amended_by or event.redacted_by or 0
        rewritten.append({"project": project, "event": event.seq, "redaction": by})

    location = resolve.by_id(db, project)
    if location is None:
        yield "project_missing", "It has events or tasks, but the project itself is gone."
        return
    try:
        workflow = Workflow.from_json(location.workflow)
    except journal.CORRUPT_ROW_ERRORS:
        yield "workflow_unreadable", "The store's copy of the workflow cannot be read."
        workflow = Workflow.from_json(None)
    yield from journal.verify(db, project, record_rewrite)
    yield from message_audit.find_problems(db, project)
    task_problems = task_audit.find_problems(
        Board(db, context, location, actors.unsaved(actors.OPERATOR), workflow)
    )
    # Skip the readiness index if a task is wrong: it would report the same problem again.
    first = next(task_problems, None)
    yield from chain([first], task_problems) if first else readiness_index.verify(db, project)


def _store_problems(
    db: Database, context: RequestContext, rewritten: list[RewrittenEvent]
) -> Iterator[AuditProblem]:
    for line in [] if context.limiting_token else db.check_integrity():
        yield {"project": None, "code": "store_corrupt", "message": line}
    for project in db.column(
        "SELECT id FROM projects UNION SELECT project FROM events UNION SELECT project FROM tasks"
    ):
        if context.covers(project):
            for code, message in _project_problems(db, context, project, rewritten):
                yield {"project": str(project), "code": code, "message": message}


def _count_rows(db: Database, context: RequestContext, table: str, column: str = "project") -> int:
    """Count the rows that the caller may see.

    It reads no row's project, which may be the very thing that is damaged.
    """
    token = context.limiting_token
    projects = token.projects if token else None
    where = "" if projects is None else f" WHERE {column} IN {placeholders(projects)}"
    return int(db.value(f"SELECT COUNT(*) FROM {table}{where}", *projects or ()))


@operation("custom", "all", who="anyone", needs_project=False, in_run="refused")
def audit(executor: Executor) -> AuditResult:
    """Verify each journal against merges in git, tasks and mail against it, and the one store."""

    from treadle.runs.delivery import journal_anchors  # `log` and `doctor` load this module too

    db = executor.require_store()
    if executor.project and (token := executor.context.limiting_token):
        token.require_project(executor.project)
    problems = [] if executor.context.limiting_token else list(find_split_stores(executor, db))
    anchored, unread = journal_anchors.read_local(db, executor.context)
    if (checkout := executor.checkout()) and is_remote_path(checkout.root):
        client_anchors = journal_anchors.read_from_client(
            db, executor.context, executor.locate()[1].project, checkout
        )
        anchored = list({anchor["commit"]: anchor for anchor in client_anchors + anchored}.values())
    unread = [(project, message) for project, message in unread if executor.context.covers(project)]
    problems += [
        {"project": p, "code": "anchors_unread", "message": message} for p, message in unread
    ]
    rewritten: list[RewrittenEvent] = []
    with db.read():
        try:
            for project, message in islice(
                journal_anchors.find_mismatches(db, anchored), _MAX_PROBLEMS
            ):
                problems.append({"project": project, "code": "anchor_mismatch", "message": message})
            for problem in islice(_store_problems(db, executor.context, rewritten), _MAX_PROBLEMS):
                problems.append(problem)
        except Unavailable as error:
            if error.code != "store_corrupt":
                raise
            problems.append({"project": None, "code": error.code, "message": error.message})
        return {
            "ok": not problems,
            "projects": _count_rows(db, executor.context, "projects", "id"),
            "events": _count_rows(db, executor.context, "events"),
            "tasks": _count_rows(db, executor.context, "tasks"),
            "anchors": len(anchored),
            "problems": problems,
            "rewritten": rewritten,
        }
