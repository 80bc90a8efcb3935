"""Questions for the operator, which may keep tasks from being started until they are answered."""

from treadle.board import ownership, piles
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused
from treadle.oversight import petitions
from treadle.oversight.petitions import QUESTION, Petition
from treadle.store.database import marks

MAX_OPTIONS = 8


def options(question: Petition) -> list[str]:
    texts = question.event.texts
    return [texts[name] for n in range(MAX_OPTIONS) if (name := f"option{n}") in texts]


def _sort_blocked(board: Board, question: Petition) -> None:
    blocked = "num IN (SELECT task FROM holds WHERE project = ? AND question = ?)"
    piles.sort(board.db, board.project, blocked, board.project, question.num)


def ask(board: Board, text: str, choices: list[str], blocks: list[Task]) -> Petition:
    """Asking again what is still open adds nothing to the operator's list."""
    if len(choices) > MAX_OPTIONS:
        raise BadInput("too_many", f"A question has at most {MAX_OPTIONS} options.", "Give fewer.")
    for task in blocks:
        ownership.require_open(board, task)
    nums = sorted({task.num for task in blocks})
    texts = {"question": text} | {f"option{n}": choice for n, choice in enumerate(choices)}
    for earlier in petitions.select(board, "state = 'open' AND p.actor = ?", board.actor.id):
        if earlier.event.texts == texts and earlier.event.data["blocks"] == nums:
            return earlier
    question = petitions.put(board, QUESTION, {"blocks": nums}, texts)
    board.db.run_many(
        "INSERT INTO holds (project, task, question, is_open) VALUES (?, ?, ?, 1)",
        [(board.project, num, question.num) for num in nums],
    )
    _sort_blocked(board, question)
    return question


def _close(board: Board, question: Petition) -> None:
    if question.state != "open":
        raise Refused(
            "already_answered",
            f"{question.id} was already {question.state}.",
            f"To add to that, run `treadle mail reply {question.reply} TEXT`.",
        )
    board.db.update("holds", {"project": board.project, "question": question.num}, is_open=0)
    _sort_blocked(board, question)


def _chosen(choices: list[str], text: str) -> int | None:
    """An option is chosen by its words, or else by its number."""
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    for names in (choices, [choice.casefold() for choice in choices], numbers):
        for typed in (text.strip(), text.strip().casefold()):
            if typed in names:
                return names.index(typed)
    return None


def answer(board: Board, question: Petition, text: str) -> Petition:
    if question.kind != QUESTION:
        raise BadInput(
            "not_a_question",
            f"{question.id} asks for approval, and words are never an approval.",
            f"Run `treadle approve {question.id}` or `treadle deny {question.id}`.",
        )
    _close(board, question)
    choices = options(question)
    chosen = _chosen(choices, text)
    text = text if chosen is None else choices[chosen]
    return petitions.decide(board, question, "answered", text, chosen=chosen)


def dismiss(board: Board, question: Petition, why: str | None) -> Petition:
    _close(board, question)
    return petitions.decide(board, question, "dismissed", why or "This will not be answered.")


def about(board: Board, task: Task) -> list[Petition]:
    """The questions that block a task or once did, so that whoever takes it has the answers."""
    sql = "SELECT question FROM holds WHERE project = ? AND task = ?"
    nums = board.db.column(sql, board.project, task.num)
    clause = f"p.kind = '{QUESTION}' AND num IN {marks(nums)}"
    return petitions.select(board, clause, *nums) if nums else []
