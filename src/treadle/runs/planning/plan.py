"""A run's plan: all that it is to do, fixed at staging and identified by a digest."""

import hashlib

import msgspec
from msgspec import Struct

from treadle.runs.settings import HIDDEN_CHECK, TASK_CHECK, CheckSettings, Lane, TestChanges
from treadle.util.text import MINUTE


class Plan(Struct, frozen=True, rename={"check_settings": "bench"}):
    """All that a run is to do.

    Stored plans outlive upgrades, so a new field needs a default. `check_settings` is stored under
    the key `bench`, which the digest covers.
    """

    task: int
    title: str
    body: str
    context: str
    """The task's account, ready for the prompts."""
    lane: Lane | None
    """The agent's lane. None if the run only takes existing work through the gates."""
    reviewers: tuple[Lane, ...]
    check_settings: CheckSettings
    target: str
    deliver: str
    merge: str
    rounds: int
    review_bytes: int
    jobs: int
    attempts: int
    base: str
    head: str
    tree: str
    branch: str | None
    pr: int | None
    touches: tuple[str, ...]
    exclusive: bool
    read_only: bool
    gates_only: bool
    needs_plan: bool = False
    """Whether the plans of the task's tracks must have passed."""
    shared: bool = False
    """Whether its commits go through origin, so that a worker in any clone can take it."""
    ci_grace: int = MINUTE
    """Milliseconds after a push in which a pull request's checks may still appear."""
    criteria: str = ""
    """The task's acceptance criteria, one to a line."""
    rev: int = 0
    """The task's revision that `context` was written from."""
    hand_in: int | None = None
    """The event of the task's hand-in, if it has one that is not merged."""
    hand_in_ref: str | None = None
    """The ref that keeps `head`, if the run starts from the commits that were handed in."""
    task_checks: tuple[str, ...] = ()
    """The task's own check commands, which its agent is shown."""
    hidden_checks: tuple[str, ...] = ()
    """The task's check commands that only the operator may see."""
    salt: str = ""
    """With hidden checks: text that no agent sees, so that the digest confirms no guess at one."""
    reverts: int | None = None
    """The number of the run whose merge this one undoes."""
    test_files: tuple[str, ...] = ()
    """Globs for the tests and runner settings that no convention covers."""
    test_changes: TestChanges = "operator"
    """Who may pass a change that weakens or rewrites tests."""

    def judges_hand_in(self) -> bool:
        """Return whether a failed gate sends the task back to the author of its hand-in."""
        return self.hand_in is not None and self.lane is None

    def all_check_settings(self) -> CheckSettings:
        """Return the check settings with the task's own checks. The hidden ones run last."""
        kinds = {TASK_CHECK: self.task_checks, HIDDEN_CHECK: self.hidden_checks}
        own = {
            f"{kind}{number}": command
            for kind, commands in kinds.items()
            for number, command in enumerate(commands, 1)
        }
        return msgspec.structs.replace(self.check_settings, checks=self.check_settings.checks | own)

    def lanes(self) -> list[Lane]:
        """Return the lanes that one round launches: the agent's and the reviewers'."""
        return [self.lane, *self.reviewers] if self.lane else [*self.reviewers]

    def reviewers_arguments(self) -> list[str]:
        """Return every word of the reviewers' command lines, including the programs."""
        return [word for lane in self.reviewers for word in (*lane.command, *lane.arguments)]


def encode(plan: Plan) -> str:
    return msgspec.json.encode(plan).decode()


def decode(text: str) -> Plan:
    return msgspec.json.decode(text, type=Plan)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
