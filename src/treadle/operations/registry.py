"""The registry of public operations, for the interfaces that offer them all."""

from typing import Any

from treadle.operations.admin import (
    backup_restore,
    event_log,
    health,
    hub_login,
    hub_tokens,
    import_export,
    local_hub,
    overviews,
    project_init,
    project_move,
    redacting,
    store_audit,
)
from treadle.operations.approvals import operator_decisions
from treadle.operations.core.declare import Operation
from treadle.operations.horizon import plan_review, reconciliation, tracks
from treadle.operations.mail import messaging, notices
from treadle.operations.memory import adding, briefing, editing, reading, sharing
from treadle.operations.memory.listing import memory_list
from treadle.operations.rotation import context_usage, handover, successor_launch
from treadle.operations.runs import (
    check_proposal,
    details,
    digest,
    flakes,
    listing,
    revert,
    review,
    steer,
    submission,
    takeover,
    why,
    worker,
)
from treadle.operations.tasks import agents, boards, claims, identity, radar, tasks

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
            messaging.mail_send,
            messaging.mail_reply,
            messaging.mail_inbox,
            messaging.mail_show,
            messaging.mail_ack,
            messaging.mail_accept,
            messaging.mail_cancel,
            messaging.mail_redact,
            messaging.mail_directory,
        ],
    ),
    ("notices", [notices.notice_post, notices.notice_list]),
    (
        "memory",
        [
            adding.memory_write,
            reading.memory_recall,
            memory_list,
            reading.memory_show,
            reading.memory_search,
            reading.memory_pending,
            reading.memory_status,
            briefing.memory_brief,
            editing.memory_curate,
            editing.memory_close,
            editing.memory_forget,
            sharing.memory_import,
            sharing.memory_share,
        ],
    ),
    (
        "oversight",
        [
            operator_decisions.effect_request,
            operator_decisions.ask,
            operator_decisions.waiting,
            operator_decisions.answer,
            operator_decisions.approve,
            operator_decisions.deny,
            operator_decisions.access_list,
            operator_decisions.access_set,
        ],
    ),
    ("overviews", [overviews.project_list, overviews.mail_threads, overviews.spend, digest.digest]),
    (
        "runs",
        [
            check_proposal.run_init,
            submission.run_stage,
            submission.run_fire,
            submission.run_start,
            details.run_show,
            listing.run_list,
            listing.run_logs,
            listing.run_diff,
            flakes.run_flakes,
            listing.run_lanes,
            listing.lane_resume,
            review.task_diff,
            review.task_accept,
            review.task_revise,
            steer.merge,
            steer.run_revise,
            steer.run_recheck,
            steer.run_cancel,
            steer.run_dismiss,
            takeover.run_take,
            takeover.run_resume,
            steer.run_clean,
            worker.work,
            why.why,
            revert.revert,
        ],
    ),
    (
        "horizon",
        [
            tracks.horizon_add,
            tracks.horizon_band,
            tracks.horizon_list,
            tracks.horizon_show,
            tracks.horizon_queue,
            reconciliation.horizon_drift,
            reconciliation.horizon_reconcile,
            reconciliation.horizon_close,
        ],
    ),
    ("runs", [plan_review.horizon_plan_gate]),
    (
        "rotation",
        [
            context_usage.context,
            context_usage.orchestrate,
            handover.rotate,
            handover.rotation_list,
            handover.rotation_show,
            handover.rotation_accept,
            handover.rotation_cancel,
            successor_launch.rotation_start,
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
    ("transfer", [import_export.board_import, import_export.board_export]),
    ("stores", [project_init.init, event_log.log, backup_restore.backup, backup_restore.restore]),
    ("redacting", [redacting.redact]),
    ("hubs", [local_hub.hub_start, local_hub.hub_stop, local_hub.hub_status, local_hub.hub_open]),
    ("teams", [hub_tokens.token_create, hub_tokens.token_list, hub_tokens.token_revoke]),
    ("joining", [hub_login.hub_login, hub_login.hub_logout]),
    ("moving", [project_move.hub_move, project_move.hub_move_undo]),
    ("health", [store_audit.audit, health.health]),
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
