"""What a hook records on its own machine, whether or not the store can be reached."""

from __future__ import annotations

from treadle.agents.enrolment import session_id
from treadle.claims import activity, guard, last_seen
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.projects import nesting

_MOST_FILES = 200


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
    return [each for each in checkouts if activity.Activity(each).unchecked_since(session)]


class Recorder:
    """Keeps the activity log of the checkouts that one event concerns."""

    def __init__(self, home: Home, host: Host, event: HookEvent, seconds: float) -> None:
        self._home = home
        self.seconds_for_git = seconds / 5
        """Of the `seconds` that the hook has, so that it fits even after they have run out."""
        self.event = HookEvent(event.moment, event.session, event.cwd)
        """A copy, since the hook cuts the event down to what is left for each store."""
        vars(self.event).update(vars(event))
        self.session = session_id(host.name, event.session)
        self.edited = _by_checkout(event.edits or [], home)
        """The files of an edit tool."""
        is_of_turn = not (event.moment.endswith("_tool") or event.subagent)
        self.checkouts = _shell_checkouts(event, home) if event.command or is_of_turn else []

    def _note_shell(self, kind: str) -> None:
        for checkout in self.checkouts:
            activity.note(checkout, self.session, kind)

    def _save_authors(self, checkout: Checkout, paths: list[str] | None) -> None:
        """The coming change would hide the times of others' shell edits. None is any path."""
        log = activity.Activity(checkout)
        is_due = log.has_unsaved_commands(self.session)
        if is_due and paths is not None:
            is_due = any(
                log.shell_author(p) not in (None, self.session) for p in paths[:_MOST_FILES]
            )
        if checkout.has_git and (is_due or log.is_long()):
            from treadle.sessions import authorship

            authorship.save(checkout, log, self.session, self.seconds_for_git)

    def _restore_authors(self) -> None:
        if any(
            words in self.event.command for words in ("stash pop", "stash apply", "--autostash")
        ):
            from treadle.sessions import authorship

            for checkout in self.checkouts:
                authorship.restore(checkout, self.session, self.seconds_for_git)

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
                self._save_authors(checkout, paths)
        elif moment == "after_tool":
            for checkout, paths in self.edited:
                activity.note(checkout, self.session, activity.END, paths)
            self._note_shell(activity.END)
            self._restore_authors()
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
            for checkout in self.checkouts if self.event.is_background else []:
                activity.note(checkout, self.session, activity.BEGIN, [activity.BACKGROUND])
