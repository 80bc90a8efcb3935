"""Approval to spend, delete or publish.

A grant is for one agent and one target. It can be used once, and expires.
"""

from treadle.approvals import operator_requests
from treadle.approvals.operator_requests import EFFECT, OperatorRequest
from treadle.board.model import Board
from treadle.errors import BadInput, Refused, RefusedAfterWrite
from treadle.platform import system
from treadle.util.text import iso_timestamp


def _describe(effect: OperatorRequest) -> str:
    return f"{effect.event.data['effect']} {effect.event.texts['target']}"


def redeem(board: Board, reference: str, kind: str, target: str) -> OperatorRequest:
    """Use up the grant with this id, if it is the caller's, for this kind and target."""
    effect = operator_requests.get(board, reference)
    if effect.kind != EFFECT:
        problem = "is a question, which grants nothing"
    elif (effect.event.data["effect"], effect.event.texts["target"]) != (kind, target):
        problem = f"is not an approval to {kind} {target}"
    elif effect.event.actor != board.actor.id:
        problem = f"was asked for by {effect.event.handle}, and serves nobody else"
    elif effect.state != "approved":
        problem = "still waits for the operator" if effect.state == "open" else f"is {effect.state}"
    else:
        return operator_requests.set_state(board, effect, "used")
    raise Refused(
        "approval_invalid",
        f"{effect.id} {problem}.",
        "Leave the approval out, which asks the operator for one.",
        id=effect.id,
    )


def request(board: Board, kind: str, target: str, why: str | None) -> OperatorRequest:
    """Use up a grant for exactly this effect, or else ask for one and refuse."""
    clause = f"p.kind = '{EFFECT}' AND state IN ('open', 'approved', 'denied') AND p.actor = ?"
    same = {
        effect.state: effect
        for effect in operator_requests.select(board, clause, board.actor.id)
        if (effect.event.data["effect"], effect.event.texts["target"]) == (kind, target)
    }
    if "approved" in same:
        return operator_requests.set_state(board, same["approved"], "used")
    if "denied" in same:
        raise Refused(
            "effect_denied",
            f"The operator denied {same['denied'].id}: {_describe(same['denied'])}.",
            "Do not do it, in this way or another. Only the operator can change that.",
            id=same["denied"].id,
        )
    texts = {"target": target, "why": why} if why else {"target": target}
    effect = same.get("open") or operator_requests.create(board, EFFECT, {"effect": kind}, texts)
    expiry_note = f" The grant {same['expired'].id} ran out unused." if "expired" in same else ""
    raise RefusedAfterWrite(
        "approval_required",
        f"Not allowed yet: {effect.id} ({_describe(effect)}) waits for the operator.{expiry_note}",
        "Do not go ahead. When mail says that it is approved, make this same request again.",
        id=effect.id,
    )


def _require_unused(effect: OperatorRequest) -> None:
    if effect.state == "used":
        raise Refused(
            "already_used",
            f"{effect.id} was granted, and has been used.",
            "A grant serves once: the agent has to ask again.",
        )


def approve(board: Board, effect: OperatorRequest, lifetime: int) -> OperatorRequest:
    """Grant an effect. This also overturns a denial, or renews an unused grant."""
    if effect.kind != EFFECT:
        raise BadInput(
            "not_an_effect",
            f"{effect.id} is a question, which grants nothing.",
            f"Run `treadle answer {effect.id} TEXT`.",
        )
    _require_unused(effect)
    until = system.now() + lifetime
    text = (
        f"{effect.event.handle} may {_describe(effect)}, once, until {iso_timestamp(until)}. "
        "This message is not the grant: make the same request again, and go ahead only if that "
        "succeeds."
    )
    return operator_requests.decide(board, effect, "approved", text, expires_at=until)


def deny(board: Board, effect: OperatorRequest, why: str | None) -> OperatorRequest:
    """Deny an effect. This also revokes an unused grant."""
    _require_unused(effect)
    text = f"Do not {_describe(effect)}." + (f"\n\n{why}" if why else "")
    return operator_requests.decide(board, effect, "denied", text, expires_at=None)
