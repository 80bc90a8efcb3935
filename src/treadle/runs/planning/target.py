"""The target: the branch that work is merged into, and the settings at its tip."""

import os
import re
from contextlib import suppress
from functools import cache, partial

from msgspec.structs import replace

from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused, TreadleError, Unavailable
from treadle.git.forge import forge
from treadle.git.layout import Checkout, config_path
from treadle.git.repository import Repository
from treadle.projects import homes
from treadle.projects.resolve import Clone, ProjectLocation, git_dir_for_key
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.request.machine import other_machine_error
from treadle.runs import settings
from treadle.runs.model import Run
from treadle.runs.planning.plan import Plan
from treadle.runs.settings import Deliver, Settings
from treadle.util import files


def require_clone(location: ProjectLocation) -> Clone:
    """Return the caller's clone of the project, or refuse if it has none."""
    if location.clone is None and location.uses_hubs_clone:
        raise Refused(
            "needs_clone",
            f"This takes a git repository of {location.project}, and the hub has none.",
            "Run its command in a clone that is logged in: see `treadle hub login`.",
        )
    if location.clone is None or not location.clone.checkout.has_git:
        raise BadInput(
            "not_a_repository",
            f"This folder is not a git repository of the project {location.project}.",
            "Go to one, or name it with -C DIR.",
        )
    return location.clone


def list_repositories(board: Board) -> list[str]:
    """Return the project's repositories, except those whose clones are known to be gone."""
    clones = board.db.query("SELECT * FROM clones WHERE project = ?", board.project)
    is_team = homes.spans_machines(board.db, board.project, board.context)
    return sorted(
        {
            clone["repository"]
            for clone in clones
            if is_team
            or checkouts.is_remote_path(clone["common"])
            or os.path.isdir(git_dir_for_key(clone["common"]))
        }
    )


def _fetch(repository: Repository, name: str) -> str:
    with suppress(Unavailable):  # of two fetches at once, one may lose the race for the ref
        return repository.fetch(name)
    try:
        return repository.fetch(name)
    except Unavailable as error:
        raise Unavailable(
            error.code,
            f"The target, {name}, cannot be fetched from origin ({error.details['cause']}).",
            f'See that `git fetch origin {name}` works, or set deliver = "local" under [run] '
            f"in {settings.CONFIG_PATH}.",
            cause=error.details["cause"],
        ) from None


def fetch_tip(repository: Repository, name: str, deliver: str) -> str:
    """Return the target's current tip, fetched from origin unless delivery is local."""
    tip = repository.tip(name) if deliver == "local" else _fetch(repository, name)
    if tip is None:
        raise NotFound(
            "no_such_branch",
            f"The target, {name}, is no branch with a commit.",
            f"Commit to it, or set `target` under [run] in {settings.CONFIG_PATH}.",
        )
    return tip


class TipCache:
    """The current tips of runs' targets, each fetched once."""

    def __init__(self) -> None:
        self._tips: dict[tuple[str, str, str], str | None] = {}

    def get(self, repository: Repository, run: Run) -> str | None:
        """Return the tip of the run's target, or None if it cannot be read."""
        if (key := (repository.root, run.plan.target, run.plan.deliver)) not in self._tips:
            self._tips[key] = None
            with suppress(TreadleError):
                plan = with_renamed_target(repository, run.plan)
                self._tips[key] = fetch_tip(repository, plan.target, plan.deliver)
        return self._tips[key]


def known_tip(repository: Repository, name: str, deliver: str) -> str | None:
    """Return the target's tip as of the last fetch."""
    return repository.resolve(f"refs/{'heads' if deliver == 'local' else 'remotes/origin'}/{name}")


def _default_at_origin(repository: Repository) -> str | None:
    """Ask origin for its default branch.

    A clone keeps the name that it saw when it was made, which may be out of date.
    """
    with suppress(Unavailable):
        output = repository.run("ls-remote", "--symref", "origin", "HEAD", timeout=300)
        if match := re.match(r"ref: refs/heads/(\S+)\tHEAD\n\w+", output.decode(errors="replace")):
            return match[1]
    return None


