"""The policy on what a sandboxed program may read and write, for any sandbox."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from treadle.sandbox.host_state import StateFolder

Access = Literal["hidden", "read", "write", "state"]

_IN_HOME = (
    *(".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains"),
    *(".netrc", ".git-credentials", ".git-credential-cache", ".cache/git/credential"),
    *(".aws", ".azure", ".oci", ".kube", ".docker/config.json", ".docker/run", ".docker/desktop"),
    *(".terraform.d/credentials.tfrc.json", ".vault-token", ".pgpass", ".pg_service.conf"),
    *(".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"),
)
_IN_CONFIG = ("gh", "hub", "glab-cli", "tea", "git/credentials", "gcloud", "doctl", "op")
_IN_VARIABLES = (
    *("GNUPGHOME", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "NETRC", "PGPASSFILE", "KUBECONFIG"),
    *("AWS_SHARED_CREDENTIALS_FILE", "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG"),
    *("GOOGLE_APPLICATION_CREDENTIALS", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"),
)
_SOCKETS = (
    *("/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus", "/tmp/.X11-unix"),
    *("/run/systemd/private", "/run/user/{uid}", "/tmp/tmux-{uid}"),
)
"""Privileged sockets: each starts programs outside the sandbox, or gives out secrets."""


def user_home(environment: Mapping[str, str]) -> str:
    """Return the home folder of the user who has this environment."""
    return environment.get("HOME") or os.path.expanduser("~")


def credential_paths(environment: Mapping[str, str]) -> list[str]:
    """Return the paths of the user's ssh, cloud and forge credentials, and risky sockets."""
    home = user_home(environment)
    configs = {os.path.join(home, ".config"), environment.get("XDG_CONFIG_HOME", "")}
    from_variables = (environment.get(name, "") for name in _IN_VARIABLES)
    paths = [
        *(os.path.join(home, path) for path in _IN_HOME),
        *(os.path.join(folder, path) for folder in configs for path in _IN_CONFIG),
        *(path for value in from_variables for path in value.split(os.pathsep)),
        *(path.format(uid=getattr(os, "getuid", str)()) for path in _SOCKETS),
    ]
    return [path for path in paths if os.path.isabs(path)]


@dataclass(frozen=True)
class Policy:
    """The files that a sandboxed program may read and write.

    Everything is readable and nothing is writable, except as listed. The network is open.
    """

    hidden: Sequence[str] = ()
    readable: Sequence[str] = ()
    """Read-only, even inside a folder that is hidden or writable."""
    writable: Sequence[str] = ()
    state: Sequence[StateFolder] = ()
    overlays: Sequence[tuple[Sequence[str], str]] = ()
    """Folders, lowest first, and where to show them as one. Writes there are discarded."""

    def __add__(self, other: "Policy") -> "Policy":
        return Policy(**{name: [*own, *getattr(other, name)] for name, own in vars(self).items()})

    def paths(self, access: Access) -> list[str]:
        """Return the real paths whose rule gives exactly this access."""
        return [path for path, granted in self.rules() if granted == access]

    def rules(self) -> list[tuple[str, Access]]:
        """Return the access of each real path that exists, outermost first.

        A later rule overrides an earlier one.
        """
        logins = (os.path.join(each.path, name) for each in self.state for name in each.logins)
        login_paths = set(map(os.path.realpath, logins))
        hidden = (path for path in self.hidden if os.path.realpath(path) not in login_paths)
        listed: list[tuple[str, Access]] = [(path, "hidden") for path in hidden]
        for folder in self.state:
            listed.append((folder.path, "state"))
            listed += [(path, "write" if is_open else "read") for path, is_open in folder.entries()]
        listed += [(path, "read") for path in self.readable]
        listed += [(path, "write") for path in self.writable]
        real = {os.path.realpath(path): access for path, access in listed if os.path.exists(path)}
        return sorted(real.items(), key=lambda rule: rule[0].split(os.sep))
