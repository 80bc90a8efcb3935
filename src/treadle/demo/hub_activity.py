"""The scripted activity of `demo --hub`, all through real hooks, commands and the API."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from treadle.demo import hub_lane
from treadle.demo import hub_sample_data as sample
from treadle.demo.harness import TREADLE_COMMAND, DemoEnvironment, SimulatedSession
from treadle.hosts import HOSTS

Api = Callable[..., Any]
"""A function that calls an operation on the hub, as the operator."""

_IDLE_PROGRAM = "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.stdin.read()"
"""A stand-in for a host's process. It exits with the demo, even if the demo is killed."""
_STAGES = ("Reading the code", "Writing a failing test", "Implementing", "Running the tests")
_MAX_TOKENS = 150_000


class ShellAgent(SimulatedSession):
    """A simulated interactive agent, which uses Treadle from its shell."""

    def __init__(self, env: DemoEnvironment, host: str, branch: str, tokens: int) -> None:
        super().__init__(env, host, branch, [sys.executable, "-I", "-S", "-c", _IDLE_PROGRAM])
        self.tokens = tokens

    def use_tokens(self, tokens: int) -> None:
        """Add tokens to the transcript's count, which drops at the limit as after a compaction."""
        self.tokens = self.tokens + tokens if self.tokens < _MAX_TOKENS else _MAX_TOKENS // 5
        record: dict[str, object]
        if self.host == "claude":
            record = {"type": "assistant", "message": {"usage": {"input_tokens": self.tokens}}}
        else:
            info = {"last_token_usage": {"total_tokens": self.tokens}}
            record = {"type": "event_msg", "payload": {"type": "token_count", "info": info}}
        self.transcript.write_text(json.dumps(record) + "\n")

    def run_command(self, *arguments: str) -> Any:
        """Run a `treadle` command as this agent, and return its JSON.

        An error is returned, not raised, since the dashboard's user may have changed anything.
        """
        shell: dict[str, Any] = {HOSTS[self.host].session_variable: self.session_id}
        shell["CLAUDE_PID"] = str(self.process.pid)
        return json.loads(
            self.env.run(*TREADLE_COMMAND, "--json", *arguments, cwd=self.worktree, **shell)
        )

    def acknowledge_mail(self) -> None:
        if ids := [message["id"] for message in self.run_command("mail", "inbox").get("items", ())]:
            self.run_command("mail", "ack", *ids)

    def write_memory(self, kind: str, summary: str, text: str, *options: str) -> None:
        self.run_command("memory", "write", text, "--type", kind, "--summary", summary, *options)


