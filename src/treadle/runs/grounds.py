"""All that staging needs to know of git. A hub hears it from its caller, and cannot check it."""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
from msgspec import Meta, Struct

from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.git import usability
from treadle.git.forge import Forge
from treadle.git.layout import Checkout
from treadle.projects import homes
from treadle.request.context import RequestContext
from treadle.request.machine import on_another_machine
from treadle.runs import copies, isolation, settings
from treadle.runs.settings import Deliver, Settings
from treadle.runs.target import Target, clone_of

Commit = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]
Branch = Annotated[str, Meta(max_length=255, pattern=r"^[^\x00-\x20:*?\[\\^~\ud800-\udfff]+\Z")]


class Request(TypedDict):
    task: str
    branch: str | None
    pr: int | None
    merges: list[tuple[str, str, str | None]]
    """Of the tasks before it: the task, the commit and, unless it is this one, the clone."""
    is_operator: bool
    must_be_pushed: NotRequired[bool]
    """Set by `of_caller`."""


class Grounds(Struct, frozen=True):
    target: Branch
    deliver: Deliver
    shared: bool
    settings: Settings
    branch: Branch | None
    base: Commit
    head: Commit
    tree: Commit
    is_pushed: bool
    """Whether origin has the head."""
    taken: list[str]
    """The branches whose names a new run's could clash with."""
    absent: list[str]
    """What `copy` names, and is not there."""
    warnings: list[str]
    is_verified: bool = True
    """Whether this machine's own user read it from git. `of_caller` decides that for a request."""


def _require_predecessors(target: Target, request: Request) -> None:
    """A merge in one clone frees the task, but its commit may not have reached the base yet."""
    repository, name = target.repository, target.name
    for earlier, commit, clone in request["merges"]:
        if repository.reaches(target.commit, commit):
            continue
        after = f"{request['task']} comes after {earlier}, which was merged in"
        if clone:
            where = "here" if target.deliver == "local" else "at origin"
            raise Refused(
                "base_behind",
                f"{after} the clone at {clone}, and {name} {where} lacks it.",
                f"Bring the commit {commit[:10]} into {name}, or work in that clone.",
            )
        # If it does not, its user has rewritten the branch.
        if repository.reaches(repository.tip(name), commit):
            raise Refused(
                "base_behind",
                f"{after} this clone, and {name} at origin lacks it.",
                f"Run `git push origin {name}`.",
            )


def of_pull_request(target: Target, number: int) -> tuple[str, str]:
    pull = Forge(target.repository.root).view(number)
    faults = {
        f"is {pull.state}": pull.state != "open",
        "comes from a fork, which Treadle cannot push to": pull.is_from_fork,
        f"is against {pull.base}, not {target.name}": pull.base != target.name,
        f'cannot be continued while `deliver` is "{target.deliver}"': target.deliver != "pr",
    }
    for fault in (fault for fault, is_so in faults.items() if is_so):
        raise Refused(
            "pr_unusable",
            f"Pull request #{number} {fault}.",
            "Name another, or a branch with --branch.",
        )
    repository = target.repository
    head, local = repository.fetch(pull.branch), repository.tip(pull.branch)
    return pull.branch, local if local and repository.contains(local, head) else head


def tip_at_origin(target: Target, branch: str) -> str | None:
    ref = f"refs/heads/{branch}"
    if tip := target.repository.at_origin(ref).get(ref):
        target.repository.obtain(tip, ref)
    return tip


def base_of(target: Target, branch: str, head: str) -> str:
    base = target.repository.fork_point(target.commit, head)
    if branch == target.name or base is None:
        fault = "is the target itself" if base else f"shares no history with {target.name}"
        raise BadInput(
            "invalid_branch",
            f"{branch} {fault}.",
            f"Name a branch that was made from {target.name}.",
        )
    theirs = target.upstream and target.repository.fork_point(target.upstream, head)
    if theirs and not target.repository.contains(target.commit, theirs):
        raise Refused(
            "base_behind",
            f"{branch} holds commits of {target.upstream} that {target.name} lacks, "
            "and its merge would bring them along.",
            f"Run `git pull` on {target.name}, and try again.",
        )
    return base


