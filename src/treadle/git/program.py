"""Running git within a time limit, and reading its answer or its reason for failing."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping, Sequence

from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import LOCATION_VARIABLES
from treadle.text import inert, storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

_LONGEST_REASON = 450
_QUIET = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")
_HINTS = {
    "No space left": "Free some disk space, and try again.",
    "failed to sign": "See that `git commit -S` works without asking, as with an unlocked agent.",
}
_TRUST = re.compile(rb"git config --global --add safe\.directory .+")
"""What git advises, in any language, for a repository that another user owns."""


class TooSlow(Unavailable):
    """Git was stopped, and might have answered with more time."""


def _reason(verb: str, done: subprocess.CompletedProcess[bytes]) -> str:
    """All that git, its hooks and the server said, on one line and without credentials."""
    from treadle.privacy.credentials import mask

    of_hook = done.stdout if verb == "push" else b""
    lines = (of_hook + done.stderr)[-20_000:].decode(errors="replace").splitlines()
    said = (line for line in lines if not line.startswith(("hint:", "To ")))
    text = inert(mask(" ".join(" ".join(said).split()))).rstrip(".")
    if len(text) > _LONGEST_REASON:
        text = f"{text[: _LONGEST_REASON // 2]} … {text[-_LONGEST_REASON // 2 :]}"
    return text or f"it exited with status {done.returncode}"


def _distrusted(root: str, command: str) -> Unavailable:
    hint = f"If you trust its owner, run `{command}`"
    return Unavailable(
        "git_failed",
        f"Git refuses to use {root}, because another user owns it (dubious ownership).",
        f"{hint}.",
        cause=f"git refuses a repository that another user owns. {hint}",
    )


def output(
    root: str,
    *arguments: str,
    timeout: float = 30,
    own_index: bool = False,
    options: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    stdin: bytes | IO[bytes] = b"",
    stdout: IO[bytes] | None = None,
    may_say_no: bool = False,
    shielded: bool = False,
    launcher: Sequence[str] | None = None,
) -> bytes:
    """Git's output. With `own_index`, keep the variables through which git directs its hooks.

    `options` are git's own, not the command's. With `may_say_no`, status 1 is an answer too.
    A `shielded` git has no terminal, so Ctrl-C cannot stop it half-way. Output that may be large
    can go to the file `stdout`.

    In a run's checkout, git uses the clone's record of that worktree, since the run may have put
    any command in its own `.git`. Only a call with a `launcher`, which is the sandbox's words or
    an empty list, uses that `.git`.
    """
    environment = {k: v for k, v in os.environ.items() if own_index or k not in LOCATION_VARIABLES}
    root = os.path.normpath(root)  # a slash at its end would hide that it is a run's
    if launcher is None and not own_index and (git_dir := layout.registered_git_dir(root)):
        options = ["--git-dir", git_dir, "--work-tree", root, *options]
    kind, hint = Unavailable, "Put that right, and try again."
    try:
        if timeout <= 0:
            raise subprocess.TimeoutExpired("git", 0)
        done = subprocess.run(
            [*(launcher or ()), "git", "-C", root, *_QUIET, *options, *arguments],
            input=stdin if isinstance(stdin, bytes) else None,
            stdin=None if isinstance(stdin, bytes) else stdin,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**environment, **(variables or {})},
            timeout=timeout,
            start_new_session=shielded,
            restore_signals=False,  # or SIGXFSZ would kill git at a size limit, and leave its locks
        )
    except subprocess.TimeoutExpired:
        kind, cause, hint = TooSlow, "it took too long", "Try again."
    except FileNotFoundError as error:
        cause, hint = f"{error.filename} is not on the PATH", "Install it."
    except OSError as error:
        cause = str(error)
    else:
        if done.returncode in (0, may_say_no):
            return done.stdout or b""
        cause = _reason(arguments[0], done)
        hint = next((_HINTS[sign] for sign in _HINTS if sign in cause), hint)
        if command := _TRUST.search(done.stderr):
            raise _distrusted(root, inert(command[0].decode(errors="replace").strip()))
    raise kind(
        "git_failed",
        f"`git {arguments[0]}` failed in {root}: {cause}.",
        hint,
        cause=storable(f"git {arguments[0]} failed: {cause}"),
    )


def fields(output: bytes) -> list[str]:
    """The parts of what git prints with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]
