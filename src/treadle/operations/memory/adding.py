"""The operation that adds an entry to memory."""

import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from sqlite3 import Row
from typing import Annotated, Any, Literal

from treadle.agents import actors
from treadle.errors import BadInput, NotFound
from treadle.memory import entries, linked_files, pins, revisions, writing
from treadle.memory.header import HeaderValue
from treadle.memory.idempotency import WriteIntent
from treadle.memory.team_folder import TeamFolder
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory import editing, memory_responses, pinning, reading
from treadle.operations.memory.context import MemoryContext
from treadle.operations.memory.memory_responses import EntryResponse
from treadle.operations.memory.transactions import run_once
from treadle.projects.config import NAME_RULE, is_name

OptionalRef = Annotated[str | None, a.Text(300)]


def _resolve_paths(memory_context: MemoryContext, typed: Sequence[str]) -> list[str]:
    if not typed:
        return []
    scope = memory_context.scope
    if scope.checkout is None:
        message = f"This folder holds none of the files of {scope.project}."
        raise BadInput("invalid_path", message, "Name files from one of its repositories.")
    if memory_context.checkout is None:
        root = scope.checkout.root
        typed = [os.path.relpath(os.path.realpath(os.path.join(root, p)), root) for p in typed]
    return linked_files.resolve_paths(scope, list(typed), memory_context.executor.folder)


