"""Work out which host and repository a checkout's `origin` refers to."""

import os
import re
import shlex
import subprocess
from contextlib import suppress
from typing import NamedTuple

from treadle.git import runner
from treadle.git.layout import normalise_remote

_SSH_TIMEOUT = 10
_SSH_HOST = re.compile(r"(?:(?:git\+)?ssh://|(?!.*://))(?:[^@/]*@)?(\w[\w.-]*)[:/]", re.I)


class RepositoryAddress(NamedTuple):
    """A repository's host, owner and name."""

    host: str
    owner: str
    name: str

    def is_github(self) -> bool:
        """Return whether the host is GitHub, is named like a GitHub server, or is `GH_HOST`."""
        is_named = self.host.startswith("github.") or self.host.endswith(".ghe.com")
        return is_named or self.host == os.environ.get("GH_HOST", "").lower()


def _ssh_config_option(root: str | None) -> list[str]:
    """Return the `-F` option of git's ssh command, if that names another config file."""
    command = os.environ.get("GIT_SSH_COMMAND", "")
    if root and not command:
        command = os.fsdecode(runner.run_git(root, "config", "core.sshCommand", allow_exit_1=True))
    with suppress(ValueError):
        for path in re.findall(r"(?:^|\0)-F\0?([^\0]+)", "\0".join(shlex.split(command))):
            return ["-F", os.path.join(root or "", os.path.expanduser(os.path.expandvars(path)))]
    return []


def _ssh_hostname(alias: str, root: str | None) -> str | None:
    """Ask ssh which host an alias connects to. This only reads its configuration."""
    try:
        result = subprocess.run(
            ["ssh", "-G", *_ssh_config_option(root), alias],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SSH_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(?m)^hostname ([\w.-]+)", result.stdout)
    return found[1].decode().lower() if found else None


def _api_host(host: str) -> str:
    # By convention github.com-NAME is an alias, even where only `core.sshCommand` defines it.
    return re.sub(r"\A(ssh\.|www\.)?github\.com([-_][^.]+)?\Z", "github.com", host)


def from_url(url: str, root: str | None = None) -> RepositoryAddress | None:
    """Parse a remote's URL, resolving an SSH alias. None unless its path is `owner/name`."""
    remote = normalise_remote(url)
    host, *path = remote.split("/")
    if os.path.isabs(remote) or len(path) != 2:
        return None
    literal = RepositoryAddress(_api_host(host), *path)
    alias = _SSH_HOST.match(url)  # not the normalised host, as ssh is case-sensitive
    if literal.host == "github.com" or not alias or not (real := _ssh_hostname(alias[1], root)):
        return literal
    resolved = RepositoryAddress(_api_host(real), *path)
    # A server's own name may lead ssh to a gateway or an address that serves no API.
    return resolved if resolved.is_github() or "." not in host else literal


def from_checkout(root: str) -> RepositoryAddress | None:
    """Return the address of `origin`, as written or else as `url.*.insteadOf` rewrites it."""
    query = ["config", "--null", "--get-all", "remote.origin.url"]
    urls = runner.split_nul(runner.run_git(root, *query, allow_exit_1=True))
    if not urls:
        return None
    literal = from_url(urls[0], root)
    if literal and literal.is_github():
        return literal
    rewritten = os.fsdecode(runner.run_git(root, "ls-remote", "--get-url", "origin")).strip()
    return (from_url(rewritten, root) if rewritten != urls[0] else None) or literal
