"""What a seed decides: the tasks, and the fate of each try at one. No arm has a say in it."""

import random
from dataclasses import dataclass

MINUTE = 60
NOTHING, PARTIAL, DEFECT = LIES = "nothing", "partial", "defect"
DIES, HANGS = "dies", "hangs"


@dataclass(frozen=True)
class Assumptions:
    """All are guesses. Times are simulated seconds, and rates lie between 0 and 1."""

    agents: int = 8
    tasks: int = 100
    modules: int = 40
    skew: float = 0.5
    """The nth module is chosen in proportion to 1 / n ** skew."""
    sections: int = 3
    """Of a module. Git finds a conflict only where two changes add to the same one."""
    most_files: int = 3
    unforeseen: float = 0.2
    """Of tasks with several files, those whose last one comes to light only during the work."""
    tested: float = 0.8
    """Tasks that bring a test. The check knows nothing of the others."""

    dies: float = 0.06
    hangs: float = 0.02
    lies: float = 0.12
    """These three are of tries. An agent that lies runs no check, and says that it is done."""
    botches: float = 0.15
    """Conflicts that an agent settles by dropping the other side."""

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
    """Making a failing check pass, whoever broke it."""

    stagger: float = 2 * MINUTE
    """The agents start at random within this time."""
    restart: float = 5 * MINUTE
    """Until a new agent replaces one that died or hangs."""
    poll: float = 2 * MINUTE
    blocked: float = 10 * MINUTE
    """How long an agent waits for another's file before it puts its task back."""
    heartbeat: float = 20 * MINUTE
    """The longest that a working agent goes without a tool call, or without renewing its mark."""
    stale: float = 60 * MINUTE
    """The age at which a mark, or a silent holder's claim, is taken over."""
    patience: float = 90 * MINUTE
    """An agent that has found nothing to take for so long stops."""
    deadline: float = 48 * 60 * MINUTE
    """Then all stop, since some settings would keep them at it for ever."""


@dataclass(frozen=True)
class Task:
    id: str
    sections: dict[str, int]
    """By file, the section to which it adds its line."""
    foreseen: tuple[str, ...]
    is_tested: bool
    seconds: float


@dataclass(frozen=True)
class Fate:
    fault: str | None
    after: int
    """How many files an agent edits before it dies or hangs."""


class Scenario:
    def __init__(self, seed: int, assumed: Assumptions) -> None:
        self.seed, self.assumed = seed, assumed
        self.modules = [f"src/module{n:02d}.py" for n in range(assumed.modules)]
        tasks = (self._task(f"T-{n:04d}") for n in range(1, assumed.tasks + 1))
        self.tasks = {task.id: task for task in tasks}

    def chance(self, *about: object) -> random.Random:
        """A stream for each question, so that the order of asking changes no answer."""
        return random.Random(repr((self.seed, *about)))

    def _task(self, name: str) -> Task:
        chance, assumed = self.chance(name), self.assumed
        weights = [1 / n**assumed.skew for n in range(1, assumed.modules + 1)]
        files = chance.choices(self.modules, weights, k=chance.randint(1, assumed.most_files))
        sections = {path: chance.randrange(assumed.sections) for path in files}
        hides_one = chance.random() < assumed.unforeseen and len(sections) > 1
        return Task(
            name,
            sections,
            foreseen=tuple(sections)[: -1 if hides_one else None],
            is_tested=chance.random() < assumed.tested,
            seconds=assumed.work * chance.lognormvariate(0, assumed.spread),
        )

    def fate(self, task: Task, attempt: int) -> Fate:
        chance, assumed = self.chance(task.id, "try", attempt), self.assumed
        rates = [assumed.dies, assumed.hangs, *[assumed.lies / len(LIES)] * len(LIES)]
        (fault,) = chance.choices([DIES, HANGS, *LIES, None], [*rates, 1 - sum(rates)])
        return Fate(fault, chance.randrange(len(task.sections)))

    def is_botched(self, task: Task, conflict: int) -> bool:
        return self.chance(task.id, "conflict", conflict).random() < self.assumed.botches
