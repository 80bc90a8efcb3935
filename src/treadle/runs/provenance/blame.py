"""Find the commit that wrote a line, and what was built on it, on the machine that has the file."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, NamedTuple, TypedDict

from msgspec import Meta

from treadle.errors import BadInput, NotFound
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.privacy import credentials
from treadle.request.machine import other_machine_error
from treadle.runs.delivery import journal_anchors
from treadle.runs.hand_in.own_commits import MAX_COMMITS
from treadle.runs.planning.repo_state import CommitId
from treadle.runs.provenance import places
from treadle.util.text import escape_surrogates, plural, truncate

_IGNORE_FILE = ".git-blame-ignore-revs"
_MAX_TEXT_CHARS, _MAX_MERGES = 500, 20
_BLAME = ("blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file")
_ESCAPE = re.compile(r"\\(?:[0-7]{3}|.)")
_ROUND = re.compile(r"(?m)^(T-[0-9]{1,9}), round [0-9]+ of (R-[0-9]{1,9})\.$")


class NamedRun(TypedDict):
    """The run that a commit's message names. Anyone can write such a message."""

    commit: str
    store: str | None
    project: str | None
    task: str
    run: str


class BlamedCommit(TypedDict):
    """The commit that wrote a line, and its place in the history."""

    id: CommitId
    author: str
    subject: str
    is_cut_off: bool
    """Whether a shallow clone's history ends here, so that an older commit may have the line."""
    reformatted_in: str | None
    """A later commit that changed the line, and was passed over."""
    successors: Annotated[list[CommitId], Meta(max_length=MAX_COMMITS)]
    """The commit, and those that descend from it by first parents, nearest first."""
    merges: Annotated[list[CommitId], Meta(max_length=_MAX_MERGES)]
    """The merge commits that brought it to another branch, oldest first."""
    named: list[NamedRun]


class BlamedLine(TypedDict):
    """The result of `blame_line`. An uncommitted line has no commit."""

    path: str
    line: int
    text: str
    commit: BlamedCommit | None


class _Origin(NamedTuple):
    """Where `git blame` finds a line."""

    commit: str
    path: str
    line: int


def _clean(text: str) -> str:
    return truncate(credentials.mask(escape_surrogates(text.replace("\0", "�"))), _MAX_TEXT_CHARS)


def _blame(repository: Repository, path: str, line: int, *options: str) -> _Origin:
    output = os.fsdecode(repository.run(*_BLAME, f"-L{line},{line}", *options, "--", path))
    commit, old_line, _ = output.split(" ", 2)
    name = output.partition("\nfilename ")[2].partition("\n")[0]
    if name.startswith('"'):
        name = _ESCAPE.sub(lambda match: match[0].encode().decode("unicode_escape"), name[1:-1])
    return _Origin(commit, name, int(old_line))


def _ignored_commits(repository: Repository) -> list[str]:
    """Return the commits that the project lists as reformatting.

    Git itself would fail on a missing list, or on a line that is no commit id.
    """
    names = [value for _, value in repository.config_entries(r"^blame\.ignorerevsfile$")]
    listed: list[str] = []
    for name in {_IGNORE_FILE, *names}:
        path = os.path.join(repository.root, os.path.expanduser(name))
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            listed += re.findall(r"(?m)^\s*([0-9a-fA-F]{40,64})\b", file.read())
    found = repository.run("cat-file", "--batch-check", stdin="\n".join(listed).encode()).decode()
    return re.findall(r"(?m)^(\w+) commit ", found)


def _read_line(repository: Repository, place: places.Place) -> str:
    """Return the line's text, or refuse one that git cannot blame."""
    name, count = escape_surrogates(place.path), 0
    if not repository.run("ls-files", "--", place.path):
        hint = "It has no history until it is added and committed."
        raise NotFound("untracked", f"Git does not track {name}.", hint)
    with open(os.path.join(place.root, place.path), "rb") as file:
        for count, text in enumerate(file, 1):
            if count == place.line:
                return text.decode(errors="replace").rstrip("\r\n")
    raise BadInput(
        "no_such_line",
        f"{name} has {plural(count, 'line')}, and so no line {place.line}.",
        "Give a line of the file as it is now.",
    )


def _read_graph(repository: Repository, commit: str) -> tuple[list[str], dict[str, list[str]]]:
    """Return the commit's successors, and the merges that brought it in, with their parents."""
    options = ("--parents", "--ancestry-path", "HEAD", "--branches", "--remotes", f"^{commit}")
    rows = [row.split() for row in repository.run_text("rev-list", *options, "--").splitlines()]
    descendants, children = {commit, *(row[0] for row in rows)}, defaultdict(list)
    for child, first, *_ in rows:
        children[first].append(child)
    successors = [commit]
    for each in successors:
        successors += children[each]
    merges = [(row[0], row[1:]) for row in rows[::-1] if row[1] not in descendants]
    return successors[:MAX_COMMITS], dict(merges[:_MAX_MERGES])


def _find_names(commit: str, message: str) -> list[NamedRun]:
    if trailers := journal_anchors.parse_trailers(message):
        store, project, task, run = (trailers[key] for key in ("store", "project", "task", "run"))
        return [{"commit": commit, "store": store, "project": project, "task": task, "run": run}]
    return [
        {"commit": commit, "store": None, "project": None, "task": task, "run": run}
        for task, run in _ROUND.findall(message)[:1]
    ]


def _describe(repository: Repository, commit: str, last: str) -> BlamedCommit:
    successors, merges = _read_graph(repository, commit)
    delivering = [merge for merge, parents in merges.items() if parents[1] in successors]
    options = ("--no-show-signature", "--no-walk=unsorted", "-z", "--format=%H%n%P%n%aN%n%B")
    log = repository.run("log", *options, *delivering, commit, "--").decode(errors="replace")
    entries = [entry.split("\n", 3) for entry in log.split("\0")[:-1]]
    _, parents, author, message = entries[-1]
    is_shallow = ("rev-parse", "--is-shallow-repository")
    return {
        "id": commit,
        "author": _clean(author),
        "subject": _clean(message.partition("\n")[0]),
        "is_cut_off": not parents and repository.run_text(*is_shallow) == "true",
        "reformatted_in": None if last == commit else last,
        "successors": successors,
        "merges": [*merges],
        "named": [name for entry in entries for name in _find_names(entry[0], entry[3])],
    }


def blame_line(checkout: Checkout | None, cwd: str, typed: str) -> BlamedLine:
    """Blame a line of the file as it is on disk, past renames and reformatting."""
    if checkout is None:
        raise other_machine_error()
    place = places.resolve(typed, checkout, cwd)
    repository, commit = Repository(place.root), None
    text = _read_line(repository, place)
    last = _blame(repository, place.path, place.line) if repository.has_commit("HEAD") else None
    if last and int(last.commit, 16):
        ignored = [f"--ignore-rev={each}" for each in _ignored_commits(repository)]
        origin = _blame(repository, last.path, last.line, "-w", *ignored, last.commit)
        commit = _describe(repository, origin.commit, last.commit)
    path = escape_surrogates(place.path)
    return {"path": path, "line": place.line, "text": _clean(text), "commit": commit}
