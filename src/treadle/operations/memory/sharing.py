"""Operations that copy chosen entries of a person's own memory to a team's."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from hashlib import sha256
from sqlite3 import Row
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from treadle.agents import actors
from treadle.agents.actors import OPERATOR
from treadle.errors import BadInput, Refused
from treadle.hosts import HOSTS
from treadle.memory import linked_files, lookup, pins, writing
from treadle.memory.entries import Entry
from treadle.memory.folder import is_cold
from treadle.memory.header import HeaderValue
from treadle.memory.indexing import index, refresh
from treadle.memory.indexing.index import Index
from treadle.memory.scope import MemoryScope
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory import pinning
from treadle.operations.memory.context import MEMORY_LOCK_TIMEOUT, MemoryContext
from treadle.operations.memory.transactions import run_once
from treadle.platform import system
from treadle.projects import config, resolve
from treadle.remote import tokens
from treadle.store import open_store
from treadle.util.text import plural

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

_ENTRY_TEXT = a.Prose(600_000, lines=True)
_MAX_REQUEST_BYTES = 700_000
_MAX_REQUEST_ENTRIES = 100
_LIST_KEYS = ("tags", "artifact_paths", "artifact_hashes")
_REF_KEYS = ("revises", "review_of")


class SharedEntry(TypedDict):
    """The outcome of sharing one entry."""

    ref: str
    summary: str
    outcome: Literal["shared", "already_there", "refused"]
    team_ref: str | None
    reason: str | None


class ShareResult(TypedDict):
    """The result of `memory_share`."""

    dir: str
    dry_run: bool
    items: list[SharedEntry]


def _build_outcome(
    entry: Entry, team_ref: str | None = None, reason: str | None = None
) -> SharedEntry:
    return {
        "ref": entry.ref,
        "summary": responses.mask(entry.summary),
        "outcome": "refused" if reason else "shared",
        "team_ref": team_ref,
        "reason": reason,
    }


def _header_fields(entry: Entry) -> dict[str, HeaderValue]:
    """Return the entry's header, with assumed values spelled out and foreign keys dropped."""
    header = entry.header
    return {
        **{
            key: header.items(key) if key in _LIST_KEYS else header.text(key)
            for key in writing.HEADER_KEYS
        },
        "id": entry.id,
        "summary": entry.summary,
        "timestamp": writing.header_timestamp(entry.at),
        "agent": entry.agent,
        "type": entry.type if config.is_name(entry.type) else "note",
        "tier": "cold" if is_cold(entry.name) or header.word("tier") == "cold" else "hot",
        "role": OPERATOR if entry.by_operator else "",
        "all_projects": "",
        "source_hash": "",
        **pinning.NO_PIN,
    }


def _require_no_credential(entry: Entry) -> None:
    """Refuse an entry whose unescaped text has a credential, which escapes could hide."""
    _ENTRY_TEXT("entry", "\n".join(line for _, line in entry.numbered_lines()))


def _may_write_as(memory_context: MemoryContext, name: str) -> bool:
    """Return whether an imported entry may keep its author's name.

    Only the operator may use a name that is, or may become, somebody else's here.
    """
    assert memory_context.board is not None
    db, token = memory_context.board.db, memory_context.executor.context.limiting_token
    if not config.is_name(name):
        return False
    if memory_context.is_operator:
        return True
    if name.lower() == OPERATOR or name.lower() in HOSTS or re.search(r"-\d+$", name):
        return False
    if name.lower() in memory_context.addressee.names:
        return True
    if actor := actors.by_handle(db, name):
        return token is not None and actor.owner == token.owner
    return not tokens.select(db, "owner = ?", name.lower())


def _id_of_ref(ref: str) -> str:
    return ref.rpartition(":")[2].lower()


