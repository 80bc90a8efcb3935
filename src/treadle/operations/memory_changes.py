"""Writing to memory."""

import os
from collections.abc import Callable, Mapping, Sequence
from sqlite3 import Row
from typing import Annotated, Any, Literal, TypedDict, TypeVar

from treadle.agents import actors
from treadle.claims import touches
from treadle.errors import BadInput, NotFound, Refused
from treadle.git.layout import Checkout
from treadle.memory import entries, intake, lineage, pending, ties, writing
from treadle.memory.header import Value
from treadle.memory.receipts import Receipt
from treadle.operations import arguments as a
from treadle.operations import memory, memory_shapes, prose
from treadle.operations.declare import operation
from treadle.operations.memory import Ref
from treadle.operations.memory_desk import PATIENCE, Desk
from treadle.operations.memory_shapes import Entry
from treadle.operations.site import Site
from treadle.projects.config import NAME_RULE, is_name
from treadle.system import shell_command

OptionalRef = Annotated[str | None, a.Text(300)]


class Forgotten(TypedDict):
    ref: str


R = TypeVar("R", Entry, Forgotten)


def _once(
    desk: Desk,
    key: str | None,
    request: list[Any],
    change: Callable[[], R],
    again: Callable[[Desk, str], R],
) -> R:
    """Make a change in our turn. If its key has been seen, `again` gives the result by its ref."""
    with writing.turn(desk.scope, PATIENCE):
        receipt = Receipt(desk.scope, desk.actor.handle, key, request) if key else None
        if receipt and (ref := receipt.earlier()):
            return again(desk, ref)
        result = change()
        if receipt:
            receipt.keep(result["ref"])
        return result


def _invalid(message: str, hint: str, tool_hint: str | None = None) -> BadInput:
    return BadInput("invalid_argument", message, hint, tool_hint)


def _paths(desk: Desk, typed: Sequence[str]) -> list[str]:
    root, folder = desk.scope.root, os.path.realpath(desk.site.folder)
    if typed and root is None:
        message = f"This folder holds none of the files of {desk.scope.project}."
        raise BadInput("invalid_path", message, "Name files from one of its repositories.")
    found: list[str] = []
    for path in typed:
        assert root is not None
        if desk.checkout is None:
            path = os.path.relpath(os.path.realpath(os.path.join(folder, path)), folder)
        found += touches.files(path, desk.checkout or Checkout(root, root), folder)
        if not found or not os.path.exists(os.path.join(root, found[-1])):
            hint = "Name a file or a folder that exists, one at a time and without wildcards."
            raise NotFound("no_such_file", f"There is no {path!r} in {root}.", hint)
    return list(dict.fromkeys(found))


def _check(fields: Mapping[str, Value]) -> None:
    if not is_name(fields["type"]):
        raise _invalid(f"A type cannot be {fields['type']!r}.", f"Use {NAME_RULE}.")
    if fields["type"] == entries.REVIEW and not fields["review_of"]:
        raise _invalid(
            "A review must say which entry it reviews.",
            "Add --review-of AGENT:ID.",
            "Add review_of, with that entry's ref.",
        )
    if fields["status"] == entries.OPEN and not fields["assigned_to"]:
        raise _invalid(
            "An open entry must be assigned to somebody.",
            "Add --assign-to HANDLE.",
            "Add assign_to, with a handle.",
        )


def _origin(desk: Desk) -> dict[str, Value]:
    actor, author = desk.actor, desk.author()
    return {
        "agent": author,
        "platform": actor.caller_host or "cli",
        "project_id": desk.scope.filed_under,
        "session_id": (actor.session or "").partition(":")[2] or f"sess-{os.urandom(4).hex()}",
        "role": actors.OPERATOR if desk.is_operator and author != actors.OPERATOR else "",
    }


def _add(desk: Desk, fields: dict[str, Value], text: str, files: Sequence[str]) -> Entry:
    scope, doubts, paths = desk.scope, list(desk.warnings), _paths(desk, files)
    if fields["review_of"]:
        fields["review_of"] = desk.resolve(str(fields["review_of"]))[1].ref
    if fields["revises"]:
        row, old = desk.resolve(str(fields["revises"]))
        fields["revises"] = old.ref
        if not paths and ties.root_of(scope, old):  # or a revised trap would guard nothing
            paths = old.paths
        if lineage.is_protected(row) and not desk.is_operator:
            doubts.append(memory_shapes.proposal(old.ref))
    if paths and scope.root:
        fields |= {"artifact_paths": paths, "artifact_hashes": ties.record(scope.root, paths)}
        fields["repository"] = scope.repository
    return memory_shapes.of(scope, writing.add(scope, fields, text), "; ".join(doubts))


