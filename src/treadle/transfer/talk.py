"""Adding the mail, notices and questions of one of our own exports. Each is added only once."""

import hashlib

from treadle.agents.actors import OPERATOR
from treadle.board import piles
from treadle.board.history import IMPORT
from treadle.board.model import Board
from treadle.mail import mailboxes, messages, notices, requests, sending
from treadle.mail.mailboxes import ACKNOWLEDGED, MAIL, SHOWN, Mailbox
from treadle.oversight import petitions
from treadle.oversight.petitions import QUESTION
from treadle.store import journal
from treadle.store.database import marks
from treadle.transfer import fitting, withholding
from treadle.transfer.drafts import Drafter
from treadle.transfer.records import Reading, Remark
from treadle.transfer.said import Message, Notice, Petition


def _is_same(event: journal.Event, said: Notice | Petition) -> bool:
    """Of two from the same moment: apart from line ends, and what was withheld or redacted."""
    ours, theirs = event.texts, said.texts()
    return ours.keys() == theirs.keys() and all(
        withholding.are_alike(fitting.text(ours[name]), theirs[name]) for name in theirs
    )


class _Talk:
    def __init__(self, board: Board, drafter: Drafter) -> None:
        self.board, self.db, self.project, self.drafter = board, board.db, board.project, drafter
        self._ids: dict[str | None, str] = {}
        """Of messages: ours, by the export's."""

    def _append(
        self, said: Message | Notice | Petition, kind: str, data: dict[str, object]
    ) -> tuple[int, str]:
        """Returns the event's number and its author's id."""
        by = self.drafter.people.actor(said.by, said.at) if said.by else None
        author = by.as_author(self.board.context) if by else requests.CLOCK
        data = data | {IMPORT: self.board.actor.id}
        seq = journal.append(self.db, self.project, author, kind, data, said.texts(), at=said.at)
        return seq, author.id

    def _task(self, id: str | None) -> int | None:
        return self.drafter.numbers.get(id.lower()) if id else None

    def _free_id(self, message: Message) -> tuple[str, bool]:
        """Ids are store-wide, and the exported project may be here too. Also whether it is new."""
        id, sql = message.id, "SELECT project, at FROM messages WHERE id = ?"
        while row := self.db.one(sql, id):
            if (row["project"], row["at"]) == (self.project, message.at):
                return id, False
            id = "m-" + hashlib.sha256(f"{self.project} {id}".encode()).hexdigest()[:8]
        return id, True

    def _deliver(self, id: str, message: Message) -> None:
        steps = {
            self.drafter.people.actor(to, message.at): s for to, s in message.recipients.items()
        }
        for actor, step in steps.items():
            mailboxes.deliver(self.db, id, self.project, [actor.id])
            mailbox = Mailbox(self.db, self.project, actor)
            if step == SHOWN:
                mailbox.mark_listed([id])
            elif step == ACKNOWLEDGED:
                mailbox.mark_read([id])

    def message(self, message: Message) -> bool:
        db = self.db
        id, is_new = self._free_id(message)
        self._ids[message.id] = id
        if not is_new:
            self._redact(id, message)
            return False
        to = message.to and self.drafter.people.actor(message.to, message.at)
        thread = self._ids.get(message.thread, id)
        last = db.value("SELECT MAX(place) FROM messages WHERE thread = ? AND place > 0", thread)
        facts = {"id": id, "thread": thread, "to_project": self.project, "to_actor": to and to.id}
        address = f"@{to.handle}" if to else f"project:{self.project}"
        more = {"kind": message.kind, "to": address, "reply_to": self._ids.get(message.reply_to)}
        seq, sender = self._append(message, "mail.send", {**facts, **more})
        place = 0 if thread == id else (last or 0) + 1
        key = {"project": self.project, "seq": seq, "place": place, "at": message.at}
        request = message.request
        until = message.is_open * (request.deadline if request else sending.FOR_EVER)
        db.insert("messages", **facts, **key, sender=sender, open_until=until)
        if request:
            ends = {"message": id, "project": self.project, "to_project": self.project}
            state = {"state": request.state, "deadline": request.deadline}
            taken = {"accepted_by": request.accepted_by, "task": self._task(request.task)}
            db.insert("requests", **ends, **state, **taken)
        self._deliver(id, message)
        self._redact(id, message)
        return True

    def _redact(self, id: str, message: Message) -> None:
        """Remove its text here too, if the export has it as redacted."""
        event = messages.by_ids(self.db, [id])[0].event if message.body is None else None
        if event and event.redacted_by is None:
            journal.redact(self.db, self.board.author, event)

    def notice(self, notice: Notice) -> bool:
        for known in notices.live(self.db, self.project, 100, "e.at = ?", notice.at):
            if _is_same(known.event, notice):
                return False
        seq, _ = self._append(notice, "notice.post", {"expires_at": notice.expires})
        self.db.insert("notices", project=self.project, seq=seq, expires_at=notice.expires)
        return True

    def petition(self, petition: Petition) -> bool:
        """A grant does not travel: it arrives as one that has run out."""
        db, kind = self.db, QUESTION if petition.effect is None else petitions.EFFECT
        for known in petitions.select(self.board, "p.kind = ? AND e.at = ?", kind, petition.at):
            if _is_same(known.event, petition):
                return False
        num = petitions.next_number(self.board, kind)
        blocks = sorted({task for id in petition.blocks if (task := self._task(id))})
        about = {"blocks": blocks} if kind == QUESTION else {"effect": petition.effect}
        seq, actor = self._append(petition, f"{kind}.open", {"num": num, **about})
        chosen = petition.chosen and petition.chosen - 1
        is_granted = petition.state == "approved"
        facts = {"reply": self._ids.get(petition.reply), "chosen": chosen}
        expires = min(petition.expires or 0, self.drafter.now) if is_granted else petition.expires
        key = {"project": self.project, "kind": kind, "num": num, "seq": seq}
        db.insert(
            "petitions", **key, actor=actor, state=petition.state, **facts, expires_at=expires
        )
        db.run_many(
            "INSERT INTO holds (project, task, question, is_open) VALUES (?, ?, ?, ?)",
            [(self.project, task, num, int(petition.state == "open")) for task in blocks],
        )
        piles.sort(db, self.project, f"num IN {marks(blocks)}", *blocks)
        return True


def add(board: Board, reading: Reading, drafter: Drafter) -> int:
    """Returns how many were new."""
    if board.actor.kind != OPERATOR:
        reason = "Only the operator can import what others said. Ask the user to import it again."
        reading.skipped += [Remark("operator_only", reason, s.id, s.where) for s in reading.talk]
        return 0
    if reading.talk:
        board.db.lock(MAIL)
    talk, added = _Talk(board, drafter), 0
    for said in reading.talk:
        if isinstance(said, Message):
            added += talk.message(said)
        elif isinstance(said, Petition):
            added += talk.petition(said)
        elif said.expires > drafter.now:
            added += talk.notice(said)
        else:
            reading.skipped.append(
                Remark("expired", "The notice has run out.", said.id, said.where)
            )
    return added
