"""Open a window in the tmux session that this process runs in."""

import os
import subprocess
from collections.abc import Mapping

_TIMEOUT = 10


def _quote(word: str) -> str:
    """Quote a word in octal, so that tmux sees no quote, variable or separator in it."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(word)) + '"'


def open_window(name: str, command: list[str], variables: Mapping[str, str]) -> str | None:
    """Run a command in a new window. Return the reason for a failure, or None.

    The command must have several words, so that tmux passes it to no shell. `name` must be trusted,
    since tmux expands `#(...)` in it.
    """
    if not os.environ.get("TMUX"):
        return "this session is not in tmux"
    settings = [word for pair in variables.items() for word in ("-e", "=".join(pair))]
    words = ["new-window", "-n", name, *settings, "--", *command]
    script = f"{' '.join(map(_quote, words))}\n".encode()
    try:
        # The variables hold passwords, which `ps` would show on a command line.
        result = subprocess.run(
            ["tmux", "source-file", "-"], input=script, capture_output=True, timeout=_TIMEOUT
        )
    except OSError as error:
        return f"tmux could not be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        return f"tmux did not answer within {_TIMEOUT} seconds"
    stderr = " ".join(result.stderr.decode(errors="replace").split())[:200]
    return f"tmux failed ({stderr})" if result.returncode else None
