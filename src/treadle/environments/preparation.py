"""The state of one call of `prepare`, which each ecosystem adds to."""

import os
import posixpath
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from treadle.environments import folders, paths
from treadle.environments.layers import Layer
from treadle.environments.model import Environment, Request
from treadle.environments.paths import PathMap
from treadle.environments.repository import Repository
from treadle.environments.store import Store

ROOT_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod")
_AUXILIARY = frozenset(
    {"test", "tests", "testing", "testdata", "__tests__", "e2e", "fixtures", "__fixtures__"}
    | {"doc", "docs", "example", "examples", "samples", "templates", "benchmarks"}
)
_LONGEST_REASON = 600


def is_auxiliary(path: str) -> bool:
    """Whether a path is, or is in, a hidden folder or one for tests, docs or examples."""
    return any(part in _AUXILIARY or part.startswith(".") for part in path.split("/"))


class Preparation:
    """A request and its result so far. Paths in the commit are git's, and its root is ""."""

    def __init__(self, request: Request) -> None:
        self.request, self.result = request, Environment()
        self.files, self.changed = frozenset(request.files), frozenset(request.changed)
        self.store = Store(request.store, request.scratch)
        self.repository = Repository(request)
        given = request.variables
        self.home = given.get("HOME") or given.get("USERPROFILE") or os.path.expanduser("~")
        own = (request.checkout, request.scratch, request.cache, request.store)
        self.moves = PathMap(
            dict.fromkeys([request.source, *request.aliases], request.checkout)
            | {folder: folder for folder in own}
        )
        """From the user's worktrees to the checkout. Treadle's own folders may lie in those."""
        self.environments: dict[str, str] = {}
        """The user's virtual environments that have been provided, and where the run has them."""
        self.has_outside_dependencies = False
        """Whether a manifest names a project outside the repository by a relative path."""

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        """Every folder of the commit, with the names of the files directly in it."""
        found: dict[str, list[str]] = {"": []}
        for path in self.request.files:
            folder, _, name = path.rpartition("/")
            parent = folder
            while parent not in found:
                found[parent] = []
                parent = posixpath.dirname(parent)
            found[folder].append(name)
        return found

    def holding(self, *names: str) -> list[str]:
        """The commit's folders that have a file with one of these names, outermost first."""
        wanted = set(names)
        return sorted(f for f, held in self.by_folder.items() if not wanted.isdisjoint(held))

    def is_tracked(self, path: str) -> bool:
        return path in self.files or path in self.by_folder

    def is_primary(self, folder: str) -> bool:
        """Whether a project deserves an install although the user never made one."""
        return not folder or (self.files.isdisjoint(ROOT_MANIFESTS) and not is_auxiliary(folder))

    def read(self, path: str) -> str:
        """A file of the commit; "" if it has none."""
        return folders.read(self.request.in_checkout(path)) if path in self.files else ""

    def read_users(self, path: str) -> str:
        """A file of the user's checkout, as it is now."""
        return folders.read(self.request.in_source(path))

    def is_replaced_since(self, path: str, time: float) -> bool:
        """Whether a file of the commit is not the one that the user has had since a time."""
        if folders.modified(self.request.in_source(path)) > time:
            return True
        return self.repository.blobs([path]) != self.repository.blobs([path], self.request.source)

    @property
    def variables(self) -> dict[str, str]:
        """The whole environment of the run's programs, so far."""
        return {**self.request.variables, **self.result.variables}

    def set(self, name: str, value: str) -> None:
        self.result.variables[name] = value

    def prepend(self, name: str, folder: str) -> None:
        """Put a folder first in a search path such as PATH."""
        rest = self.variables.get(name, "").split(os.pathsep)
        self.set(name, os.pathsep.join([folder, *(f for f in rest if f and f != folder)]))

    def which(self, program: str) -> str | None:
        """A program on the user's PATH, which works before any overlay is mounted."""
        return shutil.which(program, path=self.request.variables.get("PATH", os.defpath))

    @cached_property
    def python(self) -> str | None:
        """The Python on the user's PATH."""
        return self.which("python") or self.which("python3")

    def execute(
        self, command: Sequence[str], folder: str, extra: Mapping[str, str] | None = None
    ) -> str | None:
        """Run a command in a folder of the checkout. Returns its failure, if it fails."""
        variables = self.variables | dict(extra or {})
        return self.request.execute(command, self.request.in_checkout(folder), variables)

    def attempt(
        self, key: str, install: Callable[[], str | None], *, is_optional: bool
    ) -> str | None:
        """Run an install and return its failure. An optional one that just failed is not repeated.

        Offline, every checkout would otherwise wait for the installer to give up.
        """
        if is_optional and (failure := self.store.recent_failure(key)):
            return failure
        if failure := install():
            self.store.note_failure(key, failure)
        return failure

    def publish(self, key: str, origins: Mapping[str, str]) -> None:
        """Store an install for later checkouts, unless it holds code that no key covers."""
        if not self.has_outside_dependencies:
            self.store.publish(key, self.request.checkout, origins)

    def made(self, path: str) -> None:
        """Record a new file or folder, if it is inside the checkout."""
        inside = paths.relative(path, self.request.checkout)
        if inside and inside not in self.result.created:
            self.result.created.append(inside)

    def offer(self, layer: Layer, *, must_copy: bool = False) -> None:
        """Make a layer appear at its target. `must_copy` is for one that `execute` will use."""
        request = self.request
        self.made(layer.target)
        if layer.lower != layer.target:
            folders.remove(layer.target)
            # An overlay lasts for one program, and what a setup installs must reach the checks.
            may_overlay = request.may_overlay and not request.has_setup and not must_copy
            if may_overlay and (lowers := layer.overlay(request.scratch)):
                self.result.overlays.append((lowers, layer.target))
                return
        layer.copy()

    def report(self, subject: str, outcome: str) -> None:
        self.result.summary.append(f"{subject}: {outcome}")

    def report_failure(
        self,
        subject: str,
        failure: str,
        *,
        blocks_merge: bool,
        what: str = "could not be installed afresh",
    ) -> None:
        """Record that an install failed, in the installer's last words."""
        outcome = f"{what}: {' '.join(failure.split())[-_LONGEST_REASON:].rstrip('.')}"
        self.report(subject, outcome)
        if blocks_merge and self.result.unverified is None:
            self.result.unverified = (
                f"The change edits what is installed for {subject}, which {outcome}."
            )
