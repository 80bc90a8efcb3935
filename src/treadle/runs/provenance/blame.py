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
from treadle.util.text import DAY, escape_surrogates, plural, truncate

MAX_CLOCK_SKEW = DAY
"""How much older than its ancestor, or than its run, a commit may seem."""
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
    committed_at: int
    is_cut_off: bool
    """Whether a shallow clone's history ends here, so that an older commit may have the line."""
    successors: Annotated[list[CommitId], Meta(max_length=MAX_COMMITS)]
    """The commit, and those that descend from it by first parents, nearest first."""
    merges: Annotated[list[CommitId], Meta(max_length=_MAX_MERGES)]
    """The merge commits that brought it to another branch, oldest first."""
    named: list[NamedRun]


class BlamedLine(TypedDict):
    """The result of `blame_line`. An uncommitted line has no commits."""

    path: str
    line: int
    text: str
    last_commit: CommitId | None
    """The last commit to change the line, even if the project lists it as reformatting."""
    commits: Annotated[list[BlamedCommit], Meta(max_length=2)]
    """The last of the others to change it. If that changed only whitespace, also its origin."""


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


def _list_tips(repository: Repository, since: int) -> list[str]:
    """Return HEAD, and the tips of the branches that have a commit since this time."""
    form = "--format=%(objectname) %(committerdate:unix)"
    listed = repository.run_text("for-each-ref", form, "refs/heads", "refs/remotes")
    rows = (row.partition(" ") for row in listed.splitlines())
    return ["HEAD", *(tip for tip, _, seconds in rows if int(seconds or 0) * 1000 >= since)]


def _read_graph(
    repository: Repository, commit: str, committed_at: int
) -> tuple[list[str], dict[str, list[str]]]:
    """Return the commit's successors, and the merges that brought it in, with their parents."""
    # An older branch cannot have the commit, and git would walk all the way back to it.
    tips = "\n".join(_list_tips(repository, committed_at - MAX_CLOCK_SKEW)).encode()
    options = ("--parents", "--ancestry-path", "--stdin", f"^{commit}", "--")
    listed = repository.run("rev-list", *options, stdin=tips).decode()
    rows = [row.split() for row in listed.splitlines()]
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


def _read_commits(repository: Repository, commits: list[str]) -> list[list[str]]:
    """Return each commit's id, parents, time, author and message."""
    options = ("--no-show-signature", "--no-walk=unsorted", "-z", "--format=%H%n%P%n%ct%n%aN%n%B")
    log = repository.run("log", *options, *commits, "--") if commits else b""
    return [entry.split("\n", 4) for entry in log.decode(errors="replace").split("\0")[:-1]]


def _describe(repository: Repository, commit: str) -> BlamedCommit:
    (own,) = _read_commits(repository, [commit])
    _, parents, seconds, author, message = own
    committed_at = int(seconds or 0) * 1000
    successors, merges = _read_graph(repository, commit, committed_at)
    delivering = [merge for merge, sides in merges.items() if sides[1] in successors]
    entries = [*_read_commits(repository, delivering), own]
    is_shallow = ("rev-parse", "--is-shallow-repository")
    return {
        "id": commit,
        "author": _clean(author),
        "subject": _clean(message.partition("\n")[0]),
        "committed_at": committed_at,
        "is_cut_off": not parents and repository.run_text(*is_shallow) == "true",
        "successors": successors,
        "merges": [*merges],
        "named": [name for entry in entries for name in _find_names(entry[0], entry[-1])],
    }


def blame_line(checkout: Checkout | None, cwd: str, typed: str) -> BlamedLine:
    """Blame a line of the file as it is on disk, past renames and reformatting."""
    if checkout is None:
        raise other_machine_error()
    place = places.resolve(typed, checkout, cwd)
    repository = Repository(place.root)
    text = _read_line(repository, place)
    found: BlamedLine = {
        "path": escape_surrogates(place.path),
        "line": place.line,
        "text": _clean(text),
        "last_commit": None,
        "commits": [],
    }
    last = _blame(repository, place.path, place.line) if repository.has_commit("HEAD") else None
    if last and int(last.commit, 16):
        ignored = [f"--ignore-rev={each}" for each in _ignored_commits(repository)]
        exact = _blame(repository, last.path, last.line, *ignored, last.commit) if ignored else last
        origin = _blame(repository, exact.path, exact.line, "-w", *ignored, exact.commit)
        commits = dict.fromkeys((exact.commit, origin.commit))
        found["last_commit"] = last.commit
        found["commits"] = [_describe(repository, commit) for commit in commits]
    return found
