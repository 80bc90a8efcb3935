"""A policy as the arguments of `sandbox-exec`, the sandbox on macOS."""

import os
from collections.abc import Iterator

from treadle.sandbox.policy import Access, Policy

PROGRAM = NAME = "sandbox-exec"

_START = (
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
)


def _rule(access: Access, place: str) -> Iterator[str]:
    """Metadata stays readable, so that a path through a hidden folder can be resolved."""
    reading = "deny" if access == "hidden" else "allow"
    writing = "allow" if access in ("write", "state") else "deny"
    yield f"({reading} file-read-data {place})"
    yield f"({reading} network-outbound (remote unix-socket {place}))"
    yield f"({writing} file-write* {place})"


def arguments(policy: Policy) -> list[str]:
    """Paths are parameters, so none needs quoting.

    It cannot mount, so a state folder's new entries are kept. Hosts keep their logins in the
    keychain, which has access rules of its own.
    """
    rules = [rule for rule in policy.rules() if os.path.basename(rule[0]) != "Keychains"]
    profile, words = list(_START), []
    for number, (path, access) in enumerate(rules):
        words += ["-D", f"PATH{number}={path}"]
        profile += _rule(access, f'(subpath (param "PATH{number}"))')
    return [*words, "-p", "\n".join(profile)]
