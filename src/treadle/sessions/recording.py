"""What a hook records on its own machine, whether or not the store can be reached."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.claims import activity, guard, last_seen
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.projects import nesting

_MOST_FILES = 200
_SECONDS_FOR_GIT = 0.2


def _is_known(checkout: Checkout) -> bool:
    """Whether it is in a project, as far as can be told without the store."""
    return last_seen.exists(checkout) or nesting.is_registered(checkout)


def _by_checkout(files: list[str], home: Home) -> list[tuple[Checkout, list[str]]]:
    found: dict[str, tuple[Checkout, list[str]]] = {}
    for group in guard.by_folder(files):
        if checkout := next(filter(_is_known, layout.enclosing(group[0], home.folder)), None):
            _, paths = found.setdefault(checkout.root, (checkout, []))
            paths += filter(None, map(checkout.relative, group))
    return list(found.values())


def _shell_checkouts(event: HookEvent, home: Home) -> list[Checkout]:
    """Those that a shell command may write to: the agent's own, and any that it names."""
    from treadle.sessions import shell_words

    if event.moment.endswith("_tool") and not shell_words.may_write(event.command):
        return []
    found: dict[str, Checkout] = {}
    for path in [event.cwd, *shell_words.outer_paths(event.command, event.cwd)]:
        if (checkout := nesting.locate(path, home.folder)) and _is_known(checkout):
            found.setdefault(checkout.root, checkout)
    return list(found.values())


def written(event: HookEvent, home: Home, session: str) -> list[Checkout]:
    """Those of a shell command that has just ended, or that no hook followed in a turn."""
    if event.moment == "after_tool":
        return _shell_checkouts(event, home)
    is_of_turn = event.moment in ("prompt", "stop") and not event.subagent
    checkouts = _shell_checkouts(event, home) if is_of_turn else []
    return [each for each in checkouts if activity.Activity(each).last_command(session)]


class Recorder:
    """Keeps the activity log of the checkouts that one event concerns."""

    def __init__(self, home: Home, host: Host, event: HookEvent) -> None:
        self._home = home
        self.event = HookEvent(event.moment, event.session, event.cwd)
        """A copy, since the hook cuts the event down to what is left for each store."""
        vars(self.event).update(vars(event))
        self.session = f"{host.name}:{event.session}"
        self.edited = _by_checkout(event.edits or [], home)
        """The files of an edit tool."""
        is_of_turn = not (event.moment.endswith("_tool") or event.subagent)
        self.checkouts = _shell_checkouts(event, home) if event.command or is_of_turn else []

    def _note_shell(self, kind: str) -> None:
        for checkout in self.checkouts:
            activity.note(checkout, self.session, kind)

    def _keep_authors(self, checkout: Checkout, paths: list[str] | None) -> None:
        """Give others' shell edits a footprint, since the coming change will hide their time.

        Without `paths`, those that the shell command names.
        """
        log = activity.Activity(checkout)
        if not log.has_others_than(self.session):
            return
        if paths is None:
            from treadle.sessions import shell_words

            named = guard.real_paths(shell_words.files(self.event.command, self.event.cwd))
            paths = list(filter(None, map(checkout.relative, named)))
        by_author: dict[str, list[str]] = {}
        for path in paths[:_MOST_FILES]:
            if os.path.lexists(os.path.join(checkout.root, path)) and not log.editor(path):
                by_author.setdefault(log.author(path) or self.session, []).append(path)
        for author in by_author.keys() - {self.session}:
            from treadle.claims import pending
            from treadle.git import changes

            with suppress(Unavailable):
                edited = changes.uncommitted(checkout.root, by_author[author], _SECONDS_FOR_GIT)
                pending.add(checkout, author, sorted(edited), is_news=False)
                activity.note(checkout, author, activity.END, by_author[author])  # so only once

    def _note_removals(self) -> None:
        """A file that has gone has no time to go by."""
        from treadle.sessions import shell_words

        if shell_words.may_remove(self.event.command):
            from treadle.sessions import steps

            for checkout, paths in steps.removals(self.event, self._home):
                if _is_known(checkout):
                    activity.note(checkout, self.session, activity.REMOVE, paths[:_MOST_FILES])

    def before(self) -> None:
        """Call it before the store hears of the event."""
        moment = self.event.moment
        if moment == "before_tool":
            for checkout, paths in [*self.edited, *((each, None) for each in self.checkouts)]:
                self._keep_authors(checkout, paths)
        elif moment == "after_tool":
            for checkout, paths in self.edited:
                activity.note(checkout, self.session, activity.END, paths)
            self._note_shell(activity.END)
        else:
            self._note_shell(activity.IDLE)

    def after(self, *, is_refused: bool) -> None:
        if self.event.moment == "before_tool" and is_refused:
            self._note_shell(activity.IDLE)
        elif self.event.moment == "before_tool":
            for checkout, paths in self.edited:
                activity.note(checkout, self.session, activity.BEGIN, paths)
            if self.checkouts:
                self._note_removals()
                self._note_shell(activity.BEGIN)
