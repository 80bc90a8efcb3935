"""`demo --hub`: a hub and a worker on a throwaway store, for as long as somebody looks."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from treadle import system
from treadle.demo import sample
from treadle.demo.cast import MISHAPS, TREADLE, Stage, Tell, throwaway
from treadle.demo.workday import Api, Workday
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.processes import supervision
from treadle.processes.log import Log
from treadle.remote.discovery import Files
from treadle.remote.wire import Wire

_SECONDS_TO_SETTLE = 180
_SECONDS_A_STEP = 2
_A_MONTH = 30 * 24 * 3_600


class _Showroom:
    def __init__(self, stage: Stage, cleanup: ExitStack) -> None:
        self.stage = stage
        self.home = Home(str(stage.folder / ".treadle"))
        self._threads = cleanup.enter_context(ThreadPoolExecutor())
        self._is_over = threading.Event()
        self._programs: list[Future[supervision.Ended]] = []
        cleanup.callback(self._is_over.set)
        stage.build(sample.files())
        stage.treadle("init")
        self._start("hub", "serve", "--port", "0")
        hub = Files(self.home)
        self.wait_for(hub.running)
        card = hub.running()
        assert card is not None
        self._wire = cleanup.enter_context(closing(Wire(card.origin, hub.secret())))
        self.day = Workday(stage, self.api, cleanup)

    def _start(self, *arguments: str) -> None:
        """Under a guardian, which ends all that it has started, even if we are killed."""
        stage = self.stage
        program = self._threads.submit(
            supervision.run,
            [*TREADLE, *arguments],
            cwd=str(stage.repository),
            env=stage.environment,
            timeout=_A_MONTH,
            log=Log(str(stage.folder / f"{arguments[0]}.log")),
            record=str(stage.folder / f"{arguments[0]}.processes"),
            should_stop=self._is_over.is_set,
        )
        self._programs.append(program)

    def wait_for(self, condition: Callable[[], object], pause: float = 0.05) -> None:
        deadline = time.monotonic() + _SECONDS_TO_SETTLE
        while not condition():
            if ended := [program.result().tail for program in self._programs if program.done()]:
                raise RuntimeError(ended[0][-500:])
            if time.monotonic() > deadline:
                raise TimeoutError("the hub or the runs took too long")
            time.sleep(pause)

    def api(self, operation: str, **arguments: object) -> Any:
        return self._wire.post(f"/api/v1/{operation}", {"project": "shop", **arguments})

    def new_link(self) -> str:
        return str(self.stage.treadle("hub", "open")["url"])

    def fill(self) -> None:
        self.day.plan()
        self._start("work", "--label", sample.QUEUED)
        self.day.fill()
        self.wait_for(self.day.merge_some, pause=0.3)


@contextmanager
def _opened(tell: Tell) -> Iterator[_Showroom]:
    def end(*_: object) -> None:
        for number in system.ending_signals():  # a second Ctrl-C must not cut the tidying short
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    tell("The agents, their tokens and their costs are scripted: no model or key is used.", "dim")
    tell(
        "They drive Treadle's real CLI, hooks and hub, in a throwaway repository and store.", "dim"
    )
    with ExitStack() as cleanup:
        for number in system.ending_signals():
            cleanup.callback(signal.signal, number, signal.signal(number, end))
        try:
            yield _Showroom(cleanup.enter_context(throwaway()), cleanup)
        except MISHAPS as error:
            message = f"The demo stopped early: {error!r}."
            raise Unavailable("demo_failed", message, "Run it again.") from error


def keep_open(tell: Tell, invite: Callable[[Callable[[], str]], None]) -> None:
    """Until it is interrupted. `invite` is given the way to make login links."""
    with suppress(KeyboardInterrupt), _opened(tell) as room:
        invite(room.new_link)
        again = ["treadle", "--home", room.home.folder, "-C", str(room.stage.folder), "hub", "open"]
        tell(f"The link works once. For another: {system.shell_command(again)}", "dim")
        tell("The project is filling in. Ctrl-C ends the demo, and removes all of it.", "")
        room.fill()
        tell("All is there. Answer a question, move a card, or merge the run that waits.", "")
        for _ in room.day.steps():
            time.sleep(_SECONDS_A_STEP)
    tell("The demo has ended, and has left nothing behind.", "dim")


def _observed(api: Api) -> dict[str, bool]:
    def items(operation: str, **arguments: object) -> Any:
        return api(operation, **arguments)["items"]

    company, runs = api("who"), items("run_list")
    merged = [run["id"] for run in runs if run["state"] == "merged"]
    shown = api("run_show", run=merged[0]) if merged else {}
    kinds = {need["kind"] for need in items("waiting")}
    return {
        "questions, an approval, a host and a merge wait for the operator": kinds
        >= {"question", "effect", "access", "merge"},
        "there are live and lapsed agents, with stages and files": {"live", "lapsed"}
        <= {agent["life"] for agent in company["items"] if agent["report"] and agent["files"]},
        "the radar shows a conflict": any(p["conflicts"] for p in company["radar"]["items"]),
        "every column of the board has tasks": all(c["total"] for c in api("board")["columns"]),
        "runs have merged, passed and failed, and one is running": {run["state"] for run in runs}
        >= {"merged", "passed", "failed", "running"},
        "a run has a diff, verdicts and a scripted cost": bool(
            shown
            and shown["gates"]
            and shown["cost_usd"]
            and api("run_diff", run=merged[0])["diff"]
        ),
        "there are notices, memory and tracks": all(
            [items("notice_list"), items("memory_recall", query="cart"), items("horizon_list")]
        ),
        "a second project has tasks, and mail from the first": all(
            items(listing, project=sample.OTHER_PROJECT) for listing in ("task_list", "mail_inbox")
        ),
        "the journal passed its audit": api("audit")["ok"],
    }


def check(tell: Tell) -> dict[str, bool]:
    """Each outcome, and whether the hub's API showed it."""
    with _opened(tell) as room:
        room.fill()
        next(room.day.steps())
        return _observed(room.api) | {"the hub gave a login link": "/login?" in room.new_link()}
