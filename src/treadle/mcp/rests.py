"""How to get what was cut from each operation's reply.

A tool reads on wherever one can. For all else there is a command that only reads, and prints it.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from types import UnionType
from typing import Any, get_args, get_type_hints

from treadle import system
from treadle.mcp import bounds
from treadle.operations import (
    boards,
    claims,
    identity,
    mail,
    mail_shapes,
    memory,
    memory_shapes,
    plan_gate,
    run_shapes,
    run_starting,
    runs,
    shapes,
    tasks,
)
from treadle.operations.declare import Operation
from treadle.operations.site import ToolCall

Json = dict[str, Any]

_LONGEST_COMMAND = 300
_COLUMNS_NAMED = 5


class _Cut:
    def __init__(self, result: Json, arguments: Json, omitted: dict[str, int]) -> None:
        self.result, self.arguments = result, arguments
        self.offset: int = arguments.get("offset") or 0
        self.unexplained = set(omitted)
        self.shown_by: list[str] | None = None
        """The command for those, if it is not the request itself."""

    def explains(self, name: str) -> bool:
        """Whether this part was cut. The caller then says how to get it."""
        was_cut = name in self.unexplained
        self.unexplained.discard(name)
        return was_cut


def _page(cut: _Cut) -> Iterator[str]:
    if cut.explains("items"):
        yield f"Call again with offset={cut.offset + len(cut.result['items'])}."


def _task(cut: _Cut) -> Iterator[str]:
    task = cut.result.get("task", cut.result)["id"]
    cut.shown_by = ["task", "show", task]
    for part in filter(cut.explains, ("body", "handoffs", "notes", "history")):
        is_alone = cut.arguments.get("part") == part
        kept = 0 if part in bounds.NEWEST_LAST and not is_alone else len(cut.result[part])
        offset = kept + cut.offset * is_alone
        yield f'Read on with task_show(task="{task}", part="{part}", offset={offset}).'
    if related := {name for name in cut.unexplained if name.startswith("related")}:
        cut.unexplained -= related
        yield "who() lists all that the others hold."


def _body(cut: _Cut, message: Json, name: str, offset: int = 0) -> Iterator[str]:
    cut.shown_by = ["mail", "show", message["id"]]
    if cut.explains(name):
        offset += len(message["body"])
        yield f'Read on with mail_inbox(message="{message["id"]}", offset={offset}).'


def _message(cut: _Cut) -> Iterator[str]:
    yield from _body(cut, cut.result, "body")
    if cut.explains("conversation.items") | cut.explains("conversation.items.0.body"):
        yield f'mail_inbox(thread="{cut.result["id"]}") lists its thread.'


def _inbox(cut: _Cut) -> Iterator[str]:
    items, given = cut.result["items"], cut.arguments.get
    yield from _body(cut, items[0], "items.0.body", cut.offset if given("message") else 0)
    if cut.explains("items"):
        yield f"The next item is at offset={cut.offset + len(items)}."
        if not any(map(given, ("all", "sent", "thread"))):
            yield "Each one that you ack leaves this list, and lowers that by one."


def _own_claims(cut: _Cut) -> Iterator[str]:
    if cut.explains("claims"):
        yield f'task_list(assignee="{cut.result["handle"]}") lists your claims.'


def _columns(cut: _Cut) -> Iterator[str]:
    for number, column in enumerate(cut.result["columns"][:_COLUMNS_NAMED]):
        if cut.explains(f"columns.{number}.items"):
            status, offset = column["status"], len(column["items"])
            yield f'Read on with task_list(status="{status}", offset={offset}).'


def _log(cut: _Cut) -> Iterator[str]:
    if cut.explains("text"):
        page = cut.result
        page["offset"] = cut.offset + page["skipped"] + len(page["text"].encode())
        page["more"] = True
        yield f"Call again with offset={page['offset']}."


def _entry(cut: _Cut) -> None:
    cut.result["cut"] |= "body" in cut.unexplained
    cut.shown_by = ["memory", "show", cut.result["ref"]]


def _run(cut: _Cut) -> None:
    if not cut.result.get("dry_run"):
        cut.shown_by = ["run", "show", cut.result["id"], "--full"]


def _memory(cut: _Cut) -> None:
    cut.shown_by = ["memory"]


def _plan(cut: _Cut) -> None:
    cut.shown_by = ["horizon", "show", cut.result["track"]]


_BY_RESULT_TYPE: dict[object, Callable[[_Cut], Iterator[str] | None]] = {
    **dict.fromkeys((shapes.Task, tasks.TaskDetail, claims.Claimed, claims.Released), _task),
    **dict.fromkeys((mail_shapes.Message, mail.Sent, mail.MessageDetail, mail.Accepted), _message),
    **dict.fromkeys((run_shapes.Run, run_starting.Staged, run_starting.Started), _run),
    **dict.fromkeys((identity.Identity, boards.Status), _own_claims),
    shapes.Page[mail_shapes.Message]: _inbox,
    boards.BoardView: _columns,
    runs.LogPage: _log,
    memory_shapes.Entry: _entry,
    memory.Overview: _memory,
    plan_gate.Gated: _plan,
}
"""The result types with a better way to the remainder than the default, which needs no entry.

