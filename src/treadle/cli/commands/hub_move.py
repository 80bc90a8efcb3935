"""`treadle hub move`."""

import sys
from functools import partial

import click

from treadle.cli import terminal
from treadle.cli.commands.hub_auth import read_token
from treadle.cli.shared import TEXT, call, command, global_options, show, stdin_is_terminal
from treadle.cli.terminal import print_line
from treadle.errors import Refused
from treadle.operations.admin import project_move
from treadle.util.text import abbreviate_list, plural

_MAX_CREDENTIAL_WARNINGS = 10


def _print_bullet(text: str) -> None:
    for index, line in enumerate(terminal.wrap(text, terminal.width() - 4)):
        print_line("    " if index else "  - ", line)


def _print_preview(move: project_move.MoveResult) -> None:
    """Print what a move sends to the hub, what stays here, and any warnings."""
    counts = [plural(count, noun[:-1]) for noun, count in move["counts"].items() if count]
    print_line("Moving ", (move["project"], "bold"), f" to {move['url']}")
    print_line()
    print_line(("Leaves this machine, for all who have a token for the project", "bold"))
    _print_bullet(", ".join(counts))
    _print_bullet(
        "Their texts, with every earlier version: titles, bodies, notes, handoffs, mail, answers, "
        "plans, runs' prompts and reviewers' findings"
    )
    if handles := move["handles"]:
        note = f"The agents become {move['owner']}'s, with their claims" if move["owner"] else ""
        _print_bullet(
            f"Agents' handles ({abbreviate_list(handles, 8)}), session ids and process ids. {note}"
        )
    _print_bullet(
        "The paths of worktrees and edited files, branch names, and "
        f"{abbreviate_list(move['clones'], 5)}"
    )
    _print_bullet(
        "This machine's name, the remotes' addresses, and the settings and workflow in .treadle/"
    )
    if move["memory"] is not None:
        _print_bullet(f"{plural(move['memory'], 'memory entry', 'memory entries')} of this project")
    print_line()
    print_line(("Stays here", "bold"))
    if move["memory"] is None:
        _print_bullet("Your memory entries, which stay private. --memory shares this project's")
    if move["mail_left"]:
        _print_bullet(
            f"{plural(move['mail_left'], 'message')} in threads with other projects. The text "
            "that this project sent is also in its journal, which does move"
        )
    _print_bullet("Other projects, your code, runs' logs and worktrees, and agents' transcripts")
    credentials = move["credentials"]
    warnings = [
        f"{match['where']} seems to hold a credential ({match['kind']})." for match in credentials
    ]
    if more := len(warnings[_MAX_CREDENTIAL_WARNINGS:]):
        warnings[_MAX_CREDENTIAL_WARNINGS:] = [
            f"{more:,} more texts seem to hold one: --dry-run --json lists them."
        ]
    if credentials:
        warnings.append("To move, first run `treadle redact`, or add --with-credentials.")
    for warning in warnings + move["warnings"]:
        terminal.warn(warning)


def _print_moved(move: project_move.MoveResult) -> None:
    print_line("Moved ", (move["project"], "bold"), f" to {move['url']}.")
    for old_handle, handle in move["renamed"].items():
        print_line(f"The hub has another {old_handle}, so this one is now {handle}.")
    print_line(f"Logged in: {', '.join(move['clones']) or 'no clone'}")
    print_line(f"Backup of the local store: {move['backup']}")
    print_line("The local copy is closed. `treadle hub move --undo` opens it again, as it is now.")


def _print_undone(undone: project_move.UndoMoveResult) -> None:
    print_line(
        "The local copy of ", (undone["project"], "bold"), " is open, as it was when it moved."
    )
    print_line(f"What was done since stays at {undone['url']}, whose copy is open too.")


@command
@click.argument("url", required=False)
@click.option("--token", type=TEXT, help="Defaults to TREADLE_TOKEN, or else a prompt.")
@click.option("--dry-run", is_flag=True, help="Only show what would leave this machine.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@click.option("--memory", is_flag=True, help="Also share the project's personal memory entries.")
@click.option(
    "--with-credentials", is_flag=True, help="Also send text that looks like a credential."
)
@click.option("--undo", is_flag=True, help="Reopen the local copy, and log its clones out.")
def move(
    url: str | None, token: str | None, dry_run: bool, yes: bool, undo: bool, **flags: bool
) -> None:
    """Move this whole project to a team's hub. Needs an operator's token.

    \b
    treadle hub move https://treadle.example.com --dry-run
    treadle hub move https://treadle.example.com
    """
    if undo and not (url or token or dry_run or any(flags.values())):
        show(call(project_move.hub_move_undo), _print_undone)
        return
    if undo or url is None:
        raise click.UsageError("Give the hub's URL, or --undo alone.")
    can_ask = not global_options().json and stdin_is_terminal() and sys.stdout.isatty()
    if not (dry_run or yes or can_ask):
        raise Refused(
            "confirmation_required",
            "A move sends the project off this machine, and there is no terminal to confirm it at.",
            "See what leaves with --dry-run, then add --yes.",
        )
    run_move = partial(call, project_move.hub_move, url=url, token=read_token(token), **flags)
    if dry_run or not global_options().json:
        show(run_move(dry_run=True), _print_preview)
    if dry_run:
        return
    if not global_options().json:
        print_line()
        sys.stdout.flush()  # before the progress, which goes to standard error
    if yes or click.confirm("Move it?"):
        show(run_move(), _print_moved)
    else:
        print_line("Nothing was moved.")
