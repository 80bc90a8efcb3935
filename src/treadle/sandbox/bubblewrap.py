"""Translate a policy into the arguments of bubblewrap, the sandbox on Linux."""

import os

from treadle.sandbox.policy import Access, Policy

PROGRAM = "bwrap"
NAME = "bubblewrap"
NESTED_ARGUMENTS = ("--unshare-user", "--unshare-pid", "--unshare-net", "--ro-bind", "/", "/")
"""The arguments that the hosts' own sandboxes give bubblewrap."""


def _mount(path: str, access: Access) -> list[str]:
    if access == "read":
        return ["--ro-bind-try", path, path]
    if access == "write":
        return ["--dev-bind-try" if path.startswith("/dev/") else "--bind-try", path, path]
    return ["--tmpfs", path] if os.path.isdir(path) else ["--dev-bind", os.devnull, path]


def arguments(policy: Policy) -> list[str]:
    """Return bubblewrap's arguments for a policy.

    `--die-with-parent` is left out: it would kill the command before it could act on SIGTERM.
    """
    words = ["--unshare-user", "--unshare-pid", "--cap-drop", "ALL"]
    # Without this, root could not start a host's own sandbox inside.
    words += ["--cap-add", "CAP_SETFCAP"] if os.getuid() == 0 else []
    words += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    rules = policy.rules()
    substitutes = {os.path.realpath(folder.path): folder.substitute for folder in policy.state}
    for path, access in rules:
        words += ["--bind", substitutes[path], path] if access == "state" else _mount(path, access)
    for folder in (f for f in policy.state if (os.path.realpath(f.path), "state") in rules):
        for path, _ in folder.entries():
            words += ["--symlink", os.readlink(path), path] if os.path.islink(path) else []
    for layers, mount_point in policy.overlays:
        words += [word for layer in layers for word in ("--overlay-src", layer)]
        words += ["--tmp-overlay", mount_point]
    for path, access in rules:
        words += ["--remount-ro", path] if access == "hidden" and os.path.isdir(path) else []
    return [*words, "--"]
