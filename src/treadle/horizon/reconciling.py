"""Close tracks and deliverables: by reconciling them with what is merged, or by hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from treadle.agents.actors import OPERATOR
from treadle.approvals import effects
from treadle.board import changes, completion_rules, ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.horizon import track_tree
from treadle.horizon.merge_check import (
    MERGED,
    OPEN,
    REVERTED,
    STALE,
    UNVERIFIED,
    MergeStatus,
    proofs_of_links,
    task_links,
)
from treadle.horizon.track_tree import Forest, is_merged_or_closed
from treadle.request.context import RequestContext
from treadle.runs import model
from treadle.runs.delivery.pulls import state_sync
from treadle.runs.planning import repo_state, target
from treadle.store import journal
from treadle.store.journal import Event
from treadle.util.text import abbreviate_list, plural

UNLINKED, REOPENED = "unlinked", "reopened"
HELD, GATE_OWED, BLOCKED = "held", "gate_owed", "blocked"
_WORST_FIRST = (STALE, UNVERIFIED, REVERTED, OPEN, REOPENED, HELD, GATE_OWED, BLOCKED, UNLINKED)
_STALE = MergeStatus(STALE, "It changed while it was being checked. Reconcile again.")
_CLOSE_EFFECT = "close"


def _links_set_by(events: list[Event]) -> set[object]:
    return {event.data["set"].get(name) for event in events for name in ("pr", "branch")}


def _has_only_old_merges(board: Board, task: Task, merges: list[tuple[Task, MergeStatus]]) -> bool:
    """Return whether a task was reopened, and none of its merges is new since then.

    Only a new merge closes such a task again. `merges` are its own and its deliverables'.
    """
    events, workflow = journal.task_events(board.db, board.project, task.num), board.workflow
    done = [*workflow.terminal, workflow.on_merge]
    reopening = next((event for event in events[::-1] if event.data.get("from") in done), None)
    if reopening is None:
        return False
    used = {commit for event in events for commit in event.data.get("evidence", [])}

    def is_new(merged: Task, status: MergeStatus) -> bool:
        # Git counts whole seconds. Within the same one, only a recorded closing tells old from new.
        if status.authored + bool(used) > reopening.at // 1000:
            return True
        earlier = journal.select(
            board.db, board.project, "task = ? AND seq < ?", merged.num, reopening.seq
        )
        return bool({merged.pr, merged.branch} - {None} - _links_set_by(earlier))

    return not any(is_new(merged, status) for merged, status in merges if status.commit not in used)


@dataclass
class ReconcileFinding:
    """The result of reconciling one task."""

    task: Task
    outcome: str
    detail: str
    commit: str | None = None
    merges: list[tuple[Task, MergeStatus]] = field(default_factory=list)
    """The task's own merges, and those of all its descendants."""


def require_one_repository(board: Board, references: Sequence[str]) -> None:
    """Refuse to check every track in a project with several repositories."""
    if not references and len(names := target.list_repositories(board)) > 1:
        raise BadInput(
            "several_repositories",
            f"The project has several repositories ({abbreviate_list(names)}), "
            "and a link does not say which one it means.",
            "Name the tracks whose work is in this one.",
        )


def require_trusted_caller(context: RequestContext) -> None:
    """Refuse a remote client with an agent's token.

    Its clone could falsely report any branch as merged.
    """
    if not context.trusts_client and context.token:
        raise Refused(
            "operator_only",
            f"{context.token.name} is an agent's token, and a hub does not trust it to close "
            "tasks.",
            "Run it without --apply, and ask the operator to apply it. "
            "A machine with TREADLE_DATABASE_URL set can apply it too.",
        )


def _distrust_older_merge(board: Board, task: Task, status: MergeStatus) -> MergeStatus:
    """Mark as unverified a merge that predates its task, if an agent linked it.

    Only the operator may link a merge that is older than the task.
    """
    if status.outcome != MERGED or status.seconds >= task.created_at // 1000:
        return status
    events = journal.task_events(board.db, board.project, task.num)
    links = [event for event in events if {"pr", "branch"} & {*event.data.get("set", ())}]
    if not links or links[-1].actor == OPERATOR:
        return status
    advice = f"That was before {task.id} existed, and an agent linked it. If it is done, close it."
    return MergeStatus(UNVERIFIED, f"{status.detail} {advice}")


