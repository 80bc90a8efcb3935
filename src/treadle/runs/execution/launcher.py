"""Launch a lane in a checkout, interpret the result, and retry after an outage."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate

from treadle.home import Home
from treadle.hosts.headless.base import LaunchRequest, LaunchResult, LaunchSpec, Role
from treadle.processes.supervision import ProcessResult
from treadle.runs.attempts import BROKEN, BUDGET, OUTAGE, QUOTA
from treadle.runs.execution import env_vars, sandboxing
from treadle.runs.execution.command_runner import (
    CommandRunner,
    PreparedCheckout,
    Stopped,
    describe_exit,
)
from treadle.runs.settings import Lane
from treadle.sandbox import host_state, secret_files
from treadle.sandbox.detection import Sandbox
from treadle.sandbox.policy import Policy
from treadle.util import files
from treadle.util.text import format_duration

ALLOWED_TOOLS = (
    *("whoami", "who", "report", "task_add", "task_list", "task_show", "task_note", "run_show"),
    *("mail_send", "mail_inbox", "mail_ack", "notice_post", "ask", "memory_write", "memory_recall"),
)
"""The tools that a run may call without a permission prompt."""
_AUTH_ERROR = r"(?i)\b40[13]\b|authenticat|unauthori[sz]ed|api.?key|not logged in|/login"
_RETRY_DELAYS = (2, 10, 30, 120, 300, 600)
"""Seconds before each retry. The host has made its own, quicker ones by then."""
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class LaunchOutcome:
    """The final text of a launch, and why it failed if it did."""

    text: str
    reason: str | None = None
    """Why it counts as a failure, if it does."""
    failure: str = ""
    """The failure in words, to follow the lane's name."""


PAUSED = LaunchOutcome("", "agent_error", "is paused, after a usage limit or an outage.")


def build_request(
    lane: Lane,
    role: Role,
    prompt: str,
    folder: str,
    scratch: str,
    home: Home,
    env: Mapping[str, str],
) -> LaunchRequest:
    """Build a host's request for a lane, without a checkout's sandbox settings."""
    return LaunchRequest(
        role,
        prompt,
        folder,
        scratch,
        home,
        ALLOWED_TOOLS,
        env,
        lane.model,
        lane.base_url,
        lane.arguments,
    )


def build_checkout_request(
    runner: CommandRunner,
    checkout: PreparedCheckout,
    lane: Lane,
    role: Role,
    prompt: str,
    extra_variables: Mapping[str, str] | None = None,
    max_usd: float | None = None,
) -> LaunchRequest:
    """Build the request for a launch in this checkout, with `extra_variables` added."""
    env = runner.variables_for(checkout, include_configured=role != "review")
    lane_variables = env_vars.lane_variables(lane)
    env |= {
        name: value
        for name, value in lane_variables.items()
        if value != runner.common_variables.get(name)
    }
    env |= {**runner.variables, **(extra_variables or {}), "TREADLE_ROLE": role}
    request = build_request(
        lane, role, prompt, checkout.root, runner.workspace.scratch, runner.workspace.home, env
    )
    policy = runner.policy(checkout)
    hidden = [
        path for path in policy.paths("hidden") if not runner.workspace.folder.startswith(path)
    ]
    return replace(
        request,
        max_usd=max_usd,
        clone=runner.repository.root,
        is_sandboxed=is_sandboxed(runner.sandbox, lane, role),
        writable=policy.paths("write"),
        hidden=hidden,
    )


def is_sandboxed(sandbox: Sandbox | None, lane: Lane, role: Role) -> bool:
    """Return whether the lane starts in Treadle's sandbox.

    Where sandboxes cannot nest, the host's own is used.
    """
    return sandbox is not None and (not lane.adapter().has_sandbox(role) or sandbox.can_nest)


@contextmanager
def _sandboxed(
    runner: CommandRunner,
    checkout: PreparedCheckout,
    lane: Lane,
    request: LaunchRequest,
    hidden: list[str],
) -> Iterator[tuple[Policy | None, Callable[[], None]]]:
    """Yield the lane's policy, if it gets one, and a function that syncs its host's logins."""
    host = lane.adapter()
    folders = []
    if request.is_sandboxed:
        folders = host.state_folders(request)
        for path in host.required_folders():
            os.makedirs(path, 0o700, exist_ok=True)
    logins = [
        *host.cloud_logins(request),
        *sandboxing.named_credentials(env_vars.lane_variables(lane)),
    ]
    logins += [*host.login_files(request), *secret_files.logins_for(lane.command, os.environ)]
    with host_state.with_substitutes(folders, f"{request.scratch}-state") as (folders, sync):
        extra = Policy(hidden=hidden, readable=logins, writable=[request.scratch], state=folders)
        yield runner.policy(checkout) + extra if request.is_sandboxed else None, sync


