"""What hooks do for an orchestrator as its context fills."""

from __future__ import annotations

from treadle.agents import context as bands
from treadle.agents.actors import ORCHESTRATOR, RETIRED, Actor
from treadle.agents.context import FORCE, HARD, HOW_TO_ROTATE, OK, WARN, Reading
from treadle.hosts.base import HookEvent
from treadle.projects import config
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.sessions.reply import AT_PROMPT, AT_START, AT_TOOL, Listener, Reply
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import Line

_ADVICE = {
    WARN: "Prepare to rotate: finish what is open, and note on each task where it stands. New work "
    "is refused from {force:,} tokens.",
    FORCE: "New claims, runs, pull requests and goals are refused now. Finish, review or merge "
    "what is under way.",
    HARD: "Rotate now.",
}
_ROOM = {"prompt": AT_PROMPT, "after_tool": AT_TOOL}
_ENDS_A_GOAL = ("clear", "stop", "off", "reset", "none", "cancel", "pause")


def sets_goal(prompt: str) -> bool:
    words = prompt.split(maxsplit=2)
    return words[:1] == ["/goal"] and " ".join(words[1:]).lower() not in ("", *_ENDS_A_GOAL)


def opens_pull_request(event: HookEvent) -> bool:
    if "gh" not in event.command or "pr" not in event.command:
        return False
    from treadle.sessions import shell

    for command in shell.commands(event.command, event.cwd, is_powershell=event.is_powershell):
        given = command.arguments
        pairs = zip(["", *given], given, strict=False)
        words = [w for before, w in pairs if w[:1] != "-" and before not in ("-R", "--repo")]
        is_asked = command.program == "gh" and words[:2] in (["pr", "create"], ["pr", "new"])
        if is_asked and not {"--dry-run", "--help", "-h"} & set(given):
            return True
    return False


class Watch:
    """One hook event of a session that has a role, and never of its subagents."""

    def __init__(
        self,
        db: Database,
        context: RequestContext,
        place: Place | None,
        actor: Actor,
        listener: Listener,
        event: HookEvent,
        reply: Reply,
    ) -> None:
        self.db, self.context, self.place, self.actor = db, context, place, actor
        self.listener, self.event, self.reply = listener, event, reply

    def _settings(self) -> config.Config:
        own = self.place.config if self.place else {}
        return config.personal(self.context, "context") | own

    def _read(self) -> Reading:
        return bands.of_session(self.context, self.actor, self._settings(), may_ask=False)

    def _add_once(self, topic: str, line: Line, room: int) -> None:
        if not self.listener.has_heard(topic):
            with self.db.write(WHOLE_STORE, durable=False):  # hooks of parallel tool calls race
                if not self.listener.has_heard(topic) and self.reply.add([line], room):
                    self.listener.note(topic)

    def _ask_for_rotation(self) -> None:
        from treadle.agents import rotations

        topic = f"context {HARD}"
        last = rotations.of_session(self.db, self.actor)
        if self.listener.has_heard(topic) or (last and last.state == rotations.WAITING):
            return
        if (reading := self._read()).band == HARD:
            self.listener.heard([topic])  # first: what is not recorded would be asked for ever
            self.reply.say([_advice(reading, HARD)], AT_TOOL, deny=True)

    def guard(self) -> None:
        """Refuse new work in a full context, and keep a turn from ending without a rotation."""
        event = self.event
        if event.moment == "stop" and self.actor.role == ORCHESTRATOR and not event.was_continued:
            self._ask_for_rotation()
        is_new_work = (event.moment == "prompt" and sets_goal(event.prompt)) or (
            event.moment == "before_tool" and opens_pull_request(event)
        )
        if is_new_work and (
            bar := bands.bar_to_new_work(self.context, self.actor, self._settings())
        ):
            self.reply.say([Line(str(bar))], AT_TOOL, deny=True)

    def _recall_handoff(self) -> None:
        from treadle.agents import rotations

        found = rotations.of_session(self.db, self.actor)
        if found and found.state == rotations.PASSED:
            line = Line("Your goal and handoff are in `treadle rotation show {}`.", found.id)
            self.reply.add([line], AT_START)

    def _forget_above(self, band: str) -> None:
        """After a compaction, each band is news again."""
        bands = [OK, WARN, FORCE, HARD]
        topics = [f"context {higher}" for higher in bands[bands.index(band) + 1 :]]
        if heard := [topic for topic in topics if self.listener.has_heard(topic)]:
            self.listener.forget(heard)

    def advise(self) -> None:
        """After all else that the hook says. What finds no room comes next time."""
        event, role = self.event, self.actor.role
        room = _ROOM.get(event.moment) if event.can_speak else None
        if role == RETIRED and room:
            template = (
                "Your successor has taken over your handle, claims, mail and runs, and you are now "
                "{}. Leave the work to it, and end your turn."
            )
            self._add_once(RETIRED, Line(template, self.actor.handle), room)
        elif event.moment == "start":
            self._recall_handoff()
        elif role == ORCHESTRATOR and room:
            reading = self._read()
            if reading.usage.tokens:
                self._forget_above(reading.band)
            if reading.band != OK:
                band = FORCE if reading.is_full else WARN
                self._add_once(f"context {band}", _advice(reading, band), room)


def _advice(reading: Reading, band: str) -> Line:
    advice = _ADVICE[band].format(**reading.limits)
    return Line(f"{reading}. {advice} To hand over to a fresh session, run {HOW_TO_ROTATE}.")
