"""Find the code of a hand-in in git, on the machine that has it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypedDict

from treadle.claims import activity_log
from treadle.errors import NotFound, Refused, Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.request.context import RequestContext
from treadle.runs.hand_in import describing, keeping, own_files
from treadle.runs.hand_in.describing import (
    Describer,
    FoundWork,
    History,
    branch_of,
    has_commits,
    is_linked,
)
from treadle.runs.hand_in.own_files import Authorship, FileAuthors
from treadle.runs.planning import submit
from treadle.runs.planning.target import Target
from treadle.util.text import abbreviate_list, escape_controls

_MAX_NEW_BRANCHES = 10


class WorkRequest(History):
    """The input of `read_work`: where the author has worked, and since when."""

    ref: str | None
    """The ref to keep the work under. None to only look."""
    checkouts: dict[str, Authorship]
    """The checkouts in which the author has been seen, by root."""
    current: str | None
    """The one of them that the author is in."""
    branch: str | None
    """The branch that the caller named, or that the task is linked to."""
    is_branch_given: bool
    returned_tip: str | None
    """The commit that the task handed in before."""
    is_new_author: bool
    others_places: list[str]
    """The worktrees and branches of other agents and tasks."""
    is_only_agent: bool


class WorkAnswer(TypedDict):
    """The result of `read_work`."""

    work: FoundWork | None
    has_branch: bool
    """Whether the request's branch exists."""
    target: str | None
    warnings: list[str]


class _Search:
    """The search of one clone for a task's work."""

    def __init__(self, target: Target, describer: Describer, request: WorkRequest) -> None:
        self._target, self._repository = target, target.repository
        self._describer, self._request, self._known = describer, request, request["checkouts"]
        clone = target.checkout
        roots = {clone.root, clone.main_root(), *layout.linked_worktrees(clone.common_dir)}
        opened = (layout.find_checkout(root, "") for root in roots if os.path.isdir(root))
        self._all_checkouts = [each for each in opened if each and each.root in roots]
        self._checkouts = [each for each in self._all_checkouts if each.root in self._known]
        self.branch_tip = self._find_tip(request["branch"]) if request["branch"] else None

    def _find_tip(self, branch: str) -> str | None:
        repository = self._repository
        if tip := repository.tip(branch):
            return tip
        with suppress(Unavailable):
            return repository.fetch(branch) if self._target.origin else None
        return repository.resolve(f"refs/remotes/origin/{branch}")

    def _in(self, checkout: Checkout, *, is_named: bool = False) -> FoundWork | None:
        return self._describer.in_checkout(checkout, self._known[checkout.root], is_named=is_named)

    def _on_tasks_branch(self) -> FoundWork | None:
        branch, request = self._request["branch"], self._request
        if not (branch and self.branch_tip):
            return None
        is_named = request["is_branch_given"] or request["returned_tip"] is None
        for checkout in (each for each in self._checkouts if branch_of(each) == branch):
            return self._in(checkout, is_named=is_named)
        return self._describer.on_branch(branch, self.branch_tip)

    def _changed_at(self, checkout: Checkout) -> int:
        edited = self._known[checkout.root]["edited"][: describing.MAX_PATHS]
        times = [activity_log.changed_at(checkout.root, path) for path in edited]
        return max([activity_log.changed_at(checkout.git_dir, "logs/HEAD"), *times])

    @cached_property
    def _new_branches(self) -> dict[str, str]:
        """The branches that have moved since the claim, and that no other agent is on."""
        if not self._checkouts:
            return {}
        form = "--format=%(committerdate:unix) %(objectname) %(refname:lstrip=2)"
        options = ("--sort=-committerdate", f"--no-merged={self._target.commit}", "--count=50")
        listed = self._repository.run_text("for-each-ref", *options, form, "refs/heads")
        taken = {*self._request["others_places"]}
        taken |= {
            branch_of(each) or ""
            for each in self._all_checkouts
            if each.root in taken or each.root in self._known or not is_linked(each)
        }
        rows = (line.split(" ", 2) for line in listed.splitlines())
        return {
            name: tip
            for seconds, tip, name in rows
            if int(seconds) >= self._describer.since // 1000
            if name not in taken and not submit.is_run_branch(name)
        }

    def _on_branches_left(self, checkout: Checkout) -> Iterator[FoundWork | None]:
        """Yield the work on branches that the author committed to here, and then left."""
        made = own_files.list_commits_made(Repository(checkout.root), self._describer.since)
        authors = None if is_linked(checkout) else FileAuthors(checkout, self._known[checkout.root])
        for name, tip in self._new_branches.items():
            if tip in made:
                yield self._describer.on_branch(name, tip, authors)

    def _on_unseen_branch(self, *, may_take: bool) -> FoundWork | None:
        """Take the one new branch of a project's only agent, or else name the candidates."""
        branches = [*self._new_branches.items()][:_MAX_NEW_BRANCHES]
        found = [*filter(None, (self._describer.on_branch(*branch) for branch in branches))]
        if len(found) == 1 and may_take and self._request["is_only_agent"]:
            return found[0]
        if found:
            names = abbreviate_list([work["branch"] or "" for work in found], 5)
            self._describer.warnings.append(
                f"No branch was handed in, though there are new commits on {names}. If one is this "
                "task's, release it as done again, and name that branch."
            )
        return None

    def _list_candidates(self) -> Iterator[FoundWork]:
        """Yield the work in the author's checkouts and on branches it left, the likeliest first.

        An agent often stays in the main checkout, and works in a worktree that it has made.
        """
        current = [each for each in self._checkouts if each.root == self._request["current"]]
        others = sorted(set(self._checkouts) - {*current}, key=self._changed_at, reverse=True)
        recent = [each for each in others if self._changed_at(each) >= self._describer.since]
        yield from filter(
            None, map(self._in, sorted(current + recent, key=is_linked, reverse=True))
        )
        for checkout in current + recent if self._new_branches else ():
            yield from filter(None, self._on_branches_left(checkout))

    def _where_author_was(self) -> FoundWork | None:
        """Find the work where the author was. Work that needs a merge goes first."""
        candidates, in_place = self._list_candidates(), None
        for work in candidates:
            if work["needs_merge"]:
                if work["branch"] and self._describer.had_other_tasks():
                    _require_one_branch([work, *(w for w in candidates if w["needs_merge"])])
                return work
            in_place = in_place or work
        return self._on_unseen_branch(may_take=in_place is None) or in_place

    def find(self) -> FoundWork | None:
        """Return the work on the task's branch, unless the author has left that for another."""
        request, own = self._request, self._on_tasks_branch()
        if request["is_branch_given"]:
            return own
        if own is None:
            return self._where_author_was()
        is_unchanged = own["tip"] == request["returned_tip"]
        current = [branch_of(each) for each in self._checkouts if each.root == request["current"]]
        if own["branch"] in current or (self._describer.had_other_tasks() and not is_unchanged):
            return own
        other = self._where_author_was()
        if other is None or other["branch"] == own["branch"]:
            return own
        if self._describer.had_other_tasks():
            _require_one_branch([own, other] if has_commits(other) else [])
            return own
        if other["needs_merge"] and self._repository.contains(other["tip"], own["tip"]):
            return other  # it continues that branch
        return other if is_unchanged and (has_commits(other) or request["is_new_author"]) else own


