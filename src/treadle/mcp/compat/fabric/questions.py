"""Fabric's tools to ask the operator for an answer or an approval."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from treadle.errors import TreadleError
from treadle.mcp.compat.declare import Json, ToolContext
from treadle.mcp.compat.fabric import toolset
from treadle.mcp.compat.fabric.arguments import StrictStruct, append_details
from treadle.mcp.compat.fabric.toolset import TOOLSET, refusal_translator
from treadle.operations.approvals import operator_decisions
from treadle.operations.compat.fabric import questions
from treadle.operations.core import arguments as a

_EFFECTS: dict[str, operator_decisions.Effect] = {
    "money": "spend",
    "deletion": "delete",
    "publication": "publish",
}
_OPTION_WITH_ID = re.compile(r"\[(.+?)\] (.+)")


class Option(StrictStruct):  # one possible answer
    label: str
    id: str | None = None
    consequence: str | None = None


@TOOLSET.tool(writes=True, adds_only=True, translate_error=refusal_translator("asked"))
def fabric_question_ask(
    call: ToolContext,
    commandId: Annotated[str, "a UUID of your own: repeating it asks nothing twice"],
    text: Annotated[str, a.Text(4_000, lines=True)],
    kind: Literal["decision", "access", "priority", "fact", "approval"] | None = None,
    topic: str | None = None,
    about: str | None = None,
    whyBlocked: str | None = None,
    taskId: str | None = None,
    options: Sequence[Option] = (),
    blocks: Annotated[Sequence[str], "tasks that must wait for the answer"] = (),
) -> Json:
    """Ask the person in charge, and do other work meanwhile. The answer also comes as mail."""
    details: list[tuple[str, object]] = [
        ("Kind", kind),
        ("Topic", topic),
        ("About", about),
        ("Task", taskId),
        ("Blocked because", whyBlocked),
        *((f'If "{option.label}"', option.consequence) for option in options),
    ]
    asked = call.run(
        questions.question_put,
        append_details(text, details),
        options=[f"[{item.id}] {item.label}" if item.id else item.label for item in options],
        blocks=blocks,
        key=commandId,
    )
    return {"asked": True, "repeated": asked["repeated"], "question_id": asked["id"]}


@TOOLSET.tool(
    translate_error=refusal_translator("found"),
    continuation_hint=toolset.fixed_hint("com.list has the whole answer."),
)
def fabric_question_check(call: ToolContext, questionId: str) -> Json:
    """Get a question's status (open, answered, dismissed) and answer."""
    question = call.run(questions.question_show, questionId)
    answer = question["answer"]
    chosen = answer if question["chosen"] else None
    if chosen and (parts := _OPTION_WITH_ID.fullmatch(chosen)):
        chosen, answer = parts.groups()
    return {"found": True, "status": question["state"], "answer": answer, "chosen_option": chosen}


def _translate_effect_error(error: TreadleError, call: ToolContext) -> Json:
    if error.code not in ("approval_required", "effect_denied"):
        return refusal_translator("allowed")(error, call)
    return {
        "allowed": False,
        "reason": error.message,
        "needs": f"The operator's `treadle approve {error.details['id']}`.",
        "next": error.hint,
    }


@TOOLSET.tool(writes=True, adds_only=True, translate_error=_translate_effect_error)
def fabric_effect_request(
    call: ToolContext,
    actionClass: Annotated[str, a.Text(200), "such as npm.publish"],
    floorClass: Literal["money", "deletion", "publication"],
    target: Annotated[str, "exactly what: an amount and payee, a path, a package"],
    why: Annotated[str, a.Text(500, lines=True)],
) -> Json:
    """Request approval to spend, delete or publish. Repeat once approved: it passes once."""
    grant = call.run(
        operator_decisions.effect_request, _EFFECTS[floorClass], target, why=f"{actionClass}: {why}"
    )
    key = f"{grant['id']}-{re.sub('[^0-9]', '', grant['at'])}"
    return {"allowed": True, "effect_id": grant["id"], "idempotency_key": key}
