"""Changing and removing the entries of memory."""

from collections.abc import Callable
from sqlite3 import Row
from typing import Annotated, Literal, TypedDict

from treadle.agents import actors
from treadle.errors import BadInput, Refused
from treadle.memory import entries, lineage, pending, ties, upkeep, writing
from treadle.memory.header import Value
from treadle.operations import arguments as a
from treadle.operations import memory
from treadle.operations.declare import operation
from treadle.operations.memory import Ref
from treadle.operations.memory_desk import Desk
from treadle.operations.memory_shapes import Entry
from treadle.operations.memory_turns import once
from treadle.operations.site import Site
from treadle.system import shell_command


class Forgotten(TypedDict):
    ref: str


def _changed(
    desk: Desk, key: str | None, request: list[object], change: Callable[[], entries.Entry]
) -> Entry:
    """Two files may have one ref, so the entry is shown by its file's name where that is known."""
    names: dict[str, bytes] = {}

    def named() -> str:
        entry = change()
        names[entry.ref] = entry.name
        return entry.ref

    ref = once(desk, key, request, named)
    return memory.whole(desk, names.get(ref, ref))


def _require_right_over(desk: Desk, row: Row) -> None:
    if row["by_operator"] and not desk.is_operator:
        ref = row["ref"]
        raise Refused(
            "operator_only",
            f"{ref} is the operator's entry, and an agent can only propose to change it.",
            f"Write its successor: `treadle memory write TEXT --revises {shell_command([ref])}`.",
            f'Write its successor with memory_write(revises="{ref}").',
        )


def closing(desk: Desk, ref: str, *, retire: bool = False) -> tuple[entries.Entry, str]:
    """The entry and its status to be, if the caller may. To close a proposal is to decline it."""
    row, entry = desk.resolve(ref)
    if retire or entry.type == entries.TRAP or not pending.is_for(desk.me, row):
        _require_right_over(desk, row)
    ends = retire or row["is_retired"] or desk.consult(lambda index: lineage.opposed(index, row))
    return entry, entries.SUPERSEDED if ends else entries.COMPLETED


def mark(desk: Desk, entry: entries.Entry, status: str) -> None:
    values = {"status": status, "closed_by": desk.name or actors.OPERATOR}
    writing.change(desk.scope.folder, entry, values)


def _accept(desk: Desk, ref: str) -> entries.Entry:
    row, entry = desk.resolve(ref)
    ruling = desk.consult(lambda index: lineage.opposed(index, row))
    if ruling is None:
        raise BadInput(
            "invalid_argument",
            f"{entry.ref} is no proposal.",
            "`treadle waiting` lists those there are.",
        )
    _require_right_over(desk, ruling)
    for _, rival in desk.consult(lambda index: index.read(lineage.rivals(index, row))):
        mark(desk, rival, entries.SUPERSEDED)
    return entry


@operation("site", "all", needs_project=False, uses_memory_dir=True, writes=True)
def memory_curate(
    site: Site,
    ref: Ref,
    value: Annotated[Literal["high", "normal", "low"] | None, "how much it is worth"] = None,
    *,
    confirm: Annotated[bool, "it still holds for its files as they are now"] = False,
    all_projects: Annotated[bool | None, "whether other projects get it unasked"] = None,
    key: a.Key = None,
) -> Entry:
    """Rate an entry, confirm that it is still true, or mark it for all projects."""
    if not (value or confirm or all_projects is not None):
        raise BadInput(
            "invalid_argument",
            "There is nothing to change.",
            "Give high, normal or low, confirm it, or say whether it is for all projects.",
        )
    desk = Desk(site, writes=True)

    def curate() -> entries.Entry:
        row, entry = desk.resolve(ref)
        if confirm or value == "low" or all_projects is not None:
            _require_right_over(desk, row)
        values: dict[str, Value] = {"training_value": value} if value else {}
        if all_projects is not None:
            values["all_projects"] = desk.mark_for_all(all_projects)
        if confirm:
            if not (entry.paths and ties.are_here(desk.scope, entry)):
                message = f"{entry.ref} names no files of this checkout."
                raise BadInput(
                    "invalid_argument",
                    message,
                    "Confirm an entry from the repository of its files.",
                )
            values["artifact_hashes"] = ties.record(desk.scope, entry.paths)
        writing.change(desk.scope.folder, entry, values)
        return entry

    marking = [] if all_projects is None else [all_projects]
    return _changed(desk, key, ["curate", ref, value, confirm, *marking], curate)


@operation("site", "all", needs_project=False, uses_memory_dir=True, writes=True)
def memory_close(
    site: Site,
    ref: Ref,
    *,
    retire: Annotated[bool, "it is wrong or outdated: recall it no more"] = False,
    accept: Annotated[bool, "for the operator: let this proposal replace their entry"] = False,
    key: a.Key = None,
) -> Entry:
    """Mark a handoff, review, ticket or trap as dealt with, so that it no longer waits."""
    if retire and accept:
        raise BadInput(
            "invalid_argument",
            "An entry cannot be both accepted and retired.",
            "Give one of the two.",
        )
    desk = Desk(site, writes=True)

    def close() -> entries.Entry:
        if accept:
            return _accept(desk, ref)
        entry, status = closing(desk, ref, retire=retire)
        mark(desk, entry, status)
        return entry

    return _changed(desk, key, ["close", ref, retire, accept], close)


@operation("site", "all", needs_project=False, uses_memory_dir=True, writes=True)
def memory_forget(site: Site, ref: Ref, *, key: a.Key = None) -> Forgotten:
    """Delete an entry's file, and its words from the index. It cannot be undone."""
    desk = Desk(site, writes=True)

    def forget() -> str:
        row, entry = desk.resolve(ref)
        _require_right_over(desk, row)
        desk.scope.folder.remove(entry)
        return entry.ref

    gone = once(desk, key, ["forget", ref], forget)
    desk.consult(upkeep.erase)
    return {"ref": gone}
