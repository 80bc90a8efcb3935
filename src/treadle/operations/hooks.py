"""A hub's side of the hook events that machines forward. `sessions/forwarding.py` is theirs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from msgspec import Meta, Struct

from treadle.agents import enrolment
from treadle.board.model import Board
from treadle.claims import last_seen
from treadle.errors import BadInput, TreadleError
from treadle.hosts import HOSTS
from treadle.hosts.base import HookEvent, Host
from treadle.operations.reception import HostedSite
from treadle.projects import visiting
from treadle.projects.resolve import Place
from treadle.remote import envelope
from treadle.remote.checkouts import Described
from treadle.remote.envelope import File, Folder, Path, Word
from treadle.request.machine import ClientMachine
from treadle.sessions import edits, late_edits, later, waking
from treadle.sessions.reply import Reply
from treadle.sessions.scenes import Scene
from treadle.sessions.steps import Step
from treadle.store.database import Database

Tokens = Annotated[int, Meta(gt=0, lt=2**53)] | None
SentStep = tuple[Annotated[list[str], Meta(min_length=1)], str | None]


class Event(Struct):
    host: Word
    moment: Literal["start", "prompt", "before_tool", "after_tool", "stop", "end"]
    session: Word
    cause: Word
    subagent: Word
    call_id: Word
    can_speak: bool
    was_continued: bool
    is_here: bool
    opens_pull_request: bool
    prompt: str = ""
    edits: list[tuple[envelope.Checkout | None, list[File]]] | None = None
    steps: list[tuple[envelope.Checkout | None, list[SentStep]]] = []
    written: list[envelope.Checkout | None] = []
    pending: list[tuple[Word, Folder, Word | None, list[File], bool]] = []
    context: tuple[Path, Tokens, Tokens] | None = None
    """The transcript's path, the tokens in it, and the window."""


class _DescribedScene(Scene):
    def __init__(self, site: HostedSite, sent: Event) -> None:
        db, self._own = site.locate(forgiving=True)
        super().__init__(db, site.context)
        self._stored_path, self._sent = site.context.client.stored_path, sent
        self.for_machine: dict[str, object] = {}

    def _of(self, facts: envelope.Checkout | None) -> Place:
        if facts is None:
            return self._own
        clone = visiting.DescribedClone(
            self.db, Described(self._stored_path, facts), forgiving=True
        )
        return visiting.of_clone(self.db, clone, self._own.project)

    def place(self, event: HookEvent) -> Place | None:
        return self._own if self._sent.is_here else None

    def targets(self, event: HookEvent, here: Place | None) -> edits.Targets:
        sent = self._sent.edits if event.edits else None
        return [(self._of(facts), paths) for facts, paths in sent or []]

    def written(self, event: HookEvent, here: Place | None, session: str) -> list[Place]:
        return list(map(self._of, self._sent.written))

    def may_discard(self, event: HookEvent) -> bool:
        return bool(self._sent.steps)

    def steps(self, event: HookEvent) -> list[tuple[Place, list[Step]]]:
        return [(self._of(facts), steps) for facts, steps in self._sent.steps]

    def exchange(self, board: Board) -> None:
        if board.place is self._own:
            is_first = not self.for_machine
            self.for_machine["reservations"] = last_seen.current(board)
            waiting = [
                (session, self._stored_path(root), head, paths, is_news)
                for session, root, head, paths, is_news in self._sent.pending
            ]
            if (
                is_first
                and waiting
                and late_edits.record_pending(self.db, board.context, self._own, waiting)
            ):
                self.for_machine["has_pending_edits"] = True


def _host(name: str) -> Host:
    if name not in HOSTS:
        raise BadInput("unknown_host", f"The hub knows no host {name!r}.", "Upgrade the hub.")
    return HOSTS[name]


def _event(sent: Event, client: ClientMachine) -> HookEvent:
    event = HookEvent(sent.moment, sent.session, "")
    for name in ("cause", "subagent", "call_id", "can_speak", "was_continued", "prompt"):
        setattr(event, name, getattr(sent, name))
    if sent.edits is not None:
        event.edits = [path for _, paths in sent.edits for path in paths]
    event.command = "gh pr create" if sent.opens_pull_request else ""  # its own is never sent
    if sent.context:
        transcript, event.tokens, event.window = sent.context
        event.transcript = client.stored_path(transcript)
    return event


@contextmanager
def _patience(db: Database, seconds: float) -> Iterator[None]:
    usual, db.patience = db.patience, min(max(seconds / 2, 0.05), db.patience)
    try:
        yield
    finally:
        db.patience = usual


class Handling:
    """What has been said stands, even when a question or a failure cuts the event short."""

    def __init__(self, sent: Event, seconds: float, spent: int) -> None:
        self._sent, self._seconds = sent, seconds
        self._briefing, self._reply = Reply(), Reply(spent)
        self._for_machine: dict[str, object] = {}

    def said(self) -> dict[str, object]:
        texts = {"briefing": self._briefing.text, "text": self._reply.text}
        return {**texts, "deny": self._reply.deny, **self._for_machine}

    def handle(self, site: HostedSite) -> dict[str, object]:
        host, event = _host(self._sent.host), _event(self._sent, site.context.client)
        scene = _DescribedScene(site, self._sent)
        self._for_machine = scene.for_machine
        try:
            with _patience(scene.db, self._seconds):
                later.handle(scene, host, event, self._briefing, self._reply)
        except Exception as error:
            if not (self._briefing.text or self._reply.text):
                raise
            failure = TreadleError.caught(error)
            return {**self.said(), "failure": failure.code}
        return self.said()


class Look(Struct):
    host: Word
    session: Word
    waiter: Word | None
    take_back: Annotated[int, Meta(ge=0, lt=2**53)] | None = None


def look_for_mail(site: HostedSite, look: Look) -> dict[str, object]:
    """One look by an idle session's waiter. It goes on under the name returned, if there is one."""
    db, place = site.locate(forgiving=True)
    session, texts = enrolment.Sighting(_host(look.host).name, look.session).session, list[str]()
    actor = enrolment.known(db, site.context, session)
    waiter = actor and waking.Waiter(
        Board(db, site.context, place, actor), session, texts.append, look.waiter
    )
    if waiter and look.take_back is not None:
        waiter.take_back(look.take_back)
    if not (waiter and waiter.is_wanted()):
        return {"waiter": None, "text": None}
    text = texts[0] if waiter.wake_if_mail_came() else None
    return {"waiter": waiter.name, "text": text, "told": waiter.told_before}