class ScriptedActivity:
    """The script that fills the sample project and keeps its agents busy."""

    def __init__(self, env: DemoEnvironment, api: Api, cleanup: ExitStack) -> None:
        self._env, self._api, self._cleanup = env, api, cleanup
        self._ids: dict[str, str] = {}
        """Task ids by title."""
        self._busy: list[tuple[ShellAgent, str]] = []
        """The agents that keep working, each with the file that it edits."""

    def create_tasks(self) -> None:
        """Allow two hosts, and create the sample tracks and tasks."""
        api, ids = self._api, self._ids
        for host in ("claude", "codex"):
            api("access_set", host=host, decision="allow")
        for title, (band, goal) in sample.TRACKS.items():
            ids[title] = api("horizon_add", title=title, band=band, goal=goal)["id"]
        for task in sample.TASKS:
            fields = {"title": task.title, "body": task.body, "priority": task.priority}
            links = {"parent": task.track and ids[task.track], "after": [*map(ids.get, task.after)]}
            ids[task.title] = api("task_add", labels=task.labels.split(), **fields, **links)["id"]
            if task.status:
                api("task_update", task=ids[task.title], status=task.status)

    def _start_agent(self, host: str, branch: str, tokens: int = 0) -> ShellAgent:
        agent = ShellAgent(self._env, host, branch, tokens)
        self._cleanup.callback(agent.kill)
        agent.use_tokens(0)
        agent.hook_context("SessionStart", source="startup")
        return agent

    def _claim_and_report(self, agent: ShellAgent, title: str, stage: str, *options: str) -> None:
        agent.run_command("claim", self._ids[title], *options)
        agent.run_command("report", stage)

    def _add_conflicting_agents(self) -> None:
        """Add two agents that change the same line."""
        totals = self._start_agent("claude", "totals", 84_000)
        self._claim_and_report(
            totals, sample.TOTALS, "Updating the total as you type", "--touch", "web"
        )
        totals.edit("web/cart.html", '<p>Total <output id="total"></output></p>\n')
        totals.edit("shop/cart.py", sample.CART_TEMPLATE.format(" if items else 0"))
        shipping = self._start_agent("codex", "shipping", 47_000)
        self._claim_and_report(shipping, sample.SHIPPING, "Adding the flat rate")
        shipping.edit("shop/cart.py", sample.CART_TEMPLATE.format(" + 490"))
        self._busy += [(totals, "web/cart.html"), (shipping, "shop/shipping.py")]

        options = [f"--option={name}" for name in ("Hosted fields", "A redirect", "Both")]
        question = "Should card details go into hosted fields, or to the provider's own page?"
        totals.run_command("ask", question, *options, "--blocks", self._ids[sample.CARDS])
        question = "Is the 50 euros for free shipping counted before or after coupons?"
        shipping.run_command("ask", question, "--option=Before", "--option=After")
        text = "We both changed total() in shop/cart.py. May I land mine first?"
        sent = shipping.run_command(
            "mail", "send", text, "--to", "@claude-1", "--subject", "shop/cart.py"
        )
        totals.run_command("mail", "reply", sent["id"], "Yes. I will rebase once yours is in.")
        totals.run_command("notice", "post", "total() is about to return 0 for an empty cart.")
        totals.write_memory(
            "trap",
            "Cart totals are cached for each session",
            "Call invalidate() after any change to a cart, or the page shows the old total.",
            *("--file", "shop/cart.py"),
        )
        text = "Floats lost a cent on one order in 300. Convert only for display."
        shipping.write_memory("decision", "Prices are integer cents", text, "--file", "shop/tax.py")

    def _add_reserving_agent(self) -> None:
        agent = self._start_agent("claude", "login", 131_000)
        self._claim_and_report(
            agent, sample.LIMIT, "Testing the lockout", "--touch=shop/auth", "--exclusive"
        )
        why = "The lockout needs a load test before it ships."
        agent.run_command("effect", "request", "publish", "shop 1.5.0-rc1 to staging", "--why", why)
        agent.run_command("notice", "post", "shop/auth is reserved until the rate limit is in.")
        text = "Offices share one address, so a limit by address locked out whole teams."
        agent.write_memory(
            "research", "Limit logins by account, not by address", text, "--tag=security"
        )
        self._busy.append((agent, "shop/auth/login.py"))

    def _add_finished_agent(self) -> None:
        """Add an agent that commits its work, and hands it in."""
        agent, task = self._start_agent("codex", "receipt", 36_000), self._ids[sample.RECEIPT]
        agent.run_command("claim", task)
        agent.edit("shop/receipt.py", sample.RECEIPT_CODE)
        self._env.commit(agent.worktree, sample.RECEIPT)
        agent.run_command("release", task, "--done", "--note", "In plain text, with the total.")

    def _add_inactive_agents(self) -> None:
        """Add an agent that dies, one that goes silent, and one whose host is not yet allowed."""
        dead = self._start_agent("claude", "images", 22_000)
        self._claim_and_report(dead, sample.IMAGES, "Choosing sizes")
        dead.edit("shop/images.py", "WIDTHS = (320, 640, 1280)\n")
        dead.kill()
        silent = self._start_agent("claude", "stock", 58_000)
        self._claim_and_report(
            silent, sample.STOCK, "Waiting for the warehouse's figures", "--minutes", "1"
        )
        text = "Please send each product's stock level to the shop every hour."
        silent.run_command(
            "mail", "send", text, "--to", f"project:{sample.OTHER_PROJECT}", "--request"
        )
        self._start_agent("gemini", "search").hook_context(
            "BeforeAgent", prompt="Index the product names"
        )

    def _add_second_project(self) -> None:
        repository = self._env.folder / sample.OTHER_PROJECT
        self._env.create_repository({"README.md": "Picking and returns.\n"}, repository)
        self._env.treadle("-C", str(repository), "init")
        for title in sample.OTHER_TASKS:
            self._api("task_add", title=title, project=sample.OTHER_PROJECT)

    def add_agents(self) -> None:
        """Add the agents with their claims, edits and mail, and a second project."""
        self._add_conflicting_agents()
        self._add_reserving_agent()
        self._add_finished_agent()
        self._add_second_project()
        self._add_inactive_agents()

    def merge_passed_runs(self) -> bool:
        """Merge a passed run, and return whether all runs but `HISTORY`'s have ended or passed.

        One passed run is left for the user to merge.
        """
        runs = {run["title"]: run for run in self._api("run_list")["items"]}
        for title in (hub_lane.TAX, hub_lane.POSTCODES):
            if title in runs and runs[title]["state"] == "passed":
                self._env.treadle("merge", runs[title]["id"])
                return False
        active_states = ("staged", "queued", "running", "checking", "reviewing")
        return all(
            title in runs and runs[title]["state"] not in active_states
            for title in hub_lane.FILE_BY_TASK
            if title != hub_lane.HISTORY
        )

    def turns(self) -> Iterator[None]:
        """Play one agent's turn at each iteration, forever."""
        for turn in itertools.count():
            for number, (agent, path) in enumerate(self._busy):
                agent.use_tokens(1_700 + 600 * number)
                if "unread" in agent.hook_context("UserPromptSubmit", prompt="Go on"):
                    agent.acknowledge_mail()
                agent.edit(path, f"# Draft {turn + 1}\n")
                if turn % 3 == 2:
                    agent.run_command("report", _STAGES[(turn // 3 + number) % len(_STAGES)])
                yield
