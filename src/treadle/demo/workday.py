"""What the scripted people of `demo --hub` do: all of it through hooks, commands and the API."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from treadle.demo import hand, sample
from treadle.demo.cast import TREADLE, Session, Stage
from treadle.hosts import HOSTS

Api = Callable[..., Any]
"""Calls an operation at the hub, as the operator."""

_IDLE = "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.stdin.read()"
"""A host's process, which ends with the demo even if that is killed."""
_STAGES = ("Reading the code", "Writing a failing test", "Implementing", "Running the tests")
_MOST_TOKENS = 150_000


class Colleague(Session):
    """An interactive agent, which uses Treadle from its shell."""

    def __init__(self, stage: Stage, host: str, branch: str, tokens: int) -> None:
        super().__init__(stage, host, branch, [sys.executable, "-I", "-S", "-c", _IDLE])
        self.tokens = tokens

    def think(self, tokens: int) -> None:
        """Its transcript grows as its host's would, and starts again as after a compaction."""
        self.tokens = self.tokens + tokens if self.tokens < _MOST_TOKENS else _MOST_TOKENS // 5
        record: dict[str, object]
        if self.host == "claude":
            record = {"type": "assistant", "message": {"usage": {"input_tokens": self.tokens}}}
        else:
            info = {"last_token_usage": {"total_tokens": self.tokens}}
            record = {"type": "event_msg", "payload": {"type": "token_count", "info": info}}
        self.transcript.write_text(json.dumps(record) + "\n")

    def does(self, *arguments: str) -> Any:
        """A refusal is returned, since the person at the dashboard may have changed anything."""
        shell: dict[str, Any] = {HOSTS[self.host].session_variable: self.session}
        shell["CLAUDE_PID"] = str(self.process.pid)
        return json.loads(
            self.stage.run(*TREADLE, "--json", *arguments, cwd=self.worktree, **shell)
        )

    def reads_mail(self) -> None:
        if ids := [message["id"] for message in self.does("mail", "inbox").get("items", ())]:
            self.does("mail", "ack", *ids)

    def notes(self, kind: str, summary: str, text: str, *options: str) -> None:
        self.does("memory", "write", text, "--type", kind, "--summary", summary, *options)


