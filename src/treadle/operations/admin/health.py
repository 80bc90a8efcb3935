"""The `health` operation: quick checks of the store, the project, memory and the hooks."""

import os
from collections.abc import Iterator
from typing import Annotated, Literal, TypedDict

from treadle.errors import TreadleError
from treadle.git import prerequisites
from treadle.git.layout import config_path
from treadle.operations.admin import store_audit
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory.reading import memory_status
from treadle.operations.tasks.identity import whoami
from treadle.platform import system
from treadle.privacy import kingfisher
from treadle.projects import config
from treadle.remote.binding import read_marker
from treadle.runs import settings
from treadle.runs.execution import sandboxing
from treadle.runs.planning import target
from treadle.store import sqlite
from treadle.util import files
from treadle.util.text import DAY, abbreviate_list, iso_timestamp, plural

CheckStatus = Literal["ok", "warning", "problem"]


class HealthCheck(TypedDict):
    """The result of one health check."""

    name: str
    status: CheckStatus
    message: str
    hint: str | None


def make_check(
    name: str, status: CheckStatus, message: str, hint: str | None = None
) -> HealthCheck:
    return {"name": name, "status": status, "message": message, "hint": hint}


def _failed_check(name: str, error: TreadleError) -> HealthCheck:
    return make_check(name, "problem", error.message, error.hint)


def _store_checks(executor: Executor) -> Iterator[HealthCheck]:
    try:
        db = executor.require_store()
        with db.write(durable=False, timeout=2):
            pass
        damage = db.check_integrity()
    except TreadleError as error:
        yield _failed_check("store", error)
        return
    if damage:
        yield make_check(
            "store", "problem", f"{db.location} is damaged: {damage[0]}", "Restore a backup."
        )
        return
    yield make_check("store", "ok", f"{db.location} ({db.engine}, format {db.version})")
    for problem in store_audit.find_split_stores(executor, db):
        yield make_check("store", "problem", problem["message"])
    checkout = executor.checkout()
    if checkout and (copy := store_audit.find_other_copy(checkout.common_dir, db)):
        message = f"This repository last wrote to another copy of this store, at {copy}."
        yield make_check("store", "warning", message, "Give every agent the same one.")
    try:
        board = executor.open_board(writes=False, who="admitted")
    except TreadleError as error:
        yield _failed_check("project", error)
        return
    workflow = board.workflow.definition["name"]
    yield make_check(
        "project", "ok", f"{board.project} (workflow: {workflow}); you are {board.actor.handle}"
    )
    clone = board.location.clone
    yield from _settings_checks(executor, clone.config_path if clone else None)


def _hub_checks(executor: Executor, url: str) -> Iterator[HealthCheck]:

    name = "worker" if executor.home.broker else "hub"
    try:
        me = executor.forward(whoami, {})
    except TreadleError as error:
        yield _failed_check(name, error)
        return
    yield make_check(name, "ok", url)
    yield make_check("project", "ok", f"{me['project']}; you are {me['handle']}")
    checkout = executor.checkout()
    yield from _settings_checks(executor, config_path(checkout.main_root()) if checkout else None)


def _settings_checks(executor: Executor, project_config: str | None) -> Iterator[HealthCheck]:
    for path in (executor.home.config, project_config):
        if path and (text := files.read_settings(path)):
            yield from _config_checks(text, path, executor.home.config)


def _config_checks(text: str, path: str, personal_path: str) -> Iterator[HealthCheck]:
    from treadle.operations.notify.settings import RULES

    names = [n for n in config.flatten(text, path) if n.partition(".")[0] not in settings.TABLES]
    if path != personal_path and any(name in RULES for name in names):
        message = f"{path} has [notify], which is ignored: a repository cannot set it."
        yield make_check("config", "warning", message, f"Move it to {personal_path}.")
    if unknown := [n for n in names if n not in config.SETTINGS | RULES]:
        message = f"{path} has settings that this version ignores: {abbreviate_list(unknown, 5)}."
        yield make_check("config", "warning", message, "Check their spelling.")
    try:
        settings.parse(text, path)
    except TreadleError as error:
        yield _failed_check("config", error)


