"""The built-in gates, which judge the diff alone: credentials, scope and settings."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from treadle.agents.actors import RUN
from treadle.board.model import Board, Task
from treadle.claims import globs, path_claims
from treadle.git import patches, submodules
from treadle.git.layout import SETTINGS_FOLDER, WORKFLOW_NAMES
from treadle.privacy import credentials
from treadle.runs import settings
from treadle.runs.execution import copied_files, diffs, script_search
from treadle.runs.gates.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Verdict
from treadle.runs.worker.job import Job
from treadle.util.text import abbreviate_list, escape_surrogates

PATHS_RESERVED = "paths_reserved"
_MAX_FINDINGS = 5
_CONTROL_CHARACTERS = r"[\x01-\x08]{2}"
_CONFLICT_MARKER = r"(?m)^(<{7}|>{7}) ([0-9a-f]{40}|HEAD\b)"


def _find_leak(job: Job, where: str, text: str) -> str | None:
    """Describe a secret in added text, ignoring what the base already holds."""
    repository, base = job.repository, job.run.base
    is_utf16 = len(text) / 3 < text.count("\0") <= len(text) / 2 + 1  # UTF-16, as PowerShell writes
    if (
        is_utf16
        and (narrow := text.replace("\0", ""))
        and not re.search(_CONTROL_CHARACTERS, narrow)
    ):
        base_text = (
            (repository.read_file(base, where) or b"").replace(b"\0", b"").decode(errors="replace")
        )
        old = set(base_text.splitlines())
        text = "\n".join(line for line in narrow.splitlines() if line not in old)
    for origin in job.runner.secrets.find_in(text, repository, base).values():
        return f"holds the value of {origin}"
    for kind, value in () if "\0" in text else credentials.find_in_code(text):
        if not repository.contains_text(base, max(value.split("\n"), key=len)):
            return f"seems to hold a credential ({kind})"
    return None


def _find_leaks(job: Job, texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield a finding for each text with a secret. A repeated text is read once."""
    seen = set()
    for where, text in texts:
        if (key := hashlib.sha256(text.encode()).digest()) not in seen:
            seen.add(key)
            if leak := _find_leak(job, where, text):
                yield f"{where} {leak}."


def check_credentials(job: Job, head: str | None = None) -> Verdict:
    """Block a change that holds a credential or a copied file.

    Every commit is searched, since a merge or a push takes them all along.
    """
    repository, base, copy = job.repository, job.run.base, job.plan.check_settings.copy
    head = head or job.run.head
    texts = [patches.added_text(repository, base, head)]
    paths = repository.changed_paths(base, head)
    messages = repository.log(base, head, "--format=%B%x00").split("\0")[:-1]
    if len(messages) > 1:
        texts.append(patches.added_text_by_commit(repository, base, head))
        paths += repository.log(base, head, "--format=", "--name-only", "-z").split("\0")
    copied = sorted({*copied_files.list_files(repository.root, copy)}.intersection(paths))
    findings = [
        f"{escape_surrogates(path)} is a copied file."
        for path in copied
        if repository.read_file(base, path) is None
    ]
    texts.append(("A commit message", text) for text in messages)
    findings += dict.fromkeys(_find_leaks(job, chain(*texts)))
    if not findings:
        return Verdict(PASS)
    advice = (
        f"Take it out of every commit on {job.run.branch}, "
        f"then run `treadle run recheck {job.run.id}`."
    )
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
        advice = f"Push that commit, then run `treadle run recheck {run.id}`."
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
