"""Replay real commits as runs, and report which are held and what the evidence costs."""

import fnmatch
import statistics
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import git, missed

from evidence_parts import commit_kinds
from evidence_parts.commit_kinds import NEITHER, SETTINGS, TESTS
from evidence_parts.projects import Project, enter_copy, reset
from evidence_parts.store import Outcome, Store

MIN_COMMITS, MAX_HELD = 100, 0.03
MAX_EXTRA_RUNS = {TESTS: 2, SETTINGS: 2, NEITHER: 0}
_COUNT = "git log -1 --format=%T >> ~/checks"
"""Goes before the project's check, so that each run of it records the tree that it ran on."""


@dataclass(frozen=True)
class Replay:
    outcome: Outcome
    scope: str
    lost_expectation: str | None
    base_runs: int
    extra_runs: int
    """Beyond those on the commit itself, which gets a second try if it fails, and on its parent."""

    @property
    def is_judged(self) -> bool:
        return self.outcome.is_merged or self.outcome.is_held


def _tree(commit: str) -> str:
    return git("rev-parse", f"{commit}^{{tree}}").strip()


def _replay(store: Store, commit: str) -> Replay:
    reset(f"{commit}^")
    (counter := Path.home() / "checks").write_text("")
    outcome = store.run(commit)
    trees = counter.read_text().split()
    if outcome.is_held:
        store.call("merge", outcome.run["id"])
    if (outcome.is_held or outcome.is_merged) and _tree("HEAD") != _tree(commit):
        raise SystemExit(f"the run of {commit} did not bring the target to that commit's files")
    store.discard(outcome, commit)
    on_base = trees.count(_tree(f"{commit}^"))
    extra = len(trees) - on_base - 1 - outcome.progress.count("checking test once more")
    lost = commit_kinds.find_lost_expectation(commit)
    return Replay(outcome, commit_kinds.find_scope(commit), lost, on_base, extra)


def _replay_project(project: Project, options: Namespace) -> Iterator[Replay]:
    enter_copy(project)
    commits = git("rev-list", "--first-parent", "--reverse", project.commits).split()
    commits = [c for c in commits if any(fnmatch.fnmatch(c, f"{g}*") for g in options.cases)]
    print(f"\n{project.name} {project.commits}: {len(commits)} commits, `{project.check}`")
    (Path.home() / "checks").touch()
    store = Store(f"{_COUNT}; {project.check}", sandbox_write=["~/checks"])
    for commit in commits:
        replay = _replay(store, commit)
        is_costly = replay.is_judged and replay.extra_runs > MAX_EXTRA_RUNS[replay.scope]
        if options.verbose or is_costly or replay.lost_expectation or not replay.outcome.is_merged:
            subject = git("log", "-1", "--format=%h %<(50,trunc)%s", commit).rstrip("\n")
            runs = f"{replay.extra_runs} more runs{missed(not is_costly)}"
            print(f"  {subject} {replay.outcome.label}, {runs}")
            print(f"    lost expectation: {(replay.lost_expectation or 'none')[:100]}")
            replay.outcome.print_findings()
        yield replay


def _share(part: list[Replay], whole: list[Replay]) -> str:
    return f"{len(part)} of {len(whole)} ({len(part) / max(len(whole), 1):.1%})"


def _list_held(replays: list[Replay]) -> list[Replay]:
    return [replay for replay in replays if replay.outcome.is_held]


def _count_labels(replays: list[Replay]) -> str:
    labels = Counter(replay.outcome.label for replay in replays)
    return "".join(f"; {count} {label}" for label, count in labels.most_common())


def _report_held(replays: list[Replay], judged: list[Replay]) -> list[bool]:
    unjudged, held = [replay for replay in replays if not replay.is_judged], _list_held(judged)
    changing = [replay for replay in judged if replay.lost_expectation]
    others = [replay for replay in judged if not replay.lost_expectation]
    with_tests = [replay for replay in others if replay.scope == TESTS]
    met = [len(judged) >= MIN_COMMITS, len(_list_held(others)) <= MAX_HELD * len(others)]
    print(f"\n{len(judged)} commits judged (target {MIN_COMMITS}){missed(met[0])}")
    print(f"not judged: {_share(unjudged, replays)}{_count_labels(unjudged)}")
    print(f"touch tests: {_share([r for r in judged if r.scope == TESTS], judged)}")
    print(f"held, of all: {_share(held, judged)}{_count_labels(held)}")
    print(f"held, of those that lose an expectation: {_share(_list_held(changing), changing)}")
    target = f"(target {MAX_HELD:.0%}){missed(met[1])}"
    print(f"held, of the others: {_share(_list_held(others), others)} {target}")
    print(f"held, of the others that touch tests: {_share(_list_held(with_tests), with_tests)}")
    return met


def _report_cost(judged: list[Replay]) -> Iterator[bool]:
    print(f"\n{'Changed':30}commits  more runs: most  mean  limited  on the base  median time")
    for scope, target in MAX_EXTRA_RUNS.items():
        if group := [replay for replay in judged if replay.scope == scope]:
            extra = [replay.extra_runs for replay in group]
            limited = sum(replay.outcome.progress.count(", only in ") for replay in group)
            seconds = statistics.median(replay.outcome.seconds for replay in group)
            print(
                f"{scope:30}{len(group):7}{max(extra):17}{statistics.mean(extra):6.2f}"
                f"{f'{limited}/{sum(extra)}':>9}{sum(replay.base_runs for replay in group):13}"
                f"{seconds:11.1f} s  (target {target}){missed(max(extra) <= target)}"
            )
            yield max(extra) <= target


def measure(projects: list[Project], options: Namespace) -> list[bool]:
    replays = [r for p in projects if p.commits for r in _replay_project(p, options)]
    judged = [replay for replay in replays if replay.is_judged]
    return [*_report_held(replays, judged), *_report_cost(judged)]
