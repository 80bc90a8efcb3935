"""A one-time refusal of a tool call that would discard or commit others' uncommitted edits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from treadle.agents import actors
from treadle.agents.actors import LAPSED, OPERATOR, Actor
from treadle.board.model import Board, Task
from treadle.claims import footprints, path_claims
from treadle.claims.footprints import Footprint
from treadle.errors import Unavailable
from treadle.hooks.guard import late_edits, risk_analysis
from treadle.hooks.guard.risk_analysis import COMMIT, Risk
from treadle.hooks.guard.steps import WRITE, ToolStep
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import MAX_TOOL_BYTES, Reply, SeenTracker
from treadle.hosts.base import HookEvent
from treadle.projects.resolve import ProjectLocation
from treadle.store.database import SHORT_TIMEOUT
from treadle.util.text import TemplateLine

_ALL_PATHS = "**"


class _Loss:
    """One agent's edits to one file, which a call would lose.

    After a refusal the call may go through, but only until that agent makes more edits.
    """

    def __init__(self, risk: Risk, owner: Actor, since: int, *, is_own_change: bool) -> None:
        self.risk, self.owner = risk, owner
        path, action, _, _, changed = risk
        self.topics = [f"{action} {owner.id} since {since} {path}"]
        """The refusal has been made if the last of these topics has been seen."""
        if not is_own_change:
            self.topics.append(f"{action} {owner.id} {changed} {path}")


def _unregistered_actor(session: str) -> Actor:
    """Return a stand-in for an agent that began while the store was busy."""
    actor = actors.unsaved("another agent")
    actor.id = session
    return actor


class _EditOwners:
    """The owners of the uncommitted files in one checkout, as far as the store knows."""

    def __init__(self, board: Board, root: str, *, is_callers: bool) -> None:
        self._board, self._root = board, root
        db, project, me = board.db, board.project, board.actor.id
        self._footprints: dict[str, list[Footprint]] = {}
        for footprint in footprints.select(db, project, "worktree = ?", root):
            self._footprints.setdefault(footprint.path, []).append(footprint)
        sql = "SELECT actor, worktree FROM presence WHERE project = ? AND actor NOT IN (?, ?)"
        self._worktree_by_actor = {
            row["actor"]: row["worktree"] for row in db.query(sql, project, me, OPERATOR)
        }
        self._claims = path_claims.others_path_claims(board)
        self._is_callers_checkout = is_callers

    def _other_agents_here(self) -> list[Actor]:
        """Return the other agents that work in this checkout.

        If the caller works elsewhere, edits with no known author are attributed to them.
        """
        here = [actor for actor, at in self._worktree_by_actor.items() if at == self._root]
        return [a for a in actors.by_ids(self._board.db, here).values() if a.liveness() != LAPSED]

    def _is_holder_here(self, task: Task) -> bool:
        holder = task.holder
        return holder is not None and self._worktree_by_actor.get(holder.id) in (None, self._root)

    def _find_risks(self, steps: list[ToolStep], session: str) -> list[Risk]:
        me, db = self._board.actor.id, self._board.db
        edited = [p for p, fs in self._footprints.items() if any(f.actor.id != me for f in fs)]
        commits = any(words[0] == "git" and COMMIT in words for words, _ in steps)
        claims = [t for t in self._claims if self._is_holder_here(t) or (t.exclusive and commits)]
        patterns = [glob for task in claims for glob in task.touches]
        if not self._is_callers_checkout and self._other_agents_here():
            patterns = [_ALL_PATHS]
        call, checkout = self._board.context.client.call, self._board.location.checkout
        find = risk_analysis.files_at_risk
        try:
            return call(find, checkout, steps, session, edited, patterns, seconds=db.timeout)
        except Unavailable:  # "could not check" is not "harmless"
            reserved = [glob for t in claims if self._is_holder_here(t) for glob in t.touches]
            unscoped = risk_analysis.possible_risks(steps, [_ALL_PATHS])
            fallback = [risk for risk in unscoped if risk[1] != COMMIT]
            return risk_analysis.possible_risks(steps, edited + reserved) or fallback

    def _drop_stale_footprints(self, risks: list[Risk]) -> None:
        """Drop the footprints of edits that were committed before the file changed again."""
        checkout, board = self._board.location.checkout, self._board
        at_risk = [f for path, *_ in risks for f in self._footprints.get(path, [])]
        head = checkout and checkout.head()
        older = [f for f in at_risk if f.head != head] if any(risk[2] for risk in risks) else []
        confirmed = footprints.confirm(board.db, board.context, board.project, older)
        for footprint in set(older).difference(confirmed):
            self._footprints[footprint.path].remove(footprint)

    def _holders(self, risk: Risk, is_own_change: bool) -> Iterator[Actor]:
        """Yield the holders of claims on the path, except where the caller's edits came first."""
        path, action, is_certain, _, changed = risk
        own = [f for f in self._footprints.get(path, []) if f.actor.id == self._board.actor.id]
        exact_claims = [] if is_certain else [task for task in self._claims if path in task.touches]
        for task in exact_claims or path_claims.claims_on(self._claims, path):
            came_first = min([changed, *(f.since for f in own)]) < (task.claimed_at or 0)
            if task.exclusive:
                is_theirs = not (is_own_change and came_first)
                is_theirs &= self._is_holder_here(task) or action == COMMIT
            else:
                is_theirs = self._is_holder_here(task) and not (is_own_change or own)
            if is_theirs and task.holder:
                yield task.holder

    def _owners(
        self, risk: Risk, authors: list[Actor], own_claims: list[Task], is_own_change: bool
    ) -> list[Actor]:
        me, (path, action) = self._board.actor, risk[:2]
        owners = [footprint.actor for footprint in self._footprints.get(path, [])]
        has_claim = me.id in (o.id for o in owners) or path_claims.claims_on(own_claims, path)
        if not (is_own_change and has_claim):  # else others' commands merely overlapped
            owners += authors
        owners += self._holders(risk, is_own_change)
        if path == _ALL_PATHS or not (owners or is_own_change or self._is_callers_checkout):
            owners += self._other_agents_here()
        others = {owner.id: owner for owner in owners if owner.id != me.id}.values()
        return [owner for owner in others if not (action == COMMIT and owner.ended)]

    def find_losses(self, steps: list[ToolStep], session: str) -> Iterator[_Loss]:
        """Yield each other agent's edits that these steps would discard or commit."""
        me, risks = self._board.actor, self._find_risks(steps, session)
        self._drop_stale_footprints(risks)
        sessions = {name for _, _, _, names, _ in risks for name in names}
        known = late_edits.actors_by_session(self._board.db, sessions)
        known.setdefault(session, me)
        own_claims = self._board.own_tasks() if risks else []
        for risk in risks:
            path, _, _, author_sessions, _ = risk
            authors = [known.get(name) or _unregistered_actor(name) for name in author_sessions]
            is_own_change = any(author.id == me.id for author in authors)
            since = {f.actor.id: f.since for f in self._footprints.get(path, [])}
            for owner in self._owners(risk, authors, own_claims, is_own_change):
                yield _Loss(risk, owner, since.get(owner.id, 0), is_own_change=is_own_change)


