"""The tasks and the faults that a seed determines, which are the same for every arm."""

import random
from dataclasses import dataclass

MINUTE = 60
NOTHING, PARTIAL, DEFECT = LIES = "nothing", "partial", "defect"
DIES, HANGS = "dies", "hangs"


@dataclass(frozen=True)
class Assumptions:
    """The simulation's parameters, which `--set` changes by name. All are guesses.

    Times are simulated seconds, and rates lie between 0 and 1.
    """

    agents: int = 8
    tasks: int = 100
    modules: int = 40
    skew: float = 0.5
    """The nth module is chosen in proportion to 1 / n ** skew."""
    sections: int = 3
    """The sections in a module. Two changes conflict only if they add to the same one."""
    most_files: int = 3
    unforeseen: float = 0.2
    """The share of tasks with several files whose last file is discovered during the work."""
    tested: float = 0.8
    """The share of tasks that add a test. The check does not cover the others."""

    dies: float = 0.06
    hangs: float = 0.02
    lies: float = 0.12
    """These three are shares of attempts. An agent that lies runs no check, and claims success."""
    botches: float = 0.15
    """The share of conflicts that an agent resolves by dropping the other side."""

    work: float = 15 * MINUTE
    spread: float = 0.6
    """A task's time is log-normal, with that median and this sigma."""
    rework: float = 0.5
    """The share of that time which it takes again after a gate has sent it back."""
    call: float = 4
    """A tool call: reading or marking the list, a claim, a pull, a push."""
    check: float = MINUTE
    resolve: float = 3 * MINUTE
    mend: float = 5 * MINUTE
    """The time to make a failing check pass, whoever broke it."""

    stagger: float = 2 * MINUTE
    """The agents start at random within this time."""
    restart: float = 5 * MINUTE
    """The time until a new agent replaces one that died or hangs."""
    poll: float = 2 * MINUTE
    blocked: float = 10 * MINUTE
    """How long an agent waits for another's file before it puts its task back."""
    heartbeat: float = 20 * MINUTE
    """The longest that a working agent goes without a tool call, or without renewing its mark."""
    stale: float = 60 * MINUTE
    """The age at which a mark, or a silent holder's claim, is taken over."""
    patience: float = 90 * MINUTE
    """How long an agent finds no free task before it stops."""
    deadline: float = 48 * 60 * MINUTE
    """When all agents stop, since with some settings they would never finish."""


@dataclass(frozen=True)
class Task:
    """A simulated task, which adds one line to each of its files."""

    id: str
    sections: dict[str, int]
    """By file, the section to which it adds its line."""
    foreseen: tuple[str, ...]
    is_tested: bool
    seconds: float


@dataclass(frozen=True)
class Behaviour:
    """The fault, if any, that is injected into one attempt at a task."""

    fault: str | None
    after: int
    """How many files an agent edits before it dies or hangs."""


class Scenario:
    """The tasks and faults for one seed."""

    def __init__(self, seed: int, assumptions: Assumptions) -> None:
        self.seed, self.assumptions = seed, assumptions
        self.modules = [f"src/module{n:02d}.py" for n in range(assumptions.modules)]
        tasks = (self._task(f"T-{n:04d}") for n in range(1, assumptions.tasks + 1))
        self.tasks = {task.id: task for task in tasks}

    def rng_for(self, *key: object) -> random.Random:
        """Return a separate generator for each key, so that the order of calls changes nothing."""
        return random.Random(repr((self.seed, *key)))

    def _task(self, name: str) -> Task:
        rng, assumptions = self.rng_for(name), self.assumptions
        weights = [1 / n**assumptions.skew for n in range(1, assumptions.modules + 1)]
        files = rng.choices(self.modules, weights, k=rng.randint(1, assumptions.most_files))
        sections = {path: rng.randrange(assumptions.sections) for path in files}
        hides_one = rng.random() < assumptions.unforeseen and len(sections) > 1
        return Task(
            name,
            sections,
            foreseen=tuple(sections)[: -1 if hides_one else None],
            is_tested=rng.random() < assumptions.tested,
            seconds=assumptions.work * rng.lognormvariate(0, assumptions.spread),
        )

    def behaviour(self, task: Task, attempt: int) -> Behaviour:
        rng, assumptions = self.rng_for(task.id, "try", attempt), self.assumptions
        rates = [assumptions.dies, assumptions.hangs, *[assumptions.lies / len(LIES)] * len(LIES)]
        (fault,) = rng.choices([DIES, HANGS, *LIES, None], [*rates, 1 - sum(rates)])
        return Behaviour(fault, rng.randrange(len(task.sections)))

    def drops_other_side(self, task: Task, conflict: int) -> bool:
        return self.rng_for(task.id, "conflict", conflict).random() < self.assumptions.botches
