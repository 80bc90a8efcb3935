"""A hook's reply, and the record that keeps a message from being shown twice."""

from __future__ import annotations

import time
from collections.abc import Callable

from treadle.platform import system
from treadle.store.database import WHOLE_STORE, Database, placeholders
from treadle.util.text import TemplateLine

# The most bytes that each event type may add to a model's context.
MAX_START_BYTES = 2_000
MAX_PROMPT_BYTES = 4_000
MAX_TOOL_BYTES = 600
_MIN_FREE_BYTES = 250


class Notification:
    """A line to show once. `mark_notified` runs in a transaction on the agent's project."""

    def __init__(self, line: TemplateLine, mark_notified: Callable[[], object]) -> None:
        self.line = line
        self.mark_notified = mark_notified


class Reply:
    """The text and verdict that a hook sends.

    It is always valid, so that a hook which runs out of time can send what it has.
    """

    def __init__(self, spent: int = 0) -> None:
        self.spent = spent
        """On a hub: the bytes that earlier attempts at this event have returned."""
        self._forwarded_text = ""
        self.started_at = time.monotonic()
        """When the hook's deadline started to run."""
        self.text = ""
        self.deny = False
        self.decided = False
        """Whether the reply has its text, or is known to need none."""
        self._lines: list[TemplateLine] = []

    def set_lines(self, lines: list[TemplateLine], limit: int, *, deny: bool = False) -> int:
        """Replace the reply's lines, within `limit` bytes. Return how many of them fit."""
        text, count = "", 0
        if lines:
            from treadle.hooks import injection  # most hooks send no text

            text, count = injection.compose(lines, limit)
        self.text, self.deny = self._with_forwarded(text), deny
        self.decided, self._lines = True, lines
        return count

    def keep_forwarded(self, text: str, *, deny: bool) -> None:
        """Keep the text of a hub or a broker, which later calls of `set_lines` leave alone."""
        self._forwarded_text = self.text = self._with_forwarded(text)
        self.deny, self.decided = self.deny or deny, self.decided or bool(text)

    def _with_forwarded(self, text: str) -> str:
        return "\n".join(filter(None, (self._forwarded_text, text)))

    def free_bytes(self, limit: int) -> int:
        """Return the bytes that `append_lines` could use."""
        from treadle.hooks import injection

        return limit - self.spent - injection.bytes_used(self.text)

    def append_lines(self, lines: list[TemplateLine], limit: int) -> int:
        """Append as many of these lines as fit, and return how many that is."""
        from treadle.hooks import injection

        if self.spent and self.free_bytes(limit) < _MIN_FREE_BYTES:
            return 0  # or a first line would be cut to fit
        for count in range(len(lines), 0, -1):
            longer = self._lines + lines[:count]
            text, fitting = injection.compose(longer, limit - self.spent)
            if fitting == len(longer):
                self.text, self._lines = self._with_forwarded(text), longer
                return count
        return 0

    def insert_lines(self, position: int, lines: list[TemplateLine], limit: int) -> bool:
        """Insert these lines if all fit, displacing later ones, and return whether they did."""
        from treadle.hooks import injection

        longer = [*self._lines[:position], *lines, *self._lines[position:]]
        text, fitting = injection.compose(longer, limit)
        if do_fit := fitting >= position + len(lines):
            self.text, self._lines = self._with_forwarded(text), longer
        return do_fit


class SeenTracker:
    """The topics that one model context, a session or a subagent, has been shown."""

    def __init__(self, db: Database, session: str, subagent: str) -> None:
        self._db = db
        self._id = f"{session}/{subagent}" if subagent else session

    def has_seen(self, topic: str) -> bool:
        sql = "SELECT 1 FROM said WHERE session = ? AND topic = ?"
        return self._db.one(sql, self._id, topic) is not None

    def list_seen(self, prefix: str) -> list[str]:
        """Return the seen topics that start with a prefix."""
        sql = "SELECT topic FROM said WHERE session = ? AND substr(topic, 1, ?) = ?"
        return self._db.column(sql, self._id, len(prefix), prefix)

    def unseen_condition(self, topic: str, *parameters: object) -> tuple[str, list[object]]:
        """Return an SQL condition, with parameters, that a topic has not been seen.

        Here `topic` is an SQL expression.
        """
        sql = f"NOT EXISTS (SELECT 1 FROM said WHERE session = ? AND topic = {topic})"
        return sql, [self._id, *parameters]

    def record(self, topic: str) -> None:
        """Mark one topic as seen, inside the caller's transaction."""
        self._db.upsert("said", {"session": self._id, "topic": topic}, at=system.now())

    def mark_seen(self, topics: list[str], timeout: float | None = None) -> None:
        """Mark topics as seen, in a transaction of its own."""
        with self._db.write(WHOLE_STORE, durable=False, timeout=timeout):
            for topic in topics:
                self.record(topic)

    def forget(self, topics: list[str]) -> None:
        """Mark topics as unseen, so that they are shown again."""
        sql = f"DELETE FROM said WHERE session = ? AND topic IN {placeholders(topics)}"
        with self._db.write(WHOLE_STORE, durable=False):
            self._db.run(sql, self._id, *topics)


def prune_seen(db: Database, before: int) -> None:
    """Delete the records of topics that were shown before this time."""
    db.run("DELETE FROM said WHERE at < ?", before)


def send_notifications(
    db: Database, project: str, gather: Callable[[], list[Notification]], reply: Reply, limit: int
) -> None:
    """Put new notifications in the reply. Those that do not fit wait for the next hook."""
    if not gather():
        return
    with db.write(project, durable=False):  # read again: hooks of parallel tool calls race
        items = gather()
        for item in items[: reply.set_lines([item.line for item in items], limit)]:
            item.mark_notified()
