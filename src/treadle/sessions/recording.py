"""What a hook records on its own machine, whether or not the store can be reached."""

from __future__ import annotations

import os

from treadle.claims import activity, guard, last_seen, pending
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.projects import nesting
from treadle.sessions import shell_words

_MOST_FILES = 100


def by_checkout(files: list[str], home: Home) -> list[tuple[Checkout, list[str]]]:
    """These real paths, as far as they are in checkouts that are known to be in a project."""
    found: dict[str, tuple[Checkout, list[str]]] = {}
    for group in guard.by_folder(files):
        if checkout := next(
            filter(last_seen.exists, layout.enclosing(group[0], home.folder)), None
        ):
            _, paths = found.setdefault(checkout.root, (checkout, []))
            paths += filter(None, map(checkout.relative, group))
    return list(found.values())


class Recorder:
    """Keeps the activity log of the checkouts that one event concerns."""

    def __init__(self, home: Home, host: Host, event: HookEvent) -> None:
        self._home = home
        self.event = HookEvent(event.moment, event.session, event.cwd)
        """A copy, since the hook cuts the event down to what is left for each store."""
        vars(self.event).update(vars(event))
        self.session = f"{host.name}:{event.session}"
        self.may_write = bool(event.command) and shell_words.may_write(event.command)
        is_of_turn = event.moment in ("start", "prompt", "stop", "end") and not event.subagent
        needs_checkout = self.may_write or is_of_turn
        self.checkout = nesting.locate(event.cwd, home.folder) if needs_checkout else None
        self._edited: list[tuple[Checkout, list[str]]] | None = None

    def edited(self) -> list[tuple[Checkout, list[str]]]:
        """The files of an edit tool."""
        if self._edited is None:
            self._edited = by_checkout(self.event.edits or [], self._home)
        return self._edited

    def _named(self) -> list[tuple[Checkout, list[str]]]:
        """The files that a shell command names."""
        words = shell_words.words(self.event.command[:10_000])[:_MOST_FILES]
        files = (os.path.join(self.event.cwd, word) for word in words)
        return by_checkout(guard.real_paths([*filter(os.path.isfile, files)]), self._home)

    def _note_shell(self, kind: str) -> None:
        if self.checkout and last_seen.exists(self.checkout):
            activity.note(self.checkout, self.session, kind)

    def _keep_authors(self, checkout: Checkout, paths: list[str]) -> None:
        """Give others' shell edits a footprint, since the coming change will hide their time."""
        log = activity.Activity(checkout)
        for path in paths if log.has_others_than(self.session) else ():
            if os.path.lexists(os.path.join(checkout.root, path)) and not log.editor(path):
                author = log.author(path)
                if author and author != self.session:
                    pending.add(checkout, author, [path], is_news=False)

    def before(self) -> None:
        """Call it before the store hears of the event."""
        moment = self.event.moment
        if moment == "before_tool":
            for checkout, paths in self.edited() + (self._named() if self.may_write else []):
                self._keep_authors(checkout, paths[:_MOST_FILES])
        elif moment == "after_tool":
            for checkout, paths in self.edited():
                activity.note(checkout, self.session, activity.END, paths)
            self._note_shell(activity.END)
        elif moment != "start":
            self._note_shell(activity.IDLE)

    def after(self, *, is_refused: bool) -> None:
        moment = self.event.moment
        if moment == "start" or is_refused:  # only after a start is a new clone's project known
            self._note_shell(activity.IDLE)
        elif moment == "before_tool":
            for checkout, paths in self.edited():
                activity.note(checkout, self.session, activity.BEGIN, paths)
            self._note_shell(activity.BEGIN)
            if self.may_write and shell_words.may_remove(self.event.command):
                for checkout, paths in self._named():
                    activity.note(checkout, self.session, activity.REMOVE, paths)
