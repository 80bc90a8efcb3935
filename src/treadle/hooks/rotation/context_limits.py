"""Warnings and refusals for an orchestrator whose context window is filling."""

from __future__ import annotations

from treadle.agents import context_window
from treadle.agents.actors import ORCHESTRATOR, RETIRED, Actor
from treadle.agents.context_window import FORCE, HARD, HOW_TO_ROTATE, OK, WARN, ContextMeasurement
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import (
    MAX_PROMPT_BYTES,
    MAX_START_BYTES,
    MAX_TOOL_BYTES,
    Reply,
    SeenTracker,
)
from treadle.hosts.base import HookEvent
from treadle.projects import config
from treadle.projects.resolve import ProjectLocation
from treadle.store.database import WHOLE_STORE
from treadle.util.text import TemplateLine

_ADVICE = {
    WARN: "Prepare to rotate: finish what is open, and note on each task where it stands. New work "
    "is refused from {force:,} tokens.",
    FORCE: "New claims, runs, pull requests and goals are refused now. Finish, review or merge "
    "what is under way.",
    HARD: "Rotate now.",
}
_MAX_BYTES_BY_EVENT = {"prompt": MAX_PROMPT_BYTES, "after_tool": MAX_TOOL_BYTES}
_GOAL_ENDING_WORDS = ("clear", "stop", "off", "reset", "none", "cancel", "pause")


def sets_goal(prompt: str) -> bool:
    """Return whether the prompt is a `/goal` command that sets a new goal."""
    words = prompt.split(maxsplit=2)
    return words[:1] == ["/goal"] and " ".join(words[1:]).lower() not in ("", *_GOAL_ENDING_WORDS)


def opens_pull_request(event: HookEvent) -> bool:
    """Return whether the event's shell command really runs `gh pr create`."""
    if "gh" not in event.command or "pr" not in event.command:
        return False
    from treadle.hooks.guard import shell_parser

    for command in shell_parser.parse_commands(
        event.command, event.cwd, is_powershell=event.is_powershell
    ):
        arguments = command.arguments
        pairs = zip(["", *arguments], arguments, strict=False)
        words = [w for before, w in pairs if w[:1] != "-" and before not in ("-R", "--repo")]
        is_create = command.program == "gh" and words[:2] in (["pr", "create"], ["pr", "new"])
        if is_create and not {"--dry-run", "--help", "-h"} & set(arguments):
            return True
    return False


class ContextMonitor:
    """The context window checks for one event of a session that has a role. Subagents have none."""

    def __init__(
        self,
        hook: HookContext,
        location: ProjectLocation | None,
        actor: Actor,
        tracker: SeenTracker,
        event: HookEvent,
        reply: Reply,
    ) -> None:
        self.db, self.context, self.location, self.actor = hook.db, hook.context, location, actor
        self.tracker, self.event, self.reply = tracker, event, reply

    def _settings(self) -> config.Config:
        project_settings = self.location.config if self.location else {}
        return config.load_personal_if_mentioned(self.context, "context") | project_settings

    def _measure(self) -> ContextMeasurement:
        return context_window.measure_session(
            self.context, self.actor, self._settings(), may_call_client=False
        )

    def _add_once(self, topic: str, line: TemplateLine, max_bytes: int) -> None:
        if not self.tracker.has_seen(topic):
            with self.db.write(WHOLE_STORE, durable=False):  # hooks of parallel tool calls race
                if not self.tracker.has_seen(topic) and self.reply.append_lines([line], max_bytes):
                    self.tracker.record(topic)

    def _ask_for_rotation(self) -> None:
        from treadle.agents import rotations

        topic = f"context {HARD}"
        last = rotations.latest_for_session(self.db, self.actor)
        if self.tracker.has_seen(topic) or (last and last.state == rotations.WAITING):
            return
        if (measurement := self._measure()).band == HARD:
            # Record first, or a failed write would block every later stop.
            self.tracker.mark_seen([topic])
            self.reply.set_lines([_advice(measurement, HARD)], MAX_TOOL_BYTES, deny=True)

    def enforce(self) -> None:
        """Refuse new work in a full context, and keep a turn from ending without a rotation."""
        event = self.event
        if event.type == "stop" and self.actor.role == ORCHESTRATOR and not event.was_continued:
            self._ask_for_rotation()
        is_new_goal = event.type == "prompt" and sets_goal(event.prompt)
        if not (is_new_goal or (event.type == "before_tool" and opens_pull_request(event))):
            return
        if refusal := context_window.new_work_refusal(self.context, self.actor, self._settings()):
            self.reply.set_lines([TemplateLine(str(refusal))], MAX_TOOL_BYTES, deny=True)

    def _point_to_handoff(self) -> None:
        from treadle.agents import rotations

        rotation = rotations.latest_for_session(self.db, self.actor)
        if rotation and rotation.state == rotations.PASSED:
            line = TemplateLine(
                "Your goal and handoff are in `treadle rotation show {}`.", rotation.id
            )
            self.reply.append_lines([line], MAX_START_BYTES)

    def _reset_higher_bands(self, band: str) -> None:
        """Forget the warnings of higher bands, so that they come again after a compaction."""
        bands = [OK, WARN, FORCE, HARD]
        topics = [f"context {higher}" for higher in bands[bands.index(band) + 1 :]]
        if seen := [topic for topic in topics if self.tracker.has_seen(topic)]:
            self.tracker.forget(seen)

    def advise(self) -> None:
        """Append advice on rotating to the finished reply. What does not fit comes next time."""
        event, role = self.event, self.actor.role
        max_bytes = _MAX_BYTES_BY_EVENT.get(event.type) if event.can_add_context else None
        if role == RETIRED and max_bytes:
            template = (
                "Your successor has taken over your handle, claims, mail and runs, and you are now "
                "{}. Leave the work to it, and end your turn."
            )
            self._add_once(RETIRED, TemplateLine(template, self.actor.handle), max_bytes)
        elif event.type == "start":
            self._point_to_handoff()
        elif role == ORCHESTRATOR and max_bytes:
            measurement = self._measure()
            if measurement.usage.tokens:
                self._reset_higher_bands(measurement.band)
            if measurement.band != OK:
                band = FORCE if measurement.is_full else WARN
                self._add_once(f"context {band}", _advice(measurement, band), max_bytes)


def _advice(measurement: ContextMeasurement, band: str) -> TemplateLine:
    advice = _ADVICE[band].format(**measurement.limits)
    return TemplateLine(
        f"{measurement}. {advice} To hand over to a fresh session, run {HOW_TO_ROTATE}."
    )
