"""What a sandboxed program may read and write, whichever sandbox enforces it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Literal

Access = Literal["hidden", "read", "write", "temporary"]
"""A `temporary` folder starts empty, and what is written to it is discarded."""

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
"""Each starts programs outside the sandbox, or hands out secrets."""


def credentials(environment: Mapping[str, str]) -> list[str]:
    """The paths of the user's ssh, cloud and forge credentials, and of privileged sockets."""
    home = environment.get("HOME") or os.path.expanduser("~")
    configs = {os.path.join(home, ".config"), environment.get("XDG_CONFIG_HOME", "")}
    named = (environment.get(name, "") for name in _IN_VARIABLES)
    paths = [
        *(os.path.join(home, path) for path in _IN_HOME),
        *(os.path.join(folder, path) for folder in configs for path in _IN_CONFIG),
        *(path for value in named for path in value.split(os.pathsep)),
        *(path.format(uid=getattr(os, "getuid", str)()) for path in _SOCKETS),
    ]
    return [path for path in paths if os.path.isabs(path)]


@dataclass(frozen=True)
class StateFolder:
    """A folder in which a program keeps its settings beside files that it must write.

    Whatever it holds is read-only unless it is named here, and new entries are discarded.
    """

    path: str
    kept: Sequence[str] = ()
    """The entries to write through to, such as a login. A folder's name ends in `/`."""
    discarded: Sequence[str] = ()
    """Patterns of the entries that the program gets afresh, such as locks and logs."""

    def create(self) -> None:
        for name in ("", *self.kept):
            os.makedirs(os.path.dirname(os.path.join(self.path, name)), 0o700, exist_ok=True)

    def entries(self) -> Iterator[tuple[str, Access]]:
        """Each entry that the program finds there, with its access."""
        kept = {name.rstrip("/") for name in self.kept}
        for name in sorted(os.listdir(self.path)):
            if not any(fnmatch(name, pattern) for pattern in self.discarded):
                path = os.path.join(os.path.realpath(self.path), name)
                yield path, "write" if name in kept else "read"


@dataclass(frozen=True)
class Policy:
    """Everything is readable and nothing is writable, except as listed. The network is open."""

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
        return [path for path, its in self.rules() if its == access]

    def rules(self) -> list[tuple[str, Access]]:
        """The real paths that exist, outermost first, so that a later rule overrides."""
        listed: list[tuple[str, Access]] = [(path, "hidden") for path in self.hidden]
        for folder in self.state:
            listed += [(folder.path, "temporary"), *folder.entries()]
        listed += [(path, "read") for path in self.readable]
        listed += [(path, "write") for path in self.writable]
        real = {os.path.realpath(path): access for path, access in listed if os.path.exists(path)}
        return sorted(real.items(), key=lambda rule: rule[0].split(os.sep))
