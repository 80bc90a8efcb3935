"""Functions that consult the caller's files, wherever those are.

On a hub, one that is `asked` ends the request with a question. The caller's Treadle runs the
function there, and sends the request again with the answer. So no transaction waits on a network,
any hub can take the second try, and all that precedes a question must be safe to do twice.
"""

from __future__ import annotations

import json
from collections.abc import Callable

from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.remote import checkouts, visits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ParamSpec, TypeVar

    P = ParamSpec("P")
    R = TypeVar("R")

QUESTIONS = {
    "globs_of": "claims.touches",
    "files_of": "claims.touches",
    "gone_edits": "claims.footprints",
    "ties_of": "memory.ties",
    "fingerprints_of": "memory.ties",
    "row_in_file": "projects.sources",
    "context_usage": "agents.context",
    "ended_processes": "agents.neighbours",
    "turn_facts": "sessions.turns",
    "files_at_risk": "sessions.losses",
    "reserved_changes": "sessions.shell_changes",
    "clones_of": "radar.worktrees",
    "scan_pairs": "radar.survey",
    "anchors_in": "runs.anchors",
    "grounds_for_run": "runs.grounds",
    "settings_of_target": "runs.grounds",
    "proofs_of_links": "horizon.evidence",
}
"""All that a hub may ask of a machine, and the module of each. The names are part of the wire."""


class Unanswered(BaseException):
    """No failure, so nothing that handles one may catch it."""

    def __init__(self, name: str, question: str, options: str) -> None:
        self.asking = {"name": name, "question": question, "options": options}
        """The answer comes back under the name, since a question may be too large to repeat."""


class _AtTheCaller(Unavailable):
    """A machine's failure to answer, which is no failure of the hub, whatever its code."""

    def http_status(self) -> int:
        return 424


def elsewhere() -> Unavailable:
    cause = "it is on another machine"
    return Unavailable("elsewhere", f"That cannot be read: {cause}.", "Ask there.", cause=cause)


def _on_the_wire(value: object) -> dict[str, str]:
    if isinstance(value, Home):
        return {"home": ""}  # which stands for the caller's own
    assert isinstance(value, Checkout), value
    if not checkouts.is_callers(value.root):
        raise elsewhere()
    return {"checkout": checkouts.plain(value.root)}


def _checked(function: Callable[..., Any], answer: object) -> Any:
    import types
    import typing

    import msgspec

    result = types.SimpleNamespace(__annotations__={"type": function.__annotations__["return"]})
    try:
        if isinstance(answer, dict) and "error" in answer:
            failure = TreadleError.from_json(answer)
            if failure.http_status() >= 500:
                raise _AtTheCaller(
                    failure.code, failure.message, failure.hint, None, **failure.details
                )
            raise failure
        if "\\u0000" in json.dumps(answer).replace("\\\\", ""):
            raise ValueError("it holds a NUL")
        (value,) = msgspec.convert(answer, tuple[typing.Any])
        return msgspec.convert(value, typing.get_type_hints(result, function.__globals__)["type"])
    except (ValueError, LookupError, TypeError) as error:
        message = f"The answer to {function.__name__} is not valid: {str(error)[:200]}."
        raise BadInput("invalid_answer", message, "Upgrade Treadle on this machine.") from None


def asked(function: Callable[P, R]) -> Callable[P, R]:
    """Its arguments are JSON, checkouts and the home, and its result is JSON.

    Positional arguments name the question, and must be the same at each try. Keywords may differ.
    """

    def wherever(*arguments: P.args, **options: P.kwargs) -> R:
        visit = visits.from_afar()
        if visit is None:
            if any(isinstance(argument, checkouts.Afar) for argument in arguments):
                raise elsewhere()
            return function(*arguments, **options)
        import hashlib

        question = json.dumps([function.__name__, *arguments], default=_on_the_wire)
        name = hashlib.sha256(question.encode()).hexdigest()
        if name not in visit.answers:
            raise Unanswered(name, question, json.dumps(options, default=_on_the_wire))
        result: R = _checked(function, visit.answers[name])
        return result

    assert function.__module__ == f"treadle.{QUESTIONS[function.__name__]}"
    return wherever


def too_large() -> dict[str, object]:
    """In place of an answer that would not fit in a request."""
    cause = "it concerns more files than a hub takes at once"
    hint = "Commit, or ignore, some of the changed files first."
    return Unavailable("too_many", f"That failed: {cause}.", hint, cause=cause).for_forwarding()


def answer(
    question: str, options: str, open_checkout: Callable[[str], Checkout | None], home: Home
) -> object:
    """On the caller's machine. `open_checkout` keeps the hub to the project's own."""
    import importlib

    def with_checkouts(fields: dict[str, Any]) -> object:
        if fields == {"home": ""}:
            return home
        return open_checkout(fields["checkout"]) if list(fields) == ["checkout"] else fields

    try:
        name, *arguments = json.loads(question, object_hook=with_checkouts)
        function = getattr(importlib.import_module(f"treadle.{QUESTIONS[name]}"), name)
        return [function(*arguments, **json.loads(options, object_hook=with_checkouts))]
    except (ValueError, TypeError, LookupError, AttributeError):
        cause = "this Treadle and the hub's do not agree on a question"
        failure = Unavailable("hub_newer", f"That failed: {cause}.", "Upgrade both.", cause=cause)
        return failure.for_forwarding()
    except (TreadleError, OSError) as error:
        return TreadleError.caught(error).for_forwarding()
