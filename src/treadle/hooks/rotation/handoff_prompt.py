"""A successor's first prompt. It holds the whole handoff, which no hook reply could fit."""

from __future__ import annotations

import re

from treadle.util.text import normalize_newlines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.agents.rotations import Rotation
    from treadle.hosts.base import Host

_PREFIX = "Treadle rotation"
TAKEN_OVER = "You have taken over"
TOKEN_SEARCH_CHARS = 200
"""The number of characters at the start of a prompt that may hold its token."""


def find_token(prompt: str) -> str | None:
    """Return the rotation token at the very start of a prompt, if there is one.

    A token elsewhere is ignored, so that quoting a handoff does not start a takeover.
    """
    prompt = prompt[:TOKEN_SEARCH_CHARS].lstrip()
    match = prompt.startswith(_PREFIX) and re.match(rf"{_PREFIX} H-\d+, token (\w+)", prompt)
    return match[1] if match else None


def escape_mentions(text: str, host: Host) -> str:
    """Escape each `@word`, which hosts take for a file to attach to the prompt."""
    return re.sub(host.file_mention, r"\\@", text)


def _sanitize(text: str, host: Host) -> str:
    from treadle.privacy import credentials

    return escape_mentions(credentials.mask(normalize_newlines(text)), host)


def build(rotation: Rotation, host: Host) -> str:
    """Build the prompt with which a successor starts on this host."""
    handoff, token = rotation.handoff, rotation.token
    parts = {
        "Goal": handoff.goal,
        "What remains of it": handoff.remaining,
        "Next steps": "\n".join(f"{n}. {step}" for n, step in enumerate(handoff.steps, 1)),
        "Claims at the handoff": ", ".join(rotation.claims),
        "Runs in flight at the handoff": ", ".join(rotation.runs),
    }
    opening = (
        f"{_PREFIX} {rotation.id}, token {token}. You succeed {rotation.event.handle}, whose "
        "context grew full, and who wrote the handoff below. Continue from its next steps. "
        f'Unless Treadle says "{TAKEN_OVER}" beside this message, first run '
        f"`treadle rotation accept {token}`, and stop if that is refused. "
        f"`treadle rotation show {rotation.id}` prints the handoff again."
    )
    sections = (f"## {title}\n{_sanitize(text, host)}" for title, text in parts.items() if text)
    return "\n\n".join([opening, *sections])
