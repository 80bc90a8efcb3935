"""Questions for the operator, which can block tasks until they are answered."""

import re

from treadle.agents.actors import RUN
from treadle.approvals import operator_requests
from treadle.approvals.operator_requests import QUESTION, OperatorRequest
from treadle.board import ownership, readiness_index
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused
from treadle.store.database import placeholders

MAX_OPTIONS = 8


def options(question: OperatorRequest) -> list[str]:
    texts = question.event.texts
    return [texts[name] for n in range(MAX_OPTIONS) if (name := f"option{n}") in texts]


def _update_readiness(board: Board, question: OperatorRequest) -> None:
    blocked = "num IN (SELECT task FROM holds WHERE project = ? AND question = ?)"
    readiness_index.update(board.db, board.project, blocked, board.project, question.num)


def ask(board: Board, text: str, choices: list[str], blocks: list[Task]) -> OperatorRequest:
    """Ask the operator a question. Repeating one that is still open returns that one.

    It is linked to the asker's tasks, so that whoever has them later sees the answer. A run's
    question always blocks the run's task.
    """
    if len(choices) > MAX_OPTIONS:
        raise BadInput("too_many", f"A question has at most {MAX_OPTIONS} options.", "Give fewer.")
    for task in blocks:
        ownership.require_open(board, task)
    own = {task.num for task in board.own_tasks()}
    nums = sorted({task.num for task in blocks} | (own if board.actor.kind == RUN else set()))
    texts = {"question": text} | {f"option{n}": choice for n, choice in enumerate(choices)}
    for earlier in operator_requests.select(
        board, "state = 'open' AND p.actor = ?", board.actor.id
    ):
        if earlier.event.texts == texts and earlier.event.data["blocks"] == nums:
            return earlier
    question = operator_requests.create(board, QUESTION, {"blocks": nums}, texts)
    board.db.run_many(
        "INSERT INTO holds (project, task, question, is_open) VALUES (?, ?, ?, ?)",
        [(board.project, num, question.num, int(num in nums)) for num in own.union(nums)],
    )
    _update_readiness(board, question)
    return question


def _close(board: Board, question: OperatorRequest) -> None:
    if question.state != "open":
        raise Refused(
            "already_answered",
            f"{question.id} was already {question.state}.",
            f"To add to that, run `treadle mail reply {question.reply} TEXT`."
            if question.reply
            else "Nothing more is needed.",
        )
    board.db.update("holds", {"project": board.project, "question": question.num}, is_open=0)
    _update_readiness(board, question)


def _option_by_text(choices: list[str], text: str) -> int | None:
    """Return the index of the option with this text, or of the only match ignoring case."""
    if text in choices:
        return choices.index(text)
    alike = [n for n, choice in enumerate(choices) if choice.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else None


def _option_by_number(question: OperatorRequest, text: str) -> int | None:
    """Return the index of the option with this number.

    If the options hold numbers, the text could be an answer itself, and is refused as ambiguous.
    """
    choices = options(question)
    if text not in [str(number) for number in range(1, len(choices) + 1)]:
        return None
    if any(re.search(r"\b\d", choice) for choice in choices):
        raise BadInput(
            "ambiguous_answer",
            f"{text} could be your own answer or option {text}, since the options hold numbers.",
            f"Run `treadle answer {question.id} --option {text}` for the option, or "
            f"`treadle answer {question.id} {text} --verbatim` for the number itself.",
        )
    return int(text) - 1


def _require_question(question: OperatorRequest) -> None:
    if question.kind != QUESTION:
        raise BadInput(
            "not_a_question",
            f"{question.id} asks for approval, and words are never an approval.",
            f"Run `treadle approve {question.id}` or `treadle deny {question.id}`.",
        )


def choose(board: Board, question: OperatorRequest, number: int) -> OperatorRequest:
    """Answer with an option. The first is number 1."""
    _require_question(question)
    _close(board, question)
    choices = options(question)
    if not 1 <= number <= len(choices):
        message = f"{question.id} has no option {number}."
        raise BadInput("invalid_argument", message, "`treadle waiting` lists its options.")
    return operator_requests.decide(
        board, question, "answered", choices[number - 1], chosen=number - 1
    )


def answer(
    board: Board, question: OperatorRequest, text: str, *, verbatim: bool
) -> OperatorRequest:
    """Answer in words. Unless `verbatim`, an option's words or number stand for that option."""
    _require_question(question)
    _close(board, question)
    choices, typed = options(question), text.strip()
    if verbatim:
        chosen = choices.index(typed) if typed in choices else None
    elif (chosen := _option_by_text(choices, typed)) is None:
        chosen = _option_by_number(question, typed)
    text = text if chosen is None else choices[chosen]
    return operator_requests.decide(board, question, "answered", text, chosen=chosen)


def dismiss(board: Board, question: OperatorRequest, why: str | None) -> OperatorRequest:
    """Close a question without an answer, and unblock its tasks."""
    _close(board, question)
    return operator_requests.decide(
        board, question, "dismissed", why or "This will not be answered."
    )


def withdraw(board: Board, question: OperatorRequest, why: str) -> OperatorRequest:
    """Close a question that the caller asked, and no longer needs answered."""
    if question.kind != QUESTION or question.event.actor != board.actor.id:
        message = f"{question.id} is not a question of yours, and only its asker can withdraw it."
        raise Refused("not_yours", message, "The operator can dismiss it with `treadle deny`.")
    _close(board, question)
    return operator_requests.set_state(board, question, "withdrawn", {"why": why})


def list_tasks(board: Board, request: OperatorRequest) -> list[int]:
    """Return the tasks that a question has blocked, or that its asker held."""
    sql = "SELECT task FROM holds WHERE project = ? AND question = ? ORDER BY task"
    return board.db.column(sql, board.project, request.num) if request.kind == QUESTION else []


def for_task(board: Board, task: Task) -> list[OperatorRequest]:
    """Return the questions that have blocked a task, or that its holders have asked."""
    sql = "SELECT question FROM holds WHERE project = ? AND task = ?"
    nums = board.db.column(sql, board.project, task.num)
    clause = f"p.kind = '{QUESTION}' AND num IN {placeholders(nums)}"
    return operator_requests.select(board, clause, *nums) if nums else []
