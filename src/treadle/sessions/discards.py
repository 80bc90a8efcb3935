"""Refusing, once, a tool call that would discard or commit another agent's uncommitted edits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from treadle.agents import actors
from treadle.agents.actors import LAPSED, OPERATOR, Actor
from treadle.board.model import Board, Task
from treadle.claims import footprints, guard
from treadle.claims.footprints import Footprint
from treadle.errors import Unavailable
from treadle.hosts.base import HookEvent
from treadle.projects.resolve import Place
from treadle.sessions import late_edits, losses
from treadle.sessions.losses import COMMIT, Risk
from treadle.sessions.reply import AT_TOOL, Listener, Reply
from treadle.sessions.scenes import Scene
from treadle.sessions.steps import WRITE, Step
from treadle.store.database import BRIEFLY
from treadle.text import Line

_EVERYTHING = "**"


class _Loss:
    """One agent's edits to one file. A refusal excuses them only until that agent makes more."""

    def __init__(self, risk: Risk, owner: Actor, since: int, *, is_own_change: bool) -> None:
        self.risk, self.owner = risk, owner
        path, action, _, _, changed = risk
        self.topics = [f"{action} {owner.id} since {since} {path}"]
        """The refusal has been made if the last of these was said."""
        if not is_own_change:
            self.topics.append(f"{action} {owner.id} {changed} {path}")


def _unenrolled(session: str) -> Actor:
    """An agent that began while the store was busy."""
    actor = actors.unsaved("another agent")
    actor.id = session
    return actor


class _Worktree:
    """Whose the uncommitted files in one checkout are, as far as the store knows."""

    def __init__(self, board: Board, root: str, *, is_callers: bool) -> None:
        self._board, self._root = board, root
        db, project, me = board.db, board.project, board.actor.id
        self._footprints: dict[str, list[Footprint]] = {}
        for footprint in footprints.select(db, project, "worktree = ?", root):
            self._footprints.setdefault(footprint.path, []).append(footprint)
        sql = "SELECT actor, worktree FROM presence WHERE project = ? AND actor NOT IN (?, ?)"
        self._where = {
            row["actor"]: row["worktree"] for row in db.query(sql, project, me, OPERATOR)
        }
        self._claims = guard.declared_by_others(board)
        self._is_callers = is_callers

    def _residents(self) -> list[Actor]:
        """The others who work here. Unless the caller does too, unexplained edits are theirs."""
        here = [actor for actor, at in self._where.items() if at == self._root]
        return [a for a in actors.by_ids(self._board.db, here).values() if a.life() != LAPSED]

    def _is_here(self, task: Task) -> bool:
        return task.holder is not None and self._where.get(task.holder.id) in (None, self._root)

    def _risks(self, steps: list[Step], session: str) -> list[Risk]:
        me, db = self._board.actor.id, self._board.db
        known = [p for p, fs in self._footprints.items() if any(f.actor.id != me for f in fs)]
        commits = any(words[0] == "git" and COMMIT in words for words, _ in steps)
        claims = [t for t in self._claims if self._is_here(t) or (t.exclusive and commits)]
        patterns = [glob for task in claims for glob in task.touches]
        if not self._is_callers and self._residents():
            patterns = [_EVERYTHING]
        checkout = self._board.place.checkout
        try:
            return self._board.context.client.call(
                losses.files_at_risk, checkout, steps, session, known, patterns, seconds=db.patience
            )
        except Unavailable:  # "could not check" is not "harmless"
            reserved = [glob for t in claims if self._is_here(t) for glob in t.touches]
            unknown = [risk for risk in losses.possible(steps, [_EVERYTHING]) if risk[1] != COMMIT]
            return losses.possible(steps, known + reserved) or unknown

    def _confirm(self, risks: list[Risk]) -> None:
        """Drop the footprints of edits that were committed before the file changed again."""
        checkout, board = self._board.place.checkout, self._board
        there = [f for risk in risks for f in self._footprints.get(risk[0], [])]
        head = checkout and checkout.head()
        older = [f for f in there if f.head != head] if any(risk[2] for risk in risks) else []
        for footprint in set(older).difference(
            footprints.confirmed(board.db, self._board.context, board.project, older)
        ):
            self._footprints[footprint.path].remove(footprint)

    def _holders(self, risk: Risk, is_own_change: bool) -> Iterator[Actor]:
        """Those who declared the path. It is not theirs where the caller's own edits came first."""
        path, action, is_certain, _, changed = risk
        own = [f for f in self._footprints.get(path, []) if f.actor.id == self._board.actor.id]
        named = [] if is_certain else [task for task in self._claims if path in task.touches]
        for task in named or guard.covering(self._claims, path):
            came_first = min([changed, *(f.since for f in own)]) < (task.claimed_at or 0)
            if task.exclusive:
                is_theirs = not (is_own_change and came_first)
                is_theirs &= self._is_here(task) or action == COMMIT
            else:
                is_theirs = self._is_here(task) and not (is_own_change or own)
            if is_theirs and task.holder:
                yield task.holder

    def _owners(
        self, risk: Risk, authors: list[Actor], own_claims: list[Task], is_own_change: bool
    ) -> list[Actor]:
        me, (path, action) = self._board.actor, risk[:2]
        owners = [footprint.actor for footprint in self._footprints.get(path, [])]
        has_claim = me.id in (o.id for o in owners) or guard.covering(own_claims, path)
        if not (is_own_change and has_claim):  # else the others' commands only ran meanwhile
            owners += authors
        owners += self._holders(risk, is_own_change)
        if path == _EVERYTHING or not (owners or is_own_change or self._is_callers):
            owners += self._residents()
        others = {owner.id: owner for owner in owners if owner.id != me.id}.values()
        return [owner for owner in others if not (action == COMMIT and owner.ended)]

    def losses(self, steps: list[Step], session: str) -> Iterator[_Loss]:
        me, risks = self._board.actor, self._risks(steps, session)
        self._confirm(risks)
        known = late_edits.actors_of(self._board.db, {each for risk in risks for each in risk[3]})
        known.setdefault(session, me)
        own_claims = self._board.mine() if risks else []
        for risk in risks:
            authors = [known.get(each) or _unenrolled(each) for each in risk[3]]
            is_own_change = any(author.id == me.id for author in authors)
            since = {f.actor.id: f.since for f in self._footprints.get(risk[0], [])}
            for owner in self._owners(risk, authors, own_claims, is_own_change):
                yield _Loss(risk, owner, since.get(owner.id, 0), is_own_change=is_own_change)


