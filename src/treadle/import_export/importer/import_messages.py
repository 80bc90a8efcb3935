"""Import the mail, notices and questions of one of our own exports, each only once."""

import hashlib

from treadle.agents.actors import OPERATOR
from treadle.approvals import operator_requests
from treadle.approvals.operator_requests import QUESTION
from treadle.board import readiness_index
from treadle.board.history import IMPORT
from treadle.board.model import Board
from treadle.import_export.importer.task_builder import TaskBuilder
from treadle.import_export.message_records import (
    AnyMessageRecord,
    MessageRecord,
    NoticeRecord,
    OperatorRequestRecord,
)
from treadle.import_export.parsing import masking, normalization
from treadle.import_export.records import ImportIssue, ParsedBoard
from treadle.mail import mailboxes, messages, notices, requests, sending
from treadle.mail.mailboxes import ACKNOWLEDGED, MAIL_LOCK, SHOWN, Mailbox
from treadle.store import journal
from treadle.store.database import placeholders


def _has_same_texts(event: journal.Event, record: NoticeRecord | OperatorRequestRecord) -> bool:
    """Compare an event with a record of the same time.

    Line endings, and what was withheld or redacted, are ignored.
    """
    ours, theirs = event.texts, record.texts()
    return ours.keys() == theirs.keys() and all(
        masking.equal_but_for_masking(normalization.clean_text(ours[name]), theirs[name])
        for name in theirs
    )