def _to_continue(target: Target, request: Request) -> tuple[str, str, bool]:
    """The branch, the commit to start from, and whether origin has that."""
    repository = target.repository
    head: str | None
    if request["pr"]:
        branch, head = of_pull_request(target, request["pr"])
    else:
        branch = (request["branch"] or "").removeprefix("refs/heads/")
        head = repository.tip(branch)
    theirs = tip_at_origin(target, branch) if target.is_shared else None
    if theirs and (head is None or repository.contains(theirs, head)):
        return branch, theirs, True
    if head is None:
        where = "here or at origin" if target.is_shared else "in this clone"
        raise NotFound(
            "no_such_branch", f"There is no branch {branch!r} {where}.", "See `git branch`."
        )
    if target.is_shared and request.get("must_be_pushed"):
        raise Refused(
            "not_pushed",
            f"{branch} has commits that origin lacks, so no worker could fetch them.",
            f"Run `git push origin {branch}`, and try again.",
        )
    return branch, head, False


def survey(target: Target, request: Request) -> Grounds:
    repository = target.repository
    if not request["is_operator"]:
        target.require_undisputed()
    if not target.is_shared:  # or a worker on another machine may take it
        usability.require_version()
        isolation.require(target.settings.bench())
    _require_predecessors(target, request)
    branch, base, head, is_pushed = None, target.commit, target.commit, target.is_shared
    if request["pr"] or request["branch"]:
        branch, head, is_pushed = _to_continue(target, request)
        base = base_of(target, branch, head)
    names = [*repository.branches()]
    names += repository.branches("refs/remotes/origin/") if target.is_shared else ()
    return Grounds(
        target=target.name,
        deliver=target.deliver,
        shared=target.is_shared,
        settings=target.settings,
        branch=branch,
        base=base,
        head=head,
        tree=repository.tree(head),
        is_pushed=is_pushed,
        taken=[name for name in names if name.startswith("treadle")],
        absent=copies.missing(repository.root, target.settings.run.copy),
        warnings=target.warnings,
    )


def target_at(
    checkout: Checkout | None, context: RequestContext, is_teams: bool, fetch: bool = True
) -> Target:
    if checkout is None:
        raise on_another_machine()
    return Target(context, checkout, is_teams, fetch)


def grounds_for_run(
    checkout: Checkout, context: RequestContext, is_teams: bool, *, request: Request
) -> dict[str, Any]:
    return dict(msgspec.to_builtins(survey(target_at(checkout, context, is_teams), request)))


def settings_of_target(
    checkout: Checkout, context: RequestContext, is_teams: bool, fetch: bool
) -> dict[str, Any]:
    return dict(msgspec.to_builtins(target_at(checkout, context, is_teams, fetch).settings))


def where(board: Board) -> tuple[Checkout, RequestContext, bool]:
    """What a client call makes the caller's `Target` from."""
    return (
        clone_of(board.place).checkout,
        board.context,
        homes.is_teams(board.db, board.project, board.context),
    )


def _settings(said: object) -> Settings:
    tables = msgspec.json.decode(msgspec.json.encode(said), type=dict[str, dict[str, Any]])
    return settings.checked(tables, settings.PATH)


def _invalid(error: Exception) -> BadInput:
    message = f"What this clone said of its repository is not valid: {str(error)[:200]!r}."
    return BadInput("invalid_answer", message, "Upgrade Treadle on this machine.")


def of_caller(board: Board, request: Request) -> Grounds:
    """Call it outside a transaction, as `callers_settings`."""
    is_verified = board.context.is_local_user
    request = {**request, "must_be_pushed": not is_verified}
    said = board.context.client.call(grounds_for_run, *where(board), request=request)
    try:
        _settings(said.get("settings"))
        return msgspec.convert(said | {"is_verified": is_verified}, Grounds)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise _invalid(error) from None


def callers_settings(board: Board, *, fetch: bool = True) -> Settings:
    said = board.context.client.call(settings_of_target, *where(board), fetch)
    try:
        return _settings(said)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise _invalid(error) from None
