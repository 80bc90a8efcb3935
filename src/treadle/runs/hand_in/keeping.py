"""Keep a hand-in's commits under a ref, here and at a team's origin, and find them again.

The author may go on to amend or delete its branch.
"""

from contextlib import suppress

from treadle.errors import NotFound, Refused, TreadleError, Unavailable
from treadle.git.repository import RefUpdate, Repository
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.gates import leaks
from treadle.runs.planning.target import Target, known_tip

PREFIX = "refs/treadle/hand-ins/"


def push(target: Target, ref: str, commit: str) -> None:
    """Push a commit to the ref at origin, unless what origin lacks may hold a credential."""
    repository, settings = target.repository, target.settings.check_settings()
    if (old := repository.ls_remote(ref).get(ref, "")) == commit:
        return
    tip = known_tip(repository, target.name, target.deliver) or repository.fetch(target.name)
    base = repository.merge_base(tip, commit) or tip
    secrets = RunSecrets(repository.root, settings)
    if findings := leaks.find(repository, base, commit, settings.copy, secrets):
        hint = "Take it out of every commit, and hand the task in again."
        raise Refused("credential_found", f"The work is not pushed. {findings[0]}", hint)
    repository.push_atomic([RefUpdate(ref, commit, old)], run_hooks=True)


def keep(target: Target, ref: str, snapshot: str, head: str | None) -> list[str]:
    """Point the ref at the work, and push its committed `head` for a team. Returns warnings."""
    with suppress(Unavailable):  # in a host's sandbox; the author's branch still has the commits
        target.repository.run("update-ref", ref, snapshot)
    try:
        if head and target.is_shared:
            push(target, ref, head)
    except TreadleError as error:
        return [f"Other machines cannot review this yet. {error}"]
    return []


def require_commit(
    repository: Repository, commit: str, ref: str | None, branch: str | None
) -> None:
    """Fetch a handed-in commit if this clone lacks it, or refuse if origin does too."""
    for name in filter(None, (ref, ref and branch and f"refs/heads/{branch}")):
        with suppress(Unavailable):
            repository.fetch_if_missing(commit, name)
    if not repository.has_commit(commit):
        raise NotFound(
            "work_elsewhere",
            f"The work that was handed in ({commit[:10]}) is not in this clone, or at its origin.",
            "Run this in the clone where it was done, or have its author commit and push it.",
        )


def describe_later_commits(repository: Repository, branch: str | None, tip: str) -> list[str]:
    """Return a warning if the author's branch has moved since the hand-in."""
    if branch and repository.tip(branch) not in (None, tip):
        return [f"{branch} has changed since this was handed in. What came later is no part of it."]
    return []


def release(repository: Repository, ref: str, head: str, *, is_shared: bool) -> None:
    """Delete the ref of work that has been merged. Here it stays if it keeps uncommitted files."""
    with suppress(Unavailable):
        repository.run("update-ref", "-d", ref, head)
    if is_shared:
        with suppress(Unavailable):
            repository.push_atomic([RefUpdate(ref, "", head)], run_hooks=False)
