"""The registry of public operations, for the interfaces that offer them all."""

from typing import Any

from treadle.operations import (
    agents,
    boards,
    claims,
    health,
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
    working,
)
from treadle.operations.declare import Operation

GROUPS: list[tuple[str, list[Operation[..., Any]]]] = [
    ("agents", [identity.whoami, agents.who, agents.report]),
    (
        "tasks",
        [tasks.task_add, tasks.task_list, tasks.task_show, tasks.task_update, tasks.task_note],
    ),
    ("claims", [claims.claim, claims.release, claims.guard]),
    ("radar", [radar.radar]),
    (
        "mail",
        [
            mail.mail_send,
            mail.mail_reply,
            mail.mail_inbox,
            mail.mail_show,
            mail.mail_ack,
            mail.mail_accept,
            mail.mail_cancel,
            mail.mail_redact,
            mail.mail_directory,
        ],
    ),
    ("notices", [notices.notice_post, notices.notice_list]),
    (
        "memory",
        [
            memory_adding.memory_write,
            memory.memory_recall,
            memory.memory_show,
            memory.memory_search,
            memory.memory_pending,
            memory.memory_status,
            memory_brief.memory_brief,
            memory_changes.memory_curate,
            memory_changes.memory_close,
            memory_changes.memory_forget,
            memory_sharing.memory_import,
            memory_sharing.memory_share,
        ],
    ),
    (
        "oversight",
        [
            oversight.effect_request,
            oversight.ask,
            oversight.waiting,
            oversight.answer,
            oversight.approve,
            oversight.deny,
            oversight.access_list,
            oversight.access_set,
        ],
    ),
    ("overviews", [overviews.project_list, overviews.mail_threads, overviews.spend]),
    (
        "runs",
        [
            run_setup.run_init,
            run_starting.run_stage,
            run_starting.run_fire,
            run_starting.run_start,
            run_details.run_show,
            runs.run_list,
            runs.run_logs,
            runs.run_diff,
            runs.run_lanes,
            runs.lane_resume,
            run_steering.merge,
            run_steering.run_revise,
            run_steering.run_recheck,
            run_steering.run_cancel,
            run_steering.run_clean,
            working.work,
        ],
    ),
    (
        "horizon",
        [
            horizon.horizon_add,
            horizon.horizon_band,
            horizon.horizon_list,
            horizon.horizon_show,
            horizon.horizon_queue,
            horizon_closing.horizon_drift,
            horizon_closing.horizon_reconcile,
            horizon_closing.horizon_close,
        ],
    ),
    ("runs", [plan_gate.horizon_plan_gate]),
    (
        "rotation",
        [
            rotation_context.context,
            rotation_context.orchestrate,
            rotation.rotate,
            rotation.rotation_list,
            rotation.rotation_show,
            rotation.rotation_accept,
            rotation.rotation_cancel,
            rotation_starting.rotation_start,
        ],
    ),
    (
        "boards",
        [
            boards.board,
            boards.board_validate,
            boards.board_validate_folder,
            boards.board_init,
            boards.standup,
            boards.status,
        ],
    ),
    ("transfer", [transfer.board_import, transfer.board_export]),
    ("stores", [stores.init, stores.log, stores.backup, stores.restore]),
    ("redacting", [redacting.redact]),
    ("hubs", [hubs.hub_start, hubs.hub_stop, hubs.hub_status, hubs.hub_open]),
    ("teams", [teams.token_create, teams.token_list, teams.token_revoke]),
    ("joining", [joining.hub_login, joining.hub_logout]),
    ("moving", [moving.hub_move, moving.hub_move_undo]),
    ("health", [health_audit.audit, health.health]),
]
"""Each OpenAPI tag with its operations, in the order in which MCP lists them. Both are public."""

OPERATIONS = {operation.name: operation for _, group in GROUPS for operation in group}
TAGS = {operation.name: tag for tag, group in GROUPS for operation in group}


def toolset(name: str) -> list[Operation[..., Any]]:
    """Return a toolset's operations.

    `treadle` has an agent's daily work, and `all` has everything that an agent may call.
    """
    included = ("treadle",) if name == "treadle" else ("treadle", "all")
    return [operation for operation in OPERATIONS.values() if operation.toolset in included]
