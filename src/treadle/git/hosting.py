"""Which host and repository a checkout's `origin` stands for."""

import os
import re
import shlex
import subprocess
from contextlib import suppress
from typing import NamedTuple

from treadle.git import program
from treadle.git.layout import normalise_remote

_SSH_TIMEOUT = 10
_SSH_HOST = re.compile(r"(?:(?:git\+)?ssh://|(?!.*://))(?:[^@/]*@)?(\w[\w.-]*)[:/]", re.I)


class Address(NamedTuple):
    host: str
    owner: str
    name: str

    def is_github(self) -> bool:
        """Whether the host is GitHub, is named like one of its servers, or is gh's `GH_HOST`."""
        is_named = self.host.startswith("github.") or self.host.endswith(".ghe.com")
        return is_named or self.host == os.environ.get("GH_HOST", "").lower()


def _ssh_settings(root: str | None) -> list[str]:
    """The option by which git's own ssh command names another file of settings, if it does."""
    command = os.environ.get("GIT_SSH_COMMAND", "")
    if root and not command:
        command = os.fsdecode(program.output(root, "config", "core.sshCommand", may_say_no=True))
    with suppress(ValueError):
        for path in re.findall(r"(?:^|\0)-F\0?([^\0]+)", "\0".join(shlex.split(command))):
            return ["-F", os.path.join(root or "", os.path.expanduser(os.path.expandvars(path)))]
    return []


def _ssh_hostname(alias: str, root: str | None) -> str | None:
    """Ask ssh which host it would connect to. It only reads its configuration."""
    try:
        done = subprocess.run(
            ["ssh", "-G", *_ssh_settings(root), alias],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SSH_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(?m)^hostname ([\w.-]+)", done.stdout)
    return found[1].decode().lower() if found else None


def _api_host(host: str) -> str:
    # By convention github.com-NAME is an alias, also where only `core.sshCommand` defines it.
    return re.sub(r"\A(ssh\.|www\.)?github\.com([-_][^.]+)?\Z", "github.com", host)


def of_url(url: str, root: str | None = None) -> Address | None:
    """Parse a remote's URL, resolving an SSH alias. None unless it is a host's `owner/name`."""
    remote = normalise_remote(url)
    host, *path = remote.split("/")
    if os.path.isabs(remote) or len(path) != 2:
        return None
    written = Address(_api_host(host), *path)
    alias = _SSH_HOST.match(url)  # ssh tells cases apart, so not the normalised host
    if written.host == "github.com" or not alias or not (real := _ssh_hostname(alias[1], root)):
        return written
    resolved = Address(_api_host(real), *path)
    # A server's own name may lead ssh to a gateway or an address that serves no API.
    return resolved if resolved.is_github() or "." not in host else written


def of_origin(root: str) -> Address | None:
    """The address of `origin`, as it is written or else as `url.*.insteadOf` rewrites it."""
    query = ["config", "--null", "--get-all", "remote.origin.url"]
    urls = program.fields(program.output(root, *query, may_say_no=True))
    if not urls:
        return None
    written = of_url(urls[0], root)
    if written and written.is_github():
        return written
    rewritten = os.fsdecode(program.output(root, "ls-remote", "--get-url", "origin")).strip()
    return (of_url(rewritten, root) if rewritten != urls[0] else None) or written
