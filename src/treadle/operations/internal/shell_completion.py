"""Shell completion: the ids and names for a partly typed word. It writes nothing."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from treadle.agents import actors, identity, rotations
from treadle.approvals import access, operator_requests
from treadle.board import readiness_index
from treadle.board.completion_rules import run_id
from treadle.board.listing import undeclared_statuses
from treadle.board.model import Board, Task
from treadle.board.workflow_loader import WorkflowLoader
from treadle.errors import BadInput, TreadleError
from treadle.git.layout import config_path
from treadle.hosts import HOSTS
from treadle.mail import messages
from treadle.mail.mailboxes import Mailbox
from treadle.operations.core.executor import Executor
from treadle.operations.core.responses import mask
from treadle.projects import resolve
from treadle.remote import binding
from treadle.store import open_store
from treadle.store.database import SHORT_TIMEOUT, Database, placeholders
from treadle.util import files

MAX_CANDIDATES = 100
_QUERY_LIMIT = MAX_CANDIDATES + 1
"""One more than is shown, to detect that there are more."""

Candidate = tuple[str, str]
"""A word and its description. Both may be other people's text."""


class CompletionExecutor(Executor):
    """An executor that never creates or upgrades the store, and has a short lock timeout."""

    def machine_store(self, *, create: bool = False) -> Database | None:
        self._db = self._db or open_store(self.home, upgrade=False, timeout=SHORT_TIMEOUT)
        return self._db


