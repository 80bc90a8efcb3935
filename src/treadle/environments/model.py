"""What `prepare` is given, and what it returns."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Request:
    """A fresh checkout, and the user's checkout whose environment it is to have."""

    source: str
    """The real path of the user's main checkout."""
    aliases: Sequence[str]
    """The user's other worktrees, and other spellings of `source`."""
    checkout: str
    """The checkout to prepare, which is a git repository of its own."""
    scratch: str
    """A private folder outside the checkout, writable in the sandbox and removed with it."""
    cache: str
    """Package caches that a project's runs share, writable in the sandbox."""
    store: str
    """Finished environments, read-only in the sandbox. Many threads and processes use it."""
    variables: Mapping[str, str]
    """What the run's programs would get otherwise."""
    files: Sequence[str]
    """The commit's tracked paths."""
    changed: Sequence[str]
    """The paths that the run's change edits; none for the bare target."""
    may_overlay: bool
    """Whether the sandbox can mount overlays, so that no copy is needed."""
    has_setup: bool
    """Whether the user's `setup` runs afterwards."""
    execute: Callable[[Sequence[str], str, Mapping[str, str]], str | None]
    """Runs (argv, cwd, environment) sandboxed, without overlays. Returns the failure, or None."""
    commands: Sequence[str] = ()
    """The shell commands of the setup and the checks, which may name the user's paths."""
    allow_writes: Callable[[str], None] = lambda _: None
    """Lets `execute` write in a further folder."""

    def in_checkout(self, *parts: str) -> str:
        return os.path.normpath(os.path.join(self.checkout, *parts))

    def in_source(self, *parts: str) -> str:
        return os.path.normpath(os.path.join(self.source, *parts))


@dataclass
class Environment:
    """How to start programs in a prepared checkout."""

    variables: dict[str, str] = field(default_factory=dict)
    """Additions and overrides. They are saved as JSON, so they hold no secrets."""
    overlays: list[tuple[list[str], str]] = field(default_factory=list)
    """Lower folders, lowest first, and the mount point, which exists."""
    created: list[str] = field(default_factory=list)
    """Folders and files that were made inside the checkout, as git spells paths."""
    siblings: list[str] = field(default_factory=list)
    """Folders that were made beside the checkout, for path dependencies such as `../lib`."""
    unverified: str | None = None
    """Why the commit's dependencies could not be installed afresh, if they had to be."""
    summary: list[str] = field(default_factory=list)
    """A line for each environment, for the run's log."""
    commands: dict[str, str] = field(default_factory=dict)
    """Those of the request that name the user's paths, each as it is to be run here."""

    def command(self, line: str) -> str:
        """One of the request's commands, as it is to be run here."""
        return self.commands.get(line, line)
