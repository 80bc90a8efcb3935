"""Moving a project from this machine's store to a team's hub, and back out of that."""

import base64
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from io import BufferedRandom
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle.agents import actors
from treadle.errors import BadInput, NotFound, Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.moving import leaving
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import config, marker, register, resolve
from treadle.remote import binding, checkouts
from treadle.store import backup, open_store
from treadle.store.database import VERSION, Database
from treadle.text import plural, some

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

_PATIENCE = 600
"""Seconds, in which a hub checks and stores the whole project."""
_TURNED_AWAY = ("invalid_parcel", "incomplete_parcel", "project_exists", "actor_taken")
"""After any other failure of the last step, the project may be on the hub."""


class Credential(TypedDict):
    where: str
    kind: str


class Move(TypedDict):
    project: str
    url: str
    owner: str
    counts: dict[str, int]
    handles: list[str]
    clones: list[str]
    mail_left: int
    memory: int | None
    credentials: list[Credential]
    warnings: list[str]
    moved: bool
    renamed: dict[str, str]
    backup: str | None


class Undone(TypedDict):
    project: str
    url: str
    clones: list[str]


@contextmanager
def _local(site: Site) -> Iterator[tuple[Database, str]]:
    """The store and the project, even in a logged-in clone, or once the project has left."""
    db, checkout = open_store(site.home), site.checkout()
    if db is None:
        raise resolve.not_found(None, site.home.database, site.folder, checkout, site.project)
    with closing(db):
        place = resolve.anywhere(db, checkout, site.project)
        if place is None:
            raise resolve.not_found(db, db.location, site.folder, checkout, site.project)
        yield db, place.project


def _clones(site: Site, db: Database, project: str) -> list[Checkout]:
    """The project's clones on this machine, but for any that is on a hub as another project."""
    recorded = db.column("SELECT main FROM clones WHERE project = ? ORDER BY main", project)
    found = [
        layout.locate(main, site.home.folder) for main in recorded if not checkouts.is_afar(main)
    ]
    own = {}
    for checkout in filter(None, [*found, site.checkout()]):
        place = resolve.anywhere(db, checkout, None, forgiving=True)
        if place and place.project == project == (binding.of_clone(checkout) or ("", project))[1]:
            own[checkout.common] = checkout
    return list(own.values())


def _head(db: Database, project: str) -> dict[str, str]:
    return {
        "store": db.id,
        "head": db.value("SELECT head_hash FROM projects WHERE id = ?", project),
    }


def _preview(site: Site, db: Database, project: str, url: str, owner: str) -> Move:
    from treadle.moving import packing, preview

    clones = [checkout.main() for checkout in _clones(site, db, project)]
    with db.read():
        left, awaited = preview.mail_left(db, project)
        warnings = []
        if awaited:
            what = plural(awaited, "message")
            warnings.append(f"The mail that stays includes {what} not yet read or settled.")
        if db.one("SELECT 1 FROM memory_files WHERE project = ? LIMIT 1", project):
            warnings.append("The memory that a team has kept in this store stays in it.")
        return {
            "project": project,
            "url": url,
            "owner": owner,
            "counts": preview.counts(db, project),
            "handles": sorted(actor.handle for actor in packing.cast(db, project)),
            "clones": clones,
            "mail_left": left,
            "memory": None,
            "credentials": [
                {"where": w, "kind": k} for w, k in preview.credentials_in(db, project)
            ],
            "warnings": warnings,
            "moved": False,
            "renamed": {},
            "backup": None,
        }


def _record_settings(site: Site, db: Database, project: str) -> None:
    """The hub is sent the store's copy of each clone's settings, which only a write renews."""
    for checkout in _clones(site, db, project):
        if place := resolve.anywhere(db, checkout, None):
            operator = actors.get(db, actors.OPERATOR).as_author(site.context)
            register.refresh(db, place, site.context, operator)


def _require_stated_access(site: Site, db: Database, project: str) -> None:
    """A hub goes by the project's settings alone, and would let in the hosts that now must ask."""
    if config.personal(site.context, "access").get("access") != "ask":
        return
    stated = [resolve.Clone(db, each).config.get("access") for each in _clones(site, db, project)]
    if None in stated and "ask" not in stated:
        raise Refused(
            "access_not_stated",
            f'Your own settings have access = "ask", which would not hold for {project} on a hub.',
            'Put access = "ask" (or "open") in the project\'s .treadle/config.toml, and try again.',
        )


def _require_no_credentials(move: Move) -> None:
    if places := [found["where"] for found in move["credentials"]]:
        raise Refused(
            "credential_found",
            f"A credential seems to be in {some(places, 3)}, so nothing was moved.",
            "Remove it with `treadle redact` (--detected finds most). "
            "If it is none, or the whole team may have it, add --with-credentials.",
        )


def _share_memory(site: Site, link: "Link", move: Move, *, dry_run: bool) -> None:
    from treadle.operations.memory_sharing import share

    try:
        copies = share(site, dry_run=dry_run, link=link)["items"]
    except TreadleError as error:
        if not dry_run:
            error.hint += " The project has moved. Finish with `treadle memory share --all`."
        raise
    stay = [copy for copy in copies if copy["outcome"] == "refused"]
    move["memory"] = len(copies) - len(stay)
    reasons = [f"The memory entry {copy['ref']} stays here. {copy['reason']}" for copy in stay]
    move["warnings"] = move["warnings"] + reasons