class Evidence:
    """The merge status of every linked task in some tracks.

    Gather it outside any transaction, since git and the forge may be slow.
    """

    def __init__(self, board: Board, tracks: list[Task]) -> None:
        forest = Forest(board, tracks)
        tasks = {task.num: task for track in tracks for task in forest.subtree(track)}
        self._statuses: dict[int, MergeStatus | None] = {}
        self._revisions = {num: task.rev for num, task in tasks.items()}
        if linked := [task for task in tasks.values() if task.pr or task.branch]:
            links = [task_links(board, task) for task in linked]
            arguments = repo_state.target_arguments(board)
            answers = board.context.client.call(proofs_of_links, *arguments, links) or {}
            for task in linked:
                status = MergeStatus(**answers[task.id]) if task.id in answers else _STALE
                self._statuses[task.num] = _distrust_older_merge(board, task, status)

    def status_of(self, task: Task) -> MergeStatus | None:
        """Return a task's merge status: None without a link, stale if it has changed since."""
        return self._statuses.get(task.num) if self._revisions.get(task.num) == task.rev else _STALE


def _finding_from_merges(
    task: Task, own: MergeStatus | None, children: list[ReconcileFinding]
) -> ReconcileFinding | None:
    """Judge a task by its own and its children's merges. None if there are neither."""
    merges = [merge for child in children for merge in child.merges]
    if own and own.outcome != MERGED:
        return ReconcileFinding(task, own.outcome, own.detail, own.commit, merges)
    merges += [(task, own)] if own else []
    if unmerged := [child for child in children if child.outcome != MERGED]:
        outcome = min((child.outcome for child in unmerged), key=_WORST_FIRST.index)
        detail = f"It waits for {abbreviate_list([child.task.id for child in unmerged])}."
        return ReconcileFinding(task, outcome, detail, None, merges)
    if own:
        return ReconcileFinding(task, MERGED, own.detail, own.commit, merges)
    if children:
        return ReconcileFinding(task, MERGED, "All its deliverables are merged.", None, merges)
    return None


def _finding_without_link(task: Task, *, is_done: bool, is_covered: bool) -> ReconcileFinding:
    """Judge a task that has no link. An ancestor's link covers a task that is done."""
    if not is_done:
        return ReconcileFinding(task, OPEN, "It has no pull request or branch.")
    if is_covered:
        return ReconcileFinding(task, MERGED, "An ancestor's link covers it.")
    return ReconcileFinding(
        task, UNLINKED, f"It is {task.status}, but has no pull request or branch."
    )


def evaluate_track(forest: Forest, track: Task, evidence: Evidence) -> dict[int, ReconcileFinding]:
    """Return the findings for a track and its deliverables, each before its children."""
    board, tasks = forest.board, forest.subtree(track)
    covered = set[int | None]()
    for task in tasks:
        if task.parent in covered or evidence.status_of(task):
            covered.add(task.num)
    findings: dict[int, ReconcileFinding] = {}
    for task in reversed(tasks):
        children = [findings[child.num] for child in forest.active_children(task)]
        is_done = is_merged_or_closed(board, task)
        finding = _finding_from_merges(task, evidence.status_of(task), children)
        if finding is None:
            is_covered = task.parent in covered
            finding = _finding_without_link(task, is_done=is_done, is_covered=is_covered)
        if finding.outcome == MERGED and not is_done:
            if not finding.merges:
                finding = _finding_without_link(task, is_done=False, is_covered=False)
            elif _has_only_old_merges(board, task, finding.merges):
                finding = ReconcileFinding(
                    task, REOPENED, "It was reopened, and nothing was merged since."
                )
        findings[task.num] = finding
    return dict(reversed(findings.items()))


def _find_obstacle(board: Board, task: Task) -> tuple[str, str] | None:
    if run := completion_rules.gating_run(board, task.num):
        name = completion_rules.run_id(run)
        return GATE_OWED, f"It was given to {name}, which has not merged it."
    if completion_rules.owes_checks(board, task):
        return GATE_OWED, "It is merged, but not by Treadle, so its own checks never ran."
    if holder := task.other_holder(board.actor):
        return HELD, f"It is merged, but {holder.handle} still holds it."
    if task.questions:
        return BLOCKED, f"It is merged, but {abbreviate_list(task.questions)} has no answer yet."
    return None