class _BatchImporter:
    """The import of one batch. An entry is recognised by its id and time, not its author."""

    def __init__(
        self, memory_context: MemoryContext, open_index: Index, batch: list[Entry]
    ) -> None:
        self._memory_context = memory_context
        refs = (entry.header.text(key) for entry in batch for key in _REF_KEYS)
        self._entries_by_id = {
            id: [
                (entry.ref, entry.at)
                for _, entry in open_index.read_entries(open_index.select("id = ?", id))
            ]
            for id in {*(entry.id.lower() for entry in batch), *map(_id_of_ref, refs)}
        }
        """For each id, the ref and the time of each entry that has it."""
        self._pinned_ids = {
            id
            for id in {_id_of_ref(entry.header.text("revises")) for entry in batch}
            if any(pins.find_in_chain(open_index, row) for row in open_index.select("id = ?", id))
        }
        """The ids of the entries to be revised whose chains have a pin."""

    def _translate_ref(self, ref: str) -> str:
        """Translate a ref to the entry's name here, never to one that the caller cannot see."""
        refs = [team_ref for team_ref, _ in self._entries_by_id[_id_of_ref(ref)]]
        if not refs:
            return "" if self._memory_context.scope.folder.visible_project else ref
        return ref if ref in refs else refs[0]

    def import_entry(self, entry: Entry) -> SharedEntry:
        memory_context, scope = self._memory_context, self._memory_context.scope
        fields, same_id = _header_fields(entry), self._entries_by_id[entry.id.lower()]
        if same := [ref for ref, at in same_id if at // 1000 == entry.at // 1000]:
            return {**_build_outcome(entry, same[0]), "outcome": "already_there"}
        sharer = scope.default_author(memory_context.actor) or memory_context.require_author()
        author = entry.agent if _may_write_as(memory_context, entry.agent) else sharer
        ref = f"{author}:{entry.id}"
        if any(ref.lower() == other.lower() for other, _ in same_id):
            return _build_outcome(entry, reason=f"Another entry of the team's is called {ref}.")
        revises_pin = _id_of_ref(str(fields["revises"])) in self._pinned_ids
        if revises_pin and entry.by_operator and memory_context.is_operator:
            reason = "It would replace a pinned entry. Do that with `memory write --revises`."
            return _build_outcome(entry, reason=reason)
        fields |= {"agent": author, "project_id": scope.project_label, "shared_by": sharer}
        fields |= {key: self._translate_ref(str(fields[key])) for key in _REF_KEYS}
        if not memory_context.is_operator or author == OPERATOR:
            fields["role"] = ""
        if entry.paths and not fields["repository"]:
            fields["repository"] = scope.repository
        writing.add_entry(scope, fields, entry.body)
        same_id.append((ref, entry.at))
        return _build_outcome(entry, ref)


def _no_team_memory_error() -> Refused:
    return Refused(
        "not_on_a_hub",
        "This project has no team, so its memory is your own already.",
        "Join one with `treadle hub login URL`.",
    )


@operation("custom", needs_project=False, uses_memory_dir=True)
def memory_import(
    executor: Executor,
    entries: Annotated[Sequence[str], _ENTRY_TEXT, "each the text of a memory file, oldest first"],
) -> list[SharedEntry]:
    """Add whole entries to a team's memory, with their ids and dates. Those there are skipped."""
    executor.open_board(writes=True)
    memory_context = MemoryContext(executor, writes=True)
    if not memory_context.scope.is_shared:
        raise _no_team_memory_error()
    prose_arguments = executor.with_relative_paths({"entries": entries}, memory_context.board)
    files = [text.encode() for text in prose_arguments["entries"]]
    parsed = [Entry(sha256(data).hexdigest().encode(), data, system.now()) for data in files]
    for entry in parsed:
        _require_no_credential(entry)
    outcomes: list[SharedEntry] = []

    def add() -> str:
        importer = memory_context.with_index(lambda i: _BatchImporter(memory_context, i, parsed))
        outcomes[:] = map(importer.import_entry, parsed)
        return plural(
            sum(outcome["outcome"] == "shared" for outcome in outcomes), "entry", "entries"
        )

    run_once(memory_context, None, ["import"], add, reads_all=True)
    return outcomes


def _personal_scope(executor: Executor, project: str | None) -> MemoryScope:
    """Return the person's memory scope as before the login, with their own store, if any."""
    checkout = executor.require_checkout()
    settings = config.load_personal(executor.context), config.load_project(checkout)
    with ExitStack() as stack:
        db = open_store(executor.home)
        if db:
            stack.enter_context(closing(db))
        location = resolve.find_even_if_moved(db, checkout, None) if db else None
        scope = MemoryScope(
            executor.context,
            *settings,
            checkout,
            location,
            db,
            folder=executor.memory_dir,
            is_private=True,
        )
        if project and not (location or (db and resolve.by_id(db, project))):
            scope.add_project_name(project)
        return scope


def _select_entries(scope: MemoryScope, named: Sequence[str]) -> list[Entry]:
    def work(open_index: Index) -> list[tuple[Row, Entry]]:
        refresh.refresh_all(open_index, None)
        if named:
            return [lookup.resolve_ref(open_index, ref) for ref in named]
        return open_index.read_entries(
            [r for r in open_index.select("project != ''") if scope.is_own_project(r["project"])]
        )

    selected = {
        row["num"]: (row, entry)
        for row, entry in index.run_for_command(scope, MEMORY_LOCK_TIMEOUT, work)
    }
    order = sorted(selected.values(), key=lambda pair: (pair[1].at, bool(pair[0]["revises"])))
    return [entry for _, entry in order]


def _serialize_for_hub(scope: MemoryScope, entry: Entry) -> str:
    """Return the entry's text as it is sent to the hub. Raises if it may not be sent."""
    fields = _header_fields(entry) | {"project_id": ""}
    if linked_files.are_available(scope, entry):
        fields["repository"] = ""  # the team may call it something else
    elif entry.paths:
        fields["repository"] = fields["repository"] or entry.project
    text = _ENTRY_TEXT("entry", writing.format_entry(fields, entry.body))
    if len(json.dumps(text)) > _MAX_REQUEST_BYTES:
        raise BadInput("too_long", "The entry is too long for a hub.", "Shorten it.")
    _require_no_credential(Entry(entry.name, text.encode(), 0))
    return text


def _batches(texts: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        size += (text_size := len(json.dumps(text)))
        if size > _MAX_REQUEST_BYTES or len(batch) == _MAX_REQUEST_ENTRIES:
            yield batch
            batch, size = [], text_size
        batch.append(text)
    yield batch


def _send_batch(
    executor: Executor, hub_client: "HubClient | None", texts: list[str]
) -> list[SharedEntry]:
    if hub_client:
        return executor.forward(memory_import, {"entries": texts}, hub_client)
    # A new executor, without `--dir`: that names the folder to read, not the one to write.
    direct = Executor(executor.folder, project=executor.project, home=executor.home.folder)
    with closing(direct):
        return direct.run(memory_import, {"entries": texts})


def share_entries(
    executor: Executor,
    named: Sequence[str] = (),
    *,
    dry_run: bool = False,
    hub_client: "HubClient | None" = None,
) -> ShareResult:
    """Share the named entries, or else all of this project's, by default with its hub.

    A dry run sends nothing, so it needs no hub, and cannot tell what is there already.
    """
    hub_client = hub_client or executor.hub_client()
    scope = _personal_scope(executor, hub_client.binding.project if hub_client else None)
    outcomes, refused, texts = [], [], []
    for entry in _select_entries(scope, named):
        try:
            texts.append(_serialize_for_hub(scope, entry))
            outcomes.append(_build_outcome(entry))
        except (BadInput, Refused) as error:
            refused.append(_build_outcome(entry, reason=error.message))
    if not dry_run:
        outcomes = [
            outcome
            for batch in _batches(texts)
            for outcome in _send_batch(executor, hub_client, batch)
        ]
    return {"dir": scope.folder.path, "dry_run": dry_run, "items": outcomes + refused}


@operation("custom", who="operator", reach="machine", needs_project=False, uses_memory_dir=True)
def memory_share(
    executor: Executor,
    refs: Annotated[Sequence[str], a.Text(300), "agent:id, in your own memory"] = (),
    *,
    all: Annotated[bool, "every entry that is filed under this project"] = False,
    dry_run: Annotated[bool, "list them, and send nothing"] = False,
) -> ShareResult:
    """Copy entries of your own memory to the team's. Nothing else of it leaves this machine."""
    if bool(refs) == all:
        message = "Say which entries to share."
        raise BadInput("invalid_argument", message, "Give their refs, or else --all.")
    return share_entries(executor, refs, dry_run=dry_run)
