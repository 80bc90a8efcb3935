"""Each project's journal: a chain of events, each hash covering the one before.

Free text is kept beside an event, and only its salted digest is hashed, so that text can be
removed without breaking the chain. A later event records each removal, and what is left.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping

from treadle.platform import system
from treadle.platform.digests import sha256
from treadle.store import moved_projects
from treadle.store.database import Database, placeholders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from treadle.store.database import Row


class Author:
    """An event's author: an actor's id and handle, and the name of the token that it used."""

    def __init__(self, id: str, handle: str, token: str | None = None) -> None:
        self.id, self.handle, self.token = id, handle, token


FORMAT = 1
CORRUPT_ROW_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    RecursionError,
    OverflowError,
)
"""The exceptions that reading a row raises when someone has put garbage in it."""
_REDACTION_EVENT = "text.redact"
_AMENDED_BY = ""
"""The key among an event's texts that holds `amended_by`."""
_HASHED_COLUMNS = ("format", "project", "seq", "at", "actor", "handle", "kind", "task", "data")


class Event:
    """One event of a journal, parsed from its row."""

    def __init__(self, row: Row, parse: Callable[[str], Any] = json.loads) -> None:
        self.project: str = row["project"]
        self.seq: int = row["seq"]
        self.at: int = row["at"]
        self.actor: str = row["actor"]
        self.handle: str = row["handle"]
        self.kind: str = row["kind"]
        self.task: int | None = row["task"]
        self.hash: str = row["hash"]
        self.data: dict[str, Any] = parse(row["data"])
        self.digests: dict[str, str] = self.data.pop("digests", {})
        self.token: str | None = self.data.pop("token", None)
        """The name of the hub token that it was made with, if any."""
        stored = parse(texts) if (texts := row["texts"]) else {}
        self.redacted_by: int | None = stored if isinstance(stored, int) else None
        """The event that removed its texts, whose number is then stored in their place."""
        self._salted: dict[str, list[str]] = stored if self.redacted_by is None else {}
        self.amended_by: int | None = (
            stored.pop(_AMENDED_BY, None) if self.redacted_by is None else None
        )
        """The event that last removed a part of its texts."""
        self.texts = {name: text for name, (_, text) in self._salted.items()}

    def texts_are_intact(self) -> bool:
        return self.digests == {name: digest(*pair) for name, pair in self._salted.items()}


def digest(prefix: str, text: str) -> str:
    return sha256(f"{prefix}\n{text}".encode())


_encode_for_hash = json.JSONEncoder(separators=(",", ":")).encode
_encode_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def _chain_hash(previous: str, row: Row) -> str:
    return digest(previous, _encode_for_hash([row[name] for name in _HASHED_COLUMNS]))


_QUIET_KINDS = (
    *("agent.", "lane.", "memory.", "notice.", "text.", "token.", "mail.ack", "work.start"),
    *("project.create", "project.clone", "project.access", "project.move"),
    *("task.create", "task.claim", "task.takeover", "task.note"),
    *("access.allowed", "access.denied", "access.cleared", "effect.approved", "effect.denied"),
    *("run.stage", "run.plan", "run.takeover", "run.launch", "run.commit", "run.report"),
)
"""The starts of the kinds that make nothing wait. One that is missing only costs a process."""


def _may_start_a_wait(kind: str, data: Mapping[str, Any]) -> bool:
    """Return False if the event cannot have made anything wait for the operator."""
    if kind == "task.edit":
        return not {"status", "assignee"}.isdisjoint(data.get("set", ()))
    if kind == "mail.send":
        return data.get("to_actor") == "operator"
    if kind == "gate.verdict":
        return "run" not in data  # a plan's
    return not kind.startswith(_QUIET_KINDS)


