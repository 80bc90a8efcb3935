"""Operations that move a project from this machine's store to a hub, and undo that."""

import base64
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from io import BufferedRandom
from typing import IO, TYPE_CHECKING, Annotated, TypedDict, cast

from treadle.agents import actors
from treadle.errors import BadInput, NotFound, Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.project_move import freeze
from treadle.projects import config, marker, register, resolve
from treadle.remote import binding, checkouts
from treadle.store import backup, open_store
from treadle.store.database import VERSION, Database
from treadle.util.text import abbreviate_list, plural

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

_HUB_TIMEOUT = 600
"""Seconds that a hub may take to validate and store the whole project."""
_REJECTION_CODES = ("invalid_parcel", "incomplete_parcel", "project_exists", "actor_taken")
"""The codes that mean that the hub rejected the project.

After any other failure of the last step, the project may be on the hub.
"""


class FoundCredential(TypedDict):
    """A text that seems to hold a credential."""

    where: str
    kind: str


class MoveResult(TypedDict):
    """The result of `hub_move`."""

    project: str
    url: str
    owner: str
    counts: dict[str, int]
    handles: list[str]
    clones: list[str]
    mail_left: int
    memory: int | None
    credentials: list[FoundCredential]
    warnings: list[str]
    moved: bool
    renamed: dict[str, str]
    backup: str | None


class UndoMoveResult(TypedDict):
    """The result of `hub_move_undo`."""

    project: str
    url: str
    clones: list[str]


@contextmanager
def _open_local_project(executor: Executor) -> Iterator[tuple[Database, str]]:
    """Yield the local store and the project, even in a logged-in clone or after the move."""
    db, checkout = open_store(executor.home), executor.checkout()
    if db is None:
        raise resolve.not_found_error(
            None, executor.home.database, executor.folder, checkout, executor.project
        )
    with closing(db):
        location = resolve.find_even_if_moved(db, checkout, executor.project)
        if location is None:
            raise resolve.not_found_error(
                db, db.location, executor.folder, checkout, executor.project
            )
        yield db, location.project


def _local_clones(executor: Executor, db: Database, project: str) -> list[Checkout]:
    """Return the project's clones on this machine, except any on a hub as another project."""
    recorded = db.column("SELECT main FROM clones WHERE project = ? ORDER BY main", project)
    candidates = [
        layout.find_checkout(main, executor.home.folder)
        for main in recorded
        if not checkouts.is_remote_path(main)
    ]
    clones = {}
    for checkout in filter(None, [*candidates, executor.checkout()]):
        location = resolve.find_even_if_moved(db, checkout, None, forgiving=True)
        if (
            location
            and location.project == project == (binding.read_marker(checkout) or ("", project))[1]
        ):
            clones[checkout.common_dir] = checkout
    return list(clones.values())


def _journal_head(db: Database, project: str) -> dict[str, str]:
    return {
        "store": db.id,
        "head": db.value("SELECT head_hash FROM projects WHERE id = ?", project),
    }


def _build_preview(
    executor: Executor, db: Database, project: str, url: str, owner: str
) -> MoveResult:
    from treadle.project_move import dump, preview

    clones = [checkout.main_root() for checkout in _local_clones(executor, db, project)]
    with db.read():
        mail_left, awaited = preview.count_mail_left(db, project)
        warnings = []
        if awaited:
            count = plural(awaited, "message")
            warnings.append(f"The mail that stays includes {count} not yet read or resolved.")
        if db.one("SELECT 1 FROM memory_files WHERE project = ? LIMIT 1", project):
            warnings.append("The memory that a team has kept in this store stays in it.")
        return {
            "project": project,
            "url": url,
            "owner": owner,
            "counts": preview.counts(db, project),
            "handles": sorted(actor.handle for actor in dump.project_actors(db, project)),
            "clones": clones,
            "mail_left": mail_left,
            "memory": None,
            "credentials": [
                {"where": w, "kind": k} for w, k in preview.find_credentials(db, project)
            ],
            "warnings": warnings,
            "moved": False,
            "renamed": {},
            "backup": None,
        }


