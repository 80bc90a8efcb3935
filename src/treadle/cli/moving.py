"""`treadle hub move`."""

import sys
from functools import partial

import click

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import TEXT, call, command, is_at_terminal, options, show
from treadle.cli.teams import given_token
from treadle.errors import Refused
from treadle.operations import moving
from treadle.text import plural, some

_MOST_CREDENTIALS = 10


def _item(text: str) -> None:
    for place, each in enumerate(screen.wrapped(text, screen.width() - 4)):
        line("    " if place else "  - ", each)


def _preview(move: moving.Move) -> None:
    counts = [plural(count, what[:-1]) for what, count in move["counts"].items() if count]
    line("Moving ", (move["project"], "bold"), f" to {move['url']}")
    line()
    line(("Leaves this machine, for all who have a token for the project", "bold"))
    _item(", ".join(counts))
    _item(
        "Their texts, with every earlier version: titles, bodies, notes, handoffs, mail, answers, "
        "plans, runs' prompts and reviewers' findings"
    )
    if handles := move["handles"]:
        whose = f"The agents become {move['owner']}'s, with their claims" if move["owner"] else ""
        _item(f"Agents' handles ({some(handles, 8)}), session ids and process ids. {whose}")
    _item(f"The paths of worktrees and edited files, branch names, and {some(move['clones'], 5)}")
    _item("This machine's name, the remotes' addresses, and the settings and workflow in .treadle/")
    if move["memory"] is not None:
        _item(f"{plural(move['memory'], 'memory entry', 'memory entries')} of this project")
    line()
    line(("Stays here", "bold"))
    if move["memory"] is None:
        _item("Your memory entries, which stay private. --memory shares this project's")
    if move["mail_left"]:
        _item(
            f"{plural(move['mail_left'], 'message')} in threads with other projects. The words "
            "that this project sent are in its journal, and leave with that"
        )
    _item("Other projects, your code, runs' logs and worktrees, and agents' transcripts")
    found = move["credentials"]
    warnings = [f"{each['where']} seems to hold a credential ({each['kind']})." for each in found]
    if more := len(warnings[_MOST_CREDENTIALS:]):
        warnings[_MOST_CREDENTIALS:] = [f"So do {more:,} more texts: --dry-run --json lists them."]
    if found:
        warnings.append("To move, first run `treadle redact`, or add --with-credentials.")
    for warning in warnings + move["warnings"]:
        screen.warn(warning)


def _done(move: moving.Move) -> None:
    line("Moved ", (move["project"], "bold"), f" to {move['url']}.")
    for was, handle in move["renamed"].items():
        line(f"The hub has another {was}, so this one is now {handle}.")
    line(f"Logged in: {', '.join(move['clones']) or 'no clone'}")
    line(f"Backup of the local store: {move['backup']}")
    line("The local copy is closed. `treadle hub move --undo` opens it again, as it is now.")


def _undone(undone: moving.Undone) -> None:
    line("The local copy of ", (undone["project"], "bold"), " is open, as it was when it moved.")
    line(f"What was done since stays at {undone['url']}, whose copy is open too.")


@command
@click.argument("url", required=False)
@click.option("--token", type=TEXT, help="By default TREADLE_TOKEN, or else it is asked for.")
@click.option("--dry-run", is_flag=True, help="Only show what would leave this machine.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--memory", is_flag=True, help="Also share the project's personal memory entries.")
@click.option("--with-credentials", is_flag=True, help="Also send texts that seem to hold some.")
@click.option("--undo", is_flag=True, help="Open the local copy again, and log its clones out.")
def move(
    url: str | None, token: str | None, dry_run: bool, yes: bool, undo: bool, **choices: bool
) -> None:
    """Move this project, whole, to a team's hub. It takes an operator's token.

    \b
    treadle hub move https://treadle.example.com --dry-run
    treadle hub move https://treadle.example.com
    """
    if undo and not (url or token or dry_run or any(choices.values())):
        show(call(moving.hub_move_undo), _undone)
        return
    if undo or url is None:
        raise click.UsageError("Give the hub's URL, or --undo alone.")
    can_ask = not options().json and is_at_terminal() and sys.stdout.isatty()
    if not (dry_run or yes or can_ask):
        raise Refused(
            "confirmation_required",
            "A move sends the project off this machine, and there is no terminal to confirm it at.",
            "See what leaves with --dry-run, then add --yes.",
        )
    run = partial(call, moving.hub_move, url=url, token=given_token(token), **choices)
    if dry_run or not options().json:
        show(run(dry_run=True), _preview)
    if dry_run:
        return
    if not options().json:
        line()
        sys.stdout.flush()  # before the progress, which goes to standard error
    if yes or click.confirm("Move it?"):
        show(run(), _done)
    else:
        line("Nothing was moved.")