class Batch:
    """Events that are stored together. Nothing else may be appended until `flush`."""

    def __init__(
        self, db: Database, project: str, encode: Callable[[Any], str] = _encode_compact
    ) -> None:
        """Start a batch. `encode` may be a faster encoder, which hooks have no time to load."""
        sql = "SELECT id, head_seq, head_hash, moved_to, mover FROM projects WHERE id = ?"
        (head,) = db.query(sql, project)
        moved_projects.require_not_moved(head)  # it may have moved since the caller found it
        self._db, self._project, self._encode = db, project, encode
        self._seq: int = head["head_seq"]
        self._hash: str = head["head_hash"]
        self._rows: list[list[object]] = []

    def add(
        self,
        author: Author,
        kind: str,
        data: Mapping[str, object],
        texts: Mapping[str, str] | None = None,
        task: int | None = None,
        at: int | None = None,
    ) -> int:
        """Add an event, and return its number."""
        if _may_start_a_wait(kind, data):
            # Mail waits in the project that it is sent to.
            self._db.may_have_waiting.add(str(data.get("to_project") or self._project))
        salted = {name: [os.urandom(12).hex(), text] for name, text in (texts or {}).items()}
        if salted:
            data = {**data, "digests": {name: digest(*pair) for name, pair in salted.items()}}
        if author.token:
            data = {**data, "token": author.token}
        self._seq += 1
        row = {
            "format": FORMAT,
            "project": self._project,
            "seq": self._seq,
            "at": at or system.now(),
            "actor": author.id,
            "handle": author.handle,
            "kind": kind,
            "task": task,
            "data": self._encode(data),
        }
        self._hash = _chain_hash(self._hash, row)
        self._rows.append([*row.values(), self._hash, self._encode(salted) if salted else None])
        return self._seq

    def flush(self) -> None:
        db, columns = self._db, (*_HASHED_COLUMNS, "hash", "texts")
        sql = f"INSERT INTO events ({', '.join(columns)}) VALUES {placeholders(columns)}"
        if len(self._rows) == 1:  # which PostgreSQL takes quicker this way
            db.run(sql, *self._rows[0])
        else:
            db.run_many(sql, self._rows)
        db.update("projects", {"id": self._project}, head_seq=self._seq, head_hash=self._hash)
        self._rows = []


def append(
    db: Database,
    project: str,
    author: Author,
    kind: str,
    data: Mapping[str, object],
    texts: Mapping[str, str] | None = None,
    *,
    task: int | None = None,
    at: int | None = None,
) -> int:
    """Record a change, inside the transaction that makes it. Returns the event's number."""
    batch = Batch(db, project)
    seq = batch.add(author, kind, data, texts, task, at)
    batch.flush()
    return seq


def _find_redaction(db: Database, event: Event) -> dict[str, Any] | None:
    """Return the data of the later event that records this one's redaction, if any."""
    redaction = get(db, event.project, event.redacted_by or event.amended_by)
    if redaction and (redaction.kind, redaction.data["event"]) == (_REDACTION_EVENT, event.seq):
        return redaction.data
    return None


def _record_redaction(db: Database, author: Author, event: Event, **details: str) -> int:
    if "hash" in (earlier := _find_redaction(db, event) or {}):
        details.setdefault("hash", earlier["hash"])
    db.erase_on_commit()
    return append(db, event.project, author, _REDACTION_EVENT, {"event": event.seq, **details})


def redact(db: Database, author: Author, event: Event) -> None:
    """Remove an event's texts. A further event records that, and so explains their absence."""
    seq = _record_redaction(db, author, event)
    db.update("events", {"project": event.project, "seq": event.seq}, texts=str(seq))


def _digest_of_all(salted: Mapping[str, object]) -> str:
    return sha256(_encode_for_hash(salted).encode())


def amend(
    db: Database, author: Author, event: Event, texts: Mapping[str, str], fields: Mapping[str, Any]
) -> None:
    """Replace an event's texts, and some `fields` that it set on a task.

    A changed text gets a new salt, or its old digest would confirm a guess at what was removed. The
    event keeps its hash, from which the chain continues, so a further event records the hash that
    it would now have.
    """
    key, columns = {"project": event.project, "seq": event.seq}, {}
    changed = {name: text for name, text in texts.items() if text != event.texts[name]}
    salted = event._salted | {name: [os.urandom(12).hex(), text] for name, text in changed.items()}
    details = {"texts": _digest_of_all(salted)} if salted else {}
    if fields:
        sql = "SELECT * FROM events WHERE project = ? AND seq IN (?, ?) ORDER BY seq"
        before, row = db.query(sql, event.project, event.seq - 1, event.seq)
        data = json.loads(row["data"])
        columns["data"] = _encode_compact(data | {"set": data["set"] | dict(fields)})
        details["hash"] = _chain_hash(before["hash"], dict(row) | columns)
    seq = _record_redaction(db, author, event, **details)
    stored = seq if event.redacted_by else {**salted, _AMENDED_BY: seq}
    db.update("events", key, **columns, texts=_encode_compact(stored))


