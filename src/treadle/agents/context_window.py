"""Measurement of a session's context window, and the limits that it puts on an orchestrator."""

from __future__ import annotations

from treadle.agents.actors import ORCHESTRATOR, Actor
from treadle.errors import Refused
from treadle.hosts import HOSTS, transcript_usage
from treadle.hosts.base import ContextUsage
from treadle.remote import checkouts
from treadle.request.context import RequestContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.projects.config import Config

OK, WARN, FORCE, HARD = "ok", "warn", "force", "hard"
HOW_TO_ROTATE = (
    "`treadle rotate --goal TEXT --remaining TEXT --step TEXT`, with a --step for each next step"
)
_DEFAULT_SHARES = {WARN: 0.4, FORCE: 0.5, HARD: 0.6}
_ASSUMED_WINDOW = 1_000_000


def _band_limits(settings: Config, window: int) -> dict[str, int]:
    """Return the tokens at which each band begins.

    The limits never decrease from band to band: a default is adjusted to fit a configured level.
    """
    limits, floor = {}, 0
    for band, share in _DEFAULT_SHARES.items():
        level = settings.get(f"context.{band}")
        if level is None:
            limits[band] = max(round(share * window), floor)
        else:
            floor = limits[band] = round(level * window) if isinstance(level, float) else level
    limits[FORCE] = min(limits[FORCE], limits[HARD])
    limits[WARN] = min(limits[WARN], limits[FORCE])
    return limits


class ContextMeasurement:
    """The tokens in a context window, with the window's size and band.

    The `window` argument overrides the settings, which override what the host reports.
    """

    def __init__(self, usage: ContextUsage, settings: Config, window: int | None = None) -> None:
        self.usage = usage
        self.window: int | None = window or settings.get("context.window") or usage.window
        self.limits = _band_limits(settings, self.window or _ASSUMED_WINDOW)
        """The tokens at which each band begins."""
        tokens = usage.tokens
        reached = [band for band, limit in self.limits.items() if tokens and tokens >= limit]
        self.band = reached[-1] if reached else OK

    @property
    def is_full(self) -> bool:
        return self.band in (FORCE, HARD)

    def __str__(self) -> str:
        of_window = f" of {self.window:,}" if self.window else ""
        return f"Your context holds {self.usage.tokens or 0:,}{of_window} tokens"


def measure_transcript(
    path: str, settings: Config, window: int | None = None
) -> ContextMeasurement:
    """Measure the transcript at a path, whichever host wrote it."""
    return ContextMeasurement(
        transcript_usage.measure(path, list(HOSTS.values())), settings, window
    )


def context_usage(host: str, transcript: str) -> tuple[int | None, str, int | None]:
    """Return a transcript's tokens, the reason if they are unknown, and its window."""
    usage = transcript_usage.measure(transcript, [HOSTS[host]])
    return usage.tokens, usage.unknown_reason, usage.window


def measure_session(
    context: RequestContext,
    actor: Actor,
    settings: Config,
    window: int | None = None,
    *,
    may_call_client: bool = True,
) -> ContextMeasurement:
    """Measure a session's context window.

    Without `may_call_client`, a hub uses what the session's last hook measured.
    """
    host = HOSTS.get(actor.host or "")
    if actor.kind != "session":
        usage = ContextUsage(None, "you are no agent's session, so name a transcript")
    elif host is None or not host.usage_markers:
        usage = ContextUsage(
            None, "only sessions of Claude Code, Codex and Gemini CLI can be measured"
        )
    elif actor.transcript is None:
        usage = ContextUsage(None, "no hook has named this session's transcript")
    else:
        is_reachable = context.client.owns_path if may_call_client else context.client.can_open
        if is_reachable(actor.transcript):
            path = checkouts.strip_prefix(actor.transcript)
            usage = ContextUsage(*context.client.call(context_usage, host.name, path))
        else:
            reason = "" if actor.context_tokens else "no hook has found a count in its transcript"
            usage = ContextUsage(actor.context_tokens, reason)
        usage.host = host.name
        usage.window = usage.window or actor.context_window
    return ContextMeasurement(usage, settings, window)


def new_work_refusal(context: RequestContext, actor: Actor, settings: Config) -> Refused | None:
    """Return the refusal, if the actor may start no task, run, pull request or goal.

    Call it outside a transaction.
    """
    if actor.is_retired:
        return Refused(
            "rotated",
            "A successor has taken over this session's work, so you may start no new work.",
            "End your turn. The user can free this session with /clear.",
        )
    if actor.role != ORCHESTRATOR:
        return None
    if (measurement := measure_session(context, actor, settings)).is_full:
        return Refused(
            "context_full",
            f"{measurement}, so you may start no new work.",
            f"Finish, review or merge what is under way, then hand over with {HOW_TO_ROTATE}.",
            tokens=measurement.usage.tokens,
            band=measurement.band,
        )
    return None
