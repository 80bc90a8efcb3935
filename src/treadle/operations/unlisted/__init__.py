"""Operations that only Treadle or a borrowed toolset calls. A hub runs them, with no route."""

from typing import Any

from treadle.operations import reservations
from treadle.operations.declare import Operation
from treadle.operations.unlisted import (
    cards,
    facts,
    letters,
    memory_records,
    petitions,
    surveys,
    work,
)

OPERATIONS: dict[str, Operation[..., Any]] = {
    found.name: found
    for module in (cards, facts, letters, memory_records, petitions, reservations, surveys, work)
    for found in vars(module).values()
    if isinstance(found, Operation) and found.function.__module__ == module.__name__
}