def _record_settings(executor: Executor, db: Database, project: str) -> None:
    """Refresh the store's copy of each clone's settings, which is what the hub is sent.

    Otherwise only a write refreshes it.
    """
    for checkout in _local_clones(executor, db, project):
        if location := resolve.find_even_if_moved(db, checkout, None):
            operator = actors.get(db, actors.OPERATOR).as_author(executor.context)
            register.refresh(db, location, executor.context, operator)


def _require_stated_access(executor: Executor, db: Database, project: str) -> None:
    """Refuse if only the personal settings have `access = "ask"`.

    A hub uses the project's settings alone, and would let in the hosts that now must ask.
    """
    if config.load_personal_if_mentioned(executor.context, "access").get("access") != "ask":
        return
    stated = [
        resolve.Clone(db, checkout).config.get("access")
        for checkout in _local_clones(executor, db, project)
    ]
    if None in stated and "ask" not in stated:
        raise Refused(
            "access_not_stated",
            f'Your own settings have access = "ask", which would not hold for {project} on a hub.',
            'Put access = "ask" (or "open") in the project\'s .treadle/config.toml, and try again.',
        )


def _require_no_credentials(move: MoveResult) -> None:
    if locations := [credential["where"] for credential in move["credentials"]]:
        raise Refused(
            "credential_found",
            f"A credential seems to be in {abbreviate_list(locations, 3)}, so nothing was moved.",
            "Remove it with `treadle redact` (--detected finds most). "
            "If it is not one, or the whole team may have it, add --with-credentials.",
        )


def _share_memory(
    executor: Executor, hub_client: "HubClient", move: MoveResult, *, dry_run: bool
) -> None:

    from treadle.operations.memory.sharing import (
        share_entries,  # every `hub` command loads this module
    )

    try:
        outcomes = share_entries(executor, dry_run=dry_run, hub_client=hub_client)["items"]
    except TreadleError as error:
        if not dry_run:
            error.hint += " The project has moved. Finish with `treadle memory share --all`."
        raise
    refused = [outcome for outcome in outcomes if outcome["outcome"] == "refused"]
    move["memory"] = len(outcomes) - len(refused)
    reasons = [
        f"The memory entry {outcome['ref']} stays here. {outcome['reason']}" for outcome in refused
    ]
    move["warnings"] = move["warnings"] + reasons


