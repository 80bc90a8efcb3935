"""Operations that curate, close and delete memory entries."""

from collections.abc import Callable
from sqlite3 import Row
from typing import Annotated, Literal, TypedDict

from treadle.agents import actors
from treadle.errors import BadInput, Refused
from treadle.memory import entries, linked_files, pending, revisions, writing
from treadle.memory.header import HeaderValue
from treadle.memory.indexing import refresh
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory import pinning, reading
from treadle.operations.memory.context import MemoryContext
from treadle.operations.memory.memory_responses import EntryResponse
from treadle.operations.memory.reading import Ref
from treadle.operations.memory.transactions import run_once
from treadle.platform.system import shell_command


class ForgetResult(TypedDict):
    """The result of `memory_forget`."""

    ref: str


def _apply_change(
    memory_context: MemoryContext,
    key: str | None,
    request: list[object],
    change: Callable[[], entries.Entry],
    *,
    may_pin: bool,
) -> EntryResponse:
    """Apply a change once, and return the changed entry.

    Two files may have one ref, so the entry is loaded by its file's name if that is known.
    """
    names: dict[str, bytes] = {}

    def change_and_record_name() -> str:
        entry = change()
        names[entry.ref] = entry.name
        return entry.ref

    ref = run_once(memory_context, key, request, change_and_record_name, reads_all=may_pin)
    return reading.load_whole_entry(memory_context, names.get(ref, ref))


def _require_permission(memory_context: MemoryContext, row: Row) -> None:
    if row["by_operator"] and not memory_context.is_operator:
        ref = row["ref"]
        raise Refused(
            "operator_only",
            f"{ref} is the operator's entry, and an agent can only propose to change it.",
            f"Write its successor: `treadle memory write TEXT --revises {shell_command([ref])}`.",
            f'Write its successor with memory_write(revises="{ref}").',
        )


def prepare_close(
    memory_context: MemoryContext, ref: str, *, retire: bool = False
) -> tuple[entries.Entry, str]:
    """Check that the caller may close an entry, and return it with its new status.

    Closing a proposal declines it.
    """
    row, entry = memory_context.resolve_ref(ref)
    is_addressee = pending.is_addressed_to(memory_context.addressee, row)
    if retire or entry.has_pin or entry.type == entries.TRAP or not is_addressee:
        _require_permission(memory_context, row)
    is_superseded = (
        retire
        or row["is_retired"]
        or memory_context.with_index(lambda index: revisions.find_proposal_target(index, row))
    )
    return entry, entries.SUPERSEDED if is_superseded else entries.COMPLETED


def set_status(memory_context: MemoryContext, entry: entries.Entry, status: str) -> None:
    """Set the entry's status, record who closed it, and remove any pin."""
    values = {"status": status, "closed_by": memory_context.author_name or actors.OPERATOR}
    writing.update_header(memory_context.scope.folder, entry, {**values, **pinning.NO_PIN})


def _accept_proposal(memory_context: MemoryContext, ref: str) -> entries.Entry:
    row, entry = memory_context.resolve_ref(ref)
    operator_entry = memory_context.with_index(
        lambda index: revisions.find_proposal_target(index, row)
    )
    if not (operator_entry or entry.pin_proposer):
        raise BadInput(
            "invalid_argument",
            f"{entry.ref} is not a proposal.",
            "`treadle waiting` lists the proposals.",
        )
    folder, for_all = memory_context.scope.folder, entry.is_for_all_projects
    if operator_entry is None:
        if not memory_context.is_operator:
            message = f"Only the operator can accept the pin of {entry.ref}."
            raise Refused("operator_only", message, "It waits for them in `treadle waiting`.")
        pin = pinning.prepare_pin(memory_context, row, entry, for_all=for_all)
        writing.update_header(folder, entry, pin)
        return entry
    _require_permission(memory_context, operator_entry)
    competitors = memory_context.with_index(
        lambda index: index.read_entries(revisions.find_competing(index, row))
    )
    if entry.pin_proposer or any(other.has_pin for _, other in competitors):
        pin = pinning.prepare_operator_pin(
            memory_context, entry, for_all=for_all, replaces=operator_entry["name"]
        )
        writing.update_header(folder, entry, pin)
    for _, competing in competitors:
        set_status(memory_context, competing, entries.SUPERSEDED)
    return entry


