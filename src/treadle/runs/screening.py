"""The gates that Treadle judges by itself, from the diff alone."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from treadle.agents.actors import RUN
from treadle.board.model import Board, Task
from treadle.claims import globs, guard
from treadle.git import patches, submodules
from treadle.git.layout import SETTINGS_FOLDER, WORKFLOW_NAMES
from treadle.privacy import credentials
from treadle.runs import copies, diffs, reviewer_files, settings
from treadle.runs.job import Job
from treadle.runs.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Verdict
from treadle.text import some, storable

RESERVED = "paths_reserved"
_MOST_FINDINGS = 5
_CONTROL = r"[\x01-\x08]{2}"
_MARKER = r"(?m)^(<{7}|>{7}) ([0-9a-f]{40}|HEAD\b)"


def _leak(job: Job, where: str, text: str) -> str | None:
    """What the base already holds is not this change's doing."""
    repository, base = job.repository, job.run.base
    is_wide = len(text) / 3 < text.count("\0") <= len(text) / 2 + 1  # UTF-16, as PowerShell writes
    if is_wide and (narrow := text.replace("\0", "")) and not re.search(_CONTROL, narrow):
        known = (repository.file(base, where) or b"").replace(b"\0", b"").decode(errors="replace")
        old = set(known.splitlines())
        text = "\n".join(line for line in narrow.splitlines() if line not in old)
    for origin in job.bench.secrets.within(text, repository, base).values():
        return f"holds the value of {origin}"
    for kind, value in () if "\0" in text else credentials.in_code(text):
        if not repository.holds(base, max(value.split("\n"), key=len)):
            return f"seems to hold a credential ({kind})"
    return None


def _leaks(job: Job, texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A text that several commits add is read once."""
    seen = set()
    for where, text in texts:
        if (key := hashlib.sha256(text.encode()).digest()) not in seen:
            seen.add(key)
            if leak := _leak(job, where, text):
                yield f"{where} {leak}."


def for_credentials(job: Job, head: str | None = None) -> Verdict:
    """Every commit counts, since a merge or a push takes them all along."""
    repository, base, copy = job.repository, job.run.base, job.plan.bench.copy
    head = head or job.run.head
    texts = [patches.added(repository, base, head)]
    paths = repository.changed(base, head)
    messages = repository.log(base, head, "--format=%B%x00").split("\0")[:-1]
    if len(messages) > 1:
        texts.append(patches.added_by_commits(repository, base, head))
        paths += repository.log(base, head, "--format=", "--name-only", "-z").split("\0")
    copied = sorted({*copies.files(repository.root, copy)}.intersection(paths))
    findings = [
        f"{storable(path)} is a copied file."
        for path in copied
        if repository.file(base, path) is None
    ]
    texts.append(("A commit message", text) for text in messages)
    findings += dict.fromkeys(_leaks(job, chain(*texts)))
    if not findings:
        return Verdict(PASS)
    advice = (
        f"Take it out of every commit on {job.run.branch}, "
        f"then run `treadle run recheck {job.run.id}`."
    )
    return Verdict(BLOCK, [*findings[:_MOST_FINDINGS], advice], "credential_found")


def reservation(board: Board, paths: list[str]) -> tuple[str, Task] | None:
    """The first of these paths that another has reserved, with that claim."""
    return next(iter(guard.reservations(guard.declared_by_others(board), paths)), None)


def in_words(path: str, task: Task) -> str:
    assert task.holder is not None
    return f"It changes {path}, which {task.holder.handle} has reserved for {task.id}."


def for_submodules(job: Job) -> Verdict:
    """Everyone can fetch the commits that it points submodules at."""
    run, private = job.run, os.path.realpath(job.crew.home.folder)
    if findings := [*submodules.unpublished(job.repository, run.base, run.head, private)]:
        advice = f"Push that commit, then run `treadle run recheck {run.id}`."
        return Verdict(BLOCK, [*findings[:_MOST_FINDINGS], advice], "out_of_scope")
    return Verdict(PASS)


def for_scope(job: Job) -> Verdict:
    """There is a change, it keeps to its paths and off others', and it leaves no conflict open."""
    plan, run = job.plan, job.run
    changed = diffs.paths(job.repository, run, run.head)
    if not changed:
        return Verdict(BLOCK, [f"{run.branch} changes nothing against {plan.target}."], "no_change")
    outside = [
        path
        for path in changed
        if plan.exclusive and not any(globs.matches(glob, path) for glob in plan.touches)
    ]
    if outside:
        return Verdict(
            BLOCK,
            [f"It changes {some(outside, 5)}, outside {some(list(plan.touches), 5)}."],
            "out_of_scope",
        )
    if reserved := reservation(job.board, changed):
        finding, holder = in_words(*reserved), reserved[1].holder
        if holder and holder.kind == RUN:  # which was only started at the same time, and will end
            return Verdict(UNAVAILABLE, [finding], RESERVED)
        return Verdict(BLOCK, [finding], "out_of_scope")
    pieces = patches.added(job.repository, run.base, run.head, binary=False)
    if marked := [*dict.fromkeys(path for path, text in pieces if re.search(_MARKER, text))]:
        return Verdict(REVISE, [f"Conflict markers are left in {some(marked, 10)}."], "conflict")
    return for_submodules(job)


def for_settings(job: Job) -> Verdict:
    """A change may not choose its own judges, nor those of every later run."""
    run, repository = job.run, job.repository
    changed = repository.changed(run.base, run.head)
    guarded = {settings.PATH, *(f"{SETTINGS_FOLDER}/{name}" for name in WORKFLOW_NAMES)}
    scripts = reviewer_files.changed(repository, job.plan.reviewers_arguments(), run.base, run.head)
    found = sorted(guarded.intersection(changed) | scripts)
    if repository.file(run.base, settings.PATH) != repository.file(run.head, settings.PATH):
        found = found or [settings.PATH]  # through a link
    if not found:
        return Verdict(PASS)
    what = some(found, 5)
    way = f"`treadle merge {run.id} --force --reason TEXT`"
    return Verdict(
        BLOCK, [f"It changes {what}, which only the operator may merge: {way}."], "out_of_scope"
    )
