"""The notifier's work: announce each new waiting item once, and a stop of `work`."""

import time
from contextlib import closing, suppress
from urllib.parse import quote

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board, task_number
from treadle.errors import TreadleError
from treadle.git.forge import origin_address
from treadle.home import Home
from treadle.operations.notify import delivery, waits
from treadle.operations.notify.notification import Notification, to_title
from treadle.operations.notify.settings import COMMAND, NotifySettings
from treadle.operations.notify.waits import OperatorReader, Wait
from treadle.processes import notifier
from treadle.remote import binding
from treadle.remote.hub_files import HubFiles
from treadle.store import journal, reconnecting
from treadle.store.idempotency import KeyedRequest

MAX_SEPARATE = 10
"""More new items than this at once, as after an import, make one notification."""
WORKER_START_SECONDS = 20
"""How long a queued run may be without a worker before it counts as waiting."""


def _project_url(home: Home, settings: NotifySettings, project: str, board: Board | None) -> str:
    """Return the project's page on the dashboard, or "" if no hub is known."""
    login = binding.read_marker(board.location.checkout) if board else None
    running = HubFiles(home).find_running()
    hub = settings.dashboard or (login and login[0]) or (running and running.origin)
    return f"{hub.rstrip('/')}/p/{quote(project, safe='')}" if hub else ""


def _item_path(wait: Wait) -> str:
    kind, name = wait.item["kind"], wait.item["id"]
    if wait.repository:
        return f"/runs/{name}"
    if kind == "mail":
        return f"/mail/{name}"
    return f"?task={name}" if name.startswith("T-") and task_number(name) else ""


def _pull_request_url(board: Board, wait: Wait) -> str | None:
    sql = "SELECT MAX(origin) FROM clones WHERE project = ? AND repository = ?"
    repository = wait.repository or board.location.repository
    origin = wait.pr and board.db.value(sql, board.project, repository)
    address = origin and origin_address.from_url(f"ssh://{origin}")
    return f"https://{'/'.join(address)}/pull/{wait.pr}" if address else None


def _describe(board: Board, url: str, new: list[Wait]) -> list[Notification]:
    project = board.project
    if len(new) > MAX_SEPARATE:
        title = f"{len(new):,} more items wait for you."
        return [Notification("waiting", project, None, None, title, "treadle waiting", url or None)]
    return [
        Notification(
            "waiting",
            project,
            wait.item["kind"],
            wait.item["id"],
            to_title(wait.item["text"]),
            wait.item["next"],
            url + _item_path(wait) if url else None,
            _pull_request_url(board, wait),
        )
        for wait in new
    ]


def _take_unsent(board: Board, recipient: str, due: list[Wait]) -> list[Wait]:
    """Mark the waits as sent to this recipient, and return those that were not so marked.

    The marks are idempotency keys, so every process on every machine of the store shares them.
    """
    db, project = board.db, board.project
    scope = f"notify {journal.digest(db.id, recipient)[:16]}"
    marks = [(KeyedRequest(db, project, OPERATOR, scope, wait.key, None), wait) for wait in due]
    if marks := [(mark, wait) for mark, wait in marks if not mark.earlier_result()]:
        with db.write(project):
            marks = [(mark, wait) for mark, wait in marks if not mark.earlier_result()]
            for mark, _ in marks:
                mark.remember(True, None)
    return [wait for _, wait in marks]


def _send(home: Home, settings: NotifySettings, destination: str, what: Notification) -> None:
    if failure := delivery.send(home, settings, destination, what):
        about = " ".join(filter(None, [what.project, what.id or what.event]))
        notifier.record_failure(home, f"{failure} It was called for {about}.")


def _announce(board: Board, settings: NotifySettings, due: list[Wait]) -> None:
    home = board.home
    url = _project_url(home, settings, board.project, board)
    for destination in settings.destinations:
        # A webhook is one recipient wherever it is set. A command is one on each machine.
        recipient = binding.machine_id(home) if destination == COMMAND else settings.webhook
        for notification in _describe(board, url, _take_unsent(board, recipient, due)):
            _send(home, settings, destination, notification)


def announce_new_items(home: Home, settings: NotifySettings, project: str) -> None:
    """Announce what has started to wait since the settings were saved, and is not announced yet."""
    with closing(reconnecting.connect(home)) as db:
        reader, deadline = OperatorReader(home, db, project), None
        first_seen: set[str] = set()
        while True:
            found = waits.list_waits(reader, settings.saved_at)
            starting = {wait.key for wait in found if wait.may_be_starting}
            if deadline is None:  # runs that are queued later have a notifier of their own
                deadline, first_seen = time.monotonic() + WORKER_START_SECONDS, starting
            is_late = time.monotonic() >= deadline
            held_back = starting - first_seen if is_late else starting
            _announce(reader.board, settings, [w for w in found if w.key not in held_back])
            if is_late or not starting & first_seen:
                return
            time.sleep(2)


def announce_stop(
    home: Home, settings: NotifySettings, project: str, reason: str, detail: str
) -> None:
    """Announce that `work` has stopped, even if that is because the store cannot be reached."""
    url = _project_url(home, settings, project, None)
    with suppress(TreadleError), closing(reconnecting.connect(home)) as db:
        url = _project_url(home, settings, project, OperatorReader(home, db, project).board)
    title = to_title(f"`work` stopped ({reason}). {detail}".replace("`", ""))
    stop = Notification("work_stopped", project, reason, None, title, "treadle digest", url or None)
    for destination in settings.destinations:
        _send(home, settings, destination, stop)
