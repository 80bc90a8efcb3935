"""A session's start and each of its prompts: the moments with room to say more than a line."""

from __future__ import annotations

from functools import cache

from treadle.agents import neighbours
from treadle.board.model import Board
from treadle.hosts.base import HookEvent
from treadle.mail import upkeep
from treadle.oversight import access
from treadle.projects import register
from treadle.sessions import briefing, conflicts, kickoff, lifetime, news, waking
from treadle.sessions.reply import AT_PROMPT, Listener, News, Reply, tell


def _tell_news(board: Board, listener: Listener, reply: Reply) -> None:
    db, place, actor = board.db, board.place, board.actor

    def gather() -> list[News]:
        return [
            *news.urgent(db, board.context, place.project, actor),
            *conflicts.news(db, place, actor),
            *news.calm(db, place.project, actor, listener),
        ]

    conflicts.look(db, board.context, place, actor, reply.began)
    tell(db, place.project, gather, reply, AT_PROMPT)


def _greet(board: Board, listener: Listener, event: HookEvent, reply: Reply) -> None:
    db, place, is_prompt = board.db, board.place, event.moment == "prompt"
    confirm_edits = cache(lambda: briefing.confirm_edits(board))
    neighbours.bury(db, board.context)
    board.context.client.prefetch(confirm_edits)  # what follows cannot be done twice
    was_kept_out = briefing.was_kept_out(listener)
    lost, first = (
        lifetime.come_back(db, board.context, board.actor, is_new_session=event.cause == "startup"),
        None,
    )
    if token := is_prompt and kickoff.token_in(event.prompt):
        from treadle.sessions import succession

        first, lost = succession.at_prompt(board, token)
    upkeep.collect(board, upkeep.MOST_IN_A_HOOK)
    if is_prompt:
        waking.note_prompt(db, place.project, board.actor, event.prompt)
    if is_prompt and not (lost or was_kept_out or first):
        _tell_news(board, listener, reply)
        # One that started before `treadle init` is briefed at its first prompt without news.
        is_due = not (reply.text or event.subagent or listener.has_heard("briefing"))
    else:
        is_due = event.cause != "startup" or not listener.has_heard("briefing")
    if is_due:
        confirm_edits()
        briefing.brief(board, lost, reply, first)
        listener.heard(["briefing"])
        lifetime.tidy(db, place.project)


def open_turn(board: Board, listener: Listener, event: HookEvent, reply: Reply) -> None:
    db, place, is_prompt = board.db, board.place, event.moment == "prompt"
    register.refresh(db, place, board.context, board.author)
    if obstacle := access.apply(db, place, board.context, board.actor):
        briefing.keep_out(obstacle, listener, reply, afresh=not is_prompt)
        return
    if not reply.spent:  # else an earlier try has got past it
        _greet(board, listener, event, reply)
    if is_prompt:
        from treadle.sessions.memories import Memories

        prompt = "" if waking.is_ours(event.prompt) else event.prompt
        Memories(db, board.context, listener, reply).at_prompt(place, board.actor, prompt)
    else:
        from treadle.sessions import reconciling

        reconciling.begin(board.context, place)
