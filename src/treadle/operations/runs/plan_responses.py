"""The response types for a run's plan and its lanes, and the functions that build them."""

import os
from typing import TypedDict

from treadle.board.model import task_id
from treadle.hosts.headless.base import Role
from treadle.operations.core import responses
from treadle.request.context import RequestContext
from treadle.runs import settings
from treadle.runs.execution import env_vars, launcher, sandboxing
from treadle.runs.gates import required
from treadle.runs.planning import plan as plans
from treadle.sandbox.detection import Sandbox


class LaneResponse(TypedDict):
    """A lane, with the command and permissions that it would be launched with."""

    lane: str | None
    host: str | None
    model: str | None
    billing: str | None
    command: list[str]
    permissions: str | None
    env: list[str]
    estimate: float | None


class Limits(TypedDict):
    """The limits that a plan sets."""

    rounds: int
    deadline_seconds: int
    review_bytes: int


class PlanResponse(LaneResponse):
    """A run's plan, as operations return it."""

    task: str
    title: str
    digest: str
    base: str
    target: str
    continues: str | None
    deliver: str
    merge: str
    read_only: bool
    touches: list[str]
    exclusive: bool
    setup: str | None
    copy: list[str]
    sandbox: sandboxing.SandboxStatus
    checks: dict[str, str]
    task_checks: list[str]
    hidden_check_count: int
    reviewers: list[LaneResponse]
    gates: list[str]
    limits: Limits


def build_sandbox_status(
    context: RequestContext, check_settings: settings.CheckSettings
) -> sandboxing.SandboxStatus:
    """Describe this machine's sandbox. A worker on another machine has its own."""
    if not context.is_local_user:
        return {
            "mode": check_settings.sandbox,
            "name": None,
            "summary": "up to its worker",
            "hint": None,
        }
    return sandboxing.describe(check_settings)


def _describe_permissions(
    context: RequestContext,
    lane: settings.Lane,
    role: Role,
    check_settings: settings.CheckSettings,
) -> str:
    host, sandbox = lane.adapter(), sandboxing.choose(check_settings)
    if not context.is_local_user:
        return f"{host.describe_permissions(role)}; its sandbox is up to its worker"
    if launcher.is_sandboxed(sandbox if isinstance(sandbox, Sandbox) else None, lane, role):
        return f"{host.describe_permissions(role)}; inside Treadle's sandbox"
    is_unsandboxed = not host.has_sandbox(role) and (role == "write" or not lane.host)
    return host.describe_permissions(role) + (" as you, with NO sandbox" if is_unsandboxed else "")


def build_lane(
    lane: settings.Lane | None,
    role: Role,
    context: RequestContext,
    check_settings: settings.CheckSettings,
) -> LaneResponse:
    """Describe a lane, with only the names of this process's variables that it would get.

    A worker in another process has its own environment.
    """
    if lane is None:
        return {
            "lane": None,
            "host": None,
            "model": None,
            "billing": None,
            "command": [],
            "permissions": None,
            "env": [],
            "estimate": None,
        }
    is_remote = not context.is_local_user  # the hub's own environment is private
    host, env = lane.adapter(), {} if is_remote else env_vars.lane_variables(lane)
    common = {} if is_remote else env_vars.common_variables([], [])
    folder, scratch = (
        os.path.join(context.home.runs, "RUN", name) for name in ("WORKTREE", "SCRATCH")
    )
    launch = host.build_launch(
        launcher.build_request(lane, role, "", folder, scratch, context.home, common | env)
    )
    words = [
        w.replace(context.home.folder, "TREADLE_HOME") if is_remote else w for w in launch.command
    ]
    return {
        "lane": lane.name,
        "host": lane.host,
        "model": lane.model,
        "billing": "up to its worker" if is_remote else host.describe_billing(env, lane.base_url),
        "command": [responses.mask(word) for word in words],
        "permissions": _describe_permissions(context, lane, role, check_settings),
        "env": sorted(env),
        "estimate": lane.estimate,
    }


def build_plan(plan: plans.Plan, digest: str, context: RequestContext) -> PlanResponse:
    check_settings = plan.check_settings
    return {
        **build_lane(plan.lane, "read" if plan.read_only else "write", context, check_settings),
        "task": task_id(plan.task),
        "title": plan.title,
        "digest": digest,
        "base": plan.base,
        "target": plan.target,
        "continues": plan.branch,
        "deliver": plan.deliver,
        "merge": plan.merge,
        "read_only": plan.read_only,
        "touches": list(plan.touches),
        "exclusive": plan.exclusive,
        "setup": check_settings.setup and responses.mask(check_settings.setup),
        "copy": list(check_settings.copy),
        "sandbox": build_sandbox_status(context, check_settings),
        "checks": {
            name: responses.mask(command) for name, command in check_settings.checks.items()
        },
        "task_checks": [responses.mask(command) for command in plan.task_checks],
        "hidden_check_count": len(plan.hidden_checks),
        "reviewers": [
            build_lane(lane, "review", context, check_settings) for lane in plan.reviewers
        ],
        "gates": [gate.name for gate in required.gates_for_run(plan, plan.base)],
        "limits": {
            "rounds": plan.rounds,
            "deadline_seconds": check_settings.deadline // 1000,
            "review_bytes": plan.review_bytes,
        },
    }
