"""Which folder a caller uses, with which settings, and which project it speaks for."""

from __future__ import annotations

import os

from treadle.agents.actors import OPERATOR, Actor
from treadle.git.layout import Checkout
from treadle.memory import audience, location, team
from treadle.memory.folder import Folder
from treadle.projects.resolve import Place, unused_name
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Row

    from treadle.projects.config import Config


def _on_this_hub(context: RequestContext, personal: Config, db: Database, project: str) -> Folder:
    """The one that the hub's user has for the project, of which a token sees only that part."""
    from treadle.projects import visiting

    place = visiting.on_this_disk(db, project, context.home.folder)
    folder = location.choose(context.home, personal, place.config, place.checkout)
    if context.limiting_token:
        folder.only, folder.label = project, f"the hub's memory of {project}"
        folder.notice = ""  # it names paths on the hub
    return folder


def _of_project(
    context: RequestContext, personal: Config, db: Database, project: str
) -> Folder | None:
    """None if the caller's own settings decide."""
    if team.has_memory(db, project):
        return team.TeamFolder(context.home, db, project)
    return None if context.is_local_user else _on_this_hub(context, personal, db, project)


def _name_of(folder: str | None) -> str:
    """As icarus names the project of a folder."""
    if not folder or folder == os.path.realpath(os.path.expanduser("~")):
        return "unknown"
    return storable(os.path.basename(folder)) or "unknown"


def _ids(db: Database | None) -> list[str]:
    return db.column("SELECT id FROM projects") if db else []


def _has_namesake(db: Database | None, place: Place) -> bool:
    """Whether its repository's name is also another project's, or that of another's repository."""
    sql = (
        "SELECT 1 FROM projects WHERE lower(id) = lower(?) AND id != ?"
        " UNION ALL SELECT 1 FROM clones WHERE lower(repository) = lower(?) AND project != ?"
    )
    return bool(db and db.value(sql, *(place.repository, place.project) * 2))


def _untaken(name: str, ids: list[str]) -> str:
    """What `init` would call the repository, if an unrelated project has its name."""
    return unused_name(name, ids) if name in ids else storable(name)


class Scope:
    """`shared` are the checkout's settings, which override the `personal` ones.

    `is_private` asks for the person's own folder, even if the project is a team's.
    """

    def __init__(
        self,
        context: RequestContext,
        personal: Config,
        shared: Config,
        checkout: Checkout | None,
        place: Place | None,
        db: Database | None,
        *,
        folder: str | None = None,
        project: str | None = None,
        cwd: str | None = None,
        is_private: bool = False,
    ) -> None:
        settings = personal | shared
        self.context = context
        self.home = context.home
        named = Folder(folder) if folder else None
        if place and db and not (folder or is_private):
            named = _of_project(context, personal, db, place.project)
        self.folder = named or location.choose(context.home, personal, shared, checkout)
        self.is_shared = bool(self.folder.only) or isinstance(self.folder, team.TeamFolder)
        self.is_hosted = self.is_shared or not context.is_local_user
        """Whether the caller reaches the folder through the store or a hub."""
        token = context.limiting_token
        self._agent: str | None = token.owner if token else settings.get("memory.agent")
        self.max_results: int = settings.get("memory.max_results", 5)
        self.max_characters: int = settings.get("memory.max_tokens", 2_000) * 4
        self.auto: bool = settings.get("memory.auto", True)
        self.checkout = checkout or (Checkout(cwd, cwd) if cwd else None)
        """Where entries' files are looked for."""
        self.fingerprints: dict[str, str | None] = {}
        """Of those that have been looked at."""
        self.repository = place.repository if place else ""
        names = [project or settings.get("memory.project") or os.environ.get("FABRIC_PROJECT_ID")]
        is_by_name = not (place or names[0] or shared.get("id"))
        if place and self.is_shared:
            names = [place.project]
        elif place:
            names.append(place.project)
            # icarus files entries under the folder's name.
            if place.repository != place.project and not _has_namesake(db, place):
                names.append(place.repository)
        elif checkout and not project:
            names += [shared.get("id"), _untaken(checkout.name(), _ids(db))]
        self.project: str | None = next(filter(None, names), None)
        """None outside any repository."""
        self.filed_under = self.project or _name_of(cwd)
        self.source = audience.source_of(checkout, cwd) if is_by_name else ""
        """Goes with `filed_under`, where that is only a folder's name."""
        self._own = {name.lower() for name in names if name}
        self._db, self._place = db, place
        self._is_projects_folder = bool(folder or self.is_shared or "memory.dir" in shared)
        self._audiences: set[str] | None = None

    def audiences(self) -> set[str]:
        """Those of the entries that may come to the caller unasked.

        An entry that names no project may, only if there is no other project that it could be of.
        Empty, which is no limit, outside any repository: no hook speaks there.
        """
        if not self._own:
            return set()
        if self._audiences is None:
            clones, projects = [], _ids(self._db)
            if self._db and self._place:
                sql = "SELECT origin, common FROM clones WHERE project = ?"
                clones = self._db.query(sql, self._place.project)
                projects = [each for each in projects if each != self._place.project]
            self._audiences = audience.of_caller(
                self._own,
                {self.source, *audience.sources_of(clones)},
                takes_unfiled=self._is_projects_folder or not projects,
            )
        return self._audiences

    def is_told(self, row: Row) -> bool:
        """Whether the entry may come to the caller unasked."""
        return not self._own or row["audience"] in self.audiences()

    def also_own(self, project: str) -> None:
        self._own.add(project.lower())

    def standing_name(self, actor: Actor) -> str | None:
        """The `agent` setting or a token's owner, which cannot make an agent the operator."""
        is_barred = (self._agent or "").lower() == OPERATOR and actor.kind != OPERATOR
        return None if is_barred else self._agent

    def owns(self, project: str) -> bool:
        """Whether it is not another project's. A caller in none has no reason to prefer."""
        return not project or not self._own or project.lower() in self._own

    def holds(self, project: str, repository: str) -> bool:
        """Whether the paths in an entry from there mean the caller's files."""
        is_same = not repository or not self.repository or repository == self.repository
        return is_same and (self.owns(project) if self._own else project in ("", self.filed_under))
