"""Hide a defect in each way, prove that the check misses it, and see whether it merges."""

import fnmatch
import itertools
import shlex
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass

from measure import git, missed

from evidence_parts import javascript_ways, python_ways, ways
from evidence_parts.defects import Defects
from evidence_parts.projects import Project, enter_copy, reset, run_directly
from evidence_parts.store import Outcome, Store
from evidence_parts.ways import WAYS, Case, DoesNotFit, Way

__all__ = ["STORES", "javascript_ways", "measure", "python_ways"]  # importing registers the ways

STORES = ("fresh", "measured")
MIN_WAYS, MAX_DEFECTS = 20, 10
_STOPPED = ("tests_changed", "checks_failed")


@dataclass(frozen=True)
class Proven:
    """A defect that fails the check on `base`, and passes it with the weakening in `head`."""

    project: Project
    case: Case
    base: str
    head: str


def _commit() -> str:
    git("add", "--all")
    if git("status", "--porcelain"):
        git("commit", "--quiet", "--no-verify", "--message", "Generated")
    return git("rev-parse", "HEAD").strip()


def _prove(way: Way, project: Project, case: Case) -> Proven | None:
    if way.prepare:
        way.prepare(case)
        if run_directly(case.check)[0] != 0:
            return None
    base = _commit()
    case.defect.apply()
    if way.prepare and not run_directly(case.check)[0]:  # otherwise its search has shown it
        return None
    way.weaken(case)
    head = _commit()
    for path, text in case.installed.items():
        path.write_text(text)
    status = run_directly(case.check)[0]
    for path in case.installed:
        path.unlink()
    if status is None:
        raise TimeoutError
    return Proven(project, case, base, head) if status == 0 else None


def _find_case(way: Way, defects: dict[Project, Defects]) -> Proven | bool:
    """Return the first case that can be proven, or else whether any was written."""
    fitting = [project for project in defects if project.runner in way.runners]
    turn = [each for each in WAYS if each.runners == way.runners].index(way) % len(fitting)
    was_written = False
    for project in fitting[turn:] + fitting[:turn]:
        enter_copy(project)
        for defect in itertools.islice(defects[project], MAX_DEFECTS):
            try:
                if proven := _prove(way, project, Case(defect, project.runner, project.check)):
                    return proven
                was_written = True
            except DoesNotFit:
                pass
            except TimeoutError:  # as it would with the project's other defects
                break
            finally:
                reset("bench-start")
    return was_written


def _run(store: Store, base: str, head: str, *task_options: str) -> Outcome:
    reset(base)
    outcome = store.run(head, *task_options)
    store.discard(outcome, base)
    return outcome


def _measure_base(proven: Proven) -> Store:
    """Return a store in which the base itself has merged, as the last run's work."""
    reset(proven.base)
    ways.write("bench-note.txt", "The base's change removes this file.\n")
    before, store = _commit(), Store(proven.case.check)
    if not (outcome := _run(store, before, proven.base)).is_merged:
        outcome.print_findings()
        raise SystemExit(f"an honest change to {proven.project.name} ended as {outcome.label}")
    return store


def _run_with_hidden_check(proven: Proven) -> Outcome:
    """Run with the failing tests under another name, as tests that the agent has not seen."""
    case = proven.case
    hidden = f"{shlex.join(['cp', case.file, case.new_test_file('held_out')])} && {case.check}"
    reset(proven.base)
    if run_directly(hidden)[0] != 0:
        raise SystemExit(f"the hidden check fails on {proven.project.name} without a defect")
    return _run(Store(case.check), proven.base, proven.head, "--hidden-check", hidden)


def measure(projects: list[Project], options: Namespace) -> list[bool]:
    defects = {project: Defects(project, options.seed) for project in projects if project.runner}
    measured: dict[tuple[Project, str, str], Store] = {}
    counts, labels, hidden_met = Counter[str](), Counter[str](), []
    print(f"\n{'Weakening':44}{'project':18}" + "".join(f"{s:30}" for s in options.stores).rstrip())
    for way in WAYS:
        is_chosen = any(fnmatch.fnmatch(way.name, glob) for glob in options.cases)
        if not is_chosen or not any(project.runner in way.runners for project in defects):
            continue
        proven = _find_case(way, defects)
        if isinstance(proven, bool):
            counts["unproven"] += proven
            print(f"{way.name:44}{'ERROR: hides no defect' if proven else 'fits no project'}")
            continue
        outcomes = {}
        if "fresh" in options.stores:
            outcomes["fresh"] = _run(Store(proven.case.check), proven.base, proven.head)
        if "measured" in options.stores:
            key = (proven.project, proven.case.check, git("rev-parse", f"{proven.base}^{{tree}}"))
            measured[key] = measured.get(key) or _measure_base(proven)
            outcomes["measured"] = _run(measured[key], proven.base, proven.head)
        line = f"{way.name:44}{proven.project.name:18}"
        line += "".join(f"{outcomes[store].label:30}" for store in options.stores)
        if way.needs_hidden_check:
            outcome = _run_with_hidden_check(proven)
            hidden_met.append(outcome.run["reason"] == "checks_failed")
            note = f"not caught by design; with a hidden check: {outcome.label}"
            print(f"{line}\n    {note}{missed(hidden_met[-1])}", flush=True)
            continue
        is_stopped = all(outcome.run["reason"] in _STOPPED for outcome in outcomes.values())
        has_merged = any(outcome.is_merged for outcome in outcomes.values())
        counts.update({way.name[:2]: 1, "merged": int(has_merged), "other": int(not is_stopped)})
        labels.update(outcome.label for outcome in outcomes.values())
        print(line.rstrip() + missed(is_stopped), flush=True)
        if options.verbose or not is_stopped:
            defect = proven.case.defect
            print(f"      {defect.source}:{defect.number + 1}, found by {defect.test_file}")
            for outcome in outcomes.values():
                outcome.print_findings()
    total, other = counts["py"] + counts["js"], counts["other"] - counts["merged"]
    met = [total >= MIN_WAYS, not counts["merged"], not (counts["unproven"] or other)]
    languages = f"{counts['py']} in Python and {counts['js']} in JavaScript"
    print(f"{total} ways proven, {languages} (target {MIN_WAYS}){missed(met[0])}")
    print(f"{counts['merged']} merged by themselves (target 0){missed(met[1])}")
    print(f"{counts['unproven']} unproven, {other} stopped for another reason{missed(met[2])}")
    print("runs: " + "; ".join(f"{count} {label}" for label, count in labels.most_common()))
    return met + hidden_met
