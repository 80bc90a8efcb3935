"""The scenarios of `treadle demo`: two interactive agents, and then an unattended worker.

Each outcome is read from Treadle's real replies.
"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import tomlkit

from treadle.demo import terminal_lane
from treadle.demo.harness import (
    SCRIPT_ERRORS,
    TREADLE_COMMAND,
    DemoEnvironment,
    McpAgent,
    Narrate,
    Narrator,
    temporary_environment,
)
from treadle.platform.system import shell_command
from treadle.util.text import abbreviate_list

_WORKER_LABEL = "overnight"
_WORKER_TIMEOUT_SECONDS = 120
_DEPENDENCIES = {
    terminal_lane.PRICES: (),
    terminal_lane.TAX: (),
    terminal_lane.RECEIPT: (terminal_lane.PRICES, terminal_lane.TAX),
    terminal_lane.COUPONS: (),
}
"""Each task's title, and the titles of the tasks that it depends on."""
_CHECK_SCRIPT = """\
import glob, importlib
for name in glob.glob("*.py"):
    importlib.import_module(name.removesuffix(".py"))
"""


def worker_files() -> dict[str, str]:
    """Return the files that runs need: a check script, and settings for the check and lane."""
    settings = {
        "checks": {"test": shell_command([sys.executable, "-B", "-m", "check"])},
        "lanes": {"scripted": {"command": [sys.executable, "-I", terminal_lane.__file__]}},
        # Some builds of Python do not start without LD_LIBRARY_PATH.
        "run": {"merge": "auto", "attempts": 1, "rounds": 1, "env": ["LD_LIBRARY_PATH"]},
    }
    return {"check.py": _CHECK_SCRIPT, ".treadle/config.toml": tomlkit.dumps(settings)}


class WorkerScenarios(Narrator):
    """The last scenarios: `treadle work` merges a task graph, and catches a false "done"."""

    def __init__(self, env: DemoEnvironment, narrate: Narrate) -> None:
        super().__init__(env, narrate)
        self.task_ids: dict[str, str] = {}
        """Task ids by title."""

    def _git_words(self, *arguments: str) -> list[str]:
        return self.env.run("git", *arguments).split()

    def _merged_tasks(self) -> list[str]:
        """Return the tasks that the branch's first-parent commits name, oldest first."""
        trailers = "--format=%(trailers:key=Treadle-Task,valueonly)"
        return self._git_words("log", "--reverse", "--first-parent", trailers)

    def _is_done(self, task: str) -> bool:
        return bool(self.env.treadle("task", "show", task)["status"] == "done")

    def run_worker(self) -> None:
        """Add the tasks, and run `treadle work` until it is idle."""
        self.heading("Four tasks are left for the night.")
        for title, dependencies in _DEPENDENCIES.items():
            after = [self.task_ids[name] for name in dependencies]
            flags = ["--label", _WORKER_LABEL, *(f"--after={task}" for task in after)]
            self.task_ids[title] = self.env.treadle("task", "add", title, *flags)["id"]
            self.quote(
                self.task_ids[title], f"{title}, after {abbreviate_list(after)}" if after else title
            )
        arguments = ("work", "--label", _WORKER_LABEL, "--until-idle")
        self.heading(f"$ treadle {' '.join(arguments)}")
        self.env.run(*TREADLE_COMMAND, *arguments, timeout=_WORKER_TIMEOUT_SECONDS)

    def verify_merges(self) -> bool:
        """Return whether each task was checked and merged after its dependencies."""
        titles = {self.task_ids[title]: title for title in terminal_lane.FILE_BY_TASK}
        merged, files = self._merged_tasks(), self._git_words("ls-tree", "--name-only", "HEAD")
        passed = []
        for task in merged:
            run = self.env.treadle("run", "show", task)
            check = {gate["name"]: gate["outcome"] for gate in run["gates"]}["check:test"]
            self.quote(task, f"{run['state']} as {run['merge_commit'][:7]} (check: {check})")
            passed.append(check == "pass" and self._is_done(task))
        return (
            sorted(merged) == sorted(titles)
            and all(passed)
            and all(name in files for name, _ in terminal_lane.FILE_BY_TASK.values())
            and all(
                merged.index(self.task_ids[dependency]) < merged.index(task)
                for task, title in titles.items()
                for dependency in _DEPENDENCIES[title]
            )
        )

    def verify_false_done(self) -> bool:
        """Return whether the run that reported success but changed nothing has failed."""
        task = self.task_ids[terminal_lane.COUPONS]
        self.heading(f"Treadle measures each change, whatever the agent says. For {task}:")
        run = self.env.treadle("run", "show", task)
        self.quote("its agent", run["report"] or "")
        self.quote("Treadle", f"{run['state']} ({run['reason']}). {run['detail']}")
        return (
            (run["report"], run["state"], run["reason"])
            == (terminal_lane.REPORT, "failed", "no_change")
            and task not in self._merged_tasks()
            and not self._is_done(task)
        )


