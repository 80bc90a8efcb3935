"""The built-in gates, which judge the diff alone: credentials, scope and settings."""

import os
import re

from treadle.agents.actors import RUN
from treadle.board.model import Board, Task
from treadle.claims import globs, path_claims
from treadle.git import patches, submodules
from treadle.git.layout import SETTINGS_FOLDER, WORKFLOW_NAMES
from treadle.runs import settings
from treadle.runs.execution import diffs, script_search
from treadle.runs.gates import leaks
from treadle.runs.gates.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Verdict
from treadle.runs.worker.job import Job
from treadle.util.text import abbreviate_list

PATHS_RESERVED = "paths_reserved"
_MAX_FINDINGS = 5
_CONFLICT_MARKER = r"(?m)^(<{7}|>{7}) ([0-9a-f]{40}|HEAD\b)"


def _next_step(job: Job) -> str:
    """Return how to have the work judged again once it is put right."""
    if job.plan.judges_hand_in():
        return "hand it in again"
    return f"run `treadle run recheck {job.run.id}`"


def check_credentials(job: Job, head: str | None = None) -> Verdict:
    """Block a change that holds a credential or a copied file."""
    run, copy = job.run, job.plan.check_settings.copy
    findings = leaks.find(job.repository, run.base, head or run.head, copy, job.runner.secrets)
    if not findings:
        return Verdict(PASS)
    branch = "the branch" if job.plan.hand_in_ref else run.branch
    advice = f"Take it out of every commit on {branch}, then {_next_step(job)}."
    return Verdict(BLOCK, [*findings[:_MAX_FINDINGS], advice], "credential_found")


def find_reservation(board: Board, paths: list[str]) -> tuple[str, Task] | None:
    """Return the first of these paths that another agent has reserved, with its task."""
    return next(
        iter(path_claims.reserved_paths(path_claims.others_path_claims(board), paths)), None
    )


def describe_reservation(path: str, task: Task) -> str:
    assert task.holder is not None
    return f"It changes {path}, which {task.holder.handle} has reserved for {task.id}."


def check_submodules(job: Job) -> Verdict:
    """Block a change that points a submodule at a commit that others cannot fetch."""
    run, private = job.run, os.path.realpath(job.worker_state.home.folder)
    if findings := [*submodules.find_unfetchable(job.repository, run.base, run.head, private)]:
        advice = f"Push that commit, then {_next_step(job)}."
        return Verdict(BLOCK, [*findings[:_MAX_FINDINGS], advice], "out_of_scope")
    return Verdict(PASS)


def check_scope(job: Job) -> Verdict:
    """Check that there is a change, within its paths, and with no conflict markers.

    It must also avoid the paths that others have reserved, and pass `check_submodules`.
    """
    plan, run = job.plan, job.run
    changed = diffs.changed_paths(job.repository, run, run.head)
    if not changed:
        return Verdict(BLOCK, [f"{run.branch} changes nothing against {plan.target}."], "no_change")
    outside = [
        path
        for path in changed
        if plan.exclusive and not any(globs.matches(glob, path) for glob in plan.touches)
    ]
    if outside:
        allowed = abbreviate_list(list(plan.touches), 5)
        finding = f"It changes {abbreviate_list(outside, 5)}, outside {allowed}."
        return Verdict(BLOCK, [finding], "out_of_scope")
    if reserved := find_reservation(job.board, changed):
        finding, holder = describe_reservation(*reserved), reserved[1].holder
        if holder and holder.kind == RUN:  # a concurrent run, whose claim will end
            return Verdict(UNAVAILABLE, [finding], PATHS_RESERVED)
        return Verdict(BLOCK, [finding], "out_of_scope")
    pieces = patches.added_text(job.repository, run.base, run.head, binary=False)
    marked = dict.fromkeys(path for path, text in pieces if re.search(_CONFLICT_MARKER, text))
    if marked:
        finding = f"Conflict markers are left in {abbreviate_list([*marked], 10)}."
        return Verdict(REVISE, [finding], "conflict")
    return check_submodules(job)


def check_settings_unchanged(job: Job) -> Verdict:
    """Block a change to the settings, the workflow or a reviewer's scripts.

    A change may not choose its own gates, nor those of every later run.
    """
    run, repository = job.run, job.repository
    changed = repository.changed_paths(run.base, run.head)
    guarded = {settings.CONFIG_PATH, *(f"{SETTINGS_FOLDER}/{name}" for name in WORKFLOW_NAMES)}
    scripts = script_search.find_changed_reviewer_files(
        repository, job.plan.reviewers_arguments(), run.base, run.head
    )
    forbidden = sorted(guarded.intersection(changed) | scripts)
    old, new = (repository.read_file(each, settings.CONFIG_PATH) for each in (run.base, run.head))
    if old != new:
        forbidden = forbidden or [settings.CONFIG_PATH]  # through a link
    if not forbidden:
        return Verdict(PASS)
    what = abbreviate_list(forbidden, 5)
    command = f"`treadle merge {run.id} --force --reason TEXT`"
    return Verdict(
        BLOCK, [f"It changes {what}, which only the operator may merge: {command}."], "out_of_scope"
    )