def _advice(found: list[_Loss]) -> Line:
    if all(loss.risk[1] == WRITE for loss in found):
        advice = " Read it again and change only your part"
    else:
        advice = " Name only your own files"
    can_ask = any(loss.owner.life() != LAPSED for loss in found)
    return Line(f"{advice}, or ask them first." if can_ask else f"{advice}.")


def check(
    scene: Scene,
    here: Place | None,
    actor: Actor,
    session: str,
    listener: Listener,
    event: HookEvent,
    reply: Reply,
) -> None:
    db, news = scene.db, []
    for place, steps in scene.steps(event):
        root = place.checkout.root if place.checkout else ""
        is_callers = bool(here and here.checkout and here.checkout.root == root)
        worktree = _Worktree(Board(db, scene.context, place, actor), root, is_callers=is_callers)
        news += [x for x in worktree.losses(steps, session) if not listener.has_heard(x.topics[-1])]
    if not news:
        return
    names = [x.owner.handle + " (gone now)" * (x.owner.life() == LAPSED) for x in news]
    line = losses.line([loss.risk for loss in news], names) + _advice(news)
    later = Line(" If you do mean it, try again when the store can be written.")
    reply.say([Line("Refused: ") + line + later], AT_TOOL, deny=True)
    with suppress(Unavailable):
        listener.heard([topic for loss in news for topic in loss.topics], patience=BRIEFLY)
        again = Line(" If you do mean it, repeat the call and it will go through.")
        reply.say([Line("Refused once: ") + line + again], AT_TOOL, deny=True)


def settle(scene: Scene, event: HookEvent) -> None:
    """Forget the edits that a command did take away, so that the file's next ones are nobody's."""
    if not scene.db.one("SELECT 1 FROM footprints LIMIT 1"):
        return
    for place, steps in scene.steps(event):
        root = place.checkout and place.checkout.root
        edits = footprints.select(scene.db, place.project, "worktree = ?", root)
        reached = {risk[0] for risk in losses.possible(steps, [edit.path for edit in edits])}
        footprints.confirmed(
            scene.db, scene.context, place.project, [e for e in edits if e.path in reached]
        )
