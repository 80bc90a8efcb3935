"""A hub's handling of forwarded hook events. `hooks/hub_forwarding.py` sends them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from msgspec import Meta, Struct

from treadle.agents import registration
from treadle.board.model import Board
from treadle.claims import reservation_cache
from treadle.errors import BadInput, TreadleError
from treadle.hooks import deferred_output, waking
from treadle.hooks.guard import edits, late_edits
from treadle.hooks.guard.steps import ToolStep
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import Reply
from treadle.hosts import HOSTS
from treadle.hosts.base import HookEvent, Host
from treadle.operations.core.hub_executor import HubExecutor
from treadle.projects import resolve_on_hub
from treadle.projects.resolve import ProjectLocation
from treadle.remote import envelope
from treadle.remote.checkouts import RemoteCheckout
from treadle.remote.envelope import File, Folder, Path, ShortText
from treadle.request.machine import ClientMachine
from treadle.store.database import Database

Tokens = Annotated[int, Meta(gt=0, lt=2**53)] | None
SentStep = tuple[Annotated[list[str], Meta(min_length=1)], str | None]


class ForwardedEvent(Struct, rename={"type": "moment", "can_add_context": "can_speak"}):
    """A hook event as a client sends it to a hub."""

    host: ShortText
    type: Literal["start", "prompt", "before_tool", "after_tool", "stop", "end"]
    session: ShortText
    cause: ShortText
    subagent: ShortText
    call_id: ShortText
    can_add_context: bool
    was_continued: bool
    is_here: bool
    opens_pull_request: bool
    prompt: str = ""
    edits: list[tuple[envelope.CheckoutInfo | None, list[File]]] | None = None
    steps: list[tuple[envelope.CheckoutInfo | None, list[SentStep]]] = []
    written: list[envelope.CheckoutInfo | None] = []
    pending: list[tuple[ShortText, Folder, ShortText | None, list[File], bool]] = []
    context: tuple[Path, Tokens, Tokens] | None = None
    """The transcript's path, the tokens in it, and the size of the context window."""


class _RemoteHookContext(HookContext):
    """A hook context built from the client's description of its checkouts."""

    def __init__(self, executor: HubExecutor, sent: ForwardedEvent) -> None:
        db, self._own_location = executor.locate(forgiving=True)
        super().__init__(db, executor.context)
        self._stored_path, self._sent = executor.context.client.stored_path, sent
        self.client_updates: dict[str, object] = {}

    def _locate(self, checkout_info: envelope.CheckoutInfo | None) -> ProjectLocation:
        if checkout_info is None:
            return self._own_location
        clone = resolve_on_hub.RemoteClone(
            self.db, RemoteCheckout(self._stored_path, checkout_info), forgiving=True
        )
        return resolve_on_hub.for_clone(self.db, clone, self._own_location.project)

    def find_location(self, event: HookEvent) -> ProjectLocation | None:
        return self._own_location if self._sent.is_here else None

    def edit_targets(self, event: HookEvent, here: ProjectLocation | None) -> edits.EditTargets:
        sent = self._sent.edits if event.edits else None
        return [(self._locate(info), paths) for info, paths in sent or []]

    def shell_locations(
        self, event: HookEvent, here: ProjectLocation | None, session: str
    ) -> list[ProjectLocation]:
        return list(map(self._locate, self._sent.written))

    def may_discard(self, event: HookEvent) -> bool:
        return bool(self._sent.steps)

    def risky_steps(self, event: HookEvent) -> list[tuple[ProjectLocation, list[ToolStep]]]:
        return [(self._locate(info), steps) for info, steps in self._sent.steps]

    def sync_clone(self, board: Board) -> None:
        if board.location is self._own_location:
            is_first = not self.client_updates
            self.client_updates["reservations"] = reservation_cache.read_from_store(board)
            pending = [
                (session, self._stored_path(root), head, paths, is_news)
                for session, root, head, paths, is_news in self._sent.pending
            ]
            if (
                is_first
                and pending
                and late_edits.record_pending(self.db, board.context, self._own_location, pending)
            ):
                self.client_updates["has_pending_edits"] = True


def _require_host(name: str) -> Host:
    if name not in HOSTS:
        raise BadInput("unknown_host", f"The hub knows no host {name!r}.", "Upgrade the hub.")
    return HOSTS[name]


def _to_hook_event(sent: ForwardedEvent, client: ClientMachine) -> HookEvent:
    event = HookEvent(sent.type, sent.session, "")
    for name in ("cause", "subagent", "call_id", "can_add_context", "was_continued", "prompt"):
        setattr(event, name, getattr(sent, name))
    if sent.edits is not None:
        event.edits = [path for _, paths in sent.edits for path in paths]
    event.command = "gh pr create" if sent.opens_pull_request else ""  # the real one is never sent
    if sent.context:
        transcript, event.tokens, event.window = sent.context
        event.transcript = client.stored_path(transcript)
    return event


@contextmanager
def _lock_timeout(db: Database, seconds: float) -> Iterator[None]:
    """Within the block, wait for a lock for about half of `seconds` at most."""
    saved, db.timeout = db.timeout, min(max(seconds / 2, 0.05), db.timeout)
    try:
        yield
    finally:
        db.timeout = saved


class EventHandler:
    """The handler of one forwarded event.

    Output so far is kept even if a client call or a failure cuts the event short.
    """

    def __init__(self, sent: ForwardedEvent, seconds: float, spent: int) -> None:
        self._sent, self._seconds = sent, seconds
        self._briefing, self._reply = Reply(), Reply(spent)
        self._client_updates: dict[str, object] = {}

    def response(self) -> dict[str, object]:
        """Return the response, with the output so far."""
        texts = {"briefing": self._briefing.text, "text": self._reply.text}
        return {**texts, "deny": self._reply.deny, **self._client_updates}

    def handle(self, executor: HubExecutor) -> dict[str, object]:
        host = _require_host(self._sent.host)
        event = _to_hook_event(self._sent, executor.context.client)
        hook = _RemoteHookContext(executor, self._sent)
        self._client_updates = hook.client_updates
        try:
            with _lock_timeout(hook.db, self._seconds):
                deferred_output.handle(hook, host, event, self._briefing, self._reply)
        except Exception as error:
            if not (self._briefing.text or self._reply.text):
                raise
            failure = TreadleError.from_exception(error)
            return {**self.response(), "failure": failure.code}
        return self.response()


class MailPoll(Struct):
    """A request from an idle session's waiter to check for mail."""

    host: ShortText
    session: ShortText
    waiter: ShortText | None
    take_back: Annotated[int, Meta(ge=0, lt=2**53)] | None = None


def poll_mail(executor: HubExecutor, poll: MailPoll) -> dict[str, object]:
    """Check once for an idle session's mail.

    The waiter continues under the name returned in `waiter`, and stops if that is None.
    """
    db, location = executor.locate(forgiving=True)
    session = registration.SessionInfo(_require_host(poll.host).name, poll.session).session
    texts: list[str] = []
    actor = registration.find_actor(db, executor.context, session)
    waiter = actor and waking.MailWaiter(
        Board(db, executor.context, location, actor), session, texts.append, poll.waiter
    )
    if waiter and poll.take_back is not None:
        waiter.undo_wake(poll.take_back)
    if not (waiter and waiter.is_active()):
        return {"waiter": None, "text": None}
    text = texts[0] if waiter.wake_if_mail_came() else None
    return {"waiter": waiter.name, "text": text, "told": waiter.previous_notified}
