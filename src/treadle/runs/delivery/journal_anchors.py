"""Journal anchors: the trailers of a merge commit that record the journal's head.

Git history is outside the store, so `audit` can use them to detect a rewritten journal.
"""

import os
import re
from collections.abc import Iterator

from treadle.board.model import Board, task_id
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.projects.resolve import git_dir_for_key
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.runs.model import Run
from treadle.store import journal, moved_projects
from treadle.store.database import Database

_TRAILERS = (
    r"Treadle-Store: (?P<store>\w+)/(?P<project>\S+)\n"
    r"Treadle-Task: (?P<task>\S+)\n"
    r"Treadle-Run: (?P<run>\S+)\n"
    r"Treadle-Journal: (?P<seq>\d{1,15}):(?P<hash>\w+)$"
)
_MAX_ANCHORS_SENT = 2_000
Anchor = dict[str, str]
"""A merge's `commit`, and the values of its trailers."""


def merge_message(board: Board, run: Run) -> tuple[str, str]:
    """Return the subject and body of the run's merge commit.

    The caller then records the merge intent, whose transaction makes that journal head durable.
    """
    (head,) = board.db.query("SELECT head_seq, head_hash FROM projects WHERE id = ?", board.project)
    trailers = {
        "Store": f"{board.db.id}/{board.project}",
        "Task": task_id(run.task),
        "Run": run.id,
        "Journal": f"{head['head_seq']}:{head['head_hash']}",
    }
    body = "".join(f"Treadle-{name}: {value}\n" for name, value in trailers.items())
    prefix = "" if run.plan.reverts else f"Merge {task_id(run.task)}: "
    return prefix + run.plan.title, body


def parse_trailers(message: str) -> dict[str, str] | None:
    """Return the values of the trailers in a commit's message, if it has them all."""
    match = re.search(_TRAILERS, message.replace("\r\n", "\n"), re.M)
    return match.groupdict() if match else None


def former_stores(db: Database, project: str) -> list[str]:
    """Return the ids of the stores that the project has moved from.

    Its earlier merges name them.
    """
    try:
        moves = journal.select(db, project, "kind = ?", moved_projects.MOVE_EVENT)
        return [event.data["store"] for event in moves if event.data["store"].isalnum()]
    except journal.CORRUPT_ROW_ERRORS:
        return []  # the journal's own check reports it


def _search_history(repository: Repository, stores: list[str]) -> list[Anchor]:
    """Return the anchors that name one of these stores, newest first."""
    greps = [f"--grep=Treadle-Store: {store}/" for store in stores]
    options = ("--branches", "--remotes", "--fixed-strings", *greps)
    anchors = []
    output = repository.run_text("log", "--no-show-signature", *options, "-z", "--format=%H %B")
    for entry in output.split("\0"):
        if (trailers := parse_trailers(entry)) and trailers["store"] in stores:
            anchors.append({**trailers, "commit": entry.partition(" ")[0]})
    return anchors


def anchors_in(
    checkout: Checkout, stores: list[str], project: str
) -> list[tuple[str, str, int, str]]:
    """Return the commit, run, event and hash of the latest anchors in a checkout.

    Each hash also covers all earlier events.
    """
    anchors = _search_history(Repository(checkout.root), stores) if checkout.has_git else []
    in_project = [
        (a["commit"], a["run"], int(a["seq"]), a["hash"])
        for a in anchors
        if a["project"] == project
    ]
    return in_project[:_MAX_ANCHORS_SENT]


def read_from_client(
    db: Database, context: RequestContext, project: str, checkout: Checkout
) -> list[Anchor]:
    """Return the anchors in a remote client's clone, since a hub may have no clone."""
    anchors = context.client.call(
        anchors_in, checkout, [db.id, *former_stores(db, project)], project
    )
    return [
        {"project": project, "commit": commit, "run": run, "seq": str(seq), "hash": event_hash}
        for commit, run, seq, event_hash in anchors
        if 0 <= seq < 2**63
    ]


def _is_on_disk(main: str, common: str) -> bool:
    if checkouts.is_remote_path(common):
        return False
    return os.path.isdir(main) and os.path.isfile(os.path.join(git_dir_for_key(common), "HEAD"))


def read_local(db: Database, context: RequestContext) -> tuple[list[Anchor], list[tuple[str, str]]]:
    """Return this store's anchors in the clones on this machine, and each failure to read."""
    anchors, failures = {}, []
    for row in db.query("SELECT project, main, common FROM clones ORDER BY common"):
        if not (context.covers(row["project"]) and _is_on_disk(row["main"], row["common"])):
            continue
        former = former_stores(db, row["project"])
        try:
            in_clone = _search_history(Repository(row["main"]), [db.id, *former])
        except Unavailable as error:
            failures.append((row["project"], str(error)))
            continue
        for anchor in in_clone:
            is_ours = anchor["store"] == db.id or anchor["project"] == row["project"]
            if is_ours and context.covers(anchor["project"]):
                anchors[anchor["commit"]] = anchor
    return list(anchors.values()), failures


def find_mismatches(db: Database, anchors: list[Anchor]) -> Iterator[tuple[str, str]]:
    """Yield the project and a message for each anchor that does not match its journal."""
    for anchor in anchors:
        commit = anchor["commit"]
        project, seq = anchor["project"], int(anchor["seq"])
        event_hash = db.value("SELECT hash FROM events WHERE project = ? AND seq = ?", project, seq)
        if event_hash != anchor["hash"]:
            problem = "has another hash now" if event_hash else "is gone"
            yield (
                project,
                f"The merge {commit[:10]} of {anchor['run']} names event {seq}, which {problem}: "
                "the journal was rewritten, or restored from an older backup.",
            )
