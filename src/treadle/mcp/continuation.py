"""Continuation hints: how to get what was truncated from an operation's reply.

A hint names a tool call where one can return the rest. Otherwise it names a read-only command that
prints it.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from types import UnionType
from typing import Any, get_args, get_type_hints

from treadle.mcp import truncation
from treadle.operations.core import responses
from treadle.operations.core.declare import Operation
from treadle.operations.horizon import plan_review
from treadle.operations.mail import mail_responses, messaging
from treadle.operations.memory import memory_responses, reading
from treadle.operations.runs import listing, review, run_responses, submission
from treadle.operations.tasks import boards, claims, identity, tasks
from treadle.platform import system
from treadle.request.context import ToolCall

Json = dict[str, Any]

_MAX_COMMAND_BYTES = 300
_MAX_COLUMN_HINTS = 5


class _TruncatedReply:
    """A truncated result, and which of its truncated parts still lack a hint."""

    def __init__(self, result: Json, arguments: Json, omitted: dict[str, int]) -> None:
        self.result, self.arguments = result, arguments
        self.offset: int = arguments.get("offset") or 0
        self.without_hint = set(omitted)
        self.command: list[str] | None = None
        """The command that prints the parts with no hint. None repeats the call as a command."""

    def take_part(self, name: str) -> bool:
        """Return whether this part was truncated. The caller must then give its hint."""
        was_truncated = name in self.without_hint
        self.without_hint.discard(name)
        return was_truncated


def _page_hints(reply: _TruncatedReply) -> Iterator[str]:
    if reply.take_part("items"):
        yield f"Call again with offset={reply.offset + len(reply.result['items'])}."


def _task_hints(reply: _TruncatedReply) -> Iterator[str]:
    task = reply.result.get("task", reply.result)["id"]
    reply.command = ["task", "show", task]
    for part in filter(reply.take_part, ("body", "handoffs", "notes", "history")):
        is_requested_part = reply.arguments.get("part") == part
        is_cut_at_start = part in truncation.NEWEST_LAST and not is_requested_part
        kept = 0 if is_cut_at_start else len(reply.result[part])
        offset = kept + reply.offset * is_requested_part
        yield f'Read on with task_show(task="{task}", part="{part}", offset={offset}).'
    if memory := {name for name in reply.without_hint if name.startswith("memory")}:
        reply.without_hint -= memory
        yield "For the memory, run `treadle --json memory list`, and `treadle memory show REF`."
    if related := {name for name in reply.without_hint if name.startswith("related")}:
        reply.without_hint -= related
        yield "who() lists all that the others hold."


def _body_hints(reply: _TruncatedReply, message: Json, name: str, offset: int = 0) -> Iterator[str]:
    reply.command = ["mail", "show", message["id"]]
    if reply.take_part(name):
        offset += len(message["body"])
        yield f'Read on with mail_inbox(message="{message["id"]}", offset={offset}).'


def _message_hints(reply: _TruncatedReply) -> Iterator[str]:
    yield from _body_hints(reply, reply.result, "body")
    if reply.take_part("conversation.items") | reply.take_part("conversation.items.0.body"):
        yield f'mail_inbox(thread="{reply.result["id"]}") lists its thread.'


def _inbox_hints(reply: _TruncatedReply) -> Iterator[str]:
    items, arg = reply.result["items"], reply.arguments.get
    yield from _body_hints(reply, items[0], "items.0.body", reply.offset if arg("message") else 0)
    if reply.take_part("items"):
        yield f"The next item is at offset={reply.offset + len(items)}."
        if not any(map(arg, ("all", "sent", "thread"))):
            yield "Each one that you ack leaves this list, and lowers that by one."


def _own_claims_hints(reply: _TruncatedReply) -> Iterator[str]:
    if reply.take_part("claims"):
        yield f'task_list(assignee="{reply.result["handle"]}") lists your claims.'


def _column_hints(reply: _TruncatedReply) -> Iterator[str]:
    for number, column in enumerate(reply.result["columns"][:_MAX_COLUMN_HINTS]):
        if reply.take_part(f"columns.{number}.items"):
            status, offset = column["status"], len(column["items"])
            yield f'Read on with task_list(status="{status}", offset={offset}).'


def _log_hints(reply: _TruncatedReply) -> Iterator[str]:
    if reply.take_part("text"):
        page = reply.result
        page["offset"] = reply.offset + page["skipped"] + len(page["text"].encode())
        page["more"] = True
        yield f"Call again with offset={page['offset']}."


def _set_entry_command(reply: _TruncatedReply) -> None:
    reply.result["cut"] |= "body" in reply.without_hint
    reply.command = ["memory", "show", reply.result["ref"]]


def _set_run_command(reply: _TruncatedReply) -> None:
    if not reply.result.get("dry_run"):
        reply.command = ["run", "show", reply.result["id"], "--full"]


def _set_memory_command(reply: _TruncatedReply) -> None:
    reply.command = ["memory"]


def _set_plan_command(reply: _TruncatedReply) -> None:
    reply.command = ["horizon", "show", reply.result["track"]]


_HINTS_BY_RESULT_TYPE: dict[object, Callable[[_TruncatedReply], Iterator[str] | None]] = {
    **dict.fromkeys(
        (
            *(responses.TaskResponse, tasks.TaskDetail),
            *(claims.ClaimResult, claims.ReleaseResult, review.ReviewResult),
        ),
        _task_hints,
    ),
    **dict.fromkeys(
        (
            mail_responses.MessageResponse,
            messaging.SentMessage,
            messaging.MessageDetail,
            messaging.AcceptedRequest,
        ),
        _message_hints,
    ),
    **dict.fromkeys(
        (run_responses.RunResponse, submission.StagedRun, submission.StartedRun), _set_run_command
    ),
    **dict.fromkeys((identity.Identity, boards.ProjectStatus), _own_claims_hints),
    responses.Page[mail_responses.MessageResponse]: _inbox_hints,
    boards.BoardView: _column_hints,
    listing.LogPage: _log_hints,
    memory_responses.EntryResponse: _set_entry_command,
    reading.MemoryStatus: _set_memory_command,
    plan_review.PlanGateResult: _set_plan_command,
}
"""The hint builders for the result types that need more than the default hint.

