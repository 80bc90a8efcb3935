"""What a hook will say, and the record that keeps it from being said twice."""

from __future__ import annotations

import time
from collections.abc import Callable

from treadle import system
from treadle.store.database import WHOLE_STORE, Database, marks
from treadle.text import Line

# The most bytes that each moment may add to a model's context.
AT_START = 2_000
AT_PROMPT = 4_000
AT_TOOL = 600
_LEAST_ROOM = 250


class News:
    """Something to say once. `mark_told` runs in a transaction on the listener's project."""

    def __init__(self, line: Line, mark_told: Callable[[], object]) -> None:
        self.line = line
        self.mark_told = mark_told


class Reply:
    """Always fit to send, so that a hook which runs out of time says what it has."""

    def __init__(self, spent: int = 0) -> None:
        self.spent = spent
        """On a hub: the bytes that earlier tries at this event have said."""
        self._taken = ""
        self.began = time.monotonic()
        """When the hook's deadline started to run."""
        self.text = ""
        self.deny = False
        self.decided = False
        """Set once there was something to say, or it was found that there is nothing."""
        self._lines: list[Line] = []

    def say(self, lines: list[Line], limit: int, *, deny: bool = False) -> int:
        """Replace the reply. Returns how many of the lines fit."""
        text, count = "", 0
        if lines:
            from treadle.sessions import injection  # most hooks have nothing to say

            text, count = injection.compose(lines, limit)
        self.text, self.deny, self.decided, self._lines = self._whole(text), deny, True, lines
        return count

    def take(self, text: str, *, deny: bool) -> None:
        """Keep what a hub has said, whatever is said after it."""
        self._taken = self.text = self._whole(text)
        self.deny, self.decided = self.deny or deny, self.decided or bool(text)

    def _whole(self, text: str) -> str:
        return "\n".join(filter(None, (self._taken, text)))

    def room(self, limit: int) -> int:
        """The bytes that `add` could use."""
        from treadle.sessions import injection

        return limit - self.spent - injection.size_when_added_to(self.text)

    def add(self, lines: list[Line], limit: int) -> int:
        """Go on with as many of these lines as fit. What the reply has already stays."""
        from treadle.sessions import injection

        if self.spent and self.room(limit) < _LEAST_ROOM:  # or a first line would be cut to fit
            return 0
        for count in range(len(lines), 0, -1):
            longer = self._lines + lines[:count]
            text, fitting = injection.compose(longer, limit - self.spent)
            if fitting == len(longer):
                self.text, self._lines = self._whole(text), longer
                return count
        return 0


class Listener:
    """One model's context: a session, or one of its subagents."""

    def __init__(self, db: Database, session: str, subagent: str) -> None:
        self._db = db
        self._id = f"{session}/{subagent}" if subagent else session

    def has_heard(self, topic: str) -> bool:
        sql = "SELECT 1 FROM said WHERE session = ? AND topic = ?"
        return self._db.one(sql, self._id, topic) is not None

    def has_not_heard(self, topic: str, *parameters: object) -> tuple[str, list[object]]:
        """An SQL condition and its parameters, for a topic that is an SQL expression."""
        sql = f"NOT EXISTS (SELECT 1 FROM said WHERE session = ? AND topic = {topic})"
        return sql, [self._id, *parameters]

    def note(self, topic: str) -> None:
        """`heard`, inside the caller's transaction."""
        self._db.upsert("said", {"session": self._id, "topic": topic}, at=system.now())

    def heard(self, topics: list[str], patience: float | None = None) -> None:
        with self._db.write(WHOLE_STORE, durable=False, patience=patience):
            for topic in topics:
                self.note(topic)

    def forget(self, topics: list[str]) -> None:
        sql = f"DELETE FROM said WHERE session = ? AND topic IN {marks(topics)}"
        with self._db.write(WHOLE_STORE, durable=False):
            self._db.run(sql, self._id, *topics)


def forget_said(db: Database, before: int) -> None:
    db.run("DELETE FROM said WHERE at < ?", before)


def tell(
    db: Database, project: str, gather: Callable[[], list[News]], reply: Reply, limit: int
) -> None:
    """Pass on what is new. What does not fit waits for the next hook."""
    if not gather():
        return
    with db.write(project, durable=False):  # read again: hooks of parallel tool calls race
        news = gather()
        for item in news[: reply.say([item.line for item in news], limit)]:
            item.mark_told()