def select(db: Database, project: str, clause: str, *parameters: object) -> list[Event]:
    """Return the project's events for an SQL condition, which may end in ORDER BY and LIMIT."""
    rows = db.query(f"SELECT * FROM events WHERE project = ? AND {clause}", project, *parameters)
    return [Event(row) for row in rows]


def get(db: Database, project: str, seq: int | None) -> Event | None:
    events = select(db, project, "seq = ?", seq) if seq else []
    return events[0] if events else None


def task_events(db: Database, project: str, task: int) -> list[Event]:
    return select(db, project, "task = ? ORDER BY seq", task)


def fast_json_parser() -> Callable[[str], Any]:
    """Return a fast JSON parser for reading a whole journal.

    It loads msgspec, which is too slow to import in a hook.
    """
    import msgspec

    decode = msgspec.json.Decoder().decode

    def parse(text: str) -> Any:
        try:
            return decode(text)
        except msgspec.DecodeError:  # msgspec is stricter, for example about NaN
            return json.loads(text)

    return parse


def verify(
    db: Database, project: str, on_amended: Callable[[Event], None] = lambda event: None
) -> Iterator[tuple[str, str]]:
    """Walk the chain in constant memory, yielding a code and a message for each problem.

    `on_amended` gets each event that is known to be unchanged only since its redaction.
    """
    seq, previous, parse = 0, "", fast_json_parser()
    for rows in db.batches("SELECT * FROM events WHERE project = ? ORDER BY seq", project):
        for row in rows:
            if not isinstance(row["seq"], int):  # SQLite lets any column hold anything
                yield "event_altered", f"An event after {seq} has lost its number."
                continue
            if row["seq"] != seq + 1:
                yield "event_missing", f"The journal jumps from event {seq} to {row['seq']}."
            elif not _is_intact(db, previous, row, parse, on_amended):
                yield "event_altered", f"Event {row['seq']} was edited or moved."
            seq, previous = row["seq"], row["hash"]
    (head,) = db.query("SELECT head_seq, head_hash FROM projects WHERE id = ?", project)
    if isinstance(head["head_seq"], int) and seq < head["head_seq"]:
        yield "tail_cut", f"The journal ends at event {seq}, but {head['head_seq']} were written."
    elif (seq, previous) != (head["head_seq"], head["head_hash"]):
        yield "head_mismatch", f"Event {seq} is not the last one that the project recorded."


def _shows_redaction(event: Event, current_hash: str) -> bool:
    """Return whether every part that differs from the original shows the redaction marker.

    Whoever can write the store can append a redaction, so that alone must not justify a rewrite.
    """
    from treadle.privacy.findings import MARKER

    if current_hash != event.hash and not (
        event.kind.startswith("task.") and MARKER in _encode_compact(event.data["set"])
    ):
        return False
    return event.redacted_by is not None or (
        event.digests.keys() == event._salted.keys()
        and all(
            MARKER in text or digest(salt, text) == event.digests[name]
            for name, (salt, text) in event._salted.items()
        )
    )


def _is_valid_redaction(db: Database, event: Event, current_hash: str) -> bool:
    redaction = _find_redaction(db, event)
    if redaction is None or not _shows_redaction(event, current_hash):
        return False
    remaining_digest = _digest_of_all(event._salted) if event._salted else None
    return bool(
        (redaction.get("texts"), redaction.get("hash", event.hash))
        == (remaining_digest, current_hash)
    )


def _is_intact(
    db: Database,
    previous: str,
    row: Row,
    parse: Callable[[str], Any],
    on_amended: Callable[[Event], None],
) -> bool:
    try:
        event, current_hash = Event(row, parse), _chain_hash(previous, row)
        if event.texts_are_intact() and current_hash == event.hash:
            return True
        is_redacted = _is_valid_redaction(db, event, current_hash)
        if is_redacted and (event.texts or current_hash != event.hash):
            on_amended(event)
        return is_redacted
    except CORRUPT_ROW_ERRORS:
        return False
