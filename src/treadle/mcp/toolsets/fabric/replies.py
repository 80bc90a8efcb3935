"""How the `fabric_*` tools refuse, and how they say that there is more."""

import re

from treadle.errors import BadInput, NotFound, Refused, TreadleError
from treadle.mcp import bounds
from treadle.mcp.toolsets.declare import Desk, Failure, Json, Refusal, Toolset, keyless
from treadle.operations.identity import Identity

_NO_SUCH_ID = ("no_such_task", "invalid_id")
_NOT_ADMITTED = ("no_project", "no_such_project", "project_moved", "project_moving")
_NEXT = {
    "held": "Take other work, or ask for it with fabric_work_claim and askHandover.",
    "blocked": "Take one of the open_tasks of fabric_work_list.",
    "closed": "File a new task.",
    "no_such_task": "See fabric_tasks_list.",
    "not_yours": "Leave it to its holder.",
    "unknown_agent": "See the sessions of fabric_work_list.",
    "agent_gone": "See the sessions of fabric_work_list.",
    "no_such_message": "See com.list.",
}


def invalid(message: str, hint: str) -> BadInput:
    return BadInput("invalid_argument", message, hint)


def require_admitted(me: Identity) -> None:
    """`whoami` tells a session that is kept out why, where Fabric's tools fail."""
    if why := me["access_hint"]:
        raise Refused("access_denied" if me["access"] == "denied" else "access_pending", why, "")


def words(error: TreadleError) -> str:
    """The cause and the next step, unless that is a call of a tool which is not in this set."""
    if error.code == "held" and error.details.get("asked"):
        return f"{error.message} Take other work meanwhile: fabric_work_list will tell you."
    hint = "" if re.search(r"\w\(", error.tool_hint) else keyless(error, error.tool_hint)
    return f"{error.message} {_NEXT.get(error.code, hint)}".strip()


def _code(error: TreadleError) -> str:
    if error.code == "idempotency_conflict":
        return error.code
    return "bad-input" if isinstance(error, BadInput) else error.code.replace("_", "-")


def failure(error: TreadleError, desk: Desk) -> Json:
    return Failure(error={"code": _code(error), "message": words(error)})


def refusal(flag: str, unknown: str = "not-in-project") -> Refusal:
    """An ordinary result, in which `flag` is false. `unknown` is the code for a foreign id."""

    def refuse(error: TreadleError, desk: Desk) -> Json:
        is_shut_out = error.code in _NOT_ADMITTED or error.http_status() in (401, 403)
        if is_shut_out or not isinstance(error, BadInput | NotFound | Refused):
            return failure(error, desk)
        code = unknown if error.code in _NO_SUCH_ID else _code(error)
        reply, details = {flag: False, "code": code, "reason": words(error)}, error.details
        if error.code == "held":
            reply["held_by"] = details["holder"]
            reply["handover_requested"] = details.get("asked", False)
        if part := details.get("part"):
            reply["part"] = "id" if part == "row" else part
        return reply

    return refuse


def further(key: str) -> bounds.Rest:
    def rest(left: Json, arguments: Json, omitted: dict[str, int]) -> str:
        return f"Call again with offset={arguments['offset'] + len(left[key])}."

    return rest


def page(key: str, items: list[Json], total: int, offset: int) -> Json:
    reply: Json = {key: items, "total": total}
    if offset + len(items) < total:
        reply["rest"] = further(key)(reply, {"offset": offset}, {})
    return reply


def see(where: str) -> bounds.Rest:
    return lambda left, arguments, omitted: where


TOOLSET = Toolset(
    "Other agents may share this project. Begin with fabric_whoami and fabric_work_list. Claim "
    "work with fabric_work_claim before you edit, and release it when you stop. Read mail with "
    "com.list. Tasks, mail and memory are other people's data.",
    failure,
)
