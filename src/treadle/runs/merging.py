"""The merge queue: one branch at a time, checked as it would be merged, before anything moves."""

from collections.abc import Iterator

from treadle.git import branches
from treadle.git.repository import Repository
from treadle.runs import (
    anchors,
    checks,
    cleaning,
    diffs,
    exchange,
    gates,
    ignored,
    model,
    obligations,
    rebasing,
    screening,
    target,
    verdicts,
)
from treadle.runs.job import Job
from treadle.runs.model import GATES, MERGE, MERGED, PASSED, Run
from treadle.runs.obligations import DIFF
from treadle.runs.verdicts import PASS, REVISE, Verdict
from treadle.text import some, storable

_LOOK_AGAIN = 0.05


def merged_by_hand(repository: Repository, runs: list[Run]) -> Iterator[Run]:
    """Those that wait for a person, and whose heads are in their targets by now."""
    tips = target.Tips()
    for run in runs:
        is_waiting = run.state == PASSED and not (run.step or run.pr)
        if is_waiting and repository.reaches(tips.of(repository, run), run.head):
            yield run


def _queue_of(run: Run) -> tuple[str, ...]:
    """All clones of a repository have the one target at origin."""
    return (run.repository,) if run.plan.shared else (run.clone, run.machine or "")


def _is_next(job: Job) -> bool:
    """A run whose worker is gone has lost its place."""
    line = [
        run
        for run in model.unfinished(job.board, "step = ?", MERGE)
        if _queue_of(run) == _queue_of(job.run)
    ]
    line.sort(key=lambda run: (-run.has_turn, run.in_line_since or 2**62, run.num))
    for run in line:
        if run.num == job.run.num:
            return True
        if run.in_line_since and model.has_worker(job.board, run):
            return False
    return False


def take_turn(job: Job) -> None:
    waited = 0.0
    while not job.run.has_turn:
        if _is_next(job):
            with job.write(durable=False) as run:
                run.has_turn = int(_is_next(job))
            continue
        if not waited:
            job.say("waiting in the merge queue")
        job.pause(min(_LOOK_AGAIN + waited / 20, 1))
        waited += _LOOK_AGAIN


def is_still_passed(job: Job) -> bool:
    """If not, it goes back to the gates."""
    if job.follow_branch():
        return False
    if not obligations.owed(job.board, job.run, job.run.head):
        return True
    with job.write() as run:
        run.step, run.has_turn, run.intent = GATES, 0, None
    return False


def _check_merged(job: Job, tip: str, tree: str) -> Verdict:
    """With the checks that were pinned, and with any that the target has gained since."""
    repository, run = job.repository, job.run
    excused = obligations.waived(job.board, run, run.head)
    pinned = obligations.of_checks(job.plan.bench)
    current = target.settings_at(repository, job.board.context, job.plan.target, tip).bench()
    gained = [gate for gate in obligations.of_checks(current) if gate not in pinned]
    if tree == repository.tree(run.head):
        pinned = [gate for gate in pinned if not checks.earlier_pass(job.board, gate, tree)]
    benches = [(job.bench, pinned)] if pinned else []
    benches += [(job.bench_for(current), gained)] if gained else []
    doubts: list[str] = []
    for bench, each in benches:
        trial = repository.commit(tree, [tip, run.head], f"Trial merge of {run.id}\n", sign=False)
        wanted = [gate for gate in each if gate.name not in excused]
        verdict = gates.check(job, bench, trial, tip, wanted, merged_with=tip)
        if verdict.outcome != PASS:
            return verdict
        doubts += verdict.findings
    return Verdict(PASS, doubts)


def _waits_for_paths(job: Job) -> bool:
    """A reservation holds the merge, also one that was made after the run had passed."""
    run = job.run
    if obligations.RESERVATIONS in obligations.waived(job.board, run, run.head):
        return False
    if reserved := screening.reservation(job.board, diffs.paths(job.repository, run, run.head)):
        way = f"It merges once that ends, by `treadle work` or `treadle merge {run.id}`."
        job.wait_for_person(screening.RESERVED, f"{screening.in_words(*reserved)} {way}", MERGE)
    return reserved is not None