def _default_as_cloned(repository: Repository) -> str:
    head = repository.run_text(
        "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", allow_exit_1=True
    )
    return head.removeprefix("refs/remotes/origin/")


def _find_renamed_branch(repository: Repository, name: str) -> str | None:
    """Return the local branch that once had this name, according to its reflog."""
    renames = ("log", "--walk-reflogs", "--format=%gs", "--grep-reflog=Branch: renamed ")
    for branch in (each for each in repository.branches() if not each.startswith("treadle/")):
        if f" refs/heads/{name} to " in repository.run_text(*renames, f"refs/heads/{branch}", "--"):
            return branch
    return None


def _find_renamed_at_origin(repository: Repository, name: str) -> str | None:
    """Return the new name of origin's default branch, if `name` was the old one.

    Any other branch that is gone may have been deleted.
    """
    with suppress(Unavailable):
        is_gone = not repository.ls_remote(f"refs/heads/{name}")
        if is_gone and (new := _default_at_origin(repository)):
            was_default = _default_as_cloned(repository) == name
            return new if was_default or _find_renamed_branch(repository, name) == new else None
    return None


def with_renamed_target(repository: Repository, plan: Plan) -> Plan:
    """Return the plan with its target's current name, in case the branch was renamed."""
    if plan.deliver == "local":
        name = (
            None if repository.tip(plan.target) else _find_renamed_branch(repository, plan.target)
        )
    else:
        name = _find_renamed_at_origin(repository, plan.target)
    return replace(plan, target=name) if name else plan


def _default_target_name(repository: Repository, deliver: str, *, ask_origin: bool) -> str:
    if deliver != "local" and ask_origin and (name := _default_at_origin(repository)):
        return name
    default = _default_as_cloned(repository)
    if default and (deliver != "local" or repository.tip(default)):
        return default
    if default and (name := _find_renamed_branch(repository, default)):
        return name
    fallback = default or repository.run_text("branch", "--show-current") or "main"
    return next((name for name in ("main", "master") if repository.tip(name)), fallback)


def _personal_settings(context: RequestContext) -> Settings:
    """Return the user's own settings.

    On a team's hub, the settings of the user who runs the hub do not apply.
    """
    if context.home.database_url and context.limiting_token:
        return Settings()
    return settings.parse(files.read_settings(context.home.config), context.home.config)


def settings_at(
    repository: Repository, context: RequestContext, name: str, commit: str
) -> Settings:
    """Return the settings that a commit holds, on top of the user's own."""
    path = f"{name}:{settings.CONFIG_PATH}"
    text = files.decode_utf8(repository.read_file(commit, settings.CONFIG_PATH) or b"", path)
    return settings.parse(text, path, _personal_settings(context))


def checkout_settings(context: RequestContext, checkout: Checkout) -> Settings:
    """Return the settings in the main checkout's file, committed or not."""
    path = config_path(checkout.main_root())
    return settings.parse(files.read_settings(path), path, _personal_settings(context))


