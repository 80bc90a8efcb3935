"""Starting a lane in a checkout, and reading how it did."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from treadle import files
from treadle.home import Home
from treadle.hosts.headless.base import Completion, Launch, Request, Role
from treadle.processes.supervision import Ended
from treadle.runs import environment, isolation
from treadle.runs.attempts import BROKEN, BUDGET, OUTAGE, QUOTA
from treadle.runs.bench import PreparedCheckout, Stopped, Workbench, how_it_ended
from treadle.runs.settings import Lane
from treadle.sandbox import personal, state
from treadle.sandbox.detection import Sandbox
from treadle.sandbox.policy import Policy

TOOLS = (
    *("whoami", "who", "report", "task_add", "task_list", "task_show", "task_note", "run_show"),
    *("mail_send", "mail_inbox", "mail_ack", "notice_post", "ask", "memory_write", "memory_recall"),
)
"""What a run may call without anyone being asked."""
_NO_LOGIN = r"(?i)\b40[13]\b|authenticat|unauthori[sz]ed|api.?key|not logged in|/login"


@dataclass(frozen=True)
class Outcome:
    text: str
    reason: str | None = None
    """Why it counts as a failure, if it does."""
    fault: str = ""
    """The same in words, to follow the lane's name."""


PAUSED = Outcome("", "agent_error", "is paused, after a usage limit or an outage.")


def request(
    lane: Lane,
    role: Role,
    prompt: str,
    folder: str,
    scratch: str,
    home: Home,
    env: Mapping[str, str],
) -> Request:
    return Request(
        role, prompt, folder, scratch, home, TOOLS, env, lane.model, lane.base_url, lane.arguments
    )


def request_in(
    bench: Workbench,
    checkout: PreparedCheckout,
    lane: Lane,
    role: Role,
    prompt: str,
    more: Mapping[str, str] | None = None,
    max_usd: float | None = None,
) -> Request:
    """For a launch in this checkout, with `more` variables."""
    env = bench.variables_in(checkout, own=role != "review")
    own = environment.of_lane(lane)
    env |= {name: value for name, value in own.items() if value != bench.listed.get(name)}
    env |= {**bench.variables, **(more or {}), "TREADLE_ROLE": role}
    asked = request(lane, role, prompt, checkout.root, bench.space.scratch, bench.space.home, env)
    policy = bench.policy(checkout)
    hidden = [path for path in policy.paths("hidden") if not bench.space.folder.startswith(path)]
    return replace(
        asked,
        max_usd=max_usd,
        clone=bench.repository.root,
        is_sandboxed=is_sandboxed(bench.sandbox, lane, role),
        writable=policy.paths("write"),
        hidden=hidden,
    )


def is_sandboxed(sandbox: Sandbox | None, lane: Lane, role: Role) -> bool:
    """Whether it starts in Treadle's sandbox. A host's own wins where only one can start."""
    return sandbox is not None and (not lane.adapter().has_sandbox(role) or sandbox.can_nest)


@contextmanager
def _sandboxed(
    bench: Workbench, checkout: PreparedCheckout, lane: Lane, asked: Request, hidden: list[str]
) -> Iterator[tuple[Policy | None, Callable[[], None]]]:
    """The lane's policy, if it gets one, and what keeps its host's logins in sync meanwhile."""
    host = lane.adapter()
    folders = host.state(asked) if asked.is_sandboxed else []
    logins = [*host.cloud_logins(asked), *isolation.named_credentials(environment.of_lane(lane))]
    logins += [*host.own_logins(asked), *personal.logins_for(lane.command, os.environ)]
    with state.opened(folders, f"{asked.scratch}-state") as (folders, sync):
        own = Policy(hidden=hidden, readable=logins, writable=[asked.scratch], state=folders)
        yield bench.policy(checkout) + own if asked.is_sandboxed else None, sync


def _without_npm_login(bench: Workbench, asked: Request, launch: Launch) -> list[str]:
    """Give the launch npm's settings without their login. Returns the file to hide for that."""
    found = personal.npm_settings(asked.environment) if asked.is_sandboxed else None
    if found is None or os.path.realpath(found[0]) in bench.base_policy.paths("read"):
        return []
    launch.files[copy := os.path.join(asked.scratch, "npmrc")] = found[1]
    launch.environment.update(npm_config_userconfig=copy, NPM_CONFIG_USERCONFIG=copy)
    return [found[0]]


def execute(
    bench: Workbench, checkout: PreparedCheckout, lane: Lane, asked: Request
) -> tuple[Ended, Completion]:
    launch, reader = lane.adapter().launch(asked), lane.adapter().reader()
    hidden = _without_npm_login(bench, asked, launch)

    def is_too_dear() -> bool:
        return asked.max_usd is not None and (reader.completion.cost_usd or 0) > asked.max_usd

    try:
        os.makedirs(asked.scratch, 0o700, exist_ok=True)
        for path, text in launch.files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.replace(path, text.encode(), 0o600)
        env = {**asked.environment, **launch.environment}
        with _sandboxed(bench, checkout, lane, asked, hidden) as (policy, sync):

            def poll() -> bool:
                sync()
                return is_too_dear() or reader.completion.is_waiting

            ended = bench.execute(
                launch.command, asked.folder, env, policy, launch.stdin, reader.feed, poll
            )
    finally:
        shutil.rmtree(asked.scratch, ignore_errors=True)
    if ended.cause == "not_started":
        return ended, Completion(input_tokens=0, output_tokens=0, cost_usd=0)
    said = reader.finish(ended.status)
    said.is_over_budget |= ended.cause == "stopped" and is_too_dear()
    return ended, said


def excuse(ended: Ended, said: Completion) -> str | None:
    if said.is_out_of_quota or said.is_over_budget:
        return QUOTA if said.is_out_of_quota else BUDGET
    if said.is_unavailable:
        return OUTAGE
    is_broken = ended.cause == "not_started" or re.search(_NO_LOGIN, said.error or "")
    return BROKEN if is_broken else None


def is_worth_retrying(ended: Ended, said: Completion) -> bool:
    """Whether the host gave up on an outage, and was told no time for its end."""
    return excuse(ended, said) == OUTAGE and ended.cause == "exit" and not said.is_waiting


def _fault(bench: Workbench, lane: Lane, ended: Ended, said: Completion) -> tuple[str, str] | None:
    """A command may do its work in silence. A model that says nothing has done none."""
    how = how_it_ended(ended, bench.bench.deadline)
    error = bench.quote(said.error or "")
    last_line = bench.quote(ended.tail).strip().rpartition("\n")[2][:300]
    words = " ".join(filter(None, [error, "" if error and error in last_line else last_line]))
    if said.is_over_budget:
        return "budget", "reached what the budget left for it."
    if said.is_out_of_quota:
        return "agent_error", f"is out of quota, and now paused. {words}"
    if said.is_unavailable:
        return "agent_error", f"found its provider unavailable, and is now paused. {error}"
    if ended.cause != "exit":
        return "timeout" if ended.cause == "timeout" else "agent_error", f"{how}."
    if ended.status:
        return "agent_error", f"{how}. {words}"
    if error:
        return "agent_error", f"failed. {error}"
    if lane.host and not said.text.strip():
        return "empty_completion", "ended without a word."
    return None


def outcome(bench: Workbench, lane: Lane, ended: Ended, said: Completion) -> Outcome:
    if ended.cause == "stopped" and not said.is_over_budget and bench.should_stop():
        raise Stopped
    reason, fault = _fault(bench, lane, ended, said) or (None, "")
    return Outcome(said.text.strip(), reason, fault.strip())
