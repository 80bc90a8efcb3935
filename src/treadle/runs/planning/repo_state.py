"""The state of a git repository that staging a run needs.

A hub gets it from the client's machine, and cannot verify it.
"""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
from msgspec import Meta, Struct

from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.git import prerequisites
from treadle.git.forge.forge import Forge
from treadle.git.layout import Checkout
from treadle.projects import homes
from treadle.request.context import RequestContext
from treadle.request.machine import other_machine_error
from treadle.runs import settings
from treadle.runs.execution import copied_files, sandboxing
from treadle.runs.hand_in import keeping
from treadle.runs.planning.target import Target, require_clone
from treadle.runs.settings import Deliver, Settings

CommitId = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]
BranchName = Annotated[str, Meta(max_length=255, pattern=r"^[^\x00-\x20:*?\[\\^~\ud800-\udfff]+\Z")]


class HandInStart(TypedDict):
    """The commits that were handed in, from which a run is to start."""

    ref: str
    branch: str | None
    tip: str
    base: str
    head: str


class RepoStateRequest(TypedDict):
    """The input of `read_state`: the facts about the run that is being staged."""

    task: str
    branch: str | None
    pr: int | None
    merges: list[tuple[str, str, str | None]]
    """The merges of its predecessors: task, commit and clone (None for this one)."""
    is_operator: bool
    hand_in: NotRequired[HandInStart]
    must_be_pushed: NotRequired[bool]
    """Set by `load_for_caller`."""


class RepoState(Struct, frozen=True):
    """The target, settings and commits from which a run starts."""

    target: BranchName
    deliver: Deliver
    shared: bool
    settings: Settings
    branch: BranchName | None
    base: CommitId
    head: CommitId
    tree: CommitId
    is_pushed: bool
    """Whether origin has the head."""
    taken: list[str]
    """The existing branches whose names could clash with a new run's."""
    absent: list[str]
    """The entries of `copy` that match no file."""
    warnings: list[str]
    conflicts_without_base: bool = False
    """Whether the change conflicts with the target, which lacks the commits it was built on."""
    is_verified: bool = True
    """Whether this machine's own user read it from git.

    `load_for_caller` sets this, whatever the client says.
    """


def _require_predecessors(target: Target, request: RepoStateRequest) -> None:
    """Refuse if the target lacks the merge of a task that this one comes after.

    A merge in one clone unblocks the task, but its commit may not have reached the base yet.
    """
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
        # If the local branch lacks it too, the user has rewritten the branch.
        if repository.reaches(repository.tip(name), commit):
            raise Refused(
                "base_behind",
                f"{after} this clone, and {name} at origin lacks it.",
                f"Run `git push origin {name}`.",
            )


def resolve_pull_request(target: Target, number: int) -> tuple[str, str]:
    """Return the branch and head of a pull request, or refuse to continue it."""
    pull = Forge(target.repository.root).view(number)
    problems = {
        f"is {pull.state}": pull.state != "open",
        "comes from a fork, which Treadle cannot push to": pull.is_from_fork,
        f"is against {pull.base}, not {target.name}": pull.base != target.name,
        f'cannot be continued while `deliver` is "{target.deliver}"': target.deliver != "pr",
    }
    for problem in (problem for problem, applies in problems.items() if applies):
        raise Refused(
            "pr_unusable",
            f"Pull request #{number} {problem}.",
            "Name another, or a branch with --branch.",
        )
    repository = target.repository
    head, local = repository.fetch(pull.branch), repository.tip(pull.branch)
    return pull.branch, local if local and repository.contains(local, head) else head


def fetch_origin_tip(target: Target, branch: str) -> str | None:
    """Fetch a branch's tip from origin. Returns None if origin has no such branch."""
    ref = f"refs/heads/{branch}"
    if tip := target.repository.ls_remote(ref).get(ref):
        target.repository.fetch_if_missing(tip, ref)
    return tip


def _require_target_current(target: Target, name: str, head: str) -> None:
    """Refuse work that was built on commits of the upstream that a local target lacks."""
    upstream_fork = target.upstream and target.repository.merge_base(target.upstream, head)
    if upstream_fork and not target.repository.contains(target.commit, upstream_fork):
        raise Refused(
            "base_behind",
            f"{name} holds commits of {target.upstream} that {target.name} lacks, "
            "and its merge would bring them along.",
            f"Run `git pull` on {target.name}, and try again.",
        )


def find_base(target: Target, branch: str, head: str) -> str:
    """Return where a branch forked from the target, or refuse to continue the branch."""
    base = target.repository.merge_base(target.commit, head)
    if branch == target.name or base is None:
        problem = "is the target itself" if base else f"shares no history with {target.name}"
        raise BadInput(
            "invalid_branch",
            f"{branch} {problem}.",
            f"Name a branch that was made from {target.name}.",
        )
    _require_target_current(target, branch, head)
    return base


