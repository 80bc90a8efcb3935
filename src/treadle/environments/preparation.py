"""The state of one call of `prepare`, which each ecosystem adds to."""

import os
import posixpath
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from treadle.environments import filesystem, path_mapping
from treadle.environments.git_queries import GitQueries
from treadle.environments.install_cache import InstallCache
from treadle.environments.layers import Layer
from treadle.environments.model import EnvironmentRequest, PreparedEnvironment
from treadle.environments.path_mapping import PathMap

ROOT_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod")
_AUXILIARY_FOLDERS = frozenset(
    {"test", "tests", "testing", "testdata", "__tests__", "e2e", "fixtures", "__fixtures__"}
    | {"doc", "docs", "example", "examples", "samples", "templates", "benchmarks"}
)
_MAX_REASON_LENGTH = 600


def is_auxiliary(path: str) -> bool:
    """Return whether any part of a path is hidden, or is for tests, docs or examples."""
    return any(part in _AUXILIARY_FOLDERS or part.startswith(".") for part in path.split("/"))


class Preparation:
    """A request and its result so far. Paths in the commit are git paths; its root is ""."""

    def __init__(self, request: EnvironmentRequest) -> None:
        self.request, self.result = request, PreparedEnvironment()
        self.files, self.changed = frozenset(request.files), frozenset(request.changed)
        self.install_cache = InstallCache(request.install_cache, request.scratch)
        self.git = GitQueries(request)
        variables = request.variables
        self.home = variables.get("HOME") or variables.get("USERPROFILE") or os.path.expanduser("~")
        run_dirs = (request.checkout, request.scratch, request.package_cache, request.install_cache)
        self.path_map = PathMap(
            dict.fromkeys([request.user_checkout, *request.aliases], request.checkout)
            | {folder: folder for folder in run_dirs}
        )
        """The map from the user's worktrees to the checkout.

        Treadle's own folders may lie inside those worktrees, and map to themselves.
        """
        self.venv_paths: dict[str, str] = {}
        """The run's path for each of the user's virtual environments that has been provided."""
        self.has_outside_dependencies = False
        """Whether a manifest names a project outside the repository by a relative path."""

    @cached_property
    def files_by_folder(self) -> dict[str, list[str]]:
        """Every folder of the commit, with the names of the files directly in it."""
        by_folder: dict[str, list[str]] = {"": []}
        for path in self.request.files:
            folder, _, name = path.rpartition("/")
            parent = folder
            while parent not in by_folder:
                by_folder[parent] = []
                parent = posixpath.dirname(parent)
            by_folder[folder].append(name)
        return by_folder

    def folders_with(self, *names: str) -> list[str]:
        """Return the commit's folders that have a file with one of these names, outermost first."""
        wanted = set(names)
        return sorted(
            f for f, file_names in self.files_by_folder.items() if not wanted.isdisjoint(file_names)
        )

    def is_tracked(self, path: str) -> bool:
        return path in self.files or path in self.files_by_folder

    def is_primary(self, folder: str) -> bool:
        """Return whether a project should be installed even if the user never installed it."""
        return not folder or (self.files.isdisjoint(ROOT_MANIFESTS) and not is_auxiliary(folder))

    def read(self, path: str) -> str:
        """Return the text of a file in the commit; "" if it has none."""
        return filesystem.read_text(self.request.checkout_path(path)) if path in self.files else ""

    def read_user_file(self, path: str) -> str:
        """Return the current text of a file in the user's checkout."""
        return filesystem.read_text(self.request.user_path(path))

    def is_replaced_since(self, path: str, time: float) -> bool:
        """Return whether the user's copy of a file is newer than `time`, or not the commit's."""
        if filesystem.mtime(self.request.user_path(path)) > time:
            return True
        return self.git.blob_ids([path]) != self.git.blob_ids([path], self.request.user_checkout)

    @property
    def variables(self) -> dict[str, str]:
        """The whole environment of the run's programs, so far."""
        return {**self.request.variables, **self.result.variables}

    def set_variable(self, name: str, value: str) -> None:
        self.result.variables[name] = value

    def prepend_path(self, name: str, folder: str) -> None:
        """Put a folder first in a search path such as PATH."""
        rest = self.variables.get(name, "").split(os.pathsep)
        self.set_variable(name, os.pathsep.join([folder, *(f for f in rest if f and f != folder)]))

    def which(self, program: str) -> str | None:
        """Find a program on the user's PATH, which works before any overlay is mounted."""
        return shutil.which(program, path=self.request.variables.get("PATH", os.defpath))

    @cached_property
    def python(self) -> str | None:
        """The Python on the user's PATH."""
        return self.which("python") or self.which("python3")

    def execute(
        self, command: Sequence[str], folder: str, extra: Mapping[str, str] | None = None
    ) -> str | None:
        """Run a command in a folder of the checkout. Return its failure, or None."""
        variables = self.variables | dict(extra or {})
        return self.request.execute(command, self.request.checkout_path(folder), variables)

    def try_install(
        self, key: str, install: Callable[[], str | None], *, is_optional: bool
    ) -> str | None:
        """Run an install and return its failure, or None.

        An optional install that failed recently is not repeated. Offline, every checkout would
        otherwise wait for the installer to give up.
        """
        if is_optional and (failure := self.install_cache.recent_failure(key)):
            return failure
        if failure := install():
            self.install_cache.record_failure(key, failure)
        return failure

    def cache_install(self, key: str, origins: Mapping[str, str]) -> None:
        """Cache an install for later checkouts, unless it has code from outside the repository."""
        if not self.has_outside_dependencies:
            self.install_cache.add(key, self.request.checkout, origins)

    def record_created(self, path: str) -> None:
        """Record a new file or folder, if it is inside the checkout."""
        inside = path_mapping.relative_to(path, self.request.checkout)
        if inside and inside not in self.result.created:
            self.result.created.append(inside)

    def provide_layer(self, layer: Layer, *, must_copy: bool = False) -> None:
        """Make a layer appear at its target, as an overlay or a copy.

        `must_copy` is for a layer that `execute` will use.
        """
        request = self.request
        self.record_created(layer.target)
        if layer.lower != layer.target:
            filesystem.remove(layer.target)
            # An overlay lasts for one program, and what a setup installs must reach the checks.
            may_overlay = request.may_overlay and not request.has_setup and not must_copy
            if may_overlay and (lowers := layer.build_overlay(request.scratch)):
                self.result.overlays.append((lowers, layer.target))
                return
        layer.copy()

    def report(self, subject: str, outcome: str) -> None:
        """Add a line to the summary for the run's log."""
        self.result.summary.append(f"{subject}: {outcome}")

    def report_failure(
        self,
        subject: str,
        failure: str,
        *,
        blocks_merge: bool,
        what: str = "could not be installed afresh",
    ) -> None:
        """Record that an install failed, with the end of the installer's output."""
        outcome = f"{what}: {' '.join(failure.split())[-_MAX_REASON_LENGTH:].rstrip('.')}"
        self.report(subject, outcome)
        if blocks_merge and self.result.unverified is None:
            self.result.unverified = (
                f"The change edits what is installed for {subject}, which {outcome}."
            )