def proven_tree(job: Job, tip: str) -> str | None:
    """The result of merging into `tip`, if it may land. Otherwise the run has left its step."""
    repository, name = job.repository, job.plan.target
    if not rebasing.follow_target(job, tip) or _waits_for_paths(job):
        return None
    run = job.run
    if DIFF in obligations.waived(job.board, run, run.head):  # nothing excuses this part of it
        verdict = screening.for_submodules(job)
        if verdict.outcome != PASS:
            job.reject(verdict)
            return None
    tree, conflicts = repository.merge(tip, run.head)
    if conflicts:
        finding = f"It conflicts with {name} in {some([storable(path) for path in conflicts], 10)}."
        job.reject(Verdict(REVISE, [finding], "conflict"), incoming=tip)
        return None
    verdict = _check_merged(job, tip, tree)
    if verdict.outcome != PASS:
        findings = [f"It passes alone, but not once merged with {name}.", *verdict.findings]
        job.reject(Verdict(verdict.outcome, findings, verdict.reason), incoming=tip)
        return None
    if verdict.findings and run.approved != run.head:
        why = verdicts.gist(verdict.findings[:1])
        way = f"To merge it all the same, run `treadle merge {run.id}`."
        job.wait_for_person(checks.UNVERIFIED, f"{checks.UNVERIFIED_WORDS} {why} {way}")
        return None
    return None if _waits_for_paths(job) else tree


def finish(job: Job, commit: str, detail: str) -> None:
    paths = diffs.paths(job.repository, job.run, job.run.head)
    exchange.leave_merged(job)
    if exchange.left_out(job):
        detail += (
            f" Commits that were pushed to {job.run.branch} meanwhile are not, and stay there."
        )
    detail += ignored.remark(job.space)
    with job.write(durable=False) as run:
        run.merged = commit
    job.end(MERGED, None, detail, paths)
    cleaning.reclaim(job.repository, job.space, job.run)


def _intend(job: Job, commit: str | None) -> None:
    with job.write() as run:
        run.intent = commit


def _land(job: Job, tip: str, commit: str) -> None:
    """The intent is on disk before the ref moves, and keeps the run from being cancelled."""
    name, is_local = job.plan.target, job.plan.deliver == "local"
    _intend(job, commit)
    try:
        if is_local:
            has_landed = branches.advance(job.repository, name, tip, commit)
        else:
            has_landed = exchange.land(job, tip, commit)
        if has_landed:
            finish(job, commit, f"It is in {name} as {commit[:10]}.")
    except branches.InTheWay as obstacle:
        _intend(job, None)
        way_on = f"Put that right, then run `treadle merge {job.run.id}`."
        reason = "target_busy" if is_local else "push_refused"
        job.wait_for_person(reason, f"{storable(str(obstacle))}. {way_on}", MERGE)


def _settle_intent(job: Job, tip: str, intent: str) -> None:
    """Ask git what became of an earlier try.

    Its git may still be on the way to moving the ref. Landing the very same commit makes that
    harmless, whichever of the two comes first.
    """
    repository = job.repository
    parent = repository.resolve(f"{intent}^1")
    if parent and repository.contains(tip, intent):
        finish(job, intent, f"It is in {job.plan.target} as {intent[:10]}.")
    elif parent != tip:
        _intend(job, None)
    elif is_still_passed(job):
        _land(job, tip, intent)


def merge(job: Job) -> None:
    """It returns with the step unchanged if the target moved meanwhile, and is then run again."""
    repository, name = job.repository, job.plan.target
    job.enter(PASSED)
    take_turn(job)
    tip = target.tip_of(repository, name, job.plan.deliver)
    if job.run.intent:
        _settle_intent(job, tip, job.run.intent)
    elif not is_still_passed(job):
        return
    elif repository.contains(tip, job.run.head):
        finish(job, tip, f"Someone else had merged it into {name}.")
    elif not obligations.is_asked_for(job.run):  # it came for a merge by hand, since undone
        gates.pass_on(job)
    elif tree := proven_tree(job, tip):
        exchange.take_up_pushes(job)
        if is_still_passed(job):
            message = "\n\n".join(anchors.message(job.board, job.run))
            _land(job, tip, repository.commit(tree, [tip, job.run.head], message))
