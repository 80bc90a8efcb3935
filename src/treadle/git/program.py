"""Running git within a time limit, and reading its answer or its reason for failing."""

import os
import subprocess
from collections.abc import Mapping, Sequence

from treadle.errors import Unavailable
from treadle.git.layout import LOCATION_VARIABLES
from treadle.text import storable


class TooSlow(Unavailable):
    """Git was stopped, and might have answered with more time."""


def output(
    root: str,
    *arguments: str,
    timeout: float = 30,
    own_index: bool = False,
    options: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    may_say_no: bool = False,
    shielded: bool = False,
) -> bytes:
    """Git's output. With `own_index`, keep the variables through which git directs its hooks.

    `options` are git's own, not the command's. With `may_say_no`, status 1 is an answer too.
    A `shielded` git has no terminal, so Ctrl-C cannot stop it half-way.
    """
    environment = {k: v for k, v in os.environ.items() if own_index or k not in LOCATION_VARIABLES}
    quiet = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"]
    kind = Unavailable
    try:
        if timeout <= 0:
            raise subprocess.TimeoutExpired("git", 0)
        done = subprocess.run(
            ["git", "-C", root, *quiet, *options, *arguments],
            input=stdin,
            capture_output=True,
            env={**environment, **(variables or {})},
            timeout=timeout,
            start_new_session=shielded,
        )
    except subprocess.TimeoutExpired:
        kind, cause = TooSlow, "it took too long"
    except OSError as error:
        cause = str(error)
    else:
        if done.returncode in (0, may_say_no):
            return done.stdout
        said = done.stderr.decode(errors="replace").strip().split("\n")
        cause = next(
            (line for line in said if line.startswith(("fatal:", "error:", " ! "))), said[0]
        )
    raise kind(
        "git_failed",
        f"`git {arguments[0]}` failed in {root}: {cause}.",
        "Check that git is installed and works in that folder.",
        cause=storable(f"git {arguments[0]} failed: {cause}"),
    )


def fields(output: bytes) -> list[str]:
    """The parts of what git prints with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]