class Target:
    """The branch that runs merge into, with its tip and the settings committed there.

    The checkout's own settings only say which branch to read. Without `fetch`, the tip from the
    last fetch is used, and with `is_offline` the local one if there was none. `is_team` is whether
    the project spans several machines.
    """

    def __init__(
        self,
        context: RequestContext,
        checkout: Checkout,
        is_team: bool,
        fetch: bool = True,
        *,
        is_offline: bool = False,
    ) -> None:
        self.context = context
        self.home = context.home
        self.checkout, self._fetches, self._is_offline = checkout, fetch, is_offline
        self.repository, self.origin = Repository(checkout.main_root()), checkout.origin()
        local = checkout_settings(context, checkout)
        default: Deliver = "push" if is_team and self.origin else "local"
        default = "pr" if forge.is_github(self.origin, self.repository.root) else default
        self.deliver: Deliver = local.run.deliver or default
        self._default_name = cache(
            partial(_default_target_name, self.repository, self.deliver, ask_origin=fetch)
        )
        self.name = local.run.target or self._default_name()
        self.commit, self.settings = self._read()
        committed = self.settings.run.target or self.name, self.settings.run.deliver or self.deliver
        if committed != (self.name, self.deliver):
            self.name, self.deliver = committed
            self.commit, self.settings = self._read()
        self.is_shared = self.deliver == "push" or (self.deliver == "pr" and is_team)
        self.warnings = []
        if self.is_shared and not (local.run.deliver or self.settings.run.deliver):
            merges = f", and merge into {self.name} there" if self.deliver == "push" else ""
            self.warnings.append(
                f"This project is a team's, so runs push unfinished work to origin ({self.origin})"
                f'{merges}. Under [run] in {settings.CONFIG_PATH}, deliver = "local" keeps it in '
                f'this clone, and "{self.deliver}" ends this warning.'
            )
        if local != self.settings:
            where = self.name if self.deliver == "local" else f"origin/{self.name}"
            self.warnings.append(
                f"Runs use {settings.CONFIG_PATH} as it is committed on {where}, and yours differs."
            )
        self.upstream = None if is_offline or self.deliver != "local" else self._upstream_ahead()
        """A local target's upstream branch, if the target is behind it."""
        if self.upstream:
            self.warnings.append(
                f"{self.name} is behind {self.upstream}, so runs start from older code, and their "
                "merges will make the two diverge. Run `git pull` first."
            )

    def _upstream_ahead(self) -> str | None:
        form = "--format=%(upstream:short) %(upstream:trackshort)"
        output = self.repository.run_text("for-each-ref", form, f"refs/heads/{self.name}")
        upstream, _, tracking = output.partition(" ")
        return upstream if "<" in tracking else None

    def all_tips(self) -> list[str]:
        """Return the tips of the target in this clone and, as last fetched, at origin."""
        refs = (f"refs/heads/{self.name}", f"refs/remotes/origin/{self.name}")
        listed = self.repository.run_text("for-each-ref", "--format=%(objectname)", *refs)
        return [*dict.fromkeys([self.commit, *listed.split()])]

    @classmethod
    def load_offline(
        cls, context: RequestContext, checkout: Checkout | None, is_team: bool
    ) -> "Target":
        """Load the target of a checkout on this machine, without asking origin."""
        if checkout is None:
            raise other_machine_error()
        return cls(context, checkout, is_team, fetch=False, is_offline=True)

    @classmethod
    def load(cls, board: Board, fetch: bool = True) -> "Target":
        """Load the target for a caller whose clone is on this machine."""
        checkout = require_clone(board.location).checkout
        if isinstance(checkout, checkouts.RemoteCheckoutRef):
            raise other_machine_error()
        is_team = homes.spans_machines(board.db, board.project, board.context)
        return cls(board.context, checkout, is_team, fetch)

    def _read(self) -> tuple[str, Settings]:
        where = self.repository, self.name, self.deliver
        commit = None if self._fetches else known_tip(*where)
        if commit is None:
            commit = fetch_tip(
                self.repository, self.name, "local" if self._is_offline else self.deliver
            )
        return commit, settings_at(self.repository, self.context, self.name, commit)

    def require_confirmed_by_default_branch(self) -> None:
        """Refuse a target that the default branch's settings do not name.

        Otherwise an agent's own branch could name itself the target, and so choose its gates.
        """
        default = self._default_name()
        tip = None if default == self.name else known_tip(self.repository, default, self.deliver)
        default_settings = tip and settings_at(self.repository, self.context, default, tip)
        if (
            default_settings
            and default_settings.checks
            and default_settings.run.target != self.name
        ):
            raise Refused(
                "target_disputed",
                f"The checkout's settings make {self.name} the target, "
                f"and those on {default} do not.",
                f"Ask the user to start this run, or to commit that setting on {default}.",
            )