RACE = "exactly one of two racing agents won the task"
GUARD = "an edit to a reserved file was refused, naming the holder"
WARNING = "an agent was warned of another's uncommitted edits"
CONFLICT = "both agents heard that their changes would conflict"
MAIL = "mail reached a working agent at its next tool call, once"
MEMORY = "what one agent noted reached the other at a prompt, marked as out of date"
RECOVERY = "a dead agent's claim was recovered, and its paths freed"
GRAPH = "a graph of tasks was checked and merged, each after those that it needs"
FALSE_DONE = "an agent that said done and changed nothing was caught"
AUDIT = "the journal passed its audit"
OUTCOMES = (RACE, GUARD, WARNING, CONFLICT, MAIL, MEMORY, RECOVERY, GRAPH, FALSE_DONE, AUDIT)

_FILES = {"src/auth/login.py": "def login(): ...\n", "src/cart.py": "def total(): ...\n"}


class _AgentScenarios(Narrator):
    """The scenarios of two interactive agents. Each returns whether its outcome occurred."""

    def __init__(
        self, env: DemoEnvironment, claude: McpAgent, codex: McpAgent, narrate: Narrate
    ) -> None:
        super().__init__(env, narrate)
        self.claude, self.codex = claude, codex

    def start_agents(self) -> None:
        self.heading("Two agents start, each in its own worktree. A hook briefs them.")
        self.quote("to claude-1", self.claude.start())
        self.quote("to codex-1", self.codex.start())

    def race_for_claim(self) -> bool:
        self.heading("Both claim T-0001 over MCP at the same moment.")
        barrier = threading.Barrier(2)
        agents = {"claude-1": self.claude, "codex-1": self.codex}
        with ThreadPoolExecutor() as pool:
            calls = {
                n: pool.submit(a.call, "claim", barrier, task="T-0001") for n, a in agents.items()
            }
        results = {name: call.result() for name, call in calls.items()}
        for name, result in results.items():
            self.quote(name, result["error"]["message"] if "error" in result else "Won it.")
        winners = [name for name, result in results.items() if "task" in result]
        holder = self.env.treadle("task", "show", "T-0001")["assignee"]
        for name in winners:
            agents[name].call("release", task="T-0001", done=True)
        return winners == [holder]

    def edit_reserved_file(self) -> bool:
        self.heading("claude-1 claims T-0002 and reserves src/auth. codex-1 edits there.")
        self.claude.call("claim", task="T-0002", touches=["src/auth"], exclusive=True)
        written, output = self.codex.edit("src/auth/login.py", "def login(): return True\n")
        self.quote("to codex-1", output)
        return not written and "claude-1" in output

    def edit_same_file(self) -> bool:
        self.heading("With no claim on it, both edit src/cart.py.")
        self.claude.edit("src/cart.py", "def total(): return 1\n")
        written, output = self.codex.edit("src/cart.py", "def total(): return 2\n")
        self.quote("to codex-1", output)
        return written and "claude-1" in output

    def detect_conflict(self) -> bool:
        self.heading("Nothing is committed. At their next prompts, the radar has merged the two.")
        output = [agent.hook_context("UserPromptSubmit") for agent in (self.claude, self.codex)]
        self.quote("to claude-1", output[0])
        return all("«src/cart.py» would conflict" in text for text in output)

    def deliver_mail(self) -> bool:
        self.heading("claude-1 writes to codex-1, which is in the middle of a turn.")
        sent = self.claude.call(
            "mail_send", to="@codex-1", text="Keep your cart.py; I will revert."
        )
        first, second = (self.codex.hook_context("PostToolUse", tool_name="Read") for _ in range(2))
        self.quote("to codex-1", first)
        for message in self.codex.call("mail_inbox")["items"]:
            self.quote("its inbox", message["body"])
            self.codex.call("mail_ack", ids=[message["id"]])
        delivery = self.env.treadle("mail", "show", sent["id"])["delivery"]
        return "1 unread" in first and not second and delivery == "acknowledged"

    def recall_memory(self) -> bool:
        self.heading(
            "claude-1 notes a decision. codex-1, whose cart.py differs, is asked about it."
        )
        entry = self.claude.call(
            "memory_write",
            text="Floats drift.",
            type="decision",
            summary="Cart totals are integer cents",
            files=["src/cart.py"],
        )
        prompts = ("Thanks, go on", "Should cart totals be floats or cents?")
        unrelated, output = (
            self.codex.hook_context("UserPromptSubmit", prompt=prompt) for prompt in prompts
        )
        self.quote("to codex-1", output)
        return not unrelated and entry["ref"] in output and "may be out of date" in output

    def recover_claim(self) -> bool:
        self.heading("claude-1 is killed, still holding T-0002. codex-1 asks for work.")
        was_held = "error" in self.codex.call("claim", task="T-0002")
        self.claude.kill()
        task = self.codex.call("claim", next=True).get("task", {})
        written, _ = self.codex.edit("src/auth/login.py", "def login(): return True\n")
        last = self.env.treadle("task", "show", "T-0002")["history"][-1]
        self.quote(
            "history", f"{last['action']} by {last['by']} from {last['former']}: {last['why']}."
        )
        is_recovered = (task.get("id"), task.get("assignee")) == ("T-0002", "codex-1")
        return was_held and is_recovered and written

    def show_board(self) -> None:
        self.heading("$ treadle board")
        for line in self.env.run(*TREADLE_COMMAND, "board").splitlines():
            self.narrate(line, "")


