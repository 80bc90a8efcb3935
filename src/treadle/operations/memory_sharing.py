"""Copying chosen entries of a person's own memory to a team's."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from hashlib import sha256
from sqlite3 import Row
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from treadle import system
from treadle.agents import actors
from treadle.agents.actors import OPERATOR
from treadle.errors import BadInput, Refused
from treadle.hosts import HOSTS
from treadle.memory import index, refs, ties, upkeep, writing
from treadle.memory.entries import Entry
from treadle.memory.folder import is_cold
from treadle.memory.header import Value
from treadle.memory.index import Index
from treadle.memory.scope import Scope
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.operations.memory_desk import PATIENCE, Desk
from treadle.operations.memory_turns import once
from treadle.operations.site import Site
from treadle.projects import config, resolve
from treadle.remote import tokens
from treadle.store import open_store
from treadle.text import plural

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

_TEXT = a.Prose(600_000, lines=True)
_BYTES_IN_A_REQUEST = 700_000
_ENTRIES_IN_A_REQUEST = 100
_LISTS = ("tags", "artifact_paths", "artifact_hashes")
_POINTERS = ("revises", "review_of")


class Copy(TypedDict):
    ref: str
    summary: str
    outcome: Literal["shared", "already_there", "refused"]
    team_ref: str | None
    reason: str | None


class Sharing(TypedDict):
    dir: str
    dry_run: bool
    items: list[Copy]


def _copy(entry: Entry, team_ref: str | None = None, reason: str | None = None) -> Copy:
    return {
        "ref": entry.ref,
        "summary": shapes.masked(entry.summary),
        "outcome": "refused" if reason else "shared",
        "team_ref": team_ref,
        "reason": reason,
    }


def _fields(entry: Entry) -> dict[str, Value]:
    """Its header, with what was only assumed of it spelled out, and no key that is not ours."""
    header = entry.header
    return {
        **{key: header.items(key) if key in _LISTS else header.text(key) for key in writing.KEYS},
        "id": entry.id,
        "summary": entry.summary,
        "timestamp": writing.stamp(entry.at),
        "agent": entry.agent,
        "type": entry.type if config.is_name(entry.type) else "note",
        "tier": "cold" if is_cold(entry.name) or header.word("tier") == "cold" else "hot",
        "role": OPERATOR if entry.by_operator else "",
        "all_projects": "",
        "source_hash": "",
    }


def _require_no_credential(entry: Entry) -> None:
    """In its words as they read, which escapes in a header could hide."""
    _TEXT("entry", "\n".join(line for _, line in entry.lines()))


def _may_write_as(desk: Desk, name: str) -> bool:
    """A name that is or may become another's here stays behind, unless an operator vouches."""
    assert desk.board is not None
    db, token = desk.board.db, desk.site.context.limiting_token
    if not config.is_name(name):
        return False
    if desk.is_operator:
        return True
    if name.lower() == OPERATOR or name.lower() in HOSTS or re.search(r"-\d+$", name):
        return False
    if name.lower() in desk.me.names:
        return True
    if actor := actors.by_handle(db, name):
        return token is not None and actor.owner == token.owner
    return not tokens.select(db, "owner = ?", name.lower())


def _id_in(ref: str) -> str:
    return ref.rpartition(":")[2].lower()


