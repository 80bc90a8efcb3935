"""Adding an entry to memory."""

import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from treadle.agents import actors
from treadle.errors import BadInput, NotFound
from treadle.memory import entries, lineage, ties, writing
from treadle.memory.header import Value
from treadle.memory.receipts import Intent
from treadle.memory.team import TeamFolder
from treadle.operations import arguments as a
from treadle.operations import memory, memory_changes, memory_shapes
from treadle.operations.declare import operation
from treadle.operations.memory_desk import Desk
from treadle.operations.memory_shapes import Entry
from treadle.operations.memory_turns import once
from treadle.operations.site import Site
from treadle.projects.config import NAME_RULE, is_name

OptionalRef = Annotated[str | None, a.Text(300)]


def _paths(desk: Desk, typed: Sequence[str]) -> list[str]:
    if not typed:
        return []
    if desk.scope.checkout is None:
        message = f"This folder holds none of the files of {desk.scope.project}."
        raise BadInput("invalid_path", message, "Name files from one of its repositories.")
    if desk.checkout is None:
        here = desk.scope.checkout.root
        typed = [os.path.relpath(os.path.realpath(os.path.join(here, p)), here) for p in typed]
    return ties.named(desk.scope, list(typed), desk.site.folder)


def sorted_paths(desk: Desk, typed: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those that an entry can be tied to, and the others."""
    with suppress(BadInput, NotFound):
        _paths(desk, typed)
        return list(typed), []
    if len(typed) == 1:
        return [], list(typed)
    half = len(typed) // 2  # by halves, since a hub must ask its caller about each lot
    first, second = sorted_paths(desk, typed[:half]), sorted_paths(desk, typed[half:])
    return first[0] + second[0], first[1] + second[1]


def _check(fields: Mapping[str, Value]) -> None:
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
        )


def _session_id(actor: actors.Actor) -> str:
    """A client that names no session goes by its server's process, which names the machine."""
    own = (actor.session or "").partition(":")[2]
    if own and own != actor.process:
        return own
    return f"sess-{zlib.crc32(own.encode() or os.urandom(4)):08x}"


def _origin(desk: Desk) -> dict[str, Value]:
    actor, author = desk.actor, desk.author()
    return {
        "agent": author,
        "platform": actor.caller_host or "cli",
        "project_id": desk.scope.filed_under,
        "source_hash": desk.scope.source,
        "session_id": _session_id(actor),
        "role": actors.OPERATOR if desk.is_operator and author != actors.OPERATOR else "",
    }


def _stored(
    desk: Desk, fields: dict[str, Value], text: str, intent: Intent | None
) -> entries.Entry:
    """An earlier try may have been killed with its file written."""
    if intent:
        if begun := intent.earlier():
            with suppress(NotFound):
                return desk.resolve(begun)[1]
        fields["id"] = writing.new_id()
        intent.note(str(fields["id"]))
    return writing.add(desk.scope, fields, text)


def _add(
    desk: Desk, fields: dict[str, Value], text: str, files: Sequence[str], intent: Intent | None
) -> Entry:
    scope, doubts, paths = desk.scope, list(desk.warnings), _paths(desk, files)
    closes = fields.pop("closes")
    closing = memory_changes.closing(desk, str(closes)) if closes else None
    if fields["review_of"]:
        fields["review_of"] = desk.resolve(str(fields["review_of"]))[1].ref
    if fields["revises"]:
        row, old = desk.resolve(str(fields["revises"]))
        fields["revises"] = old.ref
        if old.is_for_all and not scope.is_shared:
            fields["all_projects"] = desk.mark_for_all(True)
        if scope.project is None and old.project:  # or that project would lose the entry
            fields |= {"project_id": old.project, "source_hash": old.header.word("source_hash")}
        elif not (scope.owns(old.project) or fields.get("all_projects")):
            doubts.append(
                f"{old.ref} is filed under {old.project}, whose agents will get neither it nor"
                " this revision unasked. To keep it there, revise it from that project"
            )
        if not paths and ties.are_here(scope, old):  # or a revised trap would guard nothing
            paths = old.paths
        ruling = None if desk.is_operator else desk.consult(lambda i: lineage.last_word(i, row))
        doubts += [memory_shapes.proposal(ruling["ref"])] if ruling else []
    if paths:
        fields["artifact_paths"] = list(dict.fromkeys([*paths, *fields.get("artifact_paths", ())]))
        fields["artifact_hashes"] = ties.record(scope, paths)
        fields["repository"] = scope.repository
    entry = _stored(desk, fields, text, intent)
    if closing:
        memory_changes.mark(desk, *closing)
    return memory_shapes.of(scope, entry, "; ".join(doubts))


def write(
    desk: Desk,
    said: dict[str, Any],
    fields: dict[str, Value],
    files: Sequence[str],
    key: str | None,
) -> Entry:
    """`said` are those arguments of the operation that are prose, the entry's body first."""
    _check(fields)
    request: list[object] = ["write", dict(said), dict(fields), files]
    root = desk.checkout.root if desk.checkout else None
    said = dict(desk.site.with_relative_paths(said, desk.board, root))
    text = said.pop(next(iter(said)))
    fields |= {**said, **_origin(desk)}
    made: dict[str, Entry] = {}
    is_atomic = isinstance(desk.scope.folder, TeamFolder)
    intent = Intent(desk.scope, desk.actor.handle, key, request) if key and not is_atomic else None

    def add() -> str:
        entry = _add(desk, dict(fields), text, files, intent)
        made[entry["ref"]] = entry
        return entry["ref"]

    ref = once(desk, key, request, add)
    if intent:
        intent.drop()
    return made.get(ref) or memory.whole(desk, ref)


@operation(
    "site", "treadle", needs_project=False, uses_memory_dir=True, writes=True, adds_only=True
)
def memory_write(
    site: Site,
    text: Annotated[str, a.Prose(200_000, lines=True)],
    *,
    type: Annotated[str, a.NAME, "decision, trap, note, research, resolution, task, review"],
    summary: Annotated[str, a.Prose(500), "one line"],
    tags: Annotated[Sequence[str], a.Shared(64)] = (),
    files: Annotated[
        Sequence[str], a.Text(1_000), "what it is about; a trap shows on editing"
    ] = (),
    revises: Annotated[OptionalRef, "ref of the entry that it replaces"] = None,
    review_of: OptionalRef = None,
    closes: Annotated[OptionalRef, "ref of a handoff or review that it deals with"] = None,
    assign_to: Annotated[str | None, a.NAME, "makes it a handoff to this handle"] = None,
    customer: Annotated[str | None, a.Shared(100)] = None,
    status: Literal["open", "completed", "blocked"] | None = None,
    outcome: Annotated[str | None, a.Prose(1_000)] = None,
    all_projects: bool = False,
    key: a.Key = None,
) -> Entry:
    """Record what you settled or learned, so that later agents need not find it out again."""
    desk = Desk(site, writes=True)
    said = {"text": text, "summary": summary, "outcome": outcome or ""}
    fields: dict[str, Value] = {
        "type": type.lower(),
        "tags": list(dict.fromkeys(tags)),
        "status": status or (entries.OPEN if assign_to else ""),
        "review_of": review_of or "",
        "revises": revises or "",
        "closes": closes or "",
        "customer_id": customer or "",
        "assigned_to": actors.checked_handle(assign_to) if assign_to else "",
    }
    if all_projects:
        fields["all_projects"] = desk.mark_for_all(True)
    return write(desk, said, fields, files, key)
