"""Find this machine's sandbox, which counts only once a test start has worked."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from treadle.sandbox import bubblewrap, seatbelt
from treadle.sandbox.policy import Policy
from treadle.util import files

_TIMEOUT = 30
_WRITE_TO_BOTH = ("/bin/sh", "-c", '(: > "$1/file"); (: > "$2/file") 2>&-; :', "sh")
_INSTALL_HINT = "Install the package bubblewrap, as with `sudo apt install bubblewrap`."
_NAMESPACES_HINT = (
    "Allow it to make user namespaces: on Ubuntu 24.04 with an AppArmor profile for bwrap, and in "
    "a container with `--security-opt seccomp=unconfined --security-opt systempaths=unconfined`."
)


@dataclass(frozen=True)
class NoSandbox:
    """The reason that no sandbox is usable, with a hint on how to get one."""

    cause: str
    hint: str


@dataclass(frozen=True)
class Sandbox:
    """A sandbox program on this machine."""

    name: str
    program: str
    _arguments: Callable[[Policy], list[str]]

    def prefix(self, policy: Policy) -> list[str]:
        """Return the arguments to put before a command to run it under this policy."""
        return [self.program, *self._arguments(policy)]

    def _probe(self, prefix: Callable[[Policy, str], Sequence[str]]) -> str | None:
        """Try one write inside the sandbox and one outside, and return what went wrong.

        `prefix` also gets an empty folder to use.
        """
        with files.temporary_folder() as folder:
            inside, outside, spare = (tempfile.mkdtemp(dir=folder) for _ in range(3))
            command = [*prefix(Policy(writable=[inside]), spare), *_WRITE_TO_BOTH, inside, outside]
            try:
                result = subprocess.run(
                    command, input=b"", capture_output=True, cwd=folder, env={}, timeout=_TIMEOUT
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return str(getattr(error, "strerror", "it did not answer"))
            if not os.listdir(inside):
                return " ".join(result.stderr.decode(errors="replace").split()) or "it ran nothing"
            return "it allowed a write outside" if os.listdir(outside) else None

    def find_problem(self) -> str | None:
        """Return why the sandbox does not work here, if it does not."""
        return self._probe(lambda policy, _: self.prefix(policy))

    @cached_property
    def has_overlays(self) -> bool:
        """Whether overlay mounts work, which needs bubblewrap 0.10 and Linux 5.11."""

        def with_overlay(policy: Policy, spare: str) -> list[str]:
            return self.prefix(replace(policy, overlays=[([spare], spare)]))

        return self.name == bubblewrap.NAME and self._probe(with_overlay) is None

    @cached_property
    def can_nest(self) -> bool:
        """Whether a host's own sandbox starts inside it. On macOS none does."""

        def nested(policy: Policy, _: str) -> list[str]:
            writable = ("--bind", *policy.writable, *policy.writable)
            inner = (self.program, *bubblewrap.NESTED_ARGUMENTS, *writable, "--")
            return [*self.prefix(policy), *inner]

        return self.name == bubblewrap.NAME and self._probe(nested) is None


@cache
def _verify(sandbox: Sandbox) -> Sandbox | NoSandbox:
    if problem := sandbox.find_problem():
        hint = (
            _NAMESPACES_HINT
            if sandbox.name == bubblewrap.NAME
            else "Run Treadle outside any sandbox."
        )
        return NoSandbox(f"{sandbox.name} does not start here ({problem[:300].rstrip('.')})", hint)
    return sandbox


def find() -> Sandbox | NoSandbox:
    """Return this machine's sandbox, or why it has none. Each program is tested once."""
    backend = {"linux": bubblewrap, "darwin": seatbelt}.get(sys.platform)
    if backend is None:
        return NoSandbox("this system has none", "Use Linux, WSL 2 or macOS.")
    if program := shutil.which(backend.PROGRAM):
        return _verify(Sandbox(backend.NAME, os.path.abspath(program), backend.arguments))
    hint = _INSTALL_HINT if backend is bubblewrap else "Put /usr/bin on the PATH."
    return NoSandbox(f"{backend.NAME} is not installed", hint)
