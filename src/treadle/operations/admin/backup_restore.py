"""Operations that back up the store and the user's files, and restore them."""

import os
from contextlib import ExitStack, closing
from typing import Annotated, TypedDict

from treadle import store
from treadle.agents.actors import OPERATOR
from treadle.board import fields, readiness_index
from treadle.errors import BadInput, Refused
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.core.locator import no_store_error
from treadle.store import backup as backups
from treadle.store.database import VERSION, Database

FilePath = Annotated[str, a.Text(4096)]
_FIRST_VERSION_WITH_CHECKS = 10


class CopyResult(TypedDict):
    """The fields that the results of `backup` and `restore` share."""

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


def _build_copy_result(
    path: str, executor: Executor, db: Database | None, files: int
) -> CopyResult:
    projects = db.column("SELECT id FROM projects ORDER BY number") if db else []
    location = db.location if db else executor.home.database
    return {"path": path, "store": location, "projects": projects, "files": files}


def _require_operator_for(executor: Executor, db: Database, field: fields.Field, act: str) -> None:
    """Refuse an agent if a task in this store or backup has commands in this field."""
    sql = f"SELECT 1 FROM tasks WHERE {field.column} IS NOT NULL LIMIT 1"
    has_commands = db.version >= _FIRST_VERSION_WITH_CHECKS and db.value(sql)
    if has_commands and executor.identify().kind != OPERATOR:
        raise Refused(
            "operator_only",
            f"Only the operator can {act} tasks that have {field.caption.lower()}.",
            "Ask the user to run it in a terminal of their own.",
        )


@operation("custom", reach="machine", who="anyone", needs_project=False)
def backup(executor: Executor, path: FilePath) -> BackupResult:
    """Copy the store, memory, personal settings and runs' logs to a new file, while agents work."""
    from treadle.operations.admin.backup_files import FileCollector

    path = executor.resolve_path(path)
    if not (executor.home.database_url or executor.home.broker) and executor.hub_client():
        executor.store()  # refuses: this machine's store is not the one that holds the project
    with ExitStack() as stack:
        # Do not upgrade it first: that would need free space on the store's disk.
        if db := store.connect(executor.home, create=False):
            stack.callback(db.close)
            db.read_identity()
        db = db if db and db.version else None
        if db is None and not any(FileCollector(executor.home, None)):
            raise no_store_error()
        if db:
            _require_operator_for(executor, db, fields.HIDDEN_CHECKS, "back up")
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
        for field in () if files_only else fields.COMMANDS:
            _require_operator_for(executor, source, field, "restore")
        if target := None if files_only else store.connect(executor.home, create=True):
            stack.callback(target.close)
            backups.require_empty(target)
        restorer = backup_files.FileRestorer(executor.home, source)
        for file in backups.read_files(source):  # first, so an interrupted restore can be repeated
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
        {"path": kept_path, "backed_up": backup_copy} for kept_path, backup_copy in restorer.kept
    ]
    return {**copied, "kept": kept}
