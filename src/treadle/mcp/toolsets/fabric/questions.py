"""Asking the operator for an answer, or for leave."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from treadle.errors import TreadleError
from treadle.mcp.toolsets.declare import Desk, Json
from treadle.mcp.toolsets.fabric import replies
from treadle.mcp.toolsets.fabric.arguments import Strict, with_details
from treadle.mcp.toolsets.fabric.replies import TOOLSET, refusal
from treadle.operations import arguments as a
from treadle.operations import oversight
from treadle.operations.unlisted.fabric import questions

_EFFECTS: dict[str, oversight.Effect] = {
    "money": "spend",
    "deletion": "delete",
    "publication": "publish",
}
_WITH_ID = re.compile(r"\[(.+?)\] (.+)")


class Option(Strict):
    label: str
    id: str | None = None
    consequence: str | None = None


@TOOLSET.tool(writes=True, adds_only=True, refusal=refusal("asked"))
def fabric_question_ask(
    desk: Desk,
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
    asked = desk.run(
        questions.question_put,
        with_details(text, details),
        options=[f"[{each.id}] {each.label}" if each.id else each.label for each in options],
        blocks=blocks,
        key=commandId,
    )
    return {"asked": True, "repeated": asked["repeated"], "question_id": asked["id"]}


@TOOLSET.tool(refusal=refusal("found"), rest=replies.see("com.list has the whole answer."))
def fabric_question_check(desk: Desk, questionId: str) -> Json:
    """Whether a question is open, answered or dismissed, and its answer."""
    found = desk.run(questions.question_show, questionId)
    answer = found["answer"]
    chosen = answer if found["chosen"] else None
    if chosen and (parts := _WITH_ID.fullmatch(chosen)):
        chosen, answer = parts.groups()
    return {"found": True, "status": found["state"], "answer": answer, "chosen_option": chosen}


def _not_allowed(error: TreadleError, desk: Desk) -> Json:
    if error.code not in ("approval_required", "effect_denied"):
        return refusal("allowed")(error, desk)
    return {
        "allowed": False,
        "reason": error.message,
        "needs": f"The operator's `treadle approve {error.details['id']}`.",
        "next": error.hint,
    }


@TOOLSET.tool(writes=True, adds_only=True, refusal=_not_allowed)
def fabric_effect_request(
    desk: Desk,
    actionClass: Annotated[str, a.Text(200), "such as npm.publish"],
    floorClass: Literal["money", "deletion", "publication"],
    target: Annotated[str, "exactly what: an amount and payee, a path, a package"],
    why: Annotated[str, a.Text(500, lines=True)],
) -> Json:
    """Ask leave to spend, delete or publish. Ask again once approved: it is then allowed once."""
    grant = desk.run(
        oversight.effect_request, _EFFECTS[floorClass], target, why=f"{actionClass}: {why}"
    )
    key = f"{grant['id']}-{re.sub('[^0-9]', '', grant['at'])}"
    return {"allowed": True, "effect_id": grant["id"], "idempotency_key": key}