@operation("site", "treadle")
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
    assign_to: Annotated[str | None, a.NAME, "makes it a handoff to this handle"] = None,
    customer: Annotated[str | None, a.Shared(100)] = None,
    status: Literal["open", "completed", "blocked"] | None = None,
    outcome: Annotated[str | None, a.Prose(1_000)] = None,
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
        "customer_id": customer or "",
        "assigned_to": actors.checked_handle(assign_to) if assign_to else "",
    }
    _check(fields)
    request = ["write", dict(said), dict(fields), files]
    root = desk.checkout.root if desk.checkout else None
    prose.tidy(memory_write, said, site.folder, desk.board, root)
    text = said.pop("text")
    fields |= {**said, **_origin(desk)}
    return _once(desk, key, request, lambda: _add(desk, fields, text, files), memory.whole)


def _require_right_to_retire(desk: Desk, row: Row) -> None:
    if row["by_operator"] and not desk.is_operator:
        ref = row["ref"]
        raise Refused(
            "operator_only",
            f"{ref} is the operator's entry, which an agent cannot retire.",
            f"Propose its successor: `treadle memory write TEXT --revises {shell_command([ref])}`.",
            f'Propose its successor with memory_write(revises="{ref}").',
        )


@operation("site", "all")
def memory_curate(
    site: Site,
    ref: Ref,
    value: Annotated[Literal["high", "normal", "low"] | None, "how much it is worth"] = None,
    *,
    confirm: Annotated[bool, "it still holds for its files as they are now"] = False,
    key: a.Key = None,
) -> Entry:
    """Rate an entry, which moves it up or down in recall, or confirm that it is still true."""
    if not (value or confirm):
        raise _invalid("There is nothing to change.", "Give high, normal or low, or else confirm.")
    desk = Desk(site, writes=True)

    def curate() -> Entry:
        _, entry = desk.resolve(ref)
        values: dict[str, Value] = {"training_value": value} if value else {}
        if confirm:
            if not (entry.paths and (root := ties.root_of(desk.scope, entry))):
                message = f"{entry.ref} names no files of this checkout."
                raise _invalid(message, "Confirm an entry from the repository of its files.")
            values["artifact_hashes"] = ties.record(root, entry.paths)
        writing.change(desk.scope.folder, entry, values)
        return memory.whole(desk, entry.file)

    return _once(desk, key, ["curate", ref, value, confirm], curate, memory.whole)


@operation("site", "all")
def memory_close(
    site: Site,
    ref: Ref,
    *,
    retire: Annotated[bool, "it is wrong or outdated: recall it no more"] = False,
    key: a.Key = None,
) -> Entry:
    """Mark a handoff, review, ticket or trap as dealt with, so that it no longer waits."""
    desk = Desk(site, writes=True)

    def close() -> Entry:
        row, entry = desk.resolve(ref)
        if retire or not pending.is_for(desk.me, row):
            _require_right_to_retire(desk, row)
        status = entries.SUPERSEDED if retire or row["is_retired"] else entries.COMPLETED
        values = {"status": status, "closed_by": desk.name or actors.OPERATOR}
        writing.change(desk.scope.folder, entry, values)
        return memory.whole(desk, entry.file)

    return _once(desk, key, ["close", ref, retire], close, memory.whole)


@operation("site", "all")
def memory_forget(site: Site, ref: Ref, *, key: a.Key = None) -> Forgotten:
    """Delete an entry's file, and its words from the index. It cannot be undone."""
    desk = Desk(site, writes=True)

    def forget() -> Forgotten:
        row, entry = desk.resolve(ref)
        _require_right_to_retire(desk, row)
        writing.remove(desk.scope.folder, entry)
        desk.consult(intake.erase)
        return {"ref": entry.ref}

    return _once(desk, key, ["forget", ref], forget, lambda _, gone: Forgotten(ref=gone))