def _hook_checks(executor: Executor) -> Iterator[HealthCheck]:
    if executor.home.is_paused():
        yield make_check("hooks", "warning", "All hooks are paused.", "Run `treadle resume`.")
    if not os.path.exists(executor.home.hook_log):
        return
    with open(executor.home.hook_log, encoding="utf-8", errors="replace") as file:
        recent = [line.strip() for line in file if line >= iso_timestamp(system.now() - DAY)]
    if recent:
        message = f"{plural(len(recent), 'hook')} failed in the last day. The latest: {recent[-1]}"
        yield make_check(
            "hooks", "warning", message, f"They are listed in {executor.home.hook_log}."
        )


def _notify_checks(executor: Executor, *, sends_test: bool) -> Iterator[HealthCheck]:
    home = executor.home
    if home.broker or not (sends_test or home.may_notify()):
        return
    from treadle.operations.notify import diagnosis

    try:
        findings = diagnosis.send_test(home) if sends_test else [diagnosis.describe(home)]
    except TreadleError as error:
        yield _failed_check("notify", error)
        return
    yield from (make_check("notify", *finding) for finding in findings)
    if not home.database_url and (checkout := executor.checkout()) and read_marker(checkout):
        message = "This project is on a hub, so this machine sends no notifications for it."
        yield make_check("notify", "warning", message, "Set [notify] on the hub's machine.")


def _memory_checks(executor: Executor) -> Iterator[HealthCheck]:

    try:
        status = executor.run(memory_status, {})
    except TreadleError as error:
        if error.code == "no_such_folder":  # other causes are the store's or the project's
            yield _failed_check("memory", error)
        return
    if status["warnings"]:
        yield make_check("memory", "warning", status["warnings"][0], "`treadle memory` says more.")
    elif status["entries"]:
        yield make_check(
            "memory", "ok", f"{status['dir']} ({plural(status['entries'], 'entry', 'entries')})"
        )


def _sandbox_checks(executor: Executor) -> Iterator[HealthCheck]:
    """Check the sandbox by the checkout's settings, since the target's may need a fetch."""

    checkout = executor.checkout()
    if checkout is None or not checkout.has_git:
        return
    try:
        run_settings = target.checkout_settings(executor.context, checkout)
    except TreadleError:
        return  # the check of the config reports it
    sandbox = sandboxing.describe(run_settings.check_settings())
    message = f"Runs' sandbox is {sandbox['summary']}."
    if sandbox["name"] or sandbox["mode"] == "off":
        yield make_check("sandbox", "ok", message)
    else:
        status: CheckStatus = "problem" if sandbox["mode"] == "required" else "warning"
        yield make_check("sandbox", status, message, sandbox["hint"])


def _program_checks(executor: Executor) -> Iterator[HealthCheck]:
    """Check the programs and libraries that Treadle needs on this machine."""
    try:
        sqlite.check_library()  # memory needs it, wherever the store is
    except TreadleError as unsupported:
        yield _failed_check("sqlite", unsupported)
    if not kingfisher.is_installed():
        message = "Kingfisher has no build for this system, so a simpler rule stands in."
        yield make_check(
            "privacy", "warning", message, "Fewer credentials in shared text are caught."
        )
    checkout = executor.checkout()
    root = checkout.root if checkout and checkout.has_git else None
    if error := prerequisites.find_problem(root):
        yield _failed_check("git", error)


@operation(
    "custom",
    reach="machine",
    who="anyone",
    operator_arguments=("notify",),
    needs_project=False,
    in_run="sandbox",
)
def health(
    executor: Executor, *, notify: Annotated[bool, "also send a test notification"] = False
) -> list[HealthCheck]:
    """Check that the store, the project, git, memory, the hooks and runs' sandbox work here."""
    if notify:
        executor.home.require_outside_run("send a notification")
    try:
        hub_client = executor.hub_client()
    except TreadleError as error:
        return [_failed_check("hub", error), *_hook_checks(executor)]
    first = _hub_checks(executor, hub_client.binding.url) if hub_client else _store_checks(executor)
    programs = list(_program_checks(executor))
    rest = [*first, *_memory_checks(executor), *_hook_checks(executor), *_sandbox_checks(executor)]
    rest += _notify_checks(executor, sends_test=notify)
    # A problem with a program also fails the store and memory checks. Report it once.
    return programs + [c for c in rest if not any(p["message"] in c["message"] for p in programs)]