The default advises paging or a command for a read, and `treadle log` for a write.
"""


def _result_type(operation: Operation[..., Any]) -> object:
    """Return the type of an operation's result, or the first member of a union."""
    result = get_type_hints(operation.function)["return"]
    return get_args(result)[0] if isinstance(result, UnionType) else result


def _build_command(operation: Operation[..., Any], arguments: Json) -> list[str]:
    """Build the command for a call: named as the operation is, with keyword arguments as flags."""
    flags, values = [], []
    for name, parameter in operation.parameters.items():
        argument = arguments.get(name)
        if argument is None or argument is False or name == "key" or not parameter.is_for_tools:
            continue
        for value in argument if isinstance(argument, list | tuple) else [argument]:
            if parameter.declared.kind is not inspect.Parameter.KEYWORD_ONLY:
                values.append(str(value))
            else:
                flags.append(parameter.flag if value is True else f"{parameter.flag}={value}")
    end_of_flags = ["--"] * any(value.startswith("-") for value in values)
    return [*operation.name.split("_"), *flags, *end_of_flags, *values]


def _build_hint(
    operation: Operation[..., Any], result: Json, arguments: Json, omitted: dict[str, int]
) -> str:
    """Build the continuation hint for an operation's truncated result."""
    reply, hints = _TruncatedReply(result, arguments, omitted), list[str]()
    if has_written := operation.will_write(arguments):
        reply.command = ["log"]
        hints.append("It was done, so do not repeat it.")
    if find_hints := _HINTS_BY_RESULT_TYPE.get(_result_type(operation)):
        hints += find_hints(reply) or ()
    if "offset" in operation.parameters and not has_written:
        hints += _page_hints(reply)
        if all(name.startswith("items.0.") for name in reply.without_hint):
            arguments = arguments | {"limit": 1}
    if reply.without_hint:
        words = reply.command or _build_command(operation, arguments)
        command = f"`{system.shell_command(['treadle', '--json', *words])}`"
        if len(command.encode()) > _MAX_COMMAND_BYTES and not reply.command:
            name = operation.name.replace("_", " ")
            command = f"`treadle --json {name}`, with the same arguments,"
        hints.append(f"In a shell, {command} prints {'the rest' if hints else 'it all'}.")
    return " ".join(hints)


def error_hint(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
    """Return the continuation hint for a truncated error."""
    return "The same request as a `treadle` command, with --json, prints all of this refusal."


def truncator(operation: Operation[..., Any], arguments: Json) -> Callable[[Json], Json]:
    """Return the function with which `Executor.run` truncates an operation's result."""
    return partial(
        truncation.truncate, arguments=arguments, continuation_hint=partial(_build_hint, operation)
    )


def forwarded_truncator(
    operation: Operation[..., Any], arguments: Json, call: ToolCall | None
) -> Callable[[Json], Json]:
    """Return `truncator` for a forwarded tool call, and otherwise the identity function.

    The result is truncated where the operation runs, so that mail that is cut is not marked shown.
    A call with `NO_TRUNCATION` gets the whole result.
    """
    is_final = call and truncation.NO_TRUNCATION not in call.meta
    return truncator(operation, arguments) if is_final else lambda result: result