def _without_npm_login(
    runner: CommandRunner, request: LaunchRequest, launch: LaunchSpec
) -> list[str]:
    """Give the launch npm's settings without their login. Returns the original, to hide."""
    npmrc = secret_files.npmrc_without_login(request.environment) if request.is_sandboxed else None
    if npmrc is None or os.path.realpath(npmrc[0]) in runner.base_policy.paths("read"):
        return []
    launch.files[copy := os.path.join(request.scratch, "npmrc")] = npmrc[1]
    launch.environment.update(npm_config_userconfig=copy, NPM_CONFIG_USERCONFIG=copy)
    return [npmrc[0]]


def execute(
    runner: CommandRunner,
    checkout: PreparedCheckout,
    lane: Lane,
    request: LaunchRequest,
    tick: Callable[[], None] = lambda: None,
) -> tuple[ProcessResult, LaunchResult]:
    """Run the lane to its end, and return how its process ended and what the host reported.

    `tick` is called often meanwhile.
    """
    launch, parser = lane.adapter().build_launch(request), lane.adapter().create_parser()
    hidden = _without_npm_login(runner, request, launch)

    def is_over_budget() -> bool:
        return request.max_usd is not None and (parser.result.cost_usd or 0) > request.max_usd

    try:
        os.makedirs(request.scratch, 0o700, exist_ok=True)
        for path, text in launch.files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.write_atomically(path, text.encode(), 0o600)
        env = {**request.environment, **launch.environment}
        with _sandboxed(runner, checkout, lane, request, hidden) as (policy, sync):

            def poll() -> bool:
                sync()
                tick()
                return is_over_budget() or parser.result.is_waiting

            process = runner.execute(
                launch.command, request.folder, env, policy, launch.stdin, parser.feed, poll
            )
    finally:
        shutil.rmtree(request.scratch, ignore_errors=True)
    if process.cause == "not_started":
        return process, LaunchResult(input_tokens=0, output_tokens=0, cost_usd=0)
    result = parser.finish(process.status)
    result.is_over_budget |= process.cause == "stopped" and is_over_budget()
    return process, result


def find_excuse(process: ProcessResult, result: LaunchResult) -> str | None:
    """Return why the lane failed, if the cause has nothing to do with the task."""
    if result.is_out_of_quota or result.is_over_budget:
        return QUOTA if result.is_out_of_quota else BUDGET
    if result.is_unavailable:
        return OUTAGE
    is_broken = process.cause == "not_started" or re.search(_AUTH_ERROR, result.error or "")
    return BROKEN if is_broken else None


def is_worth_retrying(process: ProcessResult, result: LaunchResult) -> bool:
    """Return whether the host gave up on an outage that has no known end time."""
    return (
        find_excuse(process, result) == OUTAGE and process.cause == "exit" and not result.is_waiting
    )


def _find_failure(
    runner: CommandRunner, lane: Lane, process: ProcessResult, result: LaunchResult
) -> tuple[str, str] | None:
    """Return the reason and message of a launch's failure, if it failed.

    An empty reply is a failure for a host, but not for a plain command.
    """
    how = describe_exit(process, runner.settings.deadline)
    error = runner.sanitize(result.error or "")
    last_line = runner.sanitize(process.tail).strip().rpartition("\n")[2][:300]
    details = " ".join(filter(None, [error, "" if error and error in last_line else last_line]))
    if result.is_over_budget:
        return "budget", "reached what the budget left for it."
    if result.is_out_of_quota:
        return "agent_error", f"is out of quota, and now paused. {details}"
    if result.is_unavailable:
        return "agent_error", f"found its provider unavailable, and is now paused. {error}"
    if process.cause != "exit":
        return "timeout" if process.cause == "timeout" else "agent_error", f"{how}."
    if process.status:
        return "agent_error", f"{how}. {details}"
    if error:
        return "agent_error", f"failed. {error}"
    if lane.host and not result.text.strip():
        return "empty_completion", "ended without a word."
    return None


def to_outcome(
    runner: CommandRunner, lane: Lane, process: ProcessResult, result: LaunchResult
) -> LaunchOutcome:
    """Convert a launch's result to its outcome. Raises `Stopped` if the job stopped it."""
    if process.cause == "stopped" and not result.is_over_budget and runner.should_stop():
        raise Stopped
    reason, failure = _find_failure(runner, lane, process, result) or (None, "")
    return LaunchOutcome(result.text.strip(), reason, failure.strip())


class OutageRetries:
    """The retries of one launch. Together they wait no longer than a program's deadline."""

    def __init__(self, runner: CommandRunner, notify: Callable[[str], None]) -> None:
        self._should_stop, self._notify = runner.should_stop, notify
        totals = zip(_RETRY_DELAYS, accumulate(_RETRY_DELAYS), strict=True)
        self._delays = [
            delay for delay, total in totals if total * 1000 <= runner.settings.deadline
        ]

    def has_retry(self) -> bool:
        return bool(self._delays)

    def wait(self, lane: str, error: str) -> None:
        delay = self._delays.pop(0)
        self._notify(
            f"{lane}'s provider is unavailable, so it retries in {format_duration(delay * 1000)}: "
            f"{error}"
        )
        end = time.monotonic() + delay
        while time.monotonic() < end:
            if self._should_stop():
                raise Stopped
            time.sleep(_POLL_SECONDS)
