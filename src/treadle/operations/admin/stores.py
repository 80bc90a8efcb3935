"""Operations on the store as a whole: `init`, `log`, `backup` and `restore`."""

import os
from contextlib import ExitStack, closing
from typing import Annotated, Any, TypedDict

from treadle import store
from treadle.agents import identity
from treadle.agents.actors import OPERATOR
from treadle.board import readiness_index
from treadle.board.model import Board, task_id
from treadle.errors import BadInput, NotFound, Refused
from treadle.git import layout
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.core.locator import no_store_error
from treadle.projects import config, homes, marker, register, resolve
from treadle.store import backup as backups
from treadle.store import journal
from treadle.store.database import VERSION, WHOLE_STORE, Database
from treadle.util.text import iso_timestamp, map_strings

FilePath = Annotated[str, a.Text(4096)]


class InitResult(TypedDict):
    """The result of `init`."""

    id: str
    created: bool
    repository: str
    store: str
    other_stores: list[str]


class EventResponse(TypedDict):
    """An event of the journal, as `log` returns it."""

    seq: int
    at: str
    by: str
    token: str | None
    kind: str
    task: str | None
    data: dict[str, Any]
    texts: dict[str, str]
    hash: str


class CopyResult(TypedDict):
    """What the results of `backup` and `restore` have in common."""

    path: str
    store: str
    projects: list[str]
    files: int


class BackupResult(CopyResult):
    """The result of `backup`."""

    warnings: list[str]


class KeptFile(TypedDict):
    """A file that `restore` did not replace, and where it put the backup's version."""

    path: str | None
    backed_up: str


class RestoreResult(CopyResult):
    """The result of `restore`."""

    kept: list[KeptFile]


def _wanted_id(executor: Executor, id: str | None) -> str | None:
    wanted = id or executor.project
    if wanted is not None:
        config.validate_id(wanted)
    return wanted


def _init_on_hub(executor: Executor, id: str | None) -> InitResult:
    """Run `init` on a hub.

    Any token of a project may add a clone to it. Only an operator's creates the project.
    """
    executor.project = _wanted_id(executor, id)
    db, checkout, created = executor.require_store(), executor.checkout(), False
    try:
        executor.locate()
    except NotFound as error:
        project = str(error.details["project"])
        actor = identity.identify(
            db, executor.context, executor.handle, executor.tool_call, writes=True
        )
        if actor.kind != OPERATOR:
            raise
        with db.write(WHOLE_STORE):
            if created := resolve.by_id(db, project) is None:
                repository = checkout.name() if checkout else project
                register.create(db, project, repository, actor.as_author(executor.context))
    board = executor.board
    executor.publish_workflow()
    return {
        "id": board.project,
        "created": created,
        "repository": board.location.repository,
        "store": "the hub's",
        "other_stores": [],
    }


@operation("custom", reach="both", who="anyone", needs_project=False, at_hub=_init_on_hub)
def init(executor: Executor, id: Annotated[str | None, a.NAME] = None) -> InitResult:
    """Make this repository a project, or add it to the project `id`. Repeating it is harmless."""
    wanted = _wanted_id(executor, id)
    if hub_client := executor.hub_client():
        binding = hub_client.binding
        if not binding.covers_folder:
            message = f"{wanted} is a project for the hub at {binding.url}."
            hint = f"Run `treadle hub login {binding.url} --project {wanted}`."
            raise Refused("not_logged_in", message, hint)
        if binding.project not in (None, wanted or binding.project):
            message = f"This repository belongs to {binding.project} at {binding.url}."
            raise Refused("already_initialised", message, "Run `treadle hub logout` first.")
        return {**executor.forward(init, {"id": wanted}), "store": binding.url}
    # So a submodule can be made a project.
    innermost = layout.find_checkout(executor.folder, executor.home.folder)
    checkout = innermost or register.start_without_git(executor.folder, wanted)
    db = executor.require_store(create=True)
    actor = identity.identify(
        db, executor.context, executor.handle, executor.tool_call, writes=True
    )
    location, created = register.init(
        db, checkout, executor.context, wanted, actor.as_author(executor.context)
    )
    homes.record(db, location.project, executor.home)
    return {
        "id": location.project,
        "created": created,
        "repository": location.repository,
        "store": db.location,
        "other_stores": marker.other_stores(checkout.common_dir, db.location),
    }


