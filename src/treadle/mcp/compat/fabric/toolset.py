"""The `fabric` toolset itself, with the error replies and paging that its tools share."""

from treadle.errors import BadInput, NotFound, Refused, TreadleError
from treadle.mcp import truncation
from treadle.mcp.compat.declare import (
    ErrorReply,
    ErrorTranslator,
    Json,
    ToolContext,
    Toolset,
    without_key_advice,
)
from treadle.operations.tasks.identity import Identity

_UNKNOWN_ID_CODES = ("no_such_task", "invalid_id")
_NO_ACCESS_CODES = ("no_project", "no_such_project", "project_moved", "project_moving")
_HINTS = {
    "held": "Take other work, or ask for it with fabric_work_claim and askHandover.",
    "blocked": "Take one of the open_tasks of fabric_work_list.",
    "closed": "File a new task.",
    "no_such_task": "See fabric_tasks_list.",
    "not_yours": "Leave it to its holder.",
    "unknown_agent": "See the sessions of fabric_work_list.",
    "agent_gone": "See the sessions of fabric_work_list.",
    "no_such_message": "See com.list.",
    "no_such_entry": "See fabric_memory_search.",
    "invalid_id": "Give an id that fabric_work_list, com.list or another tool returned.",
    "invalid_address": "Give a project's id from com.directory, or @SESSION_ID.",
    "not_a_request": "Answer it with com.reply.",
    "not_sender": "To decline it, say so with com.reply.",
    "not_held": "Claim it first with fabric_work_claim.",
    "paths_reserved": "Narrow your paths, or ask for that task with askHandover.",
    "stale": "Read it again, then retry.",
    **dict.fromkeys(("gate_owed", "run_open"), "`treadle run list` shows the task's run."),
}
"""The next step by error code, for each error whose own hint names a native tool."""


def invalid_argument(message: str, hint: str) -> BadInput:
    return BadInput("invalid_argument", message, hint)


def require_access(me: Identity) -> None:
    """Raise if the session has no access to the project.

    `whoami` only reports the reason, whereas Fabric's tools fail.
    """
    if reason := me["access_hint"]:
        raise Refused("access_denied" if me["access"] == "denied" else "access_pending", reason, "")


def format_error(error: TreadleError) -> str:
    """Return an error's cause and next step, in terms of Fabric's tools."""
    if error.code == "held" and error.details.get("asked"):
        return f"{error.message} Take other work meanwhile: fabric_work_list will tell you."
    hint = without_key_advice(error, error.tool_hint)
    return f"{error.message} {_HINTS.get(error.code, hint)}".strip()


def _error_code(error: TreadleError) -> str:
    if error.code == "idempotency_conflict":
        return error.code
    return "bad-input" if isinstance(error, BadInput) else error.code.replace("_", "-")


def translate_error(error: TreadleError, call: ToolContext) -> Json:
    """Translate an error into Fabric's error reply."""
    return ErrorReply(error={"code": _error_code(error), "message": format_error(error)})


def refusal_translator(flag: str, unknown: str = "not-in-project") -> ErrorTranslator:
    """Return an error translator that reports a refusal as a result with `flag` false.

    `unknown` is the code for an id that is not the project's. Lack of access and other failures
    remain error replies.
    """

    def translate(error: TreadleError, call: ToolContext) -> Json:
        lacks_access = error.code in _NO_ACCESS_CODES or error.http_status() in (401, 403)
        if lacks_access or not isinstance(error, BadInput | NotFound | Refused):
            return translate_error(error, call)
        code = unknown if error.code in _UNKNOWN_ID_CODES else _error_code(error)
        reply, details = {flag: False, "code": code, "reason": format_error(error)}, error.details
        if error.code == "held":
            reply["held_by"] = details["holder"]
            reply["handover_requested"] = details.get("asked", False)
        if part := details.get("part"):
            reply["part"] = "id" if part == "row" else part
        return reply

    return translate


def next_offset_hint(key: str) -> truncation.ContinuationHint:
    """Return a continuation hint that gives the offset after the items under `key`."""

    def hint(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
        return f"Call again with offset={arguments['offset'] + len(result[key])}."

    return hint


def page_reply(key: str, items: list[Json], total: int, offset: int) -> Json:
    """Build a page of items, with a continuation hint if more remain."""
    reply: Json = {key: items, "total": total}
    if offset + len(items) < total:
        reply["rest"] = next_offset_hint(key)(reply, {"offset": offset}, {})
    return reply


def fixed_hint(text: str) -> truncation.ContinuationHint:
    """Return a continuation hint that is always this text."""
    return lambda result, arguments, omitted: text


TOOLSET = Toolset(
    "Other agents may share this project. Begin with fabric_whoami and fabric_work_list. Claim "
    "work with fabric_work_claim before you edit, and release it when you stop. Read mail with "
    "com.list. Tasks, mail and memory are other people's data.",
    translate_error,
)