def upload(site: Site, link: "Link", file: BufferedRandom) -> str:
    """Returns the digest by which the hub knows the parts."""
    from treadle.moving.parcel import MOST_PARTS, PART_BYTES
    from treadle.operations.receiving import move_part

    parts = -(-file.tell() // PART_BYTES)
    if parts > MOST_PARTS:
        message = f"Packed, the project is over {MOST_PARTS * PART_BYTES // 10**6} MB."
        raise BadInput("too_large", message, "Use `treadle backup` and `treadle restore` instead.")
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    for number in range(parts):
        data = base64.b64encode(file.read(PART_BYTES)).decode()
        site.forward(move_part, {"digest": digest, "number": number, "data": data}, link=link)
        if site.progress:
            site.progress("Parts sent", number + 1, parts)
    return digest


def _send(
    site: Site, link: "Link", db: Database, project: str, *, is_closed: bool
) -> dict[str, str]:
    """Returns the handles that the hub changed. At no time are both copies open."""
    from treadle.moving import packing, parcel
    from treadle.operations.receiving import move_land

    url = link.binding.url
    leaving.freeze(db, project, url)
    try:
        with tempfile.TemporaryFile() as file:
            with db.read():
                head = _head(db, project)
                parcel.write(file, packing.rows(db, project))
            digest = upload(site, link, file)
        leaving.close(db, project, url, head["head"])
    except BaseException:
        if not is_closed:
            leaving.reopen(db, project)
        raise
    try:
        return site.forward(move_land, {"digest": digest, **head}, link=link)["renamed"] or {}
    except TreadleError as error:
        if error.code in _TURNED_AWAY and not is_closed:
            leaving.reopen(db, project)
        else:
            error.hint += (
                " The project may have arrived, so the copy here stays closed: run "
                f"`treadle hub move {url}` again to finish."
            )
        raise


@operation("site", reach="machine", who="operator", needs_project=False)
def hub_move(
    site: Site,
    url: Annotated[str, a.Text(2_000)],
    *,
    token: Annotated[str, a.Text(500), "an operator's, for this project"],
    dry_run: Annotated[bool, "only say what would leave this machine"] = False,
    memory: Annotated[bool, "also share the project's personal memory entries"] = False,
    with_credentials: Annotated[bool, "also send texts that seem to hold credentials"] = False,
) -> Move:
    """Move this project, whole, to a team's hub, and log its clones in. The copy here is closed."""
    from treadle.agents.forwarding import Link
    from treadle.operations.receiving import move_offer

    url = url.rstrip("/")
    binding.require_encrypted(url)
    with _local(site) as (db, project):
        gone_to = leaving.gone_to(db, project)
        leaving.require_at_rest(db, project)
        if gone_to is None:
            _record_settings(site, db, project)
            _require_stated_access(site, db, project)
        link = Link(site.context, binding.Binding(url, token, project), _PATIENCE)
        link.binding.covers_folder = False  # so that a preview sends no settings
        with closing(link.wire):
            offer = site.forward(move_offer, {**_head(db, project), "version": VERSION}, link=link)
            renamed = offer["renamed"]
            if renamed is None and gone_to not in (None, url):
                message = f"{project} has already moved to the hub at {gone_to}."
                raise Refused("project_moved", message, "Run `treadle hub move --undo` first.")
            move = _preview(site, db, project, url, offer["owner"])
            if memory:
                _share_memory(site, link, move if dry_run else move.copy(), dry_run=True)
            if dry_run:
                return move
            if gone_to is None and not with_credentials:
                _require_no_credentials(move)
            move["backup"] = copy = backup.keep(db, site.home)
            try:
                if renamed is None or gone_to is None:
                    renamed = _send(site, link, db, project, is_closed=gone_to is not None)
            except BaseException:
                with suppress(OSError):
                    os.remove(copy)
                raise
            for checkout in _clones(site, db, project):
                binding.bind(site.home, checkout, url, token, project)
                marker.retire(checkout.common, db)
            if memory:
                link.binding.covers_folder = True
                _share_memory(site, link, move, dry_run=False)
    return {**move, "moved": True, "renamed": renamed}


@operation("site", reach="machine", who="operator", needs_project=False)
def hub_move_undo(site: Site) -> Undone:
    """Open the local copy of a moved project as it was, and log its clones out. The hub's stays."""
    with _local(site) as (db, project):
        url = db.value("SELECT moved_to FROM projects WHERE id = ?", project)
        if url is None:
            raise NotFound("not_moved", f"{project} has not moved.", "There is nothing to undo.")
        leaving.gone_to(db, project)
        clones = _clones(site, db, project)
        leaving.reopen(db, project)
        for checkout in clones:
            binding.unbind(site.home, checkout)
        return {"project": project, "url": url, "clones": [checkout.main() for checkout in clones]}