class _MessageImporter:
    """Adds message records to a board. Each `add_` method returns whether the record was new."""

    def __init__(self, board: Board, builder: TaskBuilder) -> None:
        self.board, self.db, self.project, self.builder = board, board.db, board.project, builder
        self._message_ids: dict[str | None, str] = {}
        """Our message ids, by the export's."""

    def _append_event(
        self, record: AnyMessageRecord, kind: str, data: dict[str, object]
    ) -> tuple[int, str]:
        """Append the record's event, and return its number and its author's id."""
        by = self.builder.people.resolve(record.by, record.at) if record.by else None
        author = by.as_author(self.board.context) if by else requests.CLOCK_AUTHOR
        data = data | {IMPORT: self.board.actor.id}
        seq = journal.append(
            self.db, self.project, author, kind, data, record.texts(), at=record.at
        )
        return seq, author.id

    def _task_number(self, id: str | None) -> int | None:
        return self.builder.numbers.get(id.lower()) if id else None

    def _choose_id(self, message: MessageRecord) -> tuple[str, bool]:
        """Return the id that the message has here, and whether it is new.

        Ids are store-wide, and the exported project may be in this store too.
        """
        id, sql = message.id, "SELECT project, at FROM messages WHERE id = ?"
        while row := self.db.one(sql, id):
            if (row["project"], row["at"]) == (self.project, message.at):
                return id, False
            id = "m-" + hashlib.sha256(f"{self.project} {id}".encode()).hexdigest()[:8]
        return id, True

    def _deliver(self, id: str, message: MessageRecord) -> None:
        states = {
            self.builder.people.resolve(to, message.at): s for to, s in message.recipients.items()
        }
        for actor, state in states.items():
            mailboxes.deliver(self.db, id, self.project, [actor.id])
            mailbox = Mailbox(self.db, self.project, actor)
            if state == SHOWN:
                mailbox.mark_listed([id])
            elif state == ACKNOWLEDGED:
                mailbox.mark_read([id])

    def add_message(self, message: MessageRecord) -> bool:
        db = self.db
        id, is_new = self._choose_id(message)
        self._message_ids[message.id] = id
        if not is_new:
            self._redact(id, message)
            return False
        to = message.to and self.builder.people.resolve(message.to, message.at)
        thread = self._message_ids.get(message.thread, id)
        last = db.value("SELECT MAX(place) FROM messages WHERE thread = ? AND place > 0", thread)
        columns = {"id": id, "thread": thread, "to_project": self.project, "to_actor": to and to.id}
        address = f"@{to.handle}" if to else f"project:{self.project}"
        details = {
            "kind": message.kind,
            "to": address,
            "reply_to": self._message_ids.get(message.reply_to),
        }
        seq, sender = self._append_event(message, "mail.send", {**columns, **details})
        position = 0 if thread == id else (last or 0) + 1
        key = {"project": self.project, "seq": seq, "place": position, "at": message.at}
        request = message.request
        open_until = message.is_open * (request.deadline if request else sending.NO_EXPIRY)
        db.insert("messages", **columns, **key, sender=sender, open_until=open_until)
        if request:
            request_key = {"message": id, "project": self.project, "to_project": self.project}
            state = {"state": request.state, "deadline": request.deadline}
            acceptance = {
                "accepted_by": request.accepted_by,
                "task": self._task_number(request.task),
            }
            db.insert("requests", **request_key, **state, **acceptance)
        self._deliver(id, message)
        self._redact(id, message)
        return True

    def _redact(self, id: str, message: MessageRecord) -> None:
        """Redact the stored message if it is redacted in the export."""
        event = messages.by_ids(self.db, [id])[0].event if message.body is None else None
        if event and event.redacted_by is None:
            journal.redact(self.db, self.board.author, event)

    def add_notice(self, notice: NoticeRecord) -> bool:
        for existing in notices.list_active(self.db, self.project, 100, "e.at = ?", notice.at):
            if _has_same_texts(existing.event, notice):
                return False
        seq, _ = self._append_event(notice, "notice.post", {"expires_at": notice.expires})
        self.db.insert("notices", project=self.project, seq=seq, expires_at=notice.expires)
        return True

    def add_operator_request(self, request: OperatorRequestRecord) -> bool:
        """Add a question or a request for approval. A granted approval arrives expired."""
        db, kind = self.db, QUESTION if request.effect is None else operator_requests.EFFECT
        for existing in operator_requests.select(
            self.board, "p.kind = ? AND e.at = ?", kind, request.at
        ):
            if _has_same_texts(existing.event, request):
                return False
        num = operator_requests.next_number(self.board, kind)
        blocks = sorted({task for id in request.blocks if (task := self._task_number(id))})
        details = {"blocks": blocks} if kind == QUESTION else {"effect": request.effect}
        seq, actor = self._append_event(request, f"{kind}.open", {"num": num, **details})
        chosen = request.chosen and request.chosen - 1
        is_granted = request.state == "approved"
        columns = {"reply": self._message_ids.get(request.reply), "chosen": chosen}
        expires = min(request.expires or 0, self.builder.now) if is_granted else request.expires
        key = {"project": self.project, "kind": kind, "num": num, "seq": seq}
        db.insert(
            "petitions", **key, actor=actor, state=request.state, **columns, expires_at=expires
        )
        linked = {*blocks, *filter(None, map(self._task_number, request.tasks))}
        held = blocks if request.state == "open" else []
        db.run_many(
            "INSERT INTO holds (project, task, question, is_open) VALUES (?, ?, ?, ?)",
            [(self.project, task, num, int(task in held)) for task in linked],
        )
        readiness_index.update(db, self.project, f"num IN {placeholders(blocks)}", *blocks)
        return True


def add_all(board: Board, parsed: ParsedBoard, builder: TaskBuilder) -> int:
    """Import all message records, and return how many were new. Only the operator may."""
    if board.actor.kind != OPERATOR:
        reason = "Only the operator can import others' messages. Ask the user to import it again."
        parsed.skipped += [
            ImportIssue("operator_only", reason, m.id, m.where) for m in parsed.messages
        ]
        return 0
    if parsed.messages:
        board.db.lock(MAIL_LOCK)
    importer, added = _MessageImporter(board, builder), 0
    for record in parsed.messages:
        if isinstance(record, MessageRecord):
            added += importer.add_message(record)
        elif isinstance(record, OperatorRequestRecord):
            added += importer.add_operator_request(record)
        elif record.expires > builder.now:
            added += importer.add_notice(record)
        else:
            parsed.skipped.append(
                ImportIssue("expired", "The notice has expired.", record.id, record.where)
            )
    return added
