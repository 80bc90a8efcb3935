"""A successor's first prompt: its whole handoff, which no hook would have room for."""

from __future__ import annotations

import re

from treadle.text import with_lf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.agents.rotations import Rotation
    from treadle.hosts.base import Host

_OPENING = "Treadle rotation"
TAKEN_OVER = "You have taken over"
HEAD = 200
"""The characters at the start of a prompt in which its token stands."""


def token_in(prompt: str) -> str | None:
    """Only at its very start, so that quoting a handoff takes nothing over."""
    prompt = prompt[:HEAD].lstrip()
    match = prompt.startswith(_OPENING) and re.match(rf"{_OPENING} H-\d+, token (\w+)", prompt)
    return match[1] if match else None


def without_mentions(text: str, host: Host) -> str:
    """Hosts take `@word` in a prompt for a file to attach."""
    return re.sub(host.file_mention, r"\\@", text)


def _plain(text: str, host: Host) -> str:
    from treadle.privacy import credentials

    return without_mentions(credentials.mask(with_lf(text)), host)


def prompt(rotation: Rotation, host: Host) -> str:
    handoff, token = rotation.handoff, rotation.token
    parts = {
        "Goal": handoff.goal,
        "What remains of it": handoff.remaining,
        "Next steps": "\n".join(f"{n}. {step}" for n, step in enumerate(handoff.steps, 1)),
        "Claims at the handoff": ", ".join(rotation.claims),
        "Runs in flight at the handoff": ", ".join(rotation.runs),
    }
    opening = (
        f"{_OPENING} {rotation.id}, token {token}. You succeed {rotation.event.handle}, whose "
        "context grew full, and who wrote the handoff below. Carry on from its next steps. "
        f'Unless Treadle says "{TAKEN_OVER}" beside this message, first run '
        f"`treadle rotation accept {token}`, and stop if that is refused. "
        f"`treadle rotation show {rotation.id}` prints the handoff again."
    )
    sections = (f"## {title}\n{_plain(text, host)}" for title, text in parts.items() if text)
    return "\n\n".join([opening, *sections])
