"""Starting a lane in a checkout, and reading how it did."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from treadle import files
from treadle.home import Home
from treadle.hosts.headless.base import Completion, Request, Role
from treadle.processes.supervision import Ended
from treadle.runs import environment
from treadle.runs.attempts import BROKEN, BUDGET, QUOTA
from treadle.runs.bench import Stopped, Workbench, how_it_ended
from treadle.runs.settings import Lane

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


PAUSED = Outcome("", "agent_error", "is paused, because it ran out of quota.")


def request(
    lane: Lane,
    role: Role,
    prompt: str,
    folder: str,
    scratch: str,
    home: Home,
    env: Mapping[str, str],
    max_usd: float | None = None,
) -> Request:
    own = lane.model, lane.base_url, lane.arguments
    return Request(role, prompt, folder, scratch, home, TOOLS, env, *own, max_usd)


def variables(bench: Workbench, lane: Lane, role: Role) -> dict[str, str]:
    env = bench.listed | ({} if role == "review" else bench.own) | environment.of_lane(lane)
    return env | bench.variables | {"TREADLE_ROLE": role}


def execute(bench: Workbench, lane: Lane, asked: Request) -> tuple[Ended, Completion]:
    launch, reader = lane.adapter().launch(asked), lane.adapter().reader()

    def is_too_dear() -> bool:
        return asked.max_usd is not None and (reader.completion.cost_usd or 0) > asked.max_usd

    try:
        os.makedirs(asked.scratch, 0o700, exist_ok=True)
        for path, text in launch.files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.replace(path, text.encode(), 0o600)
        env = {**asked.environment, **launch.environment}
        ended = bench.execute(
            launch.command, asked.folder, env, launch.stdin, reader.feed, is_too_dear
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
    is_broken = ended.cause == "not_started" or re.search(_NO_LOGIN, said.error or "")
    return BROKEN if is_broken else None


def _fault(bench: Workbench, lane: Lane, ended: Ended, said: Completion) -> tuple[str, str] | None:
    """A command may do its work in silence. A model that says nothing has done none."""
    how = how_it_ended(ended, bench.bench.deadline)
    error = bench.quote(said.error or "")
    last_line = bench.quote(ended.tail).strip().rpartition("\n")[2][:300]
    words = " ".join(filter(None, [error, "" if error and error in last_line else last_line]))
    if said.is_over_budget:
        return "budget", "reached what the budget left for it."
    if ended.cause != "exit":
        return "timeout" if ended.cause == "timeout" else "agent_error", f"{how}."
    if said.is_out_of_quota:
        return "agent_error", f"is out of quota, and now paused. {words}"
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
