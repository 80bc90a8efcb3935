"""Translate a policy into the arguments of `sandbox-exec`, the sandbox on macOS."""

import os
from collections.abc import Iterator

from treadle.sandbox.policy import Access, Policy

PROGRAM = NAME = "sandbox-exec"

_PROFILE_HEADER = (
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
)


def _rule(access: Access, path_filter: str) -> Iterator[str]:
    """Yield the profile's lines for one path.

    Metadata stays readable, so that a path through a hidden folder can be resolved.
    """
    reading = "deny" if access == "hidden" else "allow"
    writing = "allow" if access in ("write", "state") else "deny"
    yield f"({reading} file-read-data {path_filter})"
    yield f"({reading} network-outbound (remote unix-socket {path_filter}))"
    yield f"({writing} file-write* {path_filter})"


def arguments(policy: Policy) -> list[str]:
    """Return the arguments of `sandbox-exec` for a policy.

    Paths are parameters, so none needs quoting. It cannot mount, so a state folder's new entries
    are kept. Hosts keep their logins in the keychain, which has access rules of its own.
    """
    rules = [rule for rule in policy.rules() if os.path.basename(rule[0]) != "Keychains"]
    profile, words = list(_PROFILE_HEADER), []
    for number, (path, access) in enumerate(rules):
        words += ["-D", f"PATH{number}={path}"]
        profile += _rule(access, f'(subpath (param "PATH{number}"))')
    return [*words, "-p", "\n".join(profile)]