@operation("read", "all")
def log(
    board: Board,
    *,
    task: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[EventResponse]:
    """The project's journal, newest first."""
    db, project = board.db, board.project
    if task is None:
        total = db.value("SELECT head_seq FROM projects WHERE id = ?", project)
        events = journal.select(
            db, project, "seq <= ? ORDER BY seq DESC LIMIT ?", total - offset, limit
        )
    else:
        events = journal.task_events(db, project, board.get(task).num)[::-1]
        total, events = len(events), events[offset : offset + limit]
    items: list[EventResponse] = [
        {
            "seq": event.seq,
            "at": iso_timestamp(event.at),
            "by": event.handle,
            "token": event.token,
            "kind": event.kind,
            "task": task_id(event.task) if event.task else None,
            "data": map_strings(event.data, responses.mask),
            "texts": {name: responses.mask(text) for name, text in event.texts.items()},
            "hash": event.hash,
        }
        for event in events
    ]
    return {"items": items, "total": total}


def _build_copy_result(
    path: str, executor: Executor, db: Database | None, files: int
) -> CopyResult:
    projects = db.column("SELECT id FROM projects ORDER BY number") if db else []
    location = db.location if db else executor.home.database
    return {"path": path, "store": location, "projects": projects, "files": files}


@operation("custom", reach="machine", who="anyone", needs_project=False)
def backup(executor: Executor, path: FilePath) -> BackupResult:
    """Copy the store, memory, personal settings and runs' logs to a new file, while agents work."""
    from treadle.operations.admin.backup_files import FileCollector

    path = executor.resolve_path(path)
    if not (executor.home.database_url or executor.home.broker) and executor.hub_client():
        executor.store()  # refuses: this machine's store is not the one that holds the project
    with ExitStack() as stack:
        # In whatever format it is: an upgrade would need room on its own disk.
        if db := store.connect(executor.home, create=False):
            stack.callback(db.close)
            db.read_identity()
        db = db if db and db.version else None
        if db is None and not any(FileCollector(executor.home, None)):
            raise no_store_error()
        if os.path.isdir(path):
            path = os.path.join(path, backups.dated_name(db.version if db else VERSION))
        if os.path.lexists(path):
            raise Refused(
                "file_exists", f"{path} already exists.", "Choose a new name, or remove it first."
            )
        if not os.path.isdir(os.path.dirname(path)):
            raise BadInput(
                "no_such_folder", f"{os.path.dirname(path)} does not exist.", "Create it first."
            )
        backups.write_backup(db, path, collector := FileCollector(executor.home, db))
        return {
            **_build_copy_result(path, executor, db, collector.count),
            "warnings": collector.warnings,
        }


@operation("custom", reach="machine", who="anyone", needs_project=False)
def restore(
    executor: Executor,
    path: FilePath,
    *,
    files_only: Annotated[bool, "only memory, settings and logs; leave the store alone"] = False,
) -> RestoreResult:
    """Fill an empty store, on either engine, from a backup, and put back its missing files."""
    from treadle.operations.admin import backup_files

    executor.home.require_outside_run("restore a backup")
    path = executor.resolve_path(path)
    with closing(backups.open_backup(path)) as source, ExitStack() as stack:
        backup_files.require_valid_names(backups.file_names(source))
        if target := None if files_only else store.connect(executor.home, create=True):
            stack.callback(target.close)
            backups.require_empty(target)
        restorer = backup_files.FileRestorer(executor.home, source)
        for file in backups.read_files(source):  # first, so that one cut short can be repeated
            restorer.restore_file(file)
        if target:
            backups.restore(source, target)
    executor.close()
    db = None if files_only else executor.machine_store()
    copied = _build_copy_result(path, executor, db, restorer.count)
    if db:
        for project in copied["projects"]:
            with db.write(project):
                readiness_index.rebuild(db, project)
    kept: list[KeptFile] = [
        {"path": own, "backed_up": backup_copy} for own, backup_copy in restorer.kept
    ]
    return {**copied, "kept": kept}