def _require_one_branch(candidates: list[FoundWork]) -> None:
    """Refuse to guess which branch is for which of the tasks that an agent held together."""
    if len(names := [*dict.fromkeys(filter(None, (w["branch"] for w in candidates)))]) > 1:
        raise Refused(
            "ambiguous_branch",
            f"Its author has held other tasks too, and has work on {abbreviate_list(names, 5)}.",
            "Release it with `--branch B`, or link its branch first with `treadle task link`.",
        )


def _describe_unpushed(target: Target, work: FoundWork) -> list[str]:
    is_local = has_commits(work) and not target.repository.contains(target.commit, work["tip"])
    where = escape_controls(target.name)
    return [f"Its commits are only on this clone's {where}. Push them."] if is_local else []


def read_work(
    checkout: Checkout | None,
    context: RequestContext,
    is_team: bool,
    task: int,
    *,
    request: WorkRequest,
) -> WorkAnswer:
    """Find a task's work in a clone, and keep its commits."""
    now, target = activity_log.now() - activity_log.CLOCK_SLACK, None
    with suppress(NotFound):  # a repository with no commit yet
        target = checkout and Target.load_offline(context, checkout, is_team)
    if not target:
        return {"work": None, "has_branch": False, "target": None, "warnings": []}
    describer = Describer(target, task, request, now)
    search = _Search(target, describer, request)
    if request["is_branch_given"] and not search.branch_tip:
        message = f"There is no branch {request['branch']!r} in this clone, or at its origin."
        raise NotFound("no_such_branch", message, "See `git branch`.")
    work = search.find()
    warnings = [*dict.fromkeys(describer.warnings)]
    if work and work["needs_merge"] and request["ref"]:
        head = work["head"] if has_commits(work) else None
        warnings += keeping.keep(target, request["ref"], work["snapshot"], head)
    elif work and not work["needs_merge"] and target.is_shared:
        warnings += _describe_unpushed(target, work)
    has_branch, name = bool(search.branch_tip), escape_controls(target.name)
    return {"work": work, "has_branch": has_branch, "target": name, "warnings": warnings}