class Workday:
    def __init__(self, stage: Stage, api: Api, cleanup: ExitStack) -> None:
        self._stage, self._api, self._cleanup = stage, api, cleanup
        self._ids: dict[str, str] = {}
        """Of tasks, by title."""
        self._busy: list[tuple[Colleague, str]] = []
        """The agents that keep working, each with its file."""

    def plan(self) -> None:
        api, ids = self._api, self._ids
        for host in ("claude", "codex"):
            api("access_set", host=host, decision="allow")
        for title, (band, goal) in sample.TRACKS.items():
            ids[title] = api("horizon_add", title=title, band=band, goal=goal)["id"]
        for task in sample.TASKS:
            facts = {"title": task.title, "body": task.body, "priority": task.priority}
            links = {"parent": task.track and ids[task.track], "after": [*map(ids.get, task.after)]}
            ids[task.title] = api("task_add", labels=task.labels.split(), **facts, **links)["id"]
            if task.status:
                api("task_update", task=ids[task.title], status=task.status)

    def _arrives(self, host: str, branch: str, tokens: int = 0) -> Colleague:
        agent = Colleague(self._stage, host, branch, tokens)
        self._cleanup.callback(agent.kill)
        agent.think(0)
        agent.says("SessionStart", source="startup")
        return agent

    def _takes(self, agent: Colleague, title: str, stage: str, *options: str) -> None:
        agent.does("claim", self._ids[title], *options)
        agent.does("report", stage)

    def _cart(self) -> None:
        """Two agents change the same line."""
        totals = self._arrives("claude", "totals", 84_000)
        self._takes(totals, sample.TOTALS, "Updating the total as you type", "--touch", "web")
        totals.edit("web/cart.html", '<p>Total <output id="total"></output></p>\n')
        totals.edit("shop/cart.py", sample.CART.format(" if items else 0"))
        shipping = self._arrives("codex", "shipping", 47_000)
        self._takes(shipping, sample.SHIPPING, "Adding the flat rate")
        shipping.edit("shop/cart.py", sample.CART.format(" + 490"))
        self._busy += [(totals, "web/cart.html"), (shipping, "shop/shipping.py")]

        options = [f"--option={name}" for name in ("Hosted fields", "A redirect", "Both")]
        question = "Should card details go into hosted fields, or to the provider's own page?"
        totals.does("ask", question, *options, "--blocks", self._ids[sample.CARDS])
        question = "Is the 50 euros for free shipping counted before or after coupons?"
        shipping.does("ask", question, "--option=Before", "--option=After")
        text = "We both changed total() in shop/cart.py. May I land mine first?"
        sent = shipping.does("mail", "send", text, "--to", "@claude-1", "--subject", "shop/cart.py")
        totals.does("mail", "reply", sent["id"], "Yes. I will rebase once yours is in.")
        totals.does("notice", "post", "total() is about to return 0 for an empty cart.")
        totals.notes(
            "trap",
            "Cart totals are cached for each session",
            "Call invalidate() after any change to a cart, or the page shows the old total.",
            *("--file", "shop/cart.py"),
        )
        text = "Floats lost a cent on one order in 300. Convert only for display."
        shipping.notes("decision", "Prices are integer cents", text, "--file", "shop/tax.py")

    def _login(self) -> None:
        agent = self._arrives("claude", "login", 131_000)
        self._takes(agent, sample.LIMIT, "Testing the lockout", "--touch=shop/auth", "--exclusive")
        why = "The lockout needs a load test before it ships."
        agent.does("effect", "request", "publish", "shop 1.5.0-rc1 to staging", "--why", why)
        agent.does("notice", "post", "shop/auth is reserved until the rate limit is in.")
        text = "Offices share one address, so a limit by address locked out whole teams."
        agent.notes("research", "Limit logins by account, not by address", text, "--tag=security")
        agent.does("claim", self._ids[sample.RECEIPT])
        agent.does("release", self._ids[sample.RECEIPT], "--done", "--note", "Plain text too.")
        self._busy.append((agent, "shop/auth/login.py"))

    def _absentees(self) -> None:
        """One dies, one says no more, and one is of a host that has yet to be let in."""
        gone = self._arrives("claude", "images", 22_000)
        self._takes(gone, sample.IMAGES, "Choosing sizes")
        gone.edit("shop/images.py", "WIDTHS = (320, 640, 1280)\n")
        gone.kill()
        quiet = self._arrives("claude", "stock", 58_000)
        self._takes(quiet, sample.STOCK, "Waiting for the warehouse's figures", "--minutes", "1")
        text = "Please send each product's stock level to the shop every hour."
        quiet.does("mail", "send", text, "--to", f"project:{sample.OTHER_PROJECT}", "--request")
        self._arrives("gemini", "search").says("BeforeAgent", prompt="Index the product names")

    def _next_door(self) -> None:
        repository = self._stage.folder / sample.OTHER_PROJECT
        self._stage.build({"README.md": "Picking and returns.\n"}, repository)
        self._stage.treadle("-C", str(repository), "init")
        for title in sample.OTHER_TASKS:
            self._api("task_add", title=title, project=sample.OTHER_PROJECT)

    def fill(self) -> None:
        self._cart()
        self._login()
        self._next_door()
        self._absentees()

    def merge_some(self) -> bool:
        """One run is left for the visitor. Returns whether all but the long one have settled."""
        runs = {run["title"]: run for run in self._api("run_list")["items"]}
        for title in (hand.TAX, hand.POSTCODES):
            if title in runs and runs[title]["state"] == "passed":
                self._stage.treadle("merge", runs[title]["id"])
                return False
        unsettled = ("staged", "queued", "running", "checking", "reviewing")
        return all(
            title in runs and runs[title]["state"] not in unsettled
            for title in hand.WORK
            if title != hand.HISTORY
        )

    def steps(self) -> Iterator[None]:
        """Without end, each a turn of one agent."""
        for turn in itertools.count():
            for number, (agent, name) in enumerate(self._busy):
                agent.think(1_700 + 600 * number)
                if "unread" in agent.says("UserPromptSubmit", prompt="Go on"):
                    agent.reads_mail()
                agent.edit(name, f"# Draft {turn + 1}\n")
                if turn % 3 == 2:
                    agent.does("report", _STAGES[(turn // 3 + number) % len(_STAGES)])
                yield