By default a read is paged or run as a command, and a write is found in the journal.
"""


def _result_type(operation: Operation[..., Any]) -> object:
    """Return the type of an operation's result. Of several, the first."""
    result = get_type_hints(operation.function)["return"]
    return get_args(result)[0] if isinstance(result, UnionType) else result


def _as_command(operation: Operation[..., Any], arguments: Json) -> list[str]:
    """Build the command for a call: named as the operation is, with keyword arguments as flags."""
    flags, values = [], []
    for name, parameter in operation.parameters.items():
        given = arguments.get(name)
        if given is None or given is False or name == "key" or not parameter.is_for_tools:
            continue
        for value in given if isinstance(given, list | tuple) else [given]:
            if parameter.declared.kind is not inspect.Parameter.KEYWORD_ONLY:
                values.append(str(value))
            else:
                flags.append(parameter.flag if value is True else f"{parameter.flag}={value}")
    end_of_flags = ["--"] * any(value.startswith("-") for value in values)
    return [*operation.name.split("_"), *flags, *end_of_flags, *values]


def _rest(
    operation: Operation[..., Any], result: Json, arguments: Json, omitted: dict[str, int]
) -> str:
    cut, steps = _Cut(result, arguments, omitted), list[str]()
    if has_written := operation.will_write(arguments):
        cut.shown_by = ["log"]
        steps.append("It was done, so do not repeat it.")
    if way := _BY_RESULT_TYPE.get(_result_type(operation)):
        steps += way(cut) or ()
    if "offset" in operation.parameters and not has_written:
        steps += _page(cut)
        if all(name.startswith("items.0.") for name in cut.unexplained):
            arguments = arguments | {"limit": 1}
    if cut.unexplained:
        words = cut.shown_by or _as_command(operation, arguments)
        command = f"`{system.shell_command(['treadle', '--json', *words])}`"
        if len(command.encode()) > _LONGEST_COMMAND and not cut.shown_by:
            name = operation.name.replace("_", " ")
            command = f"`treadle --json {name}`, with the same arguments,"
        steps.append(f"In a shell, {command} prints {'the rest' if steps else 'it all'}.")
    return " ".join(steps)


def of_a_refusal(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
    return "The same request as a `treadle` command, with --json, prints all of this refusal."


def fitting(operation: Operation[..., Any], arguments: Json) -> Callable[[Json], Json]:
    """For `Site.run`."""
    return partial(bounds.fit, arguments=arguments, rest=partial(_rest, operation))


def fitting_forwarded(
    operation: Operation[..., Any], arguments: Json, call: ToolCall | None
) -> Callable[[Json], Json]:
    """`fitting` for a forwarded tool call, since only what is passed on counts as shown."""
    is_final = call and bounds.UNCUT not in call.meta
    return fitting(operation, arguments) if is_final else lambda result: result
