"""Closing the tracks and deliverables whose work is merged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from treadle.agents.actors import OPERATOR
from treadle.board import changes, gating, ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.horizon import reopening, trees
from treadle.horizon.evidence import (
    MERGED,
    OPEN,
    REVERTED,
    STALE,
    UNVERIFIED,
    Proof,
    links_of,
    proofs_of_links,
)
from treadle.horizon.trees import Forest, has_landed
from treadle.request.context import RequestContext
from treadle.runs import grounds, model, pulls, target
from treadle.store import journal
from treadle.text import plural, some

UNLINKED, REOPENED = "unlinked", "reopened"
HELD, GATE_OWED, BLOCKED = "held", "gate_owed", "blocked"
_WORST_FIRST = (STALE, UNVERIFIED, REVERTED, OPEN, REOPENED, HELD, GATE_OWED, BLOCKED, UNLINKED)
_STALE = Proof(STALE, "It changed while it was being checked. Reconcile again.")


@dataclass
class Finding:
    task: Task
    outcome: str
    detail: str
    commit: str | None = None
    merges: list[tuple[Task, Proof]] = field(default_factory=list)
    """Its own, and those of all below it."""


def require_one_repository(board: Board, references: Sequence[str]) -> None:
    if not references and len(names := target.repositories(board)) > 1:
        raise BadInput(
            "several_repositories",
            f"The project has several repositories ({some(names)}), and a link does not say "
            "which one it means.",
            "Name the tracks whose work is in this one.",
        )


def require_believed(context: RequestContext) -> None:
    """A clone behind a hub could say of any branch that it is merged."""
    if not context.trusts_client and context.token:
        raise Refused(
            "operator_only",
            f"{context.token.name} is an agent's token, and a hub closes nothing on its word.",
            "Look without --apply, and ask the operator to apply it. "
            "A machine with TREADLE_DATABASE_URL set can apply it too.",
        )


def _unless_older(board: Board, task: Task, proof: Proof) -> Proof:
    """Only the operator may say that work from before a task existed has done it."""
    if proof.outcome != MERGED or proof.seconds >= task.created_at // 1000:
        return proof
    events = journal.about(board.db, board.project, task.num)
    links = [event for event in events if {"pr", "branch"} & {*event.data.get("set", ())}]
    if not links or links[-1].actor == OPERATOR:
        return proof
    advice = f"That was before {task.id} existed, and an agent linked it. If it is done, close it."
    return Proof(UNVERIFIED, f"{proof.detail} {advice}")


class Evidence:
    """Gathered outside any transaction, since git and the forge may be slow."""

    def __init__(self, board: Board, tracks: list[Task]) -> None:
        forest = Forest(board, tracks)
        tasks = {task.num: task for track in tracks for task in forest.whole(track)}
        self._proofs: dict[int, Proof | None] = {}
        self._revisions = {num: task.rev for num, task in tasks.items()}
        if linked := [task for task in tasks.values() if task.pr or task.branch]:
            links = [links_of(board, task) for task in linked]
            said = board.context.client.call(proofs_of_links, *grounds.where(board), links) or {}
            for task in linked:
                proof = Proof(**said[task.id]) if task.id in said else _STALE
                self._proofs[task.num] = _unless_older(board, task, proof)

    def of(self, task: Task) -> Proof | None:
        return self._proofs.get(task.num) if self._revisions.get(task.num) == task.rev else _STALE


def _of_work(task: Task, own: Proof | None, parts: list[Finding]) -> Finding | None:
    """By the merges alone. None if there is nothing to go by."""
    merges = [merge for part in parts for merge in part.merges]
    if own and own.outcome != MERGED:
        return Finding(task, own.outcome, own.detail, own.commit, merges)
    merges += [(task, own)] if own else []
    if lacking := [part for part in parts if part.outcome != MERGED]:
        outcome = min((part.outcome for part in lacking), key=_WORST_FIRST.index)
        detail = f"It waits for {some([part.task.id for part in lacking])}."
        return Finding(task, outcome, detail, None, merges)
    if own:
        return Finding(task, MERGED, own.detail, own.commit, merges)
    return Finding(task, MERGED, "All below it is merged.", None, merges) if parts else None


def _without_link(task: Task, *, is_done: bool, is_covered: bool) -> Finding:
    """A task that is done needs no link of its own if one above it has one."""
    if not is_done:
        return Finding(task, OPEN, "It has no pull request or branch.")
    if is_covered:
        return Finding(task, MERGED, "It is part of the work above it.")
    return Finding(task, UNLINKED, f"It is {task.status}, but has no pull request or branch.")


def by_evidence(forest: Forest, track: Task, evidence: Evidence) -> dict[int, Finding]:
    """The track and its deliverables, each before its own parts."""
    board, tasks = forest.board, forest.whole(track)
    under_link = set[int | None]()
    for task in tasks:
        if task.parent in under_link or evidence.of(task):
            under_link.add(task.num)
    found: dict[int, Finding] = {}
    for task in reversed(tasks):
        parts = [found[part.num] for part in forest.parts(task)]
        is_done = has_landed(board, task)
        finding = _of_work(task, evidence.of(task), parts) or _without_link(
            task, is_done=is_done, is_covered=task.parent in under_link
        )
        if finding.outcome == MERGED and not is_done:
            if not finding.merges:
                finding = _without_link(task, is_done=False, is_covered=False)
            elif reopening.rests_on_old_evidence(board, task, finding.merges):
                finding = Finding(task, REOPENED, "It was reopened, and nothing was merged since.")
        found[task.num] = finding
    return dict(reversed(found.items()))


def _hindrance(board: Board, task: Task) -> tuple[str, str] | None:
    if run := gating.owed_by(board, task.num):
        return GATE_OWED, f"It was given to {gating.run_id(run)}, which has not merged it."
    if holder := task.rival(board.actor):
        return HELD, f"It is merged, but {holder.handle} still holds it."
    if task.questions:
        return BLOCKED, f"It is merged, but {some(task.questions)} has no answer yet."
    return None


def hold_back(forest: Forest, found: dict[int, Finding]) -> None:
    """A merged task stays open while anything that it waits for does."""
    board = forest.board
    closing = {num for num, each in found.items() if is_closing(board, each)}
    waiters: dict[int, list[int]] = defaultdict(list)
    for num in sorted(closing):
        task = found[num].task
        parts = [part.num for part in forest.parts(task) if not has_landed(board, part)]
        for other in (*task.blockers, *parts):
            waiters[other].append(num)
        if hindrance := _hindrance(board, task):
            found[num].outcome, found[num].detail = hindrance
            closing.remove(num)
    staying = [num for num in waiters if num not in closing]
    while staying:
        for num in waiters[other := staying.pop()]:
            if num in closing:
                detail = f"It is merged, but {task_id(other)} is not done."
                found[num].outcome, found[num].detail = BLOCKED, detail
                closing.remove(num)
                staying.append(num)


def is_closing(board: Board, finding: Finding) -> bool:
    return finding.outcome == MERGED and not has_landed(board, finding.task)


def _is_news(board: Board, finding: Finding) -> bool:
    task = finding.task
    if finding.outcome == OPEN:
        return bool(task.band or task.pr or task.branch)
    return finding.outcome != MERGED or not has_landed(board, task)


def decide(board: Board, tracks: list[Task], evidence: Evidence) -> list[Finding]:
    """On the board as it is now. Left out is what is done and merged, or open with no link."""
    forest, found = Forest(board, tracks), dict[int, Finding]()
    for track in tracks:
        if not board.is_closed(forest.tasks[track.num]):
            found |= by_evidence(forest, track, evidence)
    hold_back(forest, found)
    return [each for each in found.values() if _is_news(board, each)]


def apply(board: Board, findings: list[Finding]) -> None:
    """Inside the transaction that `decide` ran in."""
    for finding in reversed([each for each in findings if is_closing(board, each)]):
        task, commits = finding.task, {proof.commit or "" for _, proof in finding.merges}
        task.status = board.workflow.on_merge
        ownership.give(board, task, None)
        why = finding.detail if finding.commit else f"{plural(len(commits), 'merge')} below it"
        changes.save(board, task, gating.RECONCILE, why=why, evidence=sorted(commits))


def gather(board: Board, references: Sequence[str], *, follow: bool) -> tuple[list[Task], Evidence]:
    """With `follow`, runs first learn what has become of their pull requests."""
    require_one_repository(board, references)
    tracks = trees.named_or_open(board, references)
    if follow:
        below = Forest(board, tracks).tasks
        pulls.follow(board, [run for run in model.unfinished(board) if run.task in below])
    return tracks, Evidence(board, tracks)
