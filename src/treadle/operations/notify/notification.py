"""What a notification holds, and its forms for a command and for a webhook."""

import html
import re
from dataclasses import asdict, dataclass

from treadle import privacy
from treadle.util.text import escape_controls, shorten

_MAX_TITLE_CHARACTERS = 200


def to_title(text: str) -> str:
    """Return the text's first line, short, and with credentials and absolute paths masked."""
    line = privacy.sanitize(text).strip().partition("\n")[0]
    return shorten(escape_controls(line), _MAX_TITLE_CHARACTERS)


@dataclass(frozen=True)
class Notification:
    """One notification. Its fields are the keys of its JSON."""

    event: str
    project: str | None
    kind: str | None
    id: str | None
    title: str
    next: str
    url: str | None = None
    pull_request: str | None = None

    def _format(self, title: str, command: str) -> str:
        subject = " ".join(filter(None, [self.project, self.id and f"{self.kind} {self.id}"]))
        lines = [f"{subject or 'Treadle'}: {title}", f"Next: {command}"]
        return "\n".join(filter(None, [*lines, self.url, self.pull_request]))

    def for_command(self) -> dict[str, str | None]:
        return asdict(self) | {"text": self._format(self.title, self.next)}

    def for_webhook(self) -> dict[str, object]:
        """Return the JSON, with `text` for Slack and `content` for Discord.

        Each is escaped, so that a title can neither mention anyone nor disguise a link.
        """
        text = self._format(self.title, f"`{self.next}`")
        plain_title = re.sub(r"[\\*_~`|<\[\]]", r"\\\g<0>", self.title)
        return asdict(self) | {
            "text": html.escape(text, quote=False),
            "content": self._format(plain_title, f"`{self.next}`"),
            "allowed_mentions": {"parse": []},
        }
