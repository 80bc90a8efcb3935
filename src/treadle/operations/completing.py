"""The ids and names that a shell offers for a half-typed word. Nothing here writes to the store."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from treadle import files
from treadle.agents import actors, identity, rotations
from treadle.board import piles
from treadle.board.listing import drifted_statuses
from treadle.board.model import Board, Task
from treadle.board.workflow_source import Source
from treadle.errors import BadInput, TreadleError
from treadle.git.layout import config_path
from treadle.hosts import HOSTS
from treadle.mail import messages
from treadle.mail.mailboxes import Mailbox
from treadle.operations.site import Site
from treadle.oversight import access, petitions
from treadle.projects import resolve
from treadle.remote import binding
from treadle.store import open_store
from treadle.store.database import BRIEFLY, Database, marks

MOST = 100
_ENOUGH = MOST + 1
"""To know that there are more."""

Offer = tuple[str, str]
"""A word, and what it stands for. Both may be other people's text."""


class Onlooker(Site):
    def own_store(self, *, create: bool = False) -> Database | None:
        self._db = self._db or open_store(self.home, upgrade=False, patience=BRIEFLY)
        return self._db


def _starting(typed: str, offers: Iterable[Offer]) -> Iterator[Offer]:
    return (offer for offer in offers if offer[0].lower().startswith(typed.lower()))


def _spans(letter: str, typed: str) -> list[tuple[int, int]]:
    """The ranges of the numbers whose ids begin as typed, highest first. `12` names one."""
    if begun := re.fullmatch(rf"(?i){letter}?|{letter}-([0-9]{{0,9}})", typed):
        if not (digits := begun[1]):
            return [(0, 10**9)]
        widths = [n for n in range(9, 3, -1) if n >= len(digits) and (n == 4 or digits[0] != "0")]
        return [(int(digits.ljust(n, "0")), int(digits.ljust(n, "9"))) for n in widths]
    short = re.fullmatch(rf"(?i){letter}?([0-9]{{1,9}})", typed)
    return [(int(short[1]), int(short[1]))] if short else []


def _old_ids(board: Board, typed: str, sort: str) -> list[Offer]:
    """Those that imported tasks had, open ones first."""
    closed = board.workflow.terminal
    rows = board.db.query(
        "SELECT alias, num FROM aliases a JOIN tasks ON tasks.project = a.project AND num = a.task"
        f" WHERE a.project = ? AND SUBSTR(folded, 1, ?) = ? AND {sort}"
        f" ORDER BY status IN {marks(closed)}, LENGTH(alias), alias LIMIT ?",
        *(board.project, len(typed), typed.lower(), *closed, _ENOUGH),
    )
    tasks = {task.num: task for task in board.numbered([row["num"] for row in rows])}
    return [(row["alias"], _title(board, tasks[row["num"]])) for row in rows]


def _title(board: Board, task: Task) -> str:
    return f"({task.status}) " * board.is_closed(task) + task.title


def _tasks(board: Board, typed: str, sort: str = "1 = 1") -> Iterator[Offer]:
    """Those that are held, then the other open ones, then the closed; of each, the latest first."""
    if not "t-".startswith(typed.lower()):
        yield from _old_ids(board, typed, sort)
    spans, closed = _spans("T", typed), board.workflow.terminal
    held = [num for num in piles.claims(board) if any(low <= num <= high for low, high in spans)]
    for at in range(len(held), 0, -_ENOUGH):  # as many as are asked for, of perhaps thousands
        some = held[max(at - _ENOUGH, 0) : at]
        for task in board.select(f"num IN {marks(some)} AND {sort} ORDER BY num DESC", *some):
            yield task.id, task.title
    for test in ("NOT IN", "IN"):
        # `|| ''`: walk down the numbers, instead of sorting all that have the status.
        clause = f"num BETWEEN ? AND ? AND status || '' {test} {marks(closed)} AND {sort}"
        for span in spans:
            for task in board.select(
                f"{clause} ORDER BY num DESC LIMIT ?", *span, *closed, _ENOUGH
            ):
                yield task.id, _title(board, task)


def _runs(board: Board, typed: str) -> Iterator[Offer]:
    """A task's id names its latest run."""
    from treadle.board.gating import run_id

    if typed[:1] in ("T", "t"):
        yield from _tasks(
            board, typed, "num IN (SELECT task FROM runs WHERE project = tasks.project)"
        )
    for span in _spans("R", typed):
        for row in board.db.query(
            "SELECT r.num, state, title FROM runs r"
            " JOIN tasks t ON t.project = r.project AND t.num = r.task"
            " WHERE r.project = ? AND r.num BETWEEN ? AND ?"
            " ORDER BY ended_at IS NOT NULL, r.num DESC LIMIT ?",
            *(board.project, *span, _ENOUGH),
        ):
            yield run_id(row["num"]), f"({row['state']}) {row['title']}"


def _statuses(board: Board, typed: str) -> Iterable[Offer]:
    left_over = dict.fromkeys(drifted_statuses(board), "no longer in the workflow")
    return _starting(typed, (board.workflow.labels | left_over).items())


def _handles(board: Board, typed: str) -> Iterable[Offer]:
    """Whoever has worked here or holds a task, the last seen first."""
    found = actors.select(
        board.db,
        "SUBSTR(folded, 1, ?) = ? AND id IN (SELECT actor FROM mailboxes WHERE project = ?"
        " UNION SELECT assignee FROM tasks WHERE project = ? AND assignee IS NOT NULL)"
        " ORDER BY ended, seen_at DESC LIMIT ?",
        *(len(typed), typed.lower(), board.project, board.project, _ENOUGH),
    )
    return [(actor.handle, actor.host or "") for actor in found]


