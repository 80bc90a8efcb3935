"""Running GitHub's `gh` program, with the login that it already has."""

import os
import re
import subprocess
from typing import TypeVar

import msgspec

from treadle.errors import Unavailable
from treadle.git.layout import LOCATION_VARIABLES
from treadle.privacy.credentials import mask
from treadle.text import inert

TIMEOUT = 60.0
_MAX_REASON = 400
_NEEDS_LOGIN = 4
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_NOISY = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_PAGER", "PAGER")
_WITHHELD = (*_NOISY, "GH_REPO", *LOCATION_VARIABLES)
_T = TypeVar("_T")


def unavailable(cause: str, hint: str) -> Unavailable:
    return Unavailable("forge_unavailable", f"GitHub cannot be used: {cause}.", hint, cause=cause)


class Failed(Unavailable):
    """gh ran and said no. `reason` is in its own words."""

    def __init__(self, command: str, done: "subprocess.CompletedProcess[bytes]") -> None:
        said = done.stderr.decode(errors="replace")
        # Below the reason come gh's usage, or its advice to get round protection with --admin.
        said = re.split(r"\n(?:To have|To use|Run the|Usage:|Available fields:)", said)[0]
        lines = [line.removeprefix("X ") for line in said.splitlines() if not line.startswith("! ")]
        words = inert(mask(" ".join(" ".join(lines).split())))
        self.reason = words[:_MAX_REASON].rstrip(".") or f"it exited with {done.returncode}"
        if done.returncode == _NEEDS_LOGIN or "HTTP 401" in said:
            hint = "Run `gh auth login`, then try again."
        elif re.search("unknown (flag|JSON field)", said, re.I):
            hint = "Upgrade gh (https://cli.github.com), then try again."
        else:
            hint = "Check the network and `gh auth status`, then try again."
        cause = f"`gh pr {command}` failed: {self.reason}"
        super().__init__("forge_unavailable", f"{cause}.", hint, cause=cause)


def decode(output: bytes, shape: type[_T]) -> _T:
    try:
        return msgspec.json.decode(output, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise unavailable(
            f"gh's answer is not what its manual promises ({inert(str(error))[:_MAX_REASON]})",
            "Check that `gh` on the PATH is GitHub's CLI, and upgrade it.",
        ) from None


def pr(root: str, command: str, *arguments: str, body: str = "") -> bytes:
    """The output of `gh pr COMMAND`, which gets `body` as its input."""
    environment = {k: v for k, v in os.environ.items() if k not in _WITHHELD}
    try:
        done = subprocess.run(
            ["gh", "pr", command, *arguments],
            input=body.encode(),
            capture_output=True,
            cwd=root,
            env=environment | _QUIET,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise unavailable(
            f"`gh pr {command}` gave no answer in {TIMEOUT:g} s",
            "Check the network and `gh auth status`, then try again.",
        ) from None
    except OSError as error:
        raise unavailable(
            f"gh could not be started ({error.strerror or error})",
            "Install GitHub's CLI (https://cli.github.com) and run `gh auth login`.",
        ) from None
    if done.returncode:
        raise Failed(command, done)
    return done.stdout
