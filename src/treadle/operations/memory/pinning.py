"""The rules for pinning an entry: who may, which entries, and within what limits."""

from sqlite3 import Row

from treadle.agents.actors import OPERATOR
from treadle.errors import BadInput, Refused
from treadle.memory import pins, revisions
from treadle.memory.entries import Entry
from treadle.memory.header import HeaderValue
from treadle.memory.indexing.index import Index
from treadle.operations.memory import memory_responses
from treadle.operations.memory.context import MemoryContext
from treadle.platform.system import shell_command

NO_PIN: dict[str, HeaderValue] = {"pinned_by": "", "pin_proposed_by": ""}
"""The header values that remove a pin, or a proposal of one."""
PIN: dict[str, HeaderValue] = {**NO_PIN, "pinned_by": OPERATOR}


def _size(entry: Entry) -> int:
    return len(entry.full_text.encode())


def require_short(entry: Entry) -> None:
    if (size := _size(entry)) > pins.MAX_PIN_BYTES:
        raise BadInput(
            "too_long",
            f"A pinned entry may have {pins.MAX_PIN_BYTES:,} bytes of summary and text, "
            f"and this has {size:,}.",
            "Pin a shorter entry that states only the rule, or keep this one without a pin.",
        )


def require_room(
    memory_context: MemoryContext, entry: Entry, *, for_all: bool, replaces: bytes | None
) -> None:
    """Raise unless every project that would get this entry has room for it among its pins.

    `replaces` is the file name of the entry whose pin it takes over.
    """
    require_short(entry)
    shared, project = [_size(entry)], (entry.project or memory_context.scope.project_label).lower()
    by_project: dict[str, list[int]] = {project: []}
    for _, other in memory_context.with_index(lambda i: i.read_entries(pins.find_all(i))):
        if other.name in (entry.name, replaces):
            continue
        if other.is_for_all_projects:
            shared.append(_size(other))
        elif for_all or other.project.lower() == project:
            by_project.setdefault(other.project.lower(), []).append(_size(other))
    for name, own in by_project.items():
        count, total = len(own + shared), sum(own + shared)
        if count > pins.MAX_PINS or total > pins.MAX_TOTAL_BYTES:
            raise Refused(
                "too_many_pins",
                f"A project may have {pins.MAX_PINS} pins, of {pins.MAX_TOTAL_BYTES:,} bytes in "
                f"all. With this one, {name or project} would have {count}, of {total:,} bytes.",
                "Unpin one with `treadle memory curate REF --unpin`. "
                "`treadle memory list --pinned --all-projects` lists them.",
            )


def require_project(memory_context: MemoryContext) -> str:
    """Return the project that a pin is for, if the entry names none."""
    if memory_context.scope.project is None:
        raise BadInput(
            "invalid_argument",
            "A pin is for one project, and this folder is in none.",
            "Pin it from the project's repository, or make the entry one for all projects.",
        )
    return memory_context.scope.project


def _require_pinnable(index: Index, row: Row) -> None:
    if not revisions.is_current(index, row):
        raise BadInput(
            "invalid_argument",
            f"{row['ref']} cannot be pinned ({memory_responses.revision_warning(index, row)}).",
            "Pin a current entry. `treadle memory list` lists them.",
        )
    if old := revisions.find_proposal_target(index, row):
        raise BadInput(
            "invalid_argument",
            f"{row['ref']} is only a proposal to replace {old['ref']}.",
            "The operator must accept it first: "
            f"`treadle memory close {shell_command([row['ref']])} --accept`.",
        )


def prepare_operator_pin(
    memory_context: MemoryContext, entry: Entry, *, for_all: bool, replaces: bytes | None = None
) -> dict[str, HeaderValue]:
    """Check the limits, and return the header values that pin an existing entry."""
    values = dict(PIN)
    if not (entry.project or for_all):
        values |= {"project_id": require_project(memory_context), "source_hash": ""}
    require_room(memory_context, entry, for_all=for_all, replaces=replaces)
    return values


def prepare_pin(
    memory_context: MemoryContext, row: Row, entry: Entry, *, for_all: bool
) -> dict[str, HeaderValue]:
    """Return the header values that pin an existing entry, or for an agent, that propose it."""
    memory_context.with_index(lambda index: _require_pinnable(index, row))
    if memory_context.is_operator:
        return prepare_operator_pin(memory_context, entry, for_all=for_all)
    if entry.has_pin or entry.pin_proposer:
        return {}
    require_short(entry)
    return {"pin_proposed_by": memory_context.require_author()}


def prepare_unpin(memory_context: MemoryContext, entry: Entry) -> dict[str, HeaderValue]:
    """Return the header values that unpin an entry. An agent can only withdraw its proposal."""
    is_others = entry.has_pin or entry.pin_proposer not in ("", memory_context.author_name)
    if is_others and not memory_context.is_operator:
        raise Refused(
            "operator_only",
            f"Only the operator can unpin {entry.ref}, or decline its pin.",
            "If the rule is wrong, propose a revision of the entry.",
        )
    return dict(NO_PIN)