def _decline_pin(memory_context: MemoryContext, ref: str) -> entries.Entry | None:
    """Decline the entry's proposed pin, if that is all that it proposes, and return the entry."""
    row, entry = memory_context.resolve_ref(ref)
    if not (entry.pin_proposer and row in memory_context.with_index(pending.find_proposed_pins)):
        return None
    writing.update_header(memory_context.scope.folder, entry, pinning.NO_PIN)
    return entry


@operation("custom", "all", needs_project=False, uses_memory_dir=True, writes=True)
def memory_curate(
    executor: Executor,
    ref: Ref,
    value: Annotated[Literal["high", "normal", "low"] | None, "how much it is worth"] = None,
    *,
    confirm: Annotated[bool, "it still holds for its files as they are now"] = False,
    all_projects: Annotated[bool | None, "whether other projects get it unasked"] = None,
    pin: Annotated[bool | None, "whether every session gets it; an agent only proposes"] = None,
    key: a.Key = None,
) -> EntryResponse:
    """Rate or pin an entry, confirm that it is still true, or mark it for all projects."""
    if not (value or confirm) and all_projects is None and pin is None:
        raise BadInput(
            "invalid_argument",
            "There is nothing to change.",
            "Give high, normal or low, confirm it, pin it, or say whether it is for all projects.",
        )
    memory_context = MemoryContext(executor, writes=True)
    scope = memory_context.scope

    def curate() -> entries.Entry:
        row, entry = memory_context.resolve_ref(ref)
        if confirm or value == "low" or all_projects is not None:
            _require_permission(memory_context, row)
        values: dict[str, HeaderValue] = {"training_value": value} if value else {}
        if all_projects is not None:
            values["all_projects"] = memory_context.all_projects_value(all_projects)
        if pin is False:
            values |= pinning.prepare_unpin(memory_context, entry)
        elif pin or (entry.has_pin and all_projects is not None):
            for_all = entry.is_for_all_projects if all_projects is None else all_projects
            values |= pinning.prepare_pin(memory_context, row, entry, for_all=for_all)
        if confirm:
            if not (entry.paths and linked_files.are_available(scope, entry)):
                message = f"{entry.ref} names no files of this checkout."
                hint = "Confirm an entry from the repository of its files."
                raise BadInput("invalid_argument", message, hint)
            values["artifact_hashes"] = linked_files.artifact_hashes(scope, entry.paths)
        writing.update_header(scope.folder, entry, values)
        return entry

    request: list[object] = ["curate", ref, value, confirm]
    request += [] if all_projects is None else [all_projects]
    request += [] if pin is None else ["pin", pin]
    return _apply_change(memory_context, key, request, curate, may_pin=bool(pin))


@operation("custom", "all", needs_project=False, uses_memory_dir=True, writes=True)
def memory_close(
    executor: Executor,
    ref: Ref,
    *,
    retire: Annotated[bool, "it is wrong or outdated: recall it no more"] = False,
    accept: Annotated[bool, "for the operator: accept this proposed revision or pin"] = False,
    key: a.Key = None,
) -> EntryResponse:
    """Mark a handoff, review, ticket or trap as dealt with, so that it no longer waits."""
    if retire and accept:
        raise BadInput(
            "invalid_argument",
            "An entry cannot be both accepted and retired.",
            "Give one of the two.",
        )
    memory_context = MemoryContext(executor, writes=True)

    def close() -> entries.Entry:
        if accept:
            return _accept_proposal(memory_context, ref)
        if (
            memory_context.is_operator
            and not retire
            and (entry := _decline_pin(memory_context, ref))
        ):
            return entry
        entry, status = prepare_close(memory_context, ref, retire=retire)
        set_status(memory_context, entry, status)
        return entry

    return _apply_change(memory_context, key, ["close", ref, retire, accept], close, may_pin=accept)


@operation("custom", "all", needs_project=False, uses_memory_dir=True, writes=True)
def memory_forget(executor: Executor, ref: Ref, *, key: a.Key = None) -> ForgetResult:
    """Delete an entry's file, and its words from the index. It cannot be undone."""
    memory_context = MemoryContext(executor, writes=True)

    def forget() -> str:
        row, entry = memory_context.resolve_ref(ref)
        _require_permission(memory_context, row)
        memory_context.scope.folder.remove(entry)
        return entry.ref

    deleted_ref = run_once(memory_context, key, ["forget", ref], forget)
    memory_context.with_index(refresh.purge_removed)
    return {"ref": deleted_ref}
