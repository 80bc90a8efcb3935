"""Operations for the compatibility toolsets. A hub runs them, but gives them no route.

A tool calls public operations where it can. One is added here only if the tool needs a single
transaction, a fact that no public result has, or a result that says `repeated` for a repeated key.
Its docstring says which. It then calls the functions that the public operation calls. Its name is
sent to hubs and stored with idempotency keys, so it must not be renamed.
"""

from typing import Any

from treadle.operations.compat import kanban, memory
from treadle.operations.compat.fabric import claims, facts, mail, questions, sessions
from treadle.operations.core.declare import Operation

OPERATIONS: dict[str, Operation[..., Any]] = {
    found.name: found
    for module in (claims, facts, kanban, mail, memory, questions, sessions)
    for found in vars(module).values()
    if isinstance(found, Operation) and found.function.__module__ == module.__name__
}
