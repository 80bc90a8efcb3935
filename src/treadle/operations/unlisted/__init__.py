"""Operations that only a borrowed toolset calls. A hub runs them, but gives them no route."""

from typing import Any

from treadle.operations.declare import Operation
from treadle.operations.unlisted import cards, memory_records

OPERATIONS: dict[str, Operation[..., Any]] = {
    found.name: found
    for module in (cards, memory_records)
    for found in vars(module).values()
    if isinstance(found, Operation) and found.function.__module__ == module.__name__
}
