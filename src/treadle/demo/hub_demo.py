"""`demo --hub`: a hub and a worker on a temporary store, until the user interrupts."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from treadle.demo import hub_sample_data
from treadle.demo.harness import (
    SCRIPT_ERRORS,
    TREADLE_COMMAND,
    DemoEnvironment,
    Narrate,
    temporary_environment,
)
from treadle.demo.hub_activity import Api, ScriptedActivity
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.platform import system
from treadle.processes import supervision
from treadle.processes.log import Log
from treadle.remote.hub_files import HubFiles
from treadle.remote.transport import HttpTransport

_WAIT_TIMEOUT_SECONDS = 180
_TURN_SECONDS = 2
_MONTH_SECONDS = 30 * 24 * 3_600


class _HubDemo:
    """A running hub on the sample project, with its worker and simulated agents."""

    def __init__(self, env: DemoEnvironment, cleanup: ExitStack) -> None:
        self.env = env
        self.home = Home(str(env.folder / ".treadle"))
        self._threads = cleanup.enter_context(ThreadPoolExecutor())
        self._stopping = threading.Event()
        self._programs: list[Future[supervision.ProcessResult]] = []
        cleanup.callback(self._stopping.set)
        env.create_repository(hub_sample_data.repository_files())
        env.treadle("init")
        self._start("hub", "serve", "--port", "0")
        hub_files = HubFiles(self.home)
        self.wait_for(hub_files.find_running)
        info = hub_files.find_running()
        assert info is not None
        self._transport = cleanup.enter_context(
            closing(HttpTransport(info.origin, hub_files.read_secret()))
        )
        self.activity = ScriptedActivity(env, self.call_api, cleanup)

    def _start(self, *arguments: str) -> None:
        """Start a `treadle` command under supervision, so that it ends if the demo is killed."""
        env = self.env
        program = self._threads.submit(
            supervision.run,
            [*TREADLE_COMMAND, *arguments],
            cwd=str(env.repository),
            env=env.variables,
            timeout=_MONTH_SECONDS,
            log=Log(str(env.folder / f"{arguments[0]}.log")),
            record=str(env.folder / f"{arguments[0]}.processes"),
            should_stop=self._stopping.is_set,
        )
        self._programs.append(program)

    def wait_for(self, condition: Callable[[], object], interval: float = 0.05) -> None:
        """Poll until a condition holds. Raise on a timeout, or if the hub or worker exits."""
        deadline = time.monotonic() + _WAIT_TIMEOUT_SECONDS
        while not condition():
            if ended := [program.result().tail for program in self._programs if program.done()]:
                raise RuntimeError(ended[0][-500:])
            if time.monotonic() > deadline:
                raise TimeoutError("the hub or the runs took too long")
            time.sleep(interval)

    def call_api(self, operation: str, **arguments: object) -> Any:
        return self._transport.post(f"/api/v1/{operation}", {"project": "shop", **arguments})

    def new_login_link(self) -> str:
        return str(self.env.treadle("hub", "open")["url"])

    def populate(self) -> None:
        """Create the tasks, start the worker and the agents, and wait for the runs to finish."""
        self.activity.create_tasks()
        self._start("work", "--label", hub_sample_data.WORKER_LABEL)
        self.activity.add_agents()
        self.wait_for(self.activity.merge_passed_runs, interval=0.3)


@contextmanager
def _running_demo(narrate: Narrate) -> Iterator[_HubDemo]:
    """Yield a running demo, and clean it up on exit or on a signal."""

    def interrupt(*_: object) -> None:
        # A second Ctrl-C must not interrupt the cleanup.
        for number in system.termination_signals():
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    narrate(
        "The agents, their tokens and their costs are scripted: no model or key is used.", "dim"
    )
    narrate(
        "They drive Treadle's real CLI, hooks and hub, in a throwaway repository and store.", "dim"
    )
    with ExitStack() as cleanup:
        for number in system.termination_signals():
            cleanup.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield _HubDemo(cleanup.enter_context(temporary_environment()), cleanup)
        except SCRIPT_ERRORS as error:
            message = f"The demo stopped early: {error!r}."
            raise Unavailable("demo_failed", message, "Run it again.") from error


def run_until_interrupted(
    narrate: Narrate, offer_link: Callable[[Callable[[], str]], None]
) -> None:
    """Run the demo until it is interrupted. `offer_link` gets a function that makes login links."""
    with suppress(KeyboardInterrupt), _running_demo(narrate) as demo:
        offer_link(demo.new_login_link)
        folder = str(demo.env.folder)
        link_command = ["treadle", "--home", demo.home.folder, "-C", folder, "hub", "open"]
        narrate(f"The link works once. For another: {system.shell_command(link_command)}", "dim")
        narrate("The project is filling in. Ctrl-C ends the demo, and removes all of it.", "")
        demo.populate()
        narrate("The project is ready. Answer a question, accept a hand-in, or merge a run.", "")
        for _ in demo.activity.turns():
            time.sleep(_TURN_SECONDS)
    narrate("The demo has ended, and has left nothing behind.", "dim")


def _observe_outcomes(api: Api) -> dict[str, bool]:
    def items(operation: str, **arguments: object) -> Any:
        return api(operation, **arguments)["items"]

    who, runs = api("who"), items("run_list")
    merged = [run["id"] for run in runs if run["state"] == "merged"]
    merged_run = api("run_show", run=merged[0]) if merged else {}
    kinds = {item["kind"] for item in items("waiting")}
    return {
        "questions, an approval, a host and a merge wait for the operator": kinds
        >= {"question", "effect", "access", "merge"},
        "a hand-in waits for its review, with its diff": any(
            api("task_diff", task=item["id"])["diff"]
            for item in items("waiting")
            if item["kind"] == "review"
        ),
        "there are live and lapsed agents, with stages and files": {"live", "lapsed"}
        <= {agent["life"] for agent in who["items"] if agent["report"] and agent["files"]},
        "the radar shows a conflict": any(p["conflicts"] for p in who["radar"]["items"]),
        "every column of the board has tasks": all(c["total"] for c in api("board")["columns"]),
        "runs have merged, passed and failed, and one is running": {run["state"] for run in runs}
        >= {"merged", "passed", "failed", "running"},
        "a run has a diff, verdicts and a scripted cost": bool(
            merged_run
            and merged_run["gates"]
            and merged_run["cost_usd"]
            and api("run_diff", run=merged[0])["diff"]
        ),
        "there are notices, memory and tracks": all(
            [items("notice_list"), items("memory_recall", query="cart"), items("horizon_list")]
        ),
        "a second project has tasks, and mail from the first": all(
            items(listing, project=hub_sample_data.OTHER_PROJECT)
            for listing in ("task_list", "mail_inbox")
        ),
        "the journal passed its audit": api("audit")["ok"],
    }


def check(narrate: Narrate) -> dict[str, bool]:
    """Run the demo once, and return whether the hub's API showed each outcome."""
    with _running_demo(narrate) as demo:
        demo.populate()
        next(demo.activity.turns())
        return _observe_outcomes(demo.call_api) | {
            "the hub gave a login link": "/login?" in demo.new_login_link()
        }
