"""The counts of an arm's results, taken from git and the agents' log, never a list or board."""

import io
import itertools
import tarfile
from collections import defaultdict

from sim import check
from sim.agents import DONE, START, Action
from sim.arm import WAIT, WORK
from sim.project import BAD, GOOD, Checkout, line_of
from sim.scenario import Scenario

_HOUR = 3600
Lines = set[tuple[str, str]]


def _files(project: Checkout, commit: str) -> dict[str, str]:
    with tarfile.open(fileobj=io.BytesIO(project.output("archive", commit))) as archive:
        files = ((member.name, archive.extractfile(member)) for member in archive)
        return {name: file.read().decode() for name, file in files if file}


def _lines(files: dict[str, str], state: str) -> Lines:
    return {
        (path, line)
        for path, text in files.items()
        for line in text.splitlines()
        if line.startswith(state)
    }


def _additions(states: list[Lines]) -> list[Lines]:
    return [after - before for before, after in itertools.pairwise(states)]


def _duplicated(log: list[Action]) -> set[str]:
    """Return the tasks begun while another agent was working on them, or had finished them.

    Starting again after an agent gave up does not count.
    """
    at_work, found = defaultdict(set), set()
    for action in (action for action in log if action.task):
        if action.kind == START:
            found |= {action.task} if at_work[action.task] else set()
            at_work[action.task].add(action.agent)
        elif action.kind != DONE:
            at_work[action.task].remove(action.agent)
    return found


def _conflicts(project: Checkout) -> int:
    """Count the merges, on any branch, that conflict when git repeats them."""
    merges = [
        line.split()[1:] for line in project.git("rev-list", "--all", "--merges", "--parents")
    ]
    return sum(not project.succeeds("merge-tree", "--write-tree", *pair) for pair in merges)


def score(project: Checkout, scenario: Scenario, log: list[Action]) -> dict[str, float]:
    tips = reversed(project.git("reflog", "show", "--format=%H", "main", "--"))
    trees = [_files(project, tip) for tip in tips]
    good = [_lines(tree, GOOD) for tree in trees]
    failures = _additions([set(check.failures(tree)) for tree in trees])
    defects = _additions([_lines(tree, BAD) for tree in trees])
    unfinished = {
        task.id
        for task in scenario.tasks.values()
        if any((path, line_of(task)) not in good[-1] for path in task.sections)
    }
    called_done = {action.task for action in log if action.kind == DONE}
    end = max((action.at for action in log if action.kind == DONE), default=0)
    waits = [min(a.seconds, end - a.at) for a in log if a.kind == WAIT and a.at < end]
    return {
        "tasks finished": len(scenario.tasks) - len(unfinished),
        "stranded tasks": len(unfinished - called_done),
        "tasks wrongly called done": len(unfinished & called_done),
        "duplicated tasks": len(_duplicated(log)),
        "merge conflicts": _conflicts(project),
        "overwritten edits": len(set().union(*_additions(good[::-1]))),
        "broken commits on main": sum(map(any, zip(failures, defects, strict=True))),
        "  that the check catches": sum(map(bool, failures)),
        "agent-hours of work": sum(a.seconds for a in log if a.kind == WORK) / _HOUR,
        "agent-hours of waiting": sum(waits) / _HOUR,
        "hours to the last merge": end / _HOUR,
    }
