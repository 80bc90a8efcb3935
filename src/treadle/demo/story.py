"""What the scripted agents do. Each outcome is read from what Treadle really answered."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from treadle.demo import night
from treadle.demo.cast import MISHAPS, TREADLE, Narrator, ScriptedAgent, Stage, Tell, throwaway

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


class _Story(Narrator):
    def __init__(
        self, stage: Stage, claude: ScriptedAgent, codex: ScriptedAgent, tell: Tell
    ) -> None:
        super().__init__(stage, tell)
        self.claude, self.codex = claude, codex

    def arrive(self) -> None:
        self.scene("Two agents start, each in its own worktree. A hook briefs them.")
        self.quote("to claude-1", self.claude.start())
        self.quote("to codex-1", self.codex.start())

    def race(self) -> bool:
        self.scene("Both claim T-0001 over MCP at the same moment.")
        together = threading.Barrier(2)
        agents = {"claude-1": self.claude, "codex-1": self.codex}
        with ThreadPoolExecutor() as pool:
            calls = {
                n: pool.submit(a.call, "claim", together, task="T-0001") for n, a in agents.items()
            }
        results = {name: call.result() for name, call in calls.items()}
        for name, result in results.items():
            self.quote(name, result["error"]["message"] if "error" in result else "Won it.")
        winners = [name for name, result in results.items() if "task" in result]
        holder = self.stage.treadle("task", "show", "T-0001")["assignee"]
        for name in winners:
            agents[name].call("release", task="T-0001", done=True)
        return winners == [holder]

    def guard(self) -> bool:
        self.scene("claude-1 claims T-0002 and reserves src/auth. codex-1 edits there.")
        self.claude.call("claim", task="T-0002", touches=["src/auth"], exclusive=True)
        written, said = self.codex.edit("src/auth/login.py", "def login(): return True\n")
        self.quote("to codex-1", said)
        return not written and "claude-1" in said

    def warning(self) -> bool:
        self.scene("With no claim on it, both edit src/cart.py.")
        self.claude.edit("src/cart.py", "def total(): return 1\n")
        written, said = self.codex.edit("src/cart.py", "def total(): return 2\n")
        self.quote("to codex-1", said)
        return written and "claude-1" in said

    def conflict(self) -> bool:
        self.scene("Nothing is committed. At their next prompts, the radar has merged the two.")
        said = [agent.says("UserPromptSubmit") for agent in (self.claude, self.codex)]
        self.quote("to claude-1", said[0])
        return all("«src/cart.py» would conflict" in text for text in said)

    def mail(self) -> bool:
        self.scene("claude-1 writes to codex-1, which is in the middle of a turn.")
        sent = self.claude.call(
            "mail_send", to="@codex-1", text="Keep your cart.py; I will revert."
        )
        first, second = (self.codex.says("PostToolUse", tool_name="Read") for _ in range(2))
        self.quote("to codex-1", first)
        for message in self.codex.call("mail_inbox")["items"]:
            self.quote("its inbox", message["body"])
            self.codex.call("mail_ack", ids=[message["id"]])
        delivery = self.stage.treadle("mail", "show", sent["id"])["delivery"]
        return "1 unread" in first and not second and delivery == "acknowledged"

    def memory(self) -> bool:
        self.scene("claude-1 notes a decision. codex-1, whose cart.py differs, is asked about it.")
        entry = self.claude.call(
            "memory_write",
            text="Floats drift.",
            type="decision",
            summary="Cart totals are integer cents",
            files=["src/cart.py"],
        )
        prompts = ("Thanks, go on", "Should cart totals be floats or cents?")
        idle, said = (self.codex.says("UserPromptSubmit", prompt=prompt) for prompt in prompts)
        self.quote("to codex-1", said)
        return not idle and entry["ref"] in said and "may be out of date" in said

    def recovery(self) -> bool:
        self.scene("claude-1 is killed, still holding T-0002. codex-1 asks for work.")
        was_held = "error" in self.codex.call("claim", task="T-0002")
        self.claude.kill()
        task = self.codex.call("claim", next=True).get("task", {})
        written, _ = self.codex.edit("src/auth/login.py", "def login(): return True\n")
        last = self.stage.treadle("task", "show", "T-0002")["history"][-1]
        self.quote(
            "history", f"{last['action']} by {last['by']} from {last['former']}: {last['why']}."
        )
        return (
            was_held and (task.get("id"), task.get("assignee")) == ("T-0002", "codex-1") and written
        )

    def board(self) -> None:
        self.scene("$ treadle board")
        for line in self.stage.run(*TREADLE, "board").splitlines():
            self.tell(line, "")


def _set_up(stage: Stage) -> None:
    stage.build(_FILES | night.files())
    stage.treadle("init")
    stage.treadle("task", "add", "Show the total in the cart")
    stage.treadle("task", "add", "Rate-limit the login")
    stage.treadle("task", "add", "Document the login limits", "--after", "T-0002")


def play(tell: Tell) -> dict[str, bool]:
    """Each outcome, and whether it was observed."""
    tell("The agents here are scripted: no model, key or network is used. They drive", "dim")
    tell("Treadle's real CLI, MCP server and hooks, in a throwaway repository and store.", "dim")
    outcomes = dict.fromkeys(OUTCOMES, False)
    with ExitStack() as cleanup:
        stage = cleanup.enter_context(throwaway())
        try:
            _set_up(stage)
            agents = []
            for host in ("claude", "codex"):
                agents.append(ScriptedAgent(stage, host))
                cleanup.callback(agents[-1].kill)
            story = _Story(stage, agents[0], agents[1], tell)
            story.arrive()
            outcomes[RACE] = story.race()
            outcomes[GUARD] = story.guard()
            outcomes[WARNING] = story.warning()
            outcomes[CONFLICT] = story.conflict()
            outcomes[MAIL] = story.mail()
            outcomes[MEMORY] = story.memory()
            outcomes[RECOVERY] = story.recovery()
            story.board()
            ending = night.Night(stage, tell)
            ending.work()
            outcomes[GRAPH] = ending.graph()
            outcomes[FALSE_DONE] = ending.false_done()
            outcomes[AUDIT] = bool(stage.treadle("audit")["ok"])
        except MISHAPS as error:
            tell(f"The demo stopped early: {error!r}", "red")
    return outcomes