class _Intake:
    """One batch on its way in. An entry is known again by its id and time, whoever it is by."""

    def __init__(self, desk: Desk, found: Index, batch: list[Entry]) -> None:
        self._desk = desk
        pointers = (entry.header.text(key) for entry in batch for key in _POINTERS)
        self._known = {
            id: [(entry.ref, entry.at) for _, entry in found.read(found.rows("id = ?", id))]
            for id in {*(entry.id.lower() for entry in batch), *map(_id_in, pointers)}
        }
        """By id, the ref and the time of each entry that has it."""

    def _pointer(self, ref: str) -> str:
        """To the entry under the name that it has here, and never out of the caller's sight."""
        known = [found for found, _ in self._known[_id_in(ref)]]
        if not known:
            return "" if self._desk.scope.folder.only else ref
        return ref if ref in known else known[0]

    def take(self, entry: Entry) -> Copy:
        desk, fields, known = self._desk, _fields(entry), self._known[entry.id.lower()]
        if same := [ref for ref, at in known if at // 1000 == entry.at // 1000]:
            return {**_copy(entry, same[0]), "outcome": "already_there"}
        sharer = desk.scope.standing_name(desk.actor) or desk.author()
        author = entry.agent if _may_write_as(desk, entry.agent) else sharer
        ref = f"{author}:{entry.id}"
        if any(ref.lower() == other.lower() for other, _ in known):
            return _copy(entry, reason=f"Another entry of the team's is called {ref}.")
        fields |= {"agent": author, "project_id": desk.scope.filed_under, "shared_by": sharer}
        fields |= {key: self._pointer(str(fields[key])) for key in _POINTERS}
        if not desk.is_operator or author == OPERATOR:
            fields["role"] = ""
        if entry.paths and not fields["repository"]:
            fields["repository"] = desk.scope.repository
        writing.add(desk.scope, fields, entry.body)
        known.append((ref, entry.at))
        return _copy(entry, ref)


def _not_a_teams() -> Refused:
    return Refused(
        "not_on_a_hub",
        "This project is no team's, so its memory is your own already.",
        "Join one with `treadle hub login URL`.",
    )


@operation("site", needs_project=False, uses_memory_dir=True)
def memory_import(
    site: Site,
    entries: Annotated[Sequence[str], _TEXT, "each the text of a memory file, oldest first"],
) -> list[Copy]:
    """Add whole entries to a team's memory, with their ids and dates. Those there are skipped."""
    site.enter(writes=True)
    desk = Desk(site, writes=True)
    if not desk.scope.is_shared:
        raise _not_a_teams()
    said = site.with_relative_paths({"entries": entries}, desk.board)
    files = [text.encode() for text in said["entries"]]
    read = [Entry(sha256(data).hexdigest().encode(), data, system.now()) for data in files]
    for entry in read:
        _require_no_credential(entry)
    copies: list[Copy] = []

    def add() -> str:
        copies[:] = map(desk.consult(lambda found: _Intake(desk, found, read)).take, read)
        return plural(sum(copy["outcome"] == "shared" for copy in copies), "entry", "entries")

    once(desk, None, ["import"], add, reads_all=True)
    return copies


def _own_scope(site: Site, project: str | None) -> Scope:
    """The person's memory as it was before the login, with their own store if they have one."""
    checkout = site.existing_checkout()
    settings = config.defaults(site.context), config.of_checkout(checkout)
    with ExitStack() as stack:
        db = open_store(site.home)
        if db:
            stack.enter_context(closing(db))
        place = resolve.anywhere(db, checkout, None) if db else None
        scope = Scope(
            site.context, *settings, checkout, place, db, folder=site.memory_dir, is_private=True
        )
        if project and not (place or (db and resolve.by_id(db, project))):
            scope.also_own(project)
        return scope


def _chosen(scope: Scope, named: Sequence[str]) -> list[Entry]:
    def work(found: Index) -> list[tuple[Row, Entry]]:
        upkeep.thoroughly(found, None)
        if named:
            return [refs.resolve(found, ref) for ref in named]
        return found.read([r for r in found.rows("project != ''") if scope.owns(r["project"])])

    read = {row["num"]: (row, entry) for row, entry in index.any_way(scope, PATIENCE, work)}
    order = sorted(read.values(), key=lambda each: (each[1].at, bool(each[0]["revises"])))
    return [entry for _, entry in order]


def _packed(scope: Scope, entry: Entry) -> str:
    """All that leaves the machine of it. Raises if that may not."""
    fields = _fields(entry) | {"project_id": ""}
    if ties.are_here(scope, entry):
        fields["repository"] = ""  # the team may call it something else
    elif entry.paths:
        fields["repository"] = fields["repository"] or entry.project
    text = _TEXT("entry", writing.text_of(fields, entry.body))
    if len(json.dumps(text)) > _BYTES_IN_A_REQUEST:
        raise BadInput("too_long", "The entry is too long for a hub.", "Shorten it.")
    _require_no_credential(Entry(entry.name, text.encode(), 0))
    return text


def _batches(texts: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        size += (own := len(json.dumps(text)))
        if size > _BYTES_IN_A_REQUEST or len(batch) == _ENTRIES_IN_A_REQUEST:
            yield batch
            batch, size = [], own
        batch.append(text)
    yield batch


def _send(site: Site, link: "Link | None", texts: list[str]) -> list[Copy]:
    if link:
        return site.forward(memory_import, {"entries": texts}, link)
    # Without `--dir`, which is not for this end.
    with closing(Site(site.folder, project=site.project, home=site.home.folder)) as direct:
        return direct.run(memory_import, {"entries": texts})


def share(
    site: Site, named: Sequence[str] = (), *, dry_run: bool = False, link: "Link | None" = None
) -> Sharing:
    """The entries named, or else all that are filed under this project. By default to its hub.

    A dry run sends nothing, so it needs no hub, and cannot tell what is there already.
    """
    link = link or site.link()
    scope = _own_scope(site, link.binding.project if link else None)
    copies, refused, texts = [], [], []
    for entry in _chosen(scope, named):
        try:
            texts.append(_packed(scope, entry))
            copies.append(_copy(entry))
        except (BadInput, Refused) as error:
            refused.append(_copy(entry, reason=error.message))
    if not dry_run:
        copies = [copy for batch in _batches(texts) for copy in _send(site, link, batch)]
    return {"dir": scope.folder.path, "dry_run": dry_run, "items": copies + refused}


@operation("site", who="operator", reach="machine", needs_project=False, uses_memory_dir=True)
def memory_share(
    site: Site,
    refs: Annotated[Sequence[str], a.Text(300), "agent:id, in your own memory"] = (),
    *,
    all: Annotated[bool, "every entry that is filed under this project"] = False,
    dry_run: Annotated[bool, "list them, and send nothing"] = False,
) -> Sharing:
    """Copy entries of your own memory to the team's. Nothing else of it leaves this machine."""
    if bool(refs) == all:
        message = "Say which entries to share."
        raise BadInput("invalid_argument", message, "Give their refs, or else --all.")
    return share(site, refs, dry_run=dry_run)