def mark_blocked_findings(forest: Forest, findings: dict[int, ReconcileFinding]) -> None:
    """Mark each merged task that must stay open, since it waits for something unfinished."""
    board = forest.board
    closing = {num for num, finding in findings.items() if should_close(board, finding)}
    waiters: dict[int, list[int]] = defaultdict(list)
    for num in sorted(closing):
        task = findings[num].task
        children = [
            child.num
            for child in forest.active_children(task)
            if not is_merged_or_closed(board, child)
        ]
        for other in (*task.blockers, *children):
            waiters[other].append(num)
        if obstacle := _find_obstacle(board, task):
            findings[num].outcome, findings[num].detail = obstacle
            closing.remove(num)
    still_open = [num for num in waiters if num not in closing]
    while still_open:
        for num in waiters[other := still_open.pop()]:
            if num in closing:
                detail = f"It is merged, but {task_id(other)} is not done."
                findings[num].outcome, findings[num].detail = BLOCKED, detail
                closing.remove(num)
                still_open.append(num)


def should_close(board: Board, finding: ReconcileFinding) -> bool:
    return finding.outcome == MERGED and not is_merged_or_closed(board, finding.task)


def _is_worth_reporting(board: Board, finding: ReconcileFinding) -> bool:
    task = finding.task
    if finding.outcome == OPEN:
        return bool(task.band or task.pr or task.branch)
    return finding.outcome != MERGED or not is_merged_or_closed(board, task)


def list_findings(board: Board, tracks: list[Task], evidence: Evidence) -> list[ReconcileFinding]:
    """Return the findings on the board as it is now.

    Tasks that are done and merged, or open with no link, are left out.
    """
    forest, findings = Forest(board, tracks), dict[int, ReconcileFinding]()
    for track in tracks:
        if not board.is_closed(forest.tasks[track.num]):
            findings |= evaluate_track(forest, track, evidence)
    mark_blocked_findings(forest, findings)
    return [finding for finding in findings.values() if _is_worth_reporting(board, finding)]


def apply(board: Board, findings: list[ReconcileFinding]) -> None:
    """Close the merged tasks. Call it in the same transaction as `list_findings`."""
    for finding in reversed([each for each in findings if should_close(board, each)]):
        task, commits = finding.task, {status.commit or "" for _, status in finding.merges}
        task.status = board.workflow.on_merge
        ownership.set_holder(board, task, None)
        why = finding.detail if finding.commit else f"{plural(len(commits), 'merge')} below it"
        changes.save(board, task, completion_rules.RECONCILE, why=why, evidence=sorted(commits))


def gather_evidence(
    board: Board, references: Sequence[str], *, sync_pulls: bool
) -> tuple[list[Task], Evidence]:
    """Return the named or open tracks, and their evidence.

    With `sync_pulls`, runs are first updated from their pull requests.
    """
    require_one_repository(board, references)
    tracks = track_tree.named_or_open_tracks(board, references)
    if sync_pulls:
        tasks = Forest(board, tracks).tasks
        state_sync.sync_runs(board, [run for run in model.list_open(board) if run.task in tasks])
    return tracks, Evidence(board, tracks)


def close_by_hand(board: Board, track: Task, approval: str | None, why: str | None) -> None:
    """Close a track as the operator, or as an agent with the operator's approval.

    With a reason, open deliverables and another's claim do not stop it.
    """
    ownership.require_open(board, track)
    deliverables = Forest(board, [track]).deliverables(track)
    unfinished = [task.id for task in deliverables if not board.is_closed(task)]
    if unfinished and why is None:
        raise Refused(
            "deliverables_open",
            f"{track.id} has open deliverables: {abbreviate_list(unfinished, 5)}.",
            "Finish or cancel them, or leave them open with --force --reason TEXT.",
            "Finish or cancel them, or leave them open with force=true and a reason.",
        )
    ownership.require_no_other_holder(board, track, why)
    if approval or board.actor.kind != OPERATOR:
        target = f"{track.id} with open deliverables" if unfinished else track.id
        grant = (
            effects.redeem(board, approval, _CLOSE_EFFECT, target)
            if approval
            else effects.request(board, _CLOSE_EFFECT, target, why)
        )
        why = f"approved as {grant.id}" + (f": {why}" if why else "")
    workflow = board.workflow
    is_success = workflow.on_merge in workflow.successes
    track.status = workflow.on_merge if is_success else workflow.successes[0]
    ownership.set_holder(board, track, None)
    changes.save(board, track, completion_rules.CLOSE, why=why)
