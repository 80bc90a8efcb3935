"""Opening a window in the tmux session that this process runs in."""

import os
import subprocess
from collections.abc import Mapping

_SECONDS = 10


def _quoted(word: str) -> str:
    """In octal, so that tmux finds no quote, variable or end of a command in it."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(word)) + '"'


def open_window(name: str, command: list[str], variables: Mapping[str, str]) -> str | None:
    """Run a command of several words, which tmux gives to no shell. Returns why it could not.

    `name` must be ours, since tmux expands `#(...)` in it.
    """
    if not os.environ.get("TMUX"):
        return "this session is not in tmux"
    settings = [word for pair in variables.items() for word in ("-e", "=".join(pair))]
    words = ["new-window", "-n", name, *settings, "--", *command]
    script = f"{' '.join(map(_quoted, words))}\n".encode()
    try:
        # The variables hold passwords, which `ps` would show on a command line.
        done = subprocess.run(
            ["tmux", "source-file", "-"], input=script, capture_output=True, timeout=_SECONDS
        )
    except OSError as error:
        return f"tmux could not be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        return f"tmux did not answer within {_SECONDS} seconds"
    said = " ".join(done.stderr.decode(errors="replace").split())[:200]
    return f"tmux failed ({said})" if done.returncode else None
