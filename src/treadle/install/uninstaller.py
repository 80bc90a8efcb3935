"""Find what `uninstall` removes and keeps: settings, guards, backups and data."""

import os
from contextlib import suppress

from treadle.errors import Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.hosts import HOSTS
from treadle.install import connect, file_change, git_hook
from treadle.install.connect import GIT, ConnectPlan
from treadle.operations.core.executor import Executor
from treadle.projects import marker


def _known_checkouts(executor: Executor) -> list[Checkout]:
    folders = [executor.folder]
    with suppress(TreadleError):  # a broken store must not prevent uninstalling
        if db := executor.machine_store():
            folders += db.column("SELECT main FROM clones ORDER BY main")
    found = (
        layout.find_checkout(folder, executor.home.folder)
        for folder in folders
        if os.path.isdir(folder)
    )
    return list({checkout.common_dir: checkout for checkout in found if checkout}.values())


def plan_removals(executor: Executor) -> tuple[list[ConnectPlan], list[TreadleError]]:
    """Plan to disconnect every host and clone. Return the plans and the failures.

    One file that cannot be parsed does not prevent removal from the others.
    """
    targets: list[tuple[str, Checkout | None]] = [(name, None) for name in HOSTS]
    targets += [(GIT, checkout) for checkout in _known_checkouts(executor) if checkout.has_git]
    plans, failures = [], []
    seen: set[str] = set()
    for name, checkout in targets:
        try:
            plan = connect.plan(
                executor.home, name, checkout, remove=True, others_stay_connected=False
            )
        except TreadleError as error:
            failures.append(error)
            continue
        # Repositories may share one folder of hooks.
        plan.changes = [change for change in plan.changes if change.path not in seen]
        seen.update(change.path for change in plan.changes)
        plans.append(plan)
    return plans, failures


def find_backups(executor: Executor, plans: list[ConnectPlan]) -> list[str]:
    """Return Treadle's backups, except those of a failed host, which may be needed for repair."""
    backups = [
        path
        for plan in plans
        for change in plan.changes
        for path in file_change.find_backups(change.path)
    ]
    for checkout in _known_checkouts(executor):
        with suppress(TreadleError):  # `plan_removals` has reported it
            backups += git_hook.find_backups(checkout) if checkout.has_git else []
    return list(dict.fromkeys(backups))


def delete_files(paths: list[str]) -> list[TreadleError]:
    """Delete files, and return an error for each one that could not be deleted."""
    failures: list[TreadleError] = []
    for path in paths:
        try:
            os.remove(path)
        except OSError as error:
            message = f"{path} cannot be deleted: {error.strerror}."
            failures.append(Refused("unwritable_file", message, "Delete it yourself."))
    return failures


def list_kept_data(executor: Executor, plans: list[ConnectPlan]) -> list[str]:
    """Return the paths, and any database, that uninstalling leaves in place."""
    paths = [executor.home.folder]
    for checkout in _known_checkouts(executor):
        paths += [
            marker.path(checkout.common_dir),
            os.path.join(checkout.main_root(), layout.SETTINGS_FOLDER),
        ]
    paths += find_backups(executor, plans)
    paths += [skill.path for plan in plans for skill in plan.skills if skill.is_edited]
    remote = ["the database that TREADLE_DATABASE_URL names"] if executor.home.database_url else []
    return [path for path in paths if os.path.exists(path)] + remote