def upload_parts(
    executor: Executor, hub_client: "HubClient", file: IO[bytes], too_large_hint: str
) -> str:
    """Upload a file in parts, and return the digest by which the hub knows them."""
    from treadle.operations.admin.project_move_hub import move_part
    from treadle.store.uploads import MAX_PARTS, PART_BYTES

    parts = -(-file.tell() // PART_BYTES)
    if parts > MAX_PARTS:
        message = f"Packed, the upload is over {MAX_PARTS * PART_BYTES // 10**6} MB."
        raise BadInput("too_large", message, too_large_hint)
    file.seek(0)
    digest = hashlib.file_digest(cast(BufferedRandom, file), "sha256").hexdigest()
    file.seek(0)
    for number in range(parts):
        data = base64.b64encode(file.read(PART_BYTES)).decode()
        executor.forward(move_part, {"digest": digest, "number": number, "data": data}, hub_client)
        if executor.progress:
            executor.progress("Parts sent", number + 1, parts)
    return digest


def _send_project(
    executor: Executor, hub_client: "HubClient", db: Database, project: str, *, is_closed: bool
) -> dict[str, str]:
    """Send the project, and return the handles that the hub changed.

    The local copy and the hub's are never writable at the same time.
    """
    from treadle.operations.admin.project_move_hub import move_land
    from treadle.project_move import archive, dump

    url = hub_client.binding.url
    freeze.freeze_project(db, project, url)
    try:
        with tempfile.TemporaryFile() as file:
            with db.read():
                head = _journal_head(db, project)
                archive.write_archive(file, dump.dump_rows(db, project))
            hint = "Use `treadle backup` and `treadle restore` instead."
            digest = upload_parts(executor, hub_client, file, hint)
        freeze.close_project(db, project, url, head["head"])
    except BaseException:
        if not is_closed:
            freeze.reopen_project(db, project)
        raise
    try:
        return executor.forward(move_land, {"digest": digest, **head}, hub_client)["renamed"] or {}
    except TreadleError as error:
        if error.code in _REJECTION_CODES and not is_closed:
            freeze.reopen_project(db, project)
        else:
            error.hint += (
                " The project may have arrived, so the copy here stays closed: run "
                f"`treadle hub move {url}` again to finish."
            )
        raise


@operation("custom", reach="machine", who="operator", needs_project=False)
def hub_move(
    executor: Executor,
    url: Annotated[str, a.Text(2_000)],
    *,
    token: Annotated[str, a.Text(500), "an operator's, for this project"],
    dry_run: Annotated[bool, "only say what would leave this machine"] = False,
    memory: Annotated[bool, "also share the project's personal memory entries"] = False,
    with_credentials: Annotated[bool, "also send texts that seem to hold credentials"] = False,
) -> MoveResult:
    """Move this project, whole, to a team's hub, and log its clones in. The copy here is closed."""
    from treadle.agents.hub_client import HubClient
    from treadle.operations.admin.project_move_hub import move_offer

    url = url.rstrip("/")
    binding.require_encrypted(url)
    with _open_local_project(executor) as (db, project):
        moved_to = freeze.moved_to_url(db, project)
        freeze.require_idle(db, project)
        if moved_to is None:
            _record_settings(executor, db, project)
            _require_stated_access(executor, db, project)
        hub_client = HubClient(
            executor.context, binding.HubBinding(url, token, project), _HUB_TIMEOUT
        )
        hub_client.binding.covers_folder = False  # so that a preview sends no settings
        with closing(hub_client.transport):
            arguments = {**_journal_head(db, project), "version": VERSION}
            offer = executor.forward(move_offer, arguments, hub_client)
            renamed = offer["renamed"]
            if renamed is None and moved_to not in (None, url):
                message = f"{project} has already moved to the hub at {moved_to}."
                raise Refused("project_moved", message, "Run `treadle hub move --undo` first.")
            move = _build_preview(executor, db, project, url, offer["owner"])
            if memory:
                _share_memory(executor, hub_client, move if dry_run else move.copy(), dry_run=True)
            if dry_run:
                return move
            if moved_to is None and not with_credentials:
                _require_no_credentials(move)
            move["backup"] = backup_path = backup.write_automatic_backup(db, executor.home)
            try:
                if renamed is None or moved_to is None:
                    renamed = _send_project(
                        executor, hub_client, db, project, is_closed=moved_to is not None
                    )
            except BaseException:
                with suppress(OSError):
                    os.remove(backup_path)
                raise
            for checkout in _local_clones(executor, db, project):
                binding.bind(executor.home, checkout, url, token, project)
                marker.mark_moved(checkout.common_dir, db)
            if memory:
                hub_client.binding.covers_folder = True
                _share_memory(executor, hub_client, move, dry_run=False)
    return {**move, "moved": True, "renamed": renamed}


@operation("custom", reach="machine", who="operator", needs_project=False)
def hub_move_undo(executor: Executor) -> UndoMoveResult:
    """Open the local copy of a moved project as it was, and log its clones out. The hub's stays."""
    with _open_local_project(executor) as (db, project):
        url = db.value("SELECT moved_to FROM projects WHERE id = ?", project)
        if url is None:
            raise NotFound("not_moved", f"{project} has not moved.", "There is nothing to undo.")
        freeze.moved_to_url(db, project)
        clones = _local_clones(executor, db, project)
        freeze.reopen_project(db, project)
        for checkout in clones:
            binding.unbind(executor.home, checkout)
        return {
            "project": project,
            "url": url,
            "clones": [checkout.main_root() for checkout in clones],
        }
