"""What the dashboard's buttons would act on, so that a page can show it. No other door has them."""

from collections.abc import Sequence
from typing import Annotated

from treadle.board.model import Board
from treadle.mail import messages, sending
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.runs import model

Ids = Annotated[Sequence[str], a.NAME]


@operation("read")
def reply_addresses(board: Board, ids: Ids) -> dict[str, str]:
    """Return where a reply to each message would go, for the page to show."""
    return {each: str(sending.reply_address(board, messages.get(board, each))) for each in ids}


@operation("read")
def run_heads(board: Board, ids: Ids) -> dict[str, str]:
    """Return the commit that each run's gates judged, even if its branch has moved since."""
    return {each: model.get(board, each).head for each in ids}
