"""The Python door."""

import inspect
import os
import threading
from functools import wraps
from typing import Any, ParamSpec, Protocol, Self, TypeVar, cast, overload

from treadle.errors import TreadleError
from treadle.operations import (
    agents,
    boards,
    claims,
    health_audit,
    horizon,
    horizon_closing,
    hubs,
    identity,
    joining,
    mail,
    memory,
    memory_adding,
    memory_brief,
    memory_changes,
    memory_sharing,
    moving,
    notices,
    oversight,
    overviews,
    plan_gate,
    radar,
    redacting,
    rotation,
    rotation_context,
    rotation_starting,
    run_details,
    run_setup,
    run_starting,
    run_steering,
    runs,
    stores,
    tasks,
    teams,
    transfer,
)
from treadle.operations.declare import Operation
from treadle.operations.site import Site

__all__ = ["Client", "TreadleError"]

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class _Method(Protocol[P, R_co]):
    """A bound method. `allow_secrets` is in no function's own signature."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: Any, allow_secrets: bool, **kwargs: Any) -> R_co: ...


def _method(operation: Operation[P, R]) -> _Method[P, R]:
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature([first, *(p.declared for p in operation.parameters.values())])

    @wraps(operation.function)
    def method(self: "Client", /, *args: Any, **kwargs: Any) -> R:
        _, *given = signature.bind(self, *args, **kwargs).arguments.items()
        with self._lock:
            return self._site.run(operation, dict(given))

    method.__signature__ = signature  # type: ignore[attr-defined]
    return cast(_Method[P, R], method)


class Client:
    """Treadle from Python. Methods return what `--json` prints, and raise `TreadleError`.

    `folder` (the current one by default) or `project` picks the board. `handle` is like `--as`:
    without it you are the agent session that this process runs in, or else the operator.
    `home` overrides `TREADLE_HOME`, and `memory_dir` the memory folder. Threads may share a
    client, and then take turns.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        project: str | None = None,
        handle: str | None = None,
        home: str | os.PathLike[str] | None = None,
        memory_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self._lock = threading.Lock()
        self._site = Site(
            os.fspath(folder) if folder else None,
            project=project,
            handle=handle,
            home=os.fspath(home) if home else None,
            memory_dir=os.fspath(memory_dir) if memory_dir else None,
        )

    def close(self) -> None:
        with self._lock:
            self._site.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    init = _method(stores.init)
    whoami = _method(identity.whoami)
    status = _method(boards.status)
    project_list = _method(overviews.project_list)

    task_add = _method(tasks.task_add)
    task_list = _method(tasks.task_list)
    task_show = _method(tasks.task_show)
    task_update = _method(tasks.task_update)
    task_note = _method(tasks.task_note)

    claim = _method(claims.claim)
    release = _method(claims.release)
    guard = _method(claims.guard)
    who = _method(agents.who)
    radar = _method(radar.radar)
    report = _method(agents.report)

    mail_send = _method(mail.mail_send)
    mail_reply = _method(mail.mail_reply)
    mail_inbox = _method(mail.mail_inbox)
    mail_show = _method(mail.mail_show)
    mail_ack = _method(mail.mail_ack)
    mail_accept = _method(mail.mail_accept)
    mail_cancel = _method(mail.mail_cancel)
    mail_redact = _method(mail.mail_redact)
    mail_directory = _method(mail.mail_directory)
    mail_threads = _method(overviews.mail_threads)
    notice_post = _method(notices.notice_post)
    notice_list = _method(notices.notice_list)

    memory_status = _method(memory.memory_status)
    memory_write = _method(memory_adding.memory_write)
    memory_recall = _method(memory.memory_recall)
    memory_show = _method(memory.memory_show)
    memory_search = _method(memory.memory_search)
    memory_pending = _method(memory.memory_pending)
    memory_brief = _method(memory_brief.memory_brief)
    memory_curate = _method(memory_changes.memory_curate)
    memory_close = _method(memory_changes.memory_close)
    memory_forget = _method(memory_changes.memory_forget)
    memory_share = _method(memory_sharing.memory_share)
    memory_import = _method(memory_sharing.memory_import)

    ask = _method(oversight.ask)
    effect_request = _method(oversight.effect_request)
    waiting = _method(oversight.waiting)
    answer = _method(oversight.answer)
    approve = _method(oversight.approve)
    deny = _method(oversight.deny)
    access_list = _method(oversight.access_list)
    access_set = _method(oversight.access_set)

    run_init = _method(run_setup.run_init)
    run_stage = _method(run_starting.run_stage)
    run_fire = _method(run_starting.run_fire)
    run_start = _method(run_starting.run_start)
    run_list = _method(runs.run_list)
    run_show = _method(run_details.run_show)
    run_logs = _method(runs.run_logs)
    run_diff = _method(runs.run_diff)
    run_lanes = _method(runs.run_lanes)
    lane_resume = _method(runs.lane_resume)
    run_revise = _method(run_steering.run_revise)
    run_recheck = _method(run_steering.run_recheck)
    run_cancel = _method(run_steering.run_cancel)
    run_clean = _method(run_steering.run_clean)
    merge = _method(run_steering.merge)
    spend = _method(overviews.spend)

    horizon_add = _method(horizon.horizon_add)
    horizon_band = _method(horizon.horizon_band)
    horizon_list = _method(horizon.horizon_list)
    horizon_show = _method(horizon.horizon_show)
    horizon_queue = _method(horizon.horizon_queue)
    horizon_drift = _method(horizon_closing.horizon_drift)
    horizon_reconcile = _method(horizon_closing.horizon_reconcile)
    horizon_close = _method(horizon_closing.horizon_close)
    horizon_plan_gate = _method(plan_gate.horizon_plan_gate)

    context = _method(rotation_context.context)
    orchestrate = _method(rotation_context.orchestrate)
    rotate = _method(rotation.rotate)
    rotation_list = _method(rotation.rotation_list)
    rotation_show = _method(rotation.rotation_show)
    rotation_start = _method(rotation_starting.rotation_start)
    rotation_accept = _method(rotation.rotation_accept)
    rotation_cancel = _method(rotation.rotation_cancel)

    board = _method(boards.board)
    board_validate = _method(boards.board_validate)
    board_validate_folder = _method(boards.board_validate_folder)
    standup = _method(boards.standup)

    board_import = _method(transfer.board_import)
    board_export = _method(transfer.board_export)

    log = _method(stores.log)
    audit = _method(health_audit.audit)
    redact = _method(redacting.redact)
    backup = _method(stores.backup)

    token_create = _method(teams.token_create)
    token_list = _method(teams.token_list)
    token_revoke = _method(teams.token_revoke)
    hub_start = _method(hubs.hub_start)
    hub_stop = _method(hubs.hub_stop)
    hub_status = _method(hubs.hub_status)
    hub_open = _method(hubs.hub_open)
    hub_login = _method(joining.hub_login)
    hub_logout = _method(joining.hub_logout)
    hub_move = _method(moving.hub_move)
    hub_move_undo = _method(moving.hub_move_undo)
