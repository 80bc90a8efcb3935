"""The band that a context is in, and what that keeps an orchestrator from."""

from __future__ import annotations

from treadle.agents.actors import ORCHESTRATOR, Actor
from treadle.errors import Refused
from treadle.hosts import HOSTS, transcripts
from treadle.hosts.base import Usage
from treadle.remote import checkouts
from treadle.request.context import RequestContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.projects.config import Config

OK, WARN, FORCE, HARD = "ok", "warn", "force", "hard"
HOW_TO_ROTATE = (
    "`treadle rotate --goal TEXT --remaining TEXT --step TEXT`, with a --step for each next step"
)
_SHARES = {WARN: 0.4, FORCE: 0.5, HARD: 0.6}
_ASSUMED_WINDOW = 1_000_000


def _limits(settings: Config, window: int) -> dict[str, int]:
    """They never fall from band to band: a default makes way for a level that is set."""
    limits, floor = {}, 0
    for band, share in _SHARES.items():
        level = settings.get(f"context.{band}")
        if level is None:
            limits[band] = max(round(share * window), floor)
        else:
            floor = limits[band] = round(level * window) if isinstance(level, float) else level
    limits[FORCE] = min(limits[FORCE], limits[HARD])
    limits[WARN] = min(limits[WARN], limits[FORCE])
    return limits


class Reading:
    """`window` overrides the settings, which override what the host says."""

    def __init__(self, usage: Usage, settings: Config, window: int | None = None) -> None:
        self.usage = usage
        self.window: int | None = window or settings.get("context.window") or usage.window
        self.limits = _limits(settings, self.window or _ASSUMED_WINDOW)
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


def of_file(path: str, settings: Config, window: int | None = None) -> Reading:
    return Reading(transcripts.measure(path, list(HOSTS.values())), settings, window)


def context_usage(host: str, transcript: str) -> tuple[int | None, str, int | None]:
    usage = transcripts.measure(transcript, [HOSTS[host]])
    return usage.tokens, usage.doubt, usage.window


def of_session(
    context: RequestContext,
    actor: Actor,
    settings: Config,
    window: int | None = None,
    *,
    may_ask: bool = True,
) -> Reading:
    """Unless a hub `may_ask` the session's machine, it goes by what the last hook measured."""
    host = HOSTS.get(actor.host or "")
    if actor.kind != "session":
        usage = Usage(None, "you are no agent's session, so name a transcript")
    elif host is None or not host.usage_marks:
        usage = Usage(None, "only sessions of Claude Code, Codex and Gemini CLI can be measured")
    elif actor.transcript is None:
        usage = Usage(None, "no hook has named this session's transcript")
    else:
        if (context.client.has if may_ask else context.client.can_open)(actor.transcript):
            usage = Usage(
                *context.client.call(context_usage, host.name, checkouts.plain(actor.transcript))
            )
        else:
            doubt = "" if actor.context_tokens else "no hook has found a count in its transcript"
            usage = Usage(actor.context_tokens, doubt)
        usage.host = host.name
        usage.window = usage.window or actor.context_window
    return Reading(usage, settings, window)


def bar_to_new_work(context: RequestContext, actor: Actor, settings: Config) -> Refused | None:
    """Why the actor may start no task, run, pull request or goal. Not inside a transaction."""
    if actor.is_retired:
        return Refused(
            "rotated",
            "A successor has taken over this session's work, so you may start no new work.",
            "End your turn. The user can free this session with /clear.",
        )
    if actor.role == ORCHESTRATOR and (reading := of_session(context, actor, settings)).is_full:
        return Refused(
            "context_full",
            f"{reading}, so you may start no new work.",
            f"Finish, review or merge what is under way, then hand over with {HOW_TO_ROTATE}.",
            tokens=reading.usage.tokens,
            band=reading.band,
        )
    return None
