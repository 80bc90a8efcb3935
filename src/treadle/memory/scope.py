"""A caller's memory scope: its folder, its settings and its project."""

from __future__ import annotations

import os

from treadle.agents.actors import OPERATOR, Actor
from treadle.git.layout import Checkout
from treadle.memory import audience, folder_choice, team_folder
from treadle.memory.folder import Folder
from treadle.projects import config
from treadle.projects.resolve import ProjectLocation, unused_name
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.util.text import escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Row

    from treadle.board.model import Board
    from treadle.projects.config import Config


def _hub_users_folder(
    context: RequestContext, personal_settings: Config, db: Database, project: str
) -> Folder:
    """Return the hub user's folder for the project. A token sees only that project's part."""
    from treadle.projects import resolve_on_hub

    location = resolve_on_hub.for_caller_without_files(db, project, context.home.folder)
    folder = folder_choice.choose_folder(
        context.home, personal_settings, location.config, location.checkout
    )
    if context.limiting_token:
        folder.visible_project, folder.label = project, f"the hub's memory of {project}"
        folder.warning = ""  # it names paths on the hub
    return folder


def _shared_folder(
    context: RequestContext, personal_settings: Config, db: Database, project: str
) -> Folder | None:
    """Return the team's or the hub's folder, or None if the caller's own settings decide."""
    if team_folder.keeps_memory_in_store(db, project):
        return team_folder.TeamFolder(context.home, db, project)
    return (
        None
        if context.is_local_user
        else _hub_users_folder(context, personal_settings, db, project)
    )


def _project_name_of(folder: str | None) -> str:
    """Return the project name that the icarus memory plugin would give a folder."""
    if not folder or folder == os.path.realpath(os.path.expanduser("~")):
        return "unknown"
    return escape_surrogates(os.path.basename(folder)) or "unknown"


def _project_ids(db: Database | None) -> list[str]:
    return db.column("SELECT id FROM projects") if db else []


def _is_name_ambiguous(db: Database | None, location: ProjectLocation) -> bool:
    """Return whether another project, or its repository, has this repository's name."""
    sql = (
        "SELECT 1 FROM projects WHERE lower(id) = lower(?) AND id != ?"
        " UNION ALL SELECT 1 FROM clones WHERE lower(repository) = lower(?) AND project != ?"
    )
    return bool(db and db.value(sql, *(location.repository, location.project) * 2))


def _available_name(name: str, ids: list[str]) -> str:
    """Return the name, or what `init` would use if an unrelated project has it."""
    return unused_name(name, ids) if name in ids else escape_surrogates(name)


class MemoryScope:
    """The memory folder, settings and project names that apply to one caller.

    The checkout's settings override the personal ones. `is_private` selects the person's own
    folder, even if the project uses a team's memory.
    """

    def __init__(
        self,
        context: RequestContext,
        personal_settings: Config,
        checkout_settings: Config,
        checkout: Checkout | None,
        location: ProjectLocation | None,
        db: Database | None,
        *,
        folder: str | None = None,
        project: str | None = None,
        cwd: str | None = None,
        is_private: bool = False,
    ) -> None:
        settings = personal_settings | checkout_settings
        self.context = context
        self.home = context.home
        chosen_folder = Folder(folder) if folder else None
        if location and db and not (folder or is_private):
            chosen_folder = _shared_folder(context, personal_settings, db, location.project)
        self.folder = chosen_folder or folder_choice.choose_folder(
            context.home, personal_settings, checkout_settings, checkout
        )
        is_team = isinstance(self.folder, team_folder.TeamFolder)
        self.is_shared = is_team or bool(self.folder.visible_project)
        self.is_hosted = self.is_shared or not context.is_local_user
        """Whether the caller reaches the folder through the store or a hub."""
        token = context.limiting_token
        self._default_author: str | None = token.owner if token else settings.get("memory.agent")
        self.max_results: int = settings.get("memory.max_results", 5)
        self.max_characters: int = settings.get("memory.max_tokens", 2_000) * 4
        self.auto: bool = settings.get("memory.auto", True)
        self.checkout = checkout or (Checkout(cwd, cwd) if cwd else None)
        """The checkout in which entries' linked files are looked for."""
        self.fingerprints: dict[str, str | None] = {}
        """The fingerprints of the linked files that have been checked so far, by path."""
        self.repository = location.repository if location else ""
        names = [project or settings.get("memory.project") or os.environ.get("FABRIC_PROJECT_ID")]
        is_by_name = not (location or names[0] or checkout_settings.get("id"))
        if location and self.is_shared:
            names = [location.project]
        elif location:
            names.append(location.project)
            # The icarus plugin files entries under the folder's name.
            if location.repository != location.project and not _is_name_ambiguous(db, location):
                names.append(location.repository)
        elif checkout and not project:
            names += [
                checkout_settings.get("id"),
                _available_name(checkout.name(), _project_ids(db)),
            ]
        self.project: str | None = next(filter(None, names), None)
        """The caller's project; None outside any repository."""
        self.project_label = self.project or _project_name_of(cwd)
        self.source_hash = audience.source_hash(checkout, cwd) if is_by_name else ""
        """Qualifies `project_label` where that is only a folder's name."""
        self._project_names = {name.lower() for name in names if name}
        self._db, self._location = db, location
        self._is_project_folder = bool(
            folder or self.is_shared or "memory.dir" in checkout_settings
        )
        self._audiences: set[str] | None = None

    def audiences(self) -> set[str]:
        """Return the audiences whose entries the caller may be shown automatically.

        An entry that names no project is included only if it could belong to no other. Outside any
        repository the set is empty, which means no limit: no hook shows anything there.
        """
        if not self._project_names:
            return set()
        if self._audiences is None:
            clones, projects = [], _project_ids(self._db)
            if self._db and self._location:
                sql = "SELECT origin, common FROM clones WHERE project = ?"
                clones = self._db.query(sql, self._location.project)
                projects = [id for id in projects if id != self._location.project]
            self._audiences = audience.caller_audiences(
                self._project_names,
                {self.source_hash, *audience.clone_source_hashes(clones)},
                includes_unfiled=self._is_project_folder or not projects,
            )
        return self._audiences

    def is_in_audience(self, row: Row) -> bool:
        """Return whether the caller may be shown the entry automatically."""
        return not self._project_names or row["audience"] in self.audiences()

    def add_project_name(self, project: str) -> None:
        self._project_names.add(project.lower())

    def default_author(self, actor: Actor) -> str | None:
        """Return the `agent` setting or the token's owner, as the default author.

        Neither can make an agent the operator.
        """
        would_impersonate_operator = (
            self._default_author or ""
        ).lower() == OPERATOR and actor.kind != OPERATOR
        return None if would_impersonate_operator else self._default_author

    def is_own_project(self, project: str) -> bool:
        """Return False only if `project` names a project other than the caller's.

        A caller that is in no project has no reason to prefer any.
        """
        return not project or not self._project_names or project.lower() in self._project_names

    def has_files_of(self, project: str, repository: str) -> bool:
        """Return whether an entry of this project and repository is about the caller's files."""
        if repository and self.repository and repository != self.repository:
            return False
        if self._project_names:
            return self.is_own_project(project)
        return project in ("", self.project_label)


def scope_of_board(board: Board) -> MemoryScope:
    """Return the memory scope of a board's caller."""
    context, location = board.context, board.location
    personal = config.load_personal_if_mentioned(context, "memory", forgiving=False)
    return MemoryScope(context, personal, location.config, location.checkout, location, board.db)
