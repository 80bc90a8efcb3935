"""The branch that work is merged into, and the settings that its tip holds."""

import os
import re
from contextlib import suppress
from functools import cache, partial

from msgspec.structs import replace

from treadle import files
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused, TreadleError, Unavailable
from treadle.git import forge
from treadle.git.layout import Checkout, config_path
from treadle.git.repository import Repository
from treadle.projects import homes
from treadle.projects.resolve import Clone, Place, git_folder
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.request.machine import on_another_machine
from treadle.runs import settings
from treadle.runs.model import Run
from treadle.runs.plan import Plan
from treadle.runs.settings import Deliver, Settings


def clone_of(place: Place) -> Clone:
    if place.clone is None and place.uses_hubs_clone:
        raise Refused(
            "needs_clone",
            f"This takes a git repository of {place.project}, and the hub has none.",
            "Run its command in a clone that is logged in: see `treadle hub login`.",
        )
    if place.clone is None or not place.clone.checkout.has_git:
        raise BadInput(
            "not_a_repository",
            f"This folder is not a git repository of the project {place.project}.",
            "Go to one, or name it with -C DIR.",
        )
    return place.clone


def repositories(board: Board) -> list[str]:
    """The project's, less those whose clones are known to be gone."""
    clones = board.db.query("SELECT * FROM clones WHERE project = ?", board.project)
    is_teams = homes.is_teams(board.db, board.project, board.context)
    return sorted(
        {
            clone["repository"]
            for clone in clones
            if is_teams
            or checkouts.is_afar(clone["common"])
            or os.path.isdir(git_folder(clone["common"]))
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
            f"in {settings.PATH}.",
            cause=error.details["cause"],
        ) from None


def tip_of(repository: Repository, name: str, deliver: str) -> str:
    tip = repository.tip(name) if deliver == "local" else _fetch(repository, name)
    if tip is None:
        raise NotFound(
            "no_such_branch",
            f"The target, {name}, is no branch with a commit.",
            f"Commit to it, or set `target` under [run] in {settings.PATH}.",
        )
    return tip


class Tips:
    """The tips of runs' targets as they are now, each fetched once."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, str], str | None] = {}

    def of(self, repository: Repository, run: Run) -> str | None:
        """None if it cannot be had."""
        if (key := (repository.root, run.plan.target, run.plan.deliver)) not in self._found:
            self._found[key] = None
            with suppress(TreadleError):
                self._found[key] = tip_of(
                    repository, renamed_in(repository, run.plan).target, key[2]
                )
        return self._found[key]


def known_tip(repository: Repository, name: str, deliver: str) -> str | None:
    """As of the last fetch."""
    return repository.resolve(f"refs/{'heads' if deliver == 'local' else 'remotes/origin'}/{name}")


def _default_at_origin(repository: Repository) -> str | None:
    """As origin has it now, since a clone keeps the name that it saw when it was made."""
    with suppress(Unavailable):
        said = repository.output("ls-remote", "--symref", "origin", "HEAD", timeout=300)
        if match := re.match(r"ref: refs/heads/(\S+)\tHEAD\n\w+", said.decode(errors="replace")):
            return match[1]
    return None


def _default_as_cloned(repository: Repository) -> str:
    head = repository.text("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", may_say_no=True)
    return head.removeprefix("refs/remotes/origin/")


def _renamed(repository: Repository, name: str) -> str | None:
    """The local branch that once had this name, going by its reflog."""
    renames = ("log", "--walk-reflogs", "--format=%gs", "--grep-reflog=Branch: renamed ")
    for branch in (each for each in repository.branches() if not each.startswith("treadle/")):
        if f" refs/heads/{name} to " in repository.text(*renames, f"refs/heads/{branch}", "--"):
            return branch
    return None


def _renamed_at_origin(repository: Repository, name: str) -> str | None:
    """Only for the default branch. Any other that is gone may have been deleted."""
    with suppress(Unavailable):
        is_gone = not repository.at_origin(f"refs/heads/{name}")
        if is_gone and (new := _default_at_origin(repository)):
            was_default = _default_as_cloned(repository) == name
            return new if was_default or _renamed(repository, name) == new else None
    return None


def renamed_in(repository: Repository, plan: Plan) -> Plan:
    """The plan with the name that its target has by now."""
    if plan.deliver == "local":
        name = None if repository.tip(plan.target) else _renamed(repository, plan.target)
    else:
        name = _renamed_at_origin(repository, plan.target)
    return replace(plan, target=name) if name else plan


def _usual_name(repository: Repository, deliver: str, *, may_ask: bool) -> str:
    if deliver != "local" and may_ask and (name := _default_at_origin(repository)):
        return name
    default = _default_as_cloned(repository)
    if default and (deliver != "local" or repository.tip(default)):
        return default
    if default and (name := _renamed(repository, default)):
        return name
    otherwise = default or repository.text("branch", "--show-current") or "main"
    return next((name for name in ("main", "master") if repository.tip(name)), otherwise)


def _personal(context: RequestContext) -> Settings:
    """Those of the user who runs a team's hub are nothing to the team."""
    if context.home.database_url and context.limiting_token:
        return Settings()
    return settings.parse(files.read_settings(context.home.config), context.home.config)


def settings_at(
    repository: Repository, context: RequestContext, name: str, commit: str
) -> Settings:
    path = f"{name}:{settings.PATH}"
    text = files.decode(repository.file(commit, settings.PATH) or b"", path)
    return settings.parse(text, path, _personal(context))


def settings_in(context: RequestContext, checkout: Checkout) -> Settings:
    """As the main checkout's file has them, committed or not."""
    path = config_path(checkout.main())
    return settings.parse(files.read_settings(path), path, _personal(context))


class Target:
    """The checkout's own settings only say where to look. Without `fetch`, the last one counts."""

    def __init__(
        self, context: RequestContext, checkout: Checkout, is_teams: bool, fetch: bool = True
    ) -> None:
        self.context = context
        self.home = context.home
        self.checkout, self._fetches = checkout, fetch
        self.repository, self.origin = Repository(checkout.main()), checkout.origin()
        local = settings_in(context, checkout)
        usual: Deliver = "push" if is_teams and self.origin else "local"
        usual = "pr" if forge.is_github(self.origin, self.repository.root) else usual
        self.deliver: Deliver = local.run.deliver or usual
        self._usual = cache(partial(_usual_name, self.repository, self.deliver, may_ask=fetch))
        self.name = local.run.target or self._usual()
        self.commit, self.settings = self._read()
        said = self.settings.run.target or self.name, self.settings.run.deliver or self.deliver
        if said != (self.name, self.deliver):
            self.name, self.deliver = said
            self.commit, self.settings = self._read()
        self.is_shared = self.deliver == "push" or (self.deliver == "pr" and is_teams)
        self.warnings = []
        if self.is_shared and not (local.run.deliver or self.settings.run.deliver):
            merges = f", and merge into {self.name} there" if self.deliver == "push" else ""
            self.warnings.append(
                f"This project is a team's, so runs push unfinished work to origin ({self.origin})"
                f'{merges}. Under [run] in {settings.PATH}, deliver = "local" keeps it in this '
                f'clone, and "{self.deliver}" ends this warning.'
            )
        if local != self.settings:
            where = self.name if self.deliver == "local" else f"origin/{self.name}"
            self.warnings.append(
                f"Runs use {settings.PATH} as it is committed on {where}, and yours differs."
            )
        self.upstream = self._upstream_ahead() if self.deliver == "local" else None
        """The remote branch that a local target follows, if that has commits which it lacks."""
        if self.upstream:
            self.warnings.append(
                f"{self.name} is behind {self.upstream}, so runs start from older code, and their "
                "merges will make the two diverge. Run `git pull` first."
            )

    def _upstream_ahead(self) -> str | None:
        form = "--format=%(upstream:short) %(upstream:trackshort)"
        said = self.repository.text("for-each-ref", form, f"refs/heads/{self.name}")
        upstream, _, standing = said.partition(" ")
        return upstream if "<" in standing else None

    @classmethod
    def of(cls, board: Board, fetch: bool = True) -> "Target":
        """For a caller whose clone is on this disk."""
        checkout = clone_of(board.place).checkout
        if isinstance(checkout, checkouts.Afar):
            raise on_another_machine()
        return cls(
            board.context, checkout, homes.is_teams(board.db, board.project, board.context), fetch
        )

    def _read(self) -> tuple[str, Settings]:
        where = self.repository, self.name, self.deliver
        commit = (None if self._fetches else known_tip(*where)) or tip_of(*where)
        return commit, settings_at(self.repository, self.context, self.name, commit)

    def require_undisputed(self) -> None:
        """For an agent, whose own branch could name itself the target and so choose its gates."""
        usual = self._usual()
        tip = None if usual == self.name else known_tip(self.repository, usual, self.deliver)
        theirs = tip and settings_at(self.repository, self.context, usual, tip)
        if theirs and theirs.checks and theirs.run.target != self.name:
            raise Refused(
                "target_disputed",
                f"The checkout's settings make {self.name} the target, "
                f"and those on {usual} do not.",
                f"Ask the user to start this run, or to commit that setting on {usual}.",
            )
