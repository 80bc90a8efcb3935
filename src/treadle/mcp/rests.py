"""How to get what was cut from each operation's reply.

A tool reads on wherever one can. For all else there is a command that only reads, and prints it.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from treadle import system
from treadle.mcp import bounds
from treadle.operations.declare import Operation
from treadle.operations.site import ToolCall

Json = dict[str, Any]

_LONGEST_COMMAND = 300
_COLUMNS_NAMED = 5
_FLAGS = {"touches": "touch"}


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


_WAYS: dict[str, Callable[[_Cut], Iterator[str] | None]] = {
    **dict.fromkeys(("task_add", "task_show", "task_update", "task_note", "claim"), _task),
    **dict.fromkeys(("release", "horizon_add", "horizon_band", "horizon_close"), _task),
    **dict.fromkeys(("mail_send", "mail_reply", "mail_show"), _message),
    **dict.fromkeys(("mail_accept", "mail_cancel"), _message),
    **dict.fromkeys(("memory_write", "memory_show", "memory_curate", "memory_close"), _entry),
    **dict.fromkeys(("run_stage", "run_start", "run_fire", "run_revise"), _run),
    **dict.fromkeys(("run_recheck", "run_cancel"), _run),
    **dict.fromkeys(("whoami", "status"), _own_claims),
    "mail_inbox": _inbox,
    "board": _columns,
    "run_logs": _log,
    "memory_status": _memory,
    "horizon_plan_gate": _plan,
}
"""Any other read is paged or run as a command, and any other write is found in the journal."""


def _as_command(operation: Operation[..., Any], arguments: Json) -> list[str]:
    """A command is named as its operation is, and takes as flags what that takes by keyword."""
    flags, values = [], []
    for name, parameter in inspect.signature(operation.function).parameters.items():
        given = arguments.get(name)
        if given is None or given is False or name in ("key", "detach"):
            continue
        flag = "--" + _FLAGS.get(name, name).replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if parameter.kind is not parameter.KEYWORD_ONLY:
                values.append(str(value))
            else:
                flags.append(flag if value is True else f"{flag}={value}")
    end_of_flags = ["--"] * any(value.startswith("-") for value in values)
    return [*operation.name.split("_"), *flags, *end_of_flags, *values]


def _has_written(operation: Operation[..., Any], arguments: Json) -> bool:
    is_preview = "apply" in operation.parameters and not arguments.get("apply")
    return operation.writes and not (is_preview or arguments.get("dry_run"))


def _rest(
    operation: Operation[..., Any], result: Json, arguments: Json, omitted: dict[str, int]
) -> str:
    cut, steps = _Cut(result, arguments, omitted), list[str]()
    if has_written := _has_written(operation, arguments):
        cut.shown_by = ["log"]
        steps.append("It was done, so do not repeat it.")
    if way := _WAYS.get(operation.name):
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
