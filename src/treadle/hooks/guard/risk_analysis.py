"""The uncommitted files that a tool call would discard, as the caller's machine shows them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator

from treadle.claims import activity_log, globs
from treadle.git.layout import Checkout, is_under
from treadle.hooks.guard.steps import DELETE, MOVE, REMOVE_WORKTREE, WRITE, ToolStep
from treadle.util.text import TemplateLine, abbreviate_list, escape_surrogates

Risk = tuple[str, str, bool, list[str], int]
"""A file at risk. It is a plain tuple, since a client call returns it.

It holds the path, the action that would discard it, whether that is certain, the sessions that may
have last changed it, and its change time.
"""

COMMIT = "commit"
_SUBJECTS = {WRITE: "Replacing the file", DELETE: "Deleting", MOVE: "Moving"}
_MAX_RISKS = 2_000


def _is_within(path: str, folders: list[str]) -> bool:
    return any(is_under(path, name) for name in folders)


def _simulate(
    checkout: Checkout,
    prefix: str,
    steps: list[ToolStep],
    is_wanted: Callable[[str], bool],
    deadline: float,
) -> Iterator[tuple[str, str, bool]]:
    """Yield the steps' losses in the checkout itself, or with a `prefix` in that submodule."""
    from treadle.git import changes, layout
    from treadle.git.command_line import GitCommand
    from treadle.git.dry_run import GitSimulation
    from treadle.git.read_only import ReadOnlyGit

    repository = layout.find_checkout(os.path.join(checkout.root, prefix), "") or checkout
    reader = ReadOnlyGit(repository, deadline)
    named_paths = [path for (action, *paths), _ in steps if action != "git" for path in paths]
    is_named = all(named_paths) and not prefix and all(words[0] != "git" for words, _ in steps)
    codes = reader.status(changes.pathspecs_for(named_paths) if is_named else []).codes
    simulation = GitSimulation(
        reader, {p: code for p, code in codes.items() if is_wanted(prefix + p)}
    )
    for (action, *words), folder in steps:
        if action == "git":
            git = GitCommand(words)
            lost, is_certain = simulation.apply(git, folder)
            yield from ((prefix + path, git.subcommand, is_certain) for path in lost)
        else:
            lost = simulation.lost_by_removal(lambda path: _is_within(prefix + path, words))  # noqa: B023
            yield from ((prefix + path, action, True) for path in lost)


def _group_by_repository(
    checkout: Checkout, steps: list[ToolStep], edited: list[str]
) -> dict[str, list[ToolStep]]:
    """Group the steps by the prefix of each repository that they reach.

    A git command reaches one repository. Deleting a folder reaches the submodules in it too.
    """
    from treadle.git import changes

    by_prefix: dict[str, list[ToolStep]] = {}
    for step in steps:
        (action, *paths), folder = step
        if action == "git":
            paths = [f"{checkout.relative_path(os.path.realpath(folder or checkout.root)) or ''}/"]
        else:
            paths = [f"{path}/" for path in paths] + [p for p in edited if _is_within(p, paths)]
        for prefix in changes.group_by_submodule(checkout.root, paths):
            by_prefix.setdefault(prefix, []).append(step)
    return by_prefix


def files_at_risk(
    checkout: Checkout | None,
    steps: list[ToolStep],
    session: str,
    known: list[str],
    patterns: list[str],
    *,
    seconds: float,
) -> list[Risk]:
    """Return the uncommitted files that the steps would discard or commit.

    A file counts if it is `known` (has a footprint), matches a pattern, or is another session's.
    """
    if checkout is None or not checkout.has_git:
        return []
    log, end, edited = activity_log.ActivityLog(checkout), time.monotonic() + seconds, set(known)
    is_shared = log.has_other_sessions(session)

    def is_wanted(path: str) -> bool:
        if path in edited or any(globs.matches(pattern, path) for pattern in patterns):
            return True
        return is_shared and any(author != session for author in log.authors(path))

    def may_lose(action: str, *named: str) -> bool:
        folders = (os.path.isdir(os.path.join(checkout.root, path)) for path in named)
        return action == "git" or any(folders) or any(map(is_wanted, named))

    if not (edited or patterns or is_shared) or not any(may_lose(*words) for words, _ in steps):
        return []
    risks: dict[str, Risk] = {}
    for prefix, repository_steps in _group_by_repository(checkout, steps, known).items():
        losses = _simulate(checkout, prefix, repository_steps, is_wanted, end)
        for path, action, is_certain in losses:
            last_change = log.authors(path), activity_log.changed_at(checkout.root, path)
            is_own_commit = action == COMMIT and last_change[0] == [session]
            is_from_merge = is_own_commit and checkout.operation_in_progress()
            if len(risks) < _MAX_RISKS and not is_from_merge:
                risks.setdefault(path, (escape_surrogates(path), action, is_certain, *last_change))
    return list(risks.values())


def possible_risks(steps: list[ToolStep], paths: list[str]) -> list[Risk]:
    """Return each of these paths or patterns that a step may reach, without running git."""
    from treadle.git.command_line import GitCommand

    risks: list[Risk] = []
    for (action, *words), _ in steps:
        if action != "git":
            patterns = [globs.escape(word) for word in words]
            patterns += [f"{name}/**".removeprefix("/") for name in patterns]
            overlapping = (p for p in paths if any(globs.overlap(p, name) for name in patterns))
            reached = {*overlapping, *(path for path in paths if _is_within(path, words))}
            risks += [(path, action, False, [], 0) for path in reached]
        elif (git := GitCommand(words)).may_discard():
            risks += [(path, git.subcommand, False, [], 0) for path in paths]
    return risks


def _subject(action: str) -> str:
    """Name an action as the subject of a sentence.

    It may come from another machine, so only a word that looks like a git command is repeated.
    """
    is_verb = action == REMOVE_WORKTREE or (action.replace("-", "").isalpha() and len(action) < 16)
    return _SUBJECTS.get(action) or (f"git {action}" if is_verb else "This")


def format_risks(risks: list[Risk], holders: list[str]) -> TemplateLine:
    """Return the sentence that says whose edits to which files are at risk."""
    actions = list(dict.fromkeys(action for _, action, *_ in risks))
    subject = " and ".join(map(_subject, actions[:3]))
    would = "would" if any(is_certain for _, _, is_certain, *_ in risks) else "may"
    verb = "commit" if actions == [COMMIT] else "take away"
    return TemplateLine(
        f"{subject} {would} {verb} uncommitted edits by {{}}: «{{}}».",
        abbreviate_list(sorted(set(holders))),
        abbreviate_list(sorted({path for path, *_ in risks}), 5),
    )