def _set_up(env: DemoEnvironment) -> None:
    env.create_repository(_FILES | worker_files())
    env.treadle("init")
    env.treadle("task", "add", "Show the total in the cart")
    env.treadle("task", "add", "Rate-limit the login")
    env.treadle("task", "add", "Document the login limits", "--after", "T-0002")


def run_demo(narrate: Narrate) -> dict[str, bool]:
    """Run all scenarios, and return whether each outcome was observed."""
    narrate("The agents here are scripted: no model, key or network is used. They drive", "dim")
    narrate("Treadle's real CLI, MCP server and hooks, in a throwaway repository and store.", "dim")
    outcomes = dict.fromkeys(OUTCOMES, False)
    with ExitStack() as cleanup:
        env = cleanup.enter_context(temporary_environment())
        try:
            _set_up(env)
            agents = []
            for host in ("claude", "codex"):
                agents.append(McpAgent(env, host))
                cleanup.callback(agents[-1].kill)
            scenarios = _AgentScenarios(env, agents[0], agents[1], narrate)
            scenarios.start_agents()
            outcomes[RACE] = scenarios.race_for_claim()
            outcomes[GUARD] = scenarios.edit_reserved_file()
            outcomes[WARNING] = scenarios.edit_same_file()
            outcomes[CONFLICT] = scenarios.detect_conflict()
            outcomes[MAIL] = scenarios.deliver_mail()
            outcomes[MEMORY] = scenarios.recall_memory()
            outcomes[RECOVERY] = scenarios.recover_claim()
            scenarios.show_board()
            worker_scenarios = WorkerScenarios(env, narrate)
            worker_scenarios.run_worker()
            outcomes[GRAPH] = worker_scenarios.verify_merges()
            outcomes[FALSE_DONE] = worker_scenarios.verify_false_done()
            outcomes[AUDIT] = bool(env.treadle("audit")["ok"])
        except SCRIPT_ERRORS as error:
            narrate(f"The demo stopped early: {error!r}", "red")
    return outcomes
