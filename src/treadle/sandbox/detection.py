"""Finding this machine's sandbox. It counts only after a real start has shown that it works."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from treadle import files
from treadle.sandbox import bubblewrap, seatbelt
from treadle.sandbox.policy import Policy

_TIMEOUT = 30
_WRITE_TO_BOTH = ("/bin/sh", "-c", '(: > "$1/file"); (: > "$2/file") 2>&-; :', "sh")
_INSTALL = "Install the package bubblewrap, as with `sudo apt install bubblewrap`."
_ALLOW = (
    "Allow it to make user namespaces: on Ubuntu 24.04 with an AppArmor profile for bwrap, and in "
    "a container with `--security-opt seccomp=unconfined --security-opt systempaths=unconfined`."
)


@dataclass(frozen=True)
class NoSandbox:
    cause: str
    hint: str


@dataclass(frozen=True)
class Sandbox:
    name: str
    program: str
    _arguments: Callable[[Policy], list[str]]

    def prefix(self, policy: Policy) -> list[str]:
        """The words to put before a command."""
        return [self.program, *self._arguments(policy)]

    def _fault(self, prefix: Callable[[Policy, str], Sequence[str]]) -> str | None:
        """Try one write inside and one outside. `prefix` also gets an empty folder to use."""
        with files.temporary_folder() as folder:
            inside, outside, spare = (tempfile.mkdtemp(dir=folder) for _ in range(3))
            command = [*prefix(Policy(writable=[inside]), spare), *_WRITE_TO_BOTH, inside, outside]
            try:
                done = subprocess.run(
                    command, input=b"", capture_output=True, cwd=folder, env={}, timeout=_TIMEOUT
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return str(getattr(error, "strerror", "it did not answer"))
            if not os.listdir(inside):
                return " ".join(done.stderr.decode(errors="replace").split()) or "it ran nothing"
            return "it allowed a write outside" if os.listdir(outside) else None

    def fault(self) -> str | None:
        """Why it does not work here, if it does not."""
        return self._fault(lambda policy, _: self.prefix(policy))

    @cached_property
    def has_overlays(self) -> bool:
        """It takes bubblewrap 0.10 and Linux 5.11."""

        def with_overlay(policy: Policy, spare: str) -> list[str]:
            return self.prefix(replace(policy, overlays=[([spare], spare)]))

        return self.name == bubblewrap.NAME and self._fault(with_overlay) is None

    @cached_property
    def can_nest(self) -> bool:
        """Whether a host's own sandbox starts inside it. On macOS none does."""

        def nested(policy: Policy, _: str) -> list[str]:
            writable = ("--bind", *policy.writable, *policy.writable)
            return [*self.prefix(policy), self.program, *bubblewrap.NESTED, *writable, "--"]

        return self.name == bubblewrap.NAME and self._fault(nested) is None


@cache
def _tried(sandbox: Sandbox) -> Sandbox | NoSandbox:
    if fault := sandbox.fault():
        hint = _ALLOW if sandbox.name == bubblewrap.NAME else "Run Treadle outside any sandbox."
        return NoSandbox(f"{sandbox.name} does not start here ({fault[:300].rstrip('.')})", hint)
    return sandbox


def find() -> Sandbox | NoSandbox:
    """This machine's sandbox, or why it has none. A process tries each program once."""
    kind = {"linux": bubblewrap, "darwin": seatbelt}.get(sys.platform)
    if kind is None:
        return NoSandbox("this system has none", "Use Linux, WSL 2 or macOS.")
    if program := shutil.which(kind.PROGRAM):
        return _tried(Sandbox(kind.NAME, os.path.abspath(program), kind.arguments))
    hint = _INSTALL if kind is bubblewrap else "Put /usr/bin on the PATH."
    return NoSandbox(f"{kind.NAME} is not installed", hint)