def partition_paths(
    memory_context: MemoryContext, typed: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Split paths into those that an entry can be linked to, and the rest."""
    with suppress(BadInput, NotFound):
        _resolve_paths(memory_context, typed)
        return list(typed), []
    if len(typed) == 1:
        return [], list(typed)
    half = len(typed) // 2  # bisect, since each group costs a hub one client call
    first = partition_paths(memory_context, typed[:half])
    second = partition_paths(memory_context, typed[half:])
    return first[0] + second[0], first[1] + second[1]


def _normalize_fields(fields: Mapping[str, HeaderValue]) -> dict[str, HeaderValue]:
    """Return the fields with the type in lower case, distinct tags and a valid assignee."""
    assignee = str(fields["assigned_to"])
    return {
        **fields,
        "type": str(fields["type"]).lower(),
        "tags": list(dict.fromkeys(fields["tags"])),
        "assigned_to": assignee and actors.validate_handle(assignee),
    }


def _validate_fields(fields: Mapping[str, HeaderValue]) -> None:
    if not is_name(fields["type"]):
        raise BadInput(
            "invalid_argument", f"A type cannot be {fields['type']!r}.", f"Use {NAME_RULE}."
        )
    if fields["type"] == entries.REVIEW and not fields["review_of"]:
        raise BadInput(
            "invalid_argument",
            "A review must say which entry it reviews.",
            "Add --review-of AGENT:ID.",
            "Add review_of, with that entry's ref.",
        )
    if fields["status"] == entries.OPEN and not fields["assigned_to"]:
        raise BadInput(
            "invalid_argument",
            "An open entry must be assigned to somebody.",
            "Add --assign-to HANDLE.",
            "Add assign_to, with a handle.",
            missing="assign_to",
        )


def _session_id(actor: actors.Actor) -> str:
    """Return the session id for an entry's header.

    A client without a session is known by its server's process. That names the machine, so it is
    hashed.
    """
    session = (actor.session or "").partition(":")[2]
    if session and session != actor.process:
        return session
    return f"sess-{zlib.crc32(session.encode() or os.urandom(4)):08x}"


def _origin_fields(memory_context: MemoryContext) -> dict[str, HeaderValue]:
    actor, author = memory_context.actor, memory_context.require_author()
    return {
        "agent": author,
        "platform": actor.caller_host or "cli",
        "project_id": memory_context.scope.project_label,
        "source_hash": memory_context.scope.source_hash,
        "session_id": _session_id(actor),
        "role": actors.OPERATOR if memory_context.is_operator and author != actors.OPERATOR else "",
    }


def _pin_fields(
    memory_context: MemoryContext,
    fields: dict[str, HeaderValue],
    text: str,
    replaced: entries.Entry | None,
) -> dict[str, HeaderValue]:
    """Return the header values that pin a new entry, or for an agent, that propose it."""
    draft = entries.Entry(b"", writing.format_entry(fields, text).encode(), 0)
    if not (replaced or draft.is_for_all_projects):
        pinning.require_project(memory_context)
    if not memory_context.is_operator:
        pinning.require_short(draft)
        return {"pin_proposed_by": fields["agent"]}
    for_all, replaces = draft.is_for_all_projects, replaced.name if replaced else None
    pinning.require_room(memory_context, draft, for_all=for_all, replaces=replaces)
    return pinning.PIN


def _find_pinned(memory_context: MemoryContext, row: Row) -> entries.Entry | None:
    """Return the pinned entry in this entry's chain of revisions."""
    pinned = memory_context.with_index(
        lambda index: index.read_entries([*filter(None, [pins.find_in_chain(index, row)])])
    )
    return pinned[0][1] if pinned else None


def _write_file(
    memory_context: MemoryContext,
    fields: dict[str, HeaderValue],
    text: str,
    intent: WriteIntent | None,
) -> entries.Entry:
    """Write the entry's file, unless an earlier attempt wrote it and was then killed."""
    if intent:
        if earlier_id := intent.earlier_id():
            with suppress(NotFound):
                return memory_context.resolve_ref(earlier_id)[1]
        fields["id"] = writing.new_id()
        intent.save(str(fields["id"]))
    return writing.add_entry(memory_context.scope, fields, text)


def _add_entry(
    memory_context: MemoryContext,
    fields: dict[str, HeaderValue],
    text: str,
    files: Sequence[str],
    intent: WriteIntent | None,
) -> EntryResponse:
    scope, warnings = memory_context.scope, list(memory_context.warnings)
    paths = _resolve_paths(memory_context, files)
    closes = fields.pop("closes")
    closing = editing.prepare_close(memory_context, str(closes)) if closes else None
    if fields["review_of"]:
        fields["review_of"] = memory_context.resolve_ref(str(fields["review_of"]))[1].ref
    target, pinned, wants_pin = None, None, fields.pop("pin", None)
    if fields["revises"]:
        row, old = memory_context.resolve_ref(str(fields["revises"]))
        fields["revises"] = old.ref
        pinned = _find_pinned(memory_context, row)
        old = pinned or old  # a pin stays in its project
        if old.is_for_all_projects and not scope.is_shared:
            fields["all_projects"] = memory_context.all_projects_value(True)
        if (pinned or scope.project is None) and old.project:  # or that project would lose it
            fields |= {"project_id": old.project, "source_hash": old.header.word("source_hash")}
        elif not (scope.is_own_project(old.project) or fields.get("all_projects")):
            warnings.append(
                f"{old.ref} is filed under {old.project}, whose agents will get neither it nor"
                " this revision automatically. To keep it there, revise it from that project"
            )
        if not paths and linked_files.are_available(scope, old):
            paths = old.paths  # or a revised trap would apply to no file
        if not memory_context.is_operator:
            target = memory_context.with_index(lambda i: revisions.find_operator_entry(i, row))
            warnings += [memory_responses.proposal_warning(target["ref"])] if target else []
    if paths:
        fields["artifact_paths"] = list(dict.fromkeys([*paths, *fields.get("artifact_paths", ())]))
        fields["artifact_hashes"] = linked_files.artifact_hashes(scope, paths)
        fields["repository"] = scope.repository
    replaced = pinned if memory_context.is_operator else None
    if wants_pin or replaced:
        fields |= _pin_fields(memory_context, fields, text, pinned)
    entry = _write_file(memory_context, fields, text, intent)
    if replaced and replaced.name != entry.name:  # a retry finds the pin on its own entry
        writing.update_header(scope.folder, replaced, pinning.NO_PIN)
    if closing:
        editing.set_status(memory_context, *closing)
    written = memory_responses.build_entry(scope, entry, "; ".join(warnings))
    return {**written, "is_proposal": True} if target else written


def write_entry(
    memory_context: MemoryContext,
    prose_arguments: dict[str, Any],
    fields: dict[str, HeaderValue],
    files: Sequence[str],
    key: str | None,
) -> EntryResponse:
    """Validate and add an entry, once for each idempotency key.

    `prose_arguments` are the operation's `Prose` arguments, with the entry's body first.
    """
    fields = _normalize_fields(fields)
    _validate_fields(fields)
    request: list[object] = ["write", dict(prose_arguments), dict(fields), files]
    root = memory_context.checkout.root if memory_context.checkout else None
    prose_arguments = dict(
        memory_context.executor.with_relative_paths(prose_arguments, memory_context.board, root)
    )
    text = prose_arguments.pop(next(iter(prose_arguments)))
    fields |= {**prose_arguments, **_origin_fields(memory_context)}
    created: dict[str, EntryResponse] = {}
    scope, handle = memory_context.scope, memory_context.actor.handle
    is_atomic = isinstance(scope.folder, TeamFolder)
    intent = WriteIntent(scope, handle, key, request) if key and not is_atomic else None

    def add() -> str:
        entry = _add_entry(memory_context, dict(fields), text, files, intent)
        created[entry["ref"]] = entry
        return entry["ref"]

    may_pin = memory_context.is_operator and bool(fields.get("pin") or fields["revises"])
    ref = run_once(memory_context, key, request, add, reads_all=may_pin)
    if intent:
        intent.delete()
    return created.get(ref) or reading.load_whole_entry(memory_context, ref)


@operation(
    "custom", "treadle", needs_project=False, uses_memory_dir=True, writes=True, adds_only=True
)
def memory_write(
    executor: Executor,
    text: Annotated[str, a.Prose(200_000, lines=True)],
    *,
    type: Annotated[str, a.NAME, "decision, trap, note, research, resolution, task, review"],
    summary: Annotated[str, a.Prose(500), "one line"],
    tags: Annotated[Sequence[str], a.SharedText(64)] = (),
    files: Annotated[
        Sequence[str], a.Text(1_000), "what it is about; a trap shows on editing"
    ] = (),
    revises: Annotated[OptionalRef, "ref of the entry that it replaces"] = None,
    review_of: OptionalRef = None,
    closes: Annotated[OptionalRef, "ref of a handoff or review that it deals with"] = None,
    assign_to: Annotated[str | None, a.NAME, "makes it a handoff to this handle"] = None,
    customer: Annotated[str | None, a.SharedText(100)] = None,
    status: Literal["open", "completed", "blocked"] | None = None,
    outcome: Annotated[str | None, a.Prose(1_000)] = None,
    all_projects: bool = False,
    pin: Annotated[bool, "propose it as a rule for every session"] = False,
    key: a.Key = None,
) -> EntryResponse:
    """Record what you settled or learned, so that later agents need not find it out again."""
    memory_context = MemoryContext(executor, writes=True)
    prose_arguments = {"text": text, "summary": summary, "outcome": outcome or ""}
    fields: dict[str, HeaderValue] = {
        "type": type,
        "tags": list(tags),
        "status": status or (entries.OPEN if assign_to else ""),
        "review_of": review_of or "",
        "revises": revises or "",
        "closes": closes or "",
        "customer_id": customer or "",
        "assigned_to": assign_to or "",
    }
    if all_projects:
        fields["all_projects"] = memory_context.all_projects_value(True)
    if pin:
        fields["pin"] = "true"
    return write_entry(memory_context, prose_arguments, fields, files, key)