def _projects(board: Board, typed: str) -> Iterable[Offer]:
    return _starting(typed, ((project, "") for project in resolve.ids(board.db, board.context)))


def _addresses(board: Board, typed: str) -> Iterator[Offer]:
    yield from _starting(typed, ((f"project:{each}", "") for each, _ in _projects(board, "")))
    if typed[:1] in ("", "@"):
        known = [*_handles(board, typed[1:]), *_starting(typed[1:], [(actors.OPERATOR, "")])]
        yield from ((f"@{handle}", host) for handle, host in known)


def _labels(board: Board, typed: str) -> Iterable[Offer]:
    sql = (
        "SELECT DISTINCT label FROM labels WHERE project = ? AND SUBSTR(label, 1, ?) = ?"
        " ORDER BY label LIMIT ?"
    )
    return [(each, "") for each in board.db.column(sql, board.project, len(typed), typed, _ENOUGH)]


def _messages(board: Board, typed: str) -> Iterator[Offer]:
    """The caller's latest: unread, then read, then sent."""
    mailbox = Mailbox(board.db, board.project, board.actor)
    ids = [*mailbox.page(MOST, 0, read_too=False), *mailbox.page(MOST, 0, read_too=True)]
    ids += messages.sent(board, MOST, 0)[0]
    wanted = [each for each in dict.fromkeys(ids) if each.lower().startswith(typed.lower())]
    for message in messages.by_ids(board.db, wanted[:_ENOUGH]):
        yield message.id, f"{message.event.handle}: {message.subject or message.body}"


def _petitions(board: Board, typed: str, clause: str) -> Iterable[Offer]:
    found = petitions.select(board, clause)
    return _starting(typed, ((p.id, next(iter(p.event.texts.values()), "")) for p in found))


def _rotations(board: Board, typed: str) -> Iterable[Offer]:
    found = rotations.select(
        board.db, "r.project = ? ORDER BY num DESC LIMIT ?", board.project, MOST
    )
    return _starting(typed, ((r.id, f"({r.state}) {r.event.handle}") for r in found))


_IN_THE_STORE: dict[str, Callable[[Board, str], Iterable[Offer]]] = {
    "task": _tasks,
    "track": partial(_tasks, sort="band IS NOT NULL"),
    "run": _runs,
    "status": _statuses,
    "handle": _handles,
    "project": _projects,
    "address": _addresses,
    "label": _labels,
    "message": _messages,
    "petition": partial(_petitions, clause="state = 'open'"),
    "question": partial(_petitions, clause="state = 'open' AND p.kind = 'question'"),
    "effect": partial(_petitions, clause="state = 'open' AND p.kind = 'effect'"),
    "grant": partial(_petitions, clause="state = 'approved'"),
    "rotation": _rotations,
}


def _first(offers: Iterable[Offer]) -> list[Offer]:
    from treadle.operations.shapes import masked

    found: dict[str, str] = {}
    for word, meaning in offers:
        found.setdefault(word, meaning[:1000])
        if len(found) == _ENOUGH:
            break
    return [(word, masked(meaning)[:200]) for word, meaning in found.items()]


def in_the_store(site: Site, kind: str, typed: str) -> list[Offer]:
    """The caller is looked up, and is neither enrolled nor seen to be alive."""
    if kind not in _IN_THE_STORE:
        raise BadInput("invalid_argument", f"{kind!r} cannot be completed.", "Upgrade the hub.")
    db, place = site.locate()
    with db.read():
        actor = identity.recognise(db, site.context, site.handle)
        if not access.lets_in(db, place, site.context, actor):
            return []
        can_open = bool(place.checkout and site.context.client.can_open(place.checkout.root))
        workflow = Source(place, reads_files=can_open).workflow() if kind == "status" else None
        return _first(_IN_THE_STORE[kind](Board(db, site.context, place, actor, workflow), typed))


def _of_project(site: Site, kind: str, typed: str) -> list[Offer]:
    if (link := site.link()) is None:
        return in_the_store(site, kind, typed)
    link.wire.hurry()
    request = {"kind": kind, "typed": typed, "handle": site.handle}
    sent = link.send("/forward/v1/complete", request, site.folder, site.checkout(), forgiving=True)
    return [(str(word), str(meaning)) for word, meaning in islice(sent, _ENOUGH)]


def _lanes(site: Site) -> Iterator[str]:
    from treadle.hosts.headless import LANES
    from treadle.runs import settings

    checkout = site.checkout()
    for path in [*([config_path(checkout.main())] if checkout else []), site.home.config]:
        yield from settings.tables(files.read_settings(path), path).get("lanes", ())
    yield from LANES


def _all_projects(site: Site, typed: str) -> Iterator[str]:
    """They are of use outside a project too."""
    yield from binding.projects(site.home)
    with suppress(TreadleError):
        db = site.own_store()
        yield from resolve.ids(db, site.context) if db else ()
    with suppress(TreadleError):
        yield from dict(_of_project(site, "project", typed))


def offers(site: Onlooker, kind: str, typed: str) -> list[Offer]:
    """The likeliest first, and one more than `MOST` if there are more."""
    on_this_machine: dict[str, Callable[[], Iterable[str]]] = {
        "host": lambda: HOSTS,
        "connection": lambda: [*HOSTS, "git"],
        "lane": lambda: _lanes(site),
        "project": lambda: _all_projects(site, typed),
    }
    if kind in on_this_machine:
        return _first(_starting(typed, ((name, "") for name in on_this_machine[kind]())))
    return _of_project(site, kind, typed)
