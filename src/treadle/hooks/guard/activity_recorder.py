"""A hook's entries in the activity log, made whether or not the store is reachable."""

from __future__ import annotations

from treadle.agents.registration import session_id
from treadle.claims import activity_log, path_claims, reservation_cache
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.projects import superprojects

_MAX_FILES = 200
_UNSTASHING_WORDS = ("stash pop", "stash apply", "--autostash")


def _is_in_project(checkout: Checkout) -> bool:
    """Return whether the checkout is in a project, judged without the store."""
    return reservation_cache.exists(checkout) or superprojects.is_registered(checkout)


def _group_by_checkout(files: list[str], home: Home) -> list[tuple[Checkout, list[str]]]:
    by_root: dict[str, tuple[Checkout, list[str]]] = {}
    for group in path_claims.group_by_folder(files):
        enclosing = layout.enclosing_checkouts(group[0], home.folder)
        if checkout := next(filter(_is_in_project, enclosing), None):
            _, paths = by_root.setdefault(checkout.root, (checkout, []))
            paths += filter(None, map(checkout.relative_path, group))
    return list(by_root.values())


def _shell_checkouts(event: HookEvent, home: Home) -> list[Checkout]:
    """Return the checkouts that a command may write to: the agent's, and any that it names."""
    from treadle.hooks.guard import shell_heuristics

    if event.is_tool_call and not shell_heuristics.may_write(event.command):
        return []
    by_root: dict[str, Checkout] = {}
    for path in [event.cwd, *shell_heuristics.outside_paths(event.command, event.cwd)]:
        checkout = superprojects.locate_checkout(path, home.folder)
        if checkout and _is_in_project(checkout):
            by_root.setdefault(checkout.root, checkout)
    return list(by_root.values())


def checkouts_to_check(event: HookEvent, home: Home, session: str) -> list[Checkout]:
    """Return the checkouts of a command that has just ended, or that no hook followed."""
    if event.type == "after_tool":
        return _shell_checkouts(event, home)
    is_turn_event = event.type in ("prompt", "stop") and not event.subagent
    checkouts = _shell_checkouts(event, home) if is_turn_event else []
    return [each for each in checkouts if activity_log.ActivityLog(each).unchecked_since(session)]


class ActivityRecorder:
    """The writer of the activity logs of the checkouts that one event concerns."""

    def __init__(self, home: Home, host: Host, event: HookEvent, seconds: float) -> None:
        self._home = home
        self.seconds_for_git = seconds / 5
        """A fifth of the hook's `seconds`: short enough to run git after those have run out."""
        self.event = HookEvent(event.type, event.session, event.cwd)
        """A copy of the event, since the hook removes each hub's part from the original."""
        vars(self.event).update(vars(event))
        self.session = session_id(host.name, event.session)
        self.edited = _group_by_checkout(event.edits or [], home)
        """The files that an edit tool names, by checkout."""
        is_turn_event = not (event.is_tool_call or event.subagent)
        self.checkouts = _shell_checkouts(event, home) if event.command or is_turn_event else []

    def _log_shell(self, kind: str, path: str = "") -> None:
        for checkout in self.checkouts:
            activity_log.append(checkout, self.session, kind, [path])

    def _save_authors(self, checkout: Checkout, paths: list[str] | None) -> None:
        """Save who made others' shell edits, before this call overwrites the files' times.

        `paths` is None if the change may be to any path.
        """
        log = activity_log.ActivityLog(checkout)
        is_due = log.has_unsaved_commands(self.session)
        if is_due and paths is not None:
            is_due = any(
                log.shell_author(p) not in (None, self.session) for p in paths[:_MAX_FILES]
            )
        if checkout.has_git and (is_due or log.is_long()):
            from treadle.hooks.guard import authorship

            authorship.save(checkout, log, self.session, self.seconds_for_git)

    def _restore_authors(self) -> None:
        if any(words in self.event.command for words in _UNSTASHING_WORDS):
            from treadle.hooks.guard import authorship

            for checkout in self.checkouts:
                authorship.restore(checkout, self.session, self.seconds_for_git)

    def _log_removals(self) -> None:
        """Log the paths that the command removes, since a removed file has no change time."""
        from treadle.hooks.guard import shell_heuristics

        if shell_heuristics.may_remove(self.event.command):
            from treadle.hooks.guard import steps

            for checkout, paths in steps.find_removals(self.event, self._home):
                if _is_in_project(checkout):
                    activity_log.append(
                        checkout, self.session, activity_log.REMOVE, paths[:_MAX_FILES]
                    )

    def before_handling(self) -> None:
        """Log a call's or turn's end, or save authors before a call. Run it before the store."""
        event_type = self.event.type
        if event_type == "before_tool":
            for checkout, paths in [*self.edited, *((each, None) for each in self.checkouts)]:
                self._save_authors(checkout, paths)
        elif event_type == "after_tool":
            for checkout, paths in self.edited:
                activity_log.append(checkout, self.session, activity_log.END, paths)
            self._log_shell(activity_log.END)
            self._restore_authors()
        else:
            self._log_shell(activity_log.IDLE)

    def after_handling(self, *, is_refused: bool) -> None:
        """Log that a tool call begins, or that it was refused."""
        if self.event.type == "before_tool" and is_refused:
            self._log_shell(activity_log.IDLE)
        elif self.event.type == "before_tool":
            for checkout, paths in self.edited:
                activity_log.append(checkout, self.session, activity_log.BEGIN, paths)
            if self.checkouts:
                self._log_removals()
                self._log_shell(activity_log.BEGIN)
            if self.event.is_background:
                self._log_shell(activity_log.BEGIN, activity_log.BACKGROUND)