def _with_prefix(typed: str, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    return (item for item in candidates if item[0].lower().startswith(typed.lower()))


def _number_ranges(letter: str, typed: str) -> list[tuple[int, int]]:
    """Return the ranges of numbers whose ids begin as typed, highest first.

    A bare number, such as `12`, names exactly one.
    """
    if match := re.fullmatch(rf"(?i){letter}?|{letter}-([0-9]{{0,9}})", typed):
        if not (digits := match[1]):
            return [(0, 10**9)]
        widths = [n for n in range(9, 3, -1) if n >= len(digits) and (n == 4 or digits[0] != "0")]
        return [(int(digits.ljust(n, "0")), int(digits.ljust(n, "9"))) for n in widths]
    short = re.fullmatch(rf"(?i){letter}?([0-9]{{1,9}})", typed)
    return [(int(short[1]), int(short[1]))] if short else []


def _aliases(board: Board, typed: str, condition: str) -> list[Candidate]:
    """Complete the ids that imported tasks had, open tasks first."""
    closed = board.workflow.terminal
    rows = board.db.query(
        "SELECT alias, num FROM aliases a JOIN tasks ON tasks.project = a.project AND num = a.task"
        f" WHERE a.project = ? AND SUBSTR(folded, 1, ?) = ? AND {condition}"
        f" ORDER BY status IN {placeholders(closed)}, LENGTH(alias), alias LIMIT ?",
        *(board.project, len(typed), typed.lower(), *closed, _QUERY_LIMIT),
    )
    tasks = {task.num: task for task in board.get_many([row["num"] for row in rows])}
    return [(row["alias"], _title(board, tasks[row["num"]])) for row in rows]


def _title(board: Board, task: Task) -> str:
    return f"({task.status}) " * board.is_closed(task) + task.title


def _tasks(board: Board, typed: str, condition: str = "1 = 1") -> Iterator[Candidate]:
    """Complete task ids: held, then other open, then closed, each group newest first."""
    if not "t-".startswith(typed.lower()):
        yield from _aliases(board, typed, condition)
    spans, closed = _number_ranges("T", typed), board.workflow.terminal
    held = [
        num
        for num in readiness_index.holders_by_task(board)
        if any(low <= num <= high for low, high in spans)
    ]
    for end in range(len(held), 0, -_QUERY_LIMIT):  # in batches, as there may be thousands
        batch = held[max(end - _QUERY_LIMIT, 0) : end]
        for task in board.select(
            f"num IN {placeholders(batch)} AND {condition} ORDER BY num DESC", *batch
        ):
            yield task.id, task.title
    for test in ("NOT IN", "IN"):
        # `|| ''` disables the status index, so the query scans by number and needs no sort.
        clause = (
            f"num BETWEEN ? AND ? AND status || '' {test} {placeholders(closed)} AND {condition}"
        )
        for span in spans:
            for task in board.select(
                f"{clause} ORDER BY num DESC LIMIT ?", *span, *closed, _QUERY_LIMIT
            ):
                yield task.id, _title(board, task)


def _runs(board: Board, typed: str) -> Iterator[Candidate]:
    """Complete run ids, and the ids of tasks with runs, which name their latest run."""
    if typed[:1] in ("T", "t"):
        yield from _tasks(
            board, typed, "num IN (SELECT task FROM runs WHERE project = tasks.project)"
        )
    for span in _number_ranges("R", typed):
        for row in board.db.query(
            "SELECT r.num, state, title FROM runs r"
            " JOIN tasks t ON t.project = r.project AND t.num = r.task"
            " WHERE r.project = ? AND r.num BETWEEN ? AND ?"
            " ORDER BY ended_at IS NOT NULL, r.num DESC LIMIT ?",
            *(board.project, *span, _QUERY_LIMIT),
        ):
            yield run_id(row["num"]), f"({row['state']}) {row['title']}"


def _statuses(board: Board, typed: str) -> Iterable[Candidate]:
    undeclared = dict.fromkeys(undeclared_statuses(board), "no longer in the workflow")
    return _with_prefix(typed, (board.workflow.labels | undeclared).items())


def _handles(board: Board, typed: str) -> Iterable[Candidate]:
    """Complete the handles that have worked here or hold a task, the last seen first."""
    matches = actors.select(
        board.db,
        "SUBSTR(folded, 1, ?) = ? AND id IN (SELECT actor FROM mailboxes WHERE project = ?"
        " UNION SELECT assignee FROM tasks WHERE project = ? AND assignee IS NOT NULL)"
        " ORDER BY ended, seen_at DESC LIMIT ?",
        *(len(typed), typed.lower(), board.project, board.project, _QUERY_LIMIT),
    )
    return [(actor.handle, actor.host or "") for actor in matches]


def _projects(board: Board, typed: str) -> Iterable[Candidate]:
    return _with_prefix(
        typed, ((project, "") for project in resolve.visible_ids(board.db, board.context))
    )


def _addresses(board: Board, typed: str) -> Iterator[Candidate]:
    yield from _with_prefix(typed, ((f"project:{id}", "") for id, _ in _projects(board, "")))
    if typed[:1] in ("", "@"):
        handles = [*_handles(board, typed[1:]), *_with_prefix(typed[1:], [(actors.OPERATOR, "")])]
        yield from ((f"@{handle}", host) for handle, host in handles)


def _labels(board: Board, typed: str) -> Iterable[Candidate]:
    sql = (
        "SELECT DISTINCT label FROM labels WHERE project = ? AND SUBSTR(label, 1, ?) = ?"
        " ORDER BY label LIMIT ?"
    )
    return [
        (name, "") for name in board.db.column(sql, board.project, len(typed), typed, _QUERY_LIMIT)
    ]


def _messages(board: Board, typed: str) -> Iterator[Candidate]:
    """Complete the ids of the caller's latest messages: unread, then read, then sent."""
    mailbox = Mailbox(board.db, board.project, board.actor)
    ids = [
        *mailbox.page(MAX_CANDIDATES, 0, include_read=False),
        *mailbox.page(MAX_CANDIDATES, 0, include_read=True),
    ]
    ids += messages.sent_page(board, MAX_CANDIDATES, 0)[0]
    wanted = [id for id in dict.fromkeys(ids) if id.lower().startswith(typed.lower())]
    for message in messages.by_ids(board.db, wanted[:_QUERY_LIMIT]):
        yield message.id, f"{message.event.handle}: {message.subject or message.body}"


def _operator_requests(board: Board, typed: str, clause: str) -> Iterable[Candidate]:
    requests = operator_requests.select(board, clause)
    return _with_prefix(typed, ((r.id, next(iter(r.event.texts.values()), "")) for r in requests))


def _rotations(board: Board, typed: str) -> Iterable[Candidate]:
    latest = rotations.select(
        board.db, "r.project = ? ORDER BY num DESC LIMIT ?", board.project, MAX_CANDIDATES
    )
    return _with_prefix(typed, ((r.id, f"({r.state}) {r.event.handle}") for r in latest))


_STORE_COMPLETERS: dict[str, Callable[[Board, str], Iterable[Candidate]]] = {
    "task": _tasks,
    "track": partial(_tasks, condition="band IS NOT NULL"),
    "run": _runs,
    "status": _statuses,
    "handle": _handles,
    "project": _projects,
    "address": _addresses,
    "label": _labels,
    "message": _messages,
    "petition": partial(_operator_requests, clause="state = 'open'"),
    "question": partial(_operator_requests, clause="state = 'open' AND p.kind = 'question'"),
    "effect": partial(_operator_requests, clause="state = 'open' AND p.kind = 'effect'"),
    "grant": partial(_operator_requests, clause="state = 'approved'"),
    "rotation": _rotations,
}


def _limit_and_mask(candidates: Iterable[Candidate]) -> list[Candidate]:
    unique: dict[str, str] = {}
    for word, description in candidates:
        unique.setdefault(word, description[:1000])
        if len(unique) == _QUERY_LIMIT:
            break
    return [(word, mask(description)[:200]) for word, description in unique.items()]


def complete_from_store(executor: Executor, kind: str, typed: str) -> list[Candidate]:
    """Complete a word from the store, without registering the caller or renewing its lease."""
    if kind not in _STORE_COMPLETERS:
        raise BadInput("invalid_argument", f"{kind!r} cannot be completed.", "Upgrade the hub.")
    db, location = executor.locate()
    with db.read():
        actor = identity.identify_read_only(db, executor.context, executor.handle)
        if not access.is_allowed(db, location, executor.context, actor):
            return []
        can_open = bool(
            location.checkout and executor.context.client.can_open(location.checkout.root)
        )
        workflow = (
            WorkflowLoader(location, reads_files=can_open).workflow() if kind == "status" else None
        )
        return _limit_and_mask(
            _STORE_COMPLETERS[kind](Board(db, executor.context, location, actor, workflow), typed)
        )


def _complete_in_project(executor: Executor, kind: str, typed: str) -> list[Candidate]:
    if (hub_client := executor.hub_client()) is None:
        return complete_from_store(executor, kind, typed)
    hub_client.transport.disable_backoff()
    request = {"kind": kind, "typed": typed, "handle": executor.handle}
    response = hub_client.send(
        "/forward/v1/complete", request, executor.folder, executor.checkout(), forgiving=True
    )
    return [(str(word), str(description)) for word, description in islice(response, _QUERY_LIMIT)]


def _lanes(executor: Executor) -> Iterator[str]:
    from treadle.hosts.headless import LANES  # slow to load, for each press of Tab
    from treadle.runs import settings

    checkout = executor.checkout()
    for path in [*([config_path(checkout.main_root())] if checkout else []), executor.home.config]:
        yield from settings.read_tables(files.read_settings(path), path).get("lanes", ())
    yield from LANES


def _all_projects(executor: Executor, typed: str) -> Iterator[str]:
    """Yield the ids of all known projects. It works outside a project too."""
    yield from binding.logged_in_projects(executor.home)
    with suppress(TreadleError):
        db = executor.machine_store()
        yield from resolve.visible_ids(db, executor.context) if db else ()
    with suppress(TreadleError):
        yield from dict(_complete_in_project(executor, "project", typed))


def complete(executor: CompletionExecutor, kind: str, typed: str) -> list[Candidate]:
    """Return the candidates, likeliest first. One beyond `MAX_CANDIDATES` marks that more exist."""
    local_completers: dict[str, Callable[[], Iterable[str]]] = {
        "host": lambda: HOSTS,
        "connection": lambda: [*HOSTS, "git"],
        "lane": lambda: _lanes(executor),
        "project": lambda: _all_projects(executor, typed),
    }
    if kind in local_completers:
        return _limit_and_mask(
            _with_prefix(typed, ((name, "") for name in local_completers[kind]()))
        )
    return _complete_in_project(executor, kind, typed)
