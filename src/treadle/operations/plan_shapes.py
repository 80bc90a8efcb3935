"""What operations say of a run's plan and of its lanes."""

import os
from typing import TypedDict

from treadle.board.model import task_id
from treadle.hosts.headless.base import Role
from treadle.operations import shapes
from treadle.request.context import RequestContext
from treadle.runs import environment, isolation, launching, obligations, settings
from treadle.runs import plan as plans
from treadle.sandbox.detection import Sandbox


class Lane(TypedDict):
    lane: str | None
    host: str | None
    model: str | None
    billing: str | None
    command: list[str]
    permissions: str | None
    env: list[str]
    estimate: float | None


class Limits(TypedDict):
    rounds: int
    deadline_seconds: int
    review_bytes: int


class Plan(Lane):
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
    sandbox: isolation.Status
    checks: dict[str, str]
    reviewers: list[Lane]
    gates: list[str]
    limits: Limits


def sandbox(context: RequestContext, bench: settings.Bench) -> isolation.Status:
    """This machine's. A worker on another has its own."""
    if not context.is_local_user:
        return {"mode": bench.sandbox, "name": None, "summary": "up to its worker", "hint": None}
    return isolation.status(bench)


def _permissions(
    context: RequestContext, found: settings.Lane, role: Role, bench: settings.Bench
) -> str:
    host, chosen = found.adapter(), isolation.choose(bench)
    if not context.is_local_user:
        return f"{host.permissions(role)}; its sandbox is up to its worker"
    if launching.is_sandboxed(chosen if isinstance(chosen, Sandbox) else None, found, role):
        return f"{host.permissions(role)}; inside Treadle's sandbox"
    is_free = not host.has_sandbox(role) and (role == "write" or not found.host)
    return host.permissions(role) + (" as you, with NO sandbox" if is_free else "")


def lane(
    found: settings.Lane | None, role: Role, context: RequestContext, bench: settings.Bench
) -> Lane:
    """With this process's environment, by name only. A worker that is another has its own."""
    if found is None:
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
    is_unknown = not context.is_local_user  # and the hub's own is private
    host, env = found.adapter(), {} if is_unknown else environment.of_lane(found)
    common = {} if is_unknown else environment.common([], [])
    folder, scratch = (
        os.path.join(context.home.runs, "RUN", name) for name in ("WORKTREE", "SCRATCH")
    )
    launch = host.launch(
        launching.request(found, role, "", folder, scratch, context.home, common | env)
    )
    words = [
        w.replace(context.home.folder, "TREADLE_HOME") if is_unknown else w for w in launch.command
    ]
    return {
        "lane": found.name,
        "host": found.host,
        "model": found.model,
        "billing": "up to its worker" if is_unknown else host.billing(env, found.base_url),
        "command": [shapes.masked(word) for word in words],
        "permissions": _permissions(context, found, role, bench),
        "env": sorted(env),
        "estimate": found.estimate,
    }


def plan(found: plans.Plan, digest: str, context: RequestContext) -> Plan:
    bench = found.bench
    return {
        **lane(found.lane, "read" if found.read_only else "write", context, bench),
        "task": task_id(found.task),
        "title": found.title,
        "digest": digest,
        "base": found.base,
        "target": found.target,
        "continues": found.branch,
        "deliver": found.deliver,
        "merge": found.merge,
        "read_only": found.read_only,
        "touches": list(found.touches),
        "exclusive": found.exclusive,
        "setup": bench.setup and shapes.masked(bench.setup),
        "copy": list(bench.copy),
        "sandbox": sandbox(context, bench),
        "checks": {name: shapes.masked(command) for name, command in bench.checks.items()},
        "reviewers": [lane(each, "review", context, bench) for each in found.reviewers],
        "gates": [gate.name for gate in obligations.of_plan(found, found.base)],
        "limits": {
            "rounds": found.rounds,
            "deadline_seconds": bench.deadline // 1000,
            "review_bytes": found.review_bytes,
        },
    }