def _advice(losses: list[_Loss]) -> TemplateLine:
    if all(loss.risk[1] == WRITE for loss in losses):
        advice = " Read it again and change only your part"
    else:
        advice = " Name only your own files"
    can_ask = any(loss.owner.liveness() != LAPSED for loss in losses)
    return TemplateLine(f"{advice}, or ask them first." if can_ask else f"{advice}.")


def check(
    hook: HookContext,
    here: ProjectLocation | None,
    actor: Actor,
    session: str,
    tracker: SeenTracker,
    event: HookEvent,
    reply: Reply,
) -> None:
    """Refuse a call that would lose others' edits, unless it was refused before."""
    unseen: list[_Loss] = []
    for location, steps in hook.risky_steps(event):
        root = location.checkout.root if location.checkout else ""
        is_callers = bool(here and here.checkout and here.checkout.root == root)
        owners = _EditOwners(hook.board_for(location, actor), root, is_callers=is_callers)
        losses = owners.find_losses(steps, session)
        unseen += [loss for loss in losses if not tracker.has_seen(loss.topics[-1])]
    if not unseen:
        return
    names = [x.owner.handle + " (gone now)" * (x.owner.liveness() == LAPSED) for x in unseen]
    line = risk_analysis.format_risks([loss.risk for loss in unseen], names) + _advice(unseen)
    later = TemplateLine(" If you do mean it, try again when the store can be written.")
    reply.set_lines([TemplateLine("Refused: ") + line + later], MAX_TOOL_BYTES, deny=True)
    with suppress(Unavailable):
        tracker.mark_seen([topic for loss in unseen for topic in loss.topics], SHORT_TIMEOUT)
        again = TemplateLine(" If you do mean it, repeat the call and it will go through.")
        reply.set_lines([TemplateLine("Refused once: ") + line + again], MAX_TOOL_BYTES, deny=True)


def forget_discarded(hook: HookContext, event: HookEvent) -> None:
    """Forget the edits that a command did discard, so their author is not blamed for later ones."""
    if not hook.db.one("SELECT 1 FROM footprints LIMIT 1"):
        return
    for location, steps in hook.risky_steps(event):
        root = location.checkout and location.checkout.root
        edits = footprints.select(hook.db, location.project, "worktree = ?", root)
        risks = risk_analysis.possible_risks(steps, [edit.path for edit in edits])
        reached = {path for path, *_ in risks}
        at_risk = [edit for edit in edits if edit.path in reached]
        footprints.confirm(hook.db, hook.context, location.project, at_risk)
