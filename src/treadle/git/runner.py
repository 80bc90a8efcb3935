"""Run git with a timeout, and turn its failures into errors."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping, Sequence

from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import LOCATION_VARIABLES
from treadle.util.text import escape_controls, escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

_MAX_REASON_LENGTH = 450
_BASE_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")
_HINTS = {
    "No space left": "Free some disk space, and try again.",
    "failed to sign": "See that `git commit -S` works without asking, as with an unlocked agent.",
}
_SAFE_DIRECTORY_ADVICE = re.compile(rb"git config --global --add safe\.directory .+")
"""The command that git suggests, in any language, for another user's repository."""


class GitTimeout(Unavailable):
    """Git was stopped at its timeout, and might have succeeded with more time."""


def _failure_reason(verb: str, result: subprocess.CompletedProcess[bytes]) -> str:
    """Return the messages of git, its hooks and the server on one line, credentials masked."""
    from treadle.privacy.credentials import mask

    hook_output = result.stdout if verb == "push" else b""
    lines = (hook_output + result.stderr)[-20_000:].decode(errors="replace").splitlines()
    messages = (line for line in lines if not line.startswith(("hint:", "To ")))
    text = escape_controls(mask(" ".join(" ".join(messages).split()))).rstrip(".")
    if len(text) > _MAX_REASON_LENGTH:
        text = f"{text[: _MAX_REASON_LENGTH // 2]} … {text[-_MAX_REASON_LENGTH // 2 :]}"
    return text or f"it exited with status {result.returncode}"


def _dubious_ownership_error(root: str, command: str) -> Unavailable:
    hint = f"If you trust its owner, run `{command}`"
    return Unavailable(
        "git_failed",
        f"Git refuses to use {root}, because another user owns it (dubious ownership).",
        f"{hint}.",
        cause=f"git refuses a repository that another user owns. {hint}",
    )


def run_git(
    root: str,
    *arguments: str,
    timeout: float = 30,
    inherit_location: bool = False,
    options: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    stdin: bytes | IO[bytes] = b"",
    stdout: IO[bytes] | None = None,
    allow_exit_1: bool = False,
    new_session: bool = False,
    launcher: Sequence[str] | None = None,
) -> bytes:
    """Run git and return its standard output, or raise `Unavailable`.

    `options` are git's own, not the subcommand's. With `inherit_location`, the variables that git
    sets for its hooks are kept. With `allow_exit_1`, status 1 is not a failure. A git in a
    `new_session` has no terminal, so Ctrl-C cannot stop it half-way. Output that may be large can
    go to the file `stdout`.

    In a run's checkout, git uses the clone's record of that worktree, since the run may have put
    any command in its own `.git`. Only a call with a `launcher`, which is the sandbox's command
    prefix or an empty list, uses that `.git`.
    """
    environment = {
        k: v for k, v in os.environ.items() if inherit_location or k not in LOCATION_VARIABLES
    }
    root = os.path.normpath(root)  # a trailing slash would hide that it is a run's checkout
    if launcher is None and not inherit_location and (git_dir := layout.registered_git_dir(root)):
        options = ["--git-dir", git_dir, "--work-tree", root, *options]
    error_class, hint = Unavailable, "Fix that, and try again."
    try:
        if timeout <= 0:
            raise subprocess.TimeoutExpired("git", 0)
        result = subprocess.run(
            [*(launcher or ()), "git", "-C", root, *_BASE_OPTIONS, *options, *arguments],
            input=stdin if isinstance(stdin, bytes) else None,
            stdin=None if isinstance(stdin, bytes) else stdin,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**environment, **(variables or {})},
            timeout=timeout,
            start_new_session=new_session,
            restore_signals=False,  # or SIGXFSZ would kill git at a size limit, and leave its locks
        )
    except subprocess.TimeoutExpired:
        error_class, cause, hint = GitTimeout, "it took too long", "Try again."
    except FileNotFoundError as error:
        cause, hint = f"{error.filename} is not on the PATH", "Install it."
    except OSError as error:
        cause = str(error)
    else:
        if result.returncode in (0, allow_exit_1):
            return result.stdout or b""
        cause = _failure_reason(arguments[0], result)
        hint = next((_HINTS[symptom] for symptom in _HINTS if symptom in cause), hint)
        if command := _SAFE_DIRECTORY_ADVICE.search(result.stderr):
            raise _dubious_ownership_error(
                root, escape_controls(command[0].decode(errors="replace").strip())
            )
    raise error_class(
        "git_failed",
        f"`git {arguments[0]}` failed in {root}: {cause}.",
        hint,
        cause=escape_surrogates(f"git {arguments[0]} failed: {cause}"),
    )


def split_nul(output: bytes) -> list[str]:
    """Split the output of a git command that was run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]
