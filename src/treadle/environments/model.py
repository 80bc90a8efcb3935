"""The input and the result of `prepare`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class EnvironmentRequest:
    """A fresh checkout to prepare, and the user's checkout whose environment it needs."""

    user_checkout: str
    """The real path of the user's main checkout."""
    aliases: Sequence[str]
    """The user's other worktrees, and other paths to `user_checkout`."""
    checkout: str
    """The checkout to prepare, which is a git repository of its own."""
    scratch: str
    """A private folder outside the checkout, writable in the sandbox and removed with it."""
    package_cache: str
    """Package caches that a project's runs share, writable in the sandbox."""
    install_cache: str
    """The folder of finished installs, read-only in the sandbox and used concurrently."""
    variables: Mapping[str, str]
    """The environment that the run's programs would get without any preparation."""
    files: Sequence[str]
    """The commit's tracked paths."""
    changed: Sequence[str]
    """The paths that the run's change edits; empty for the unchanged target."""
    may_overlay: bool
    """Whether the sandbox can mount overlays, so that no copy is needed."""
    has_setup: bool
    """Whether the user's `setup` runs afterwards."""
    execute: Callable[[Sequence[str], str, Mapping[str, str]], str | None]
    """A callback that runs (argv, cwd, env) sandboxed, without overlays. It returns any failure."""
    commands: Sequence[str] = ()
    """The shell commands of the setup and the checks, which may name the user's paths."""
    allow_writes: Callable[[str], None] = lambda _: None
    """A callback that lets `execute` write in another folder."""

    def checkout_path(self, *parts: str) -> str:
        """Join path parts to the checkout that is being prepared."""
        return os.path.normpath(os.path.join(self.checkout, *parts))

    def user_path(self, *parts: str) -> str:
        """Join path parts to the user's checkout."""
        return os.path.normpath(os.path.join(self.user_checkout, *parts))


@dataclass
class PreparedEnvironment:
    """The variables, mounts and commands for starting programs in a prepared checkout."""

    variables: dict[str, str] = field(default_factory=dict)
    """Additions and overrides. They are saved as JSON, so they hold no secrets."""
    overlays: list[tuple[list[str], str]] = field(default_factory=list)
    """Each overlay's lower folders, lowest first, and its mount point, which exists."""
    created: list[str] = field(default_factory=list)
    """The folders and files that were created inside the checkout, as git paths."""
    siblings: list[str] = field(default_factory=list)
    """Folders that were made beside the checkout, for path dependencies such as `../lib`."""
    unverified: str | None = None
    """Why the commit's dependencies could not be installed afresh, if that was required."""
    summary: list[str] = field(default_factory=list)
    """A line for each environment, for the run's log."""
    commands: dict[str, str] = field(default_factory=dict)
    """The rewritten form of each requested command that names the user's paths."""

    def rewritten_command(self, line: str) -> str:
        """Return one of the request's commands as it must be run in this checkout."""
        return self.commands.get(line, line)