def _resolve_branch(target: Target, request: RepoStateRequest) -> tuple[str, str, bool]:
    """Return the branch to continue, its head, and whether origin has that commit."""
    repository = target.repository
    head: str | None
    if request["pr"]:
        branch, head = resolve_pull_request(target, request["pr"])
    else:
        branch = (request["branch"] or "").removeprefix("refs/heads/")
        head = repository.tip(branch)
    origin_tip = fetch_origin_tip(target, branch) if target.is_shared else None
    if origin_tip and (head is None or repository.contains(origin_tip, head)):
        return branch, origin_tip, True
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


def _resolve_hand_in(target: Target, start: HandInStart) -> str | None:
    """Make the handed-in commits available to any worker, and return the branch to deliver.

    Only a pull request uses its author's branch, which may already have one.
    """
    repository, branch = target.repository, start["branch"]
    keeping.require_commit(repository, start["head"], start["ref"], branch)
    _require_target_current(target, branch or "The work", start["head"])
    if target.is_shared:
        keeping.push(target, start["ref"], start["head"])
    if target.deliver != "pr" or not branch or not repository.reaches(target.commit, start["base"]):
        return None
    tip = repository.tip(branch) or fetch_origin_tip(target, branch)
    return branch if tip == start["head"] else None


def _needs_base(target: Target, base: str, head: str) -> bool:
    """Return whether a change conflicts with the target for want of the work under it."""
    repository = target.repository
    if (fork := repository.merge_base(target.commit, base)) in (None, base):
        return False
    conflicts = repository.cherry_pick_tree(target.commit, base, head)[1]
    return not {*conflicts}.isdisjoint(repository.changed_paths(fork or base, base))


def read_state(target: Target, request: RepoStateRequest) -> RepoState:
    """Read the state for a new run from a local target, refusing if none can start."""
    repository = target.repository
    if not request["is_operator"]:
        target.require_confirmed_by_default_branch()
    if not target.is_shared:  # a shared run may go to a worker on another machine
        prerequisites.require_version()
        sandboxing.require(target.settings.check_settings())
    _require_predecessors(target, request)
    warnings = [*target.warnings]
    branch, base, head, is_pushed = None, target.commit, target.commit, target.is_shared
    if request["pr"] or request["branch"]:
        branch, head, is_pushed = _resolve_branch(target, request)
        base = find_base(target, branch, head)
    elif start := request.get("hand_in"):
        branch, base, head = _resolve_hand_in(target, start), start["base"], start["head"]
        warnings += keeping.describe_later_commits(repository, start["branch"], start["tip"])
    names = [*repository.branches()]
    names += repository.branches("refs/remotes/origin/") if target.is_shared else ()
    return RepoState(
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
        absent=copied_files.list_missing(repository.root, target.settings.run.copy),
        warnings=warnings,
        conflicts_without_base="hand_in" in request and _needs_base(target, base, head),
    )


def load_target(
    checkout: Checkout | None, context: RequestContext, is_team: bool, fetch: bool = True
) -> Target:
    """Load the target of a checkout, which must be on this machine."""
    if checkout is None:
        raise other_machine_error()
    return Target(context, checkout, is_team, fetch)


def grounds_for_run(
    checkout: Checkout, context: RequestContext, is_team: bool, *, request: RepoStateRequest
) -> dict[str, Any]:
    """Read the `RepoState` on the client's machine, as plain data."""
    return dict(msgspec.to_builtins(read_state(load_target(checkout, context, is_team), request)))


def settings_of_target(
    checkout: Checkout, context: RequestContext, is_team: bool, fetch: bool
) -> dict[str, Any]:
    """Read the target's settings on the client's machine, as plain data."""
    return dict(msgspec.to_builtins(load_target(checkout, context, is_team, fetch).settings))


def target_arguments(board: Board) -> tuple[Checkout, RequestContext, bool]:
    """Return the arguments from which a client call loads the caller's `Target`."""
    return (
        require_clone(board.location).checkout,
        board.context,
        homes.spans_machines(board.db, board.project, board.context),
    )


def _validate_settings(answer: object) -> Settings:
    tables = msgspec.json.decode(msgspec.json.encode(answer), type=dict[str, dict[str, Any]])
    return settings.validate(tables, settings.CONFIG_PATH)


def _invalid_answer_error(error: Exception) -> BadInput:
    message = f"This clone's description of its repository is not valid: {str(error)[:200]!r}."
    return BadInput("invalid_answer", message, "Upgrade Treadle on this machine.")


def load_for_caller(board: Board, request: RepoStateRequest) -> RepoState:
    """Get and validate the state of the caller's clone. Call it outside a transaction."""
    is_verified = board.context.is_local_user
    request = {**request, "must_be_pushed": not is_verified}
    answer = board.context.client.call(grounds_for_run, *target_arguments(board), request=request)
    try:
        _validate_settings(answer.get("settings"))
        return msgspec.convert(answer | {"is_verified": is_verified}, RepoState)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise _invalid_answer_error(error) from None


def load_callers_settings(board: Board, *, fetch: bool = True) -> Settings:
    """Get and validate the settings of the caller's target, outside a transaction."""
    answer = board.context.client.call(settings_of_target, *target_arguments(board), fetch)
    try:
        return _validate_settings(answer)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise _invalid_answer_error(error) from None
