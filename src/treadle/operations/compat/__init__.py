"""Operations for the compatibility toolsets. A hub runs them, but has no HTTP route for them.

A tool calls public operations where it can. One is added here only if the tool needs a single
transaction, a fact that no public result has, or a result that says `repeated` for a repeated key.
Each docstring here says which. These operations call the same functions as the public ones. Their
names are sent to hubs and stored with idempotency keys, so they must not be renamed.
"""

from typing import Any

from treadle.operations.compat import kanban, memory
from treadle.operations.compat.fabric import claims, mail, questions, sessions
from treadle.operations.core.declare import Operation

OPERATIONS: dict[str, Operation[..., Any]] = {
    member.name: member
    for module in (claims, kanban, mail, memory, questions, sessions)
    for member in vars(module).values()
    if isinstance(member, Operation) and member.function.__module__ == module.__name__
}
