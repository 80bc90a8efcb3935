"""`treadle redact`. It loads memory and runs, which the other store commands do without."""

import click

from treadle.cli import terminal
from treadle.cli.shared import (
    call,
    command,
    confirm,
    global_options,
    read_stdin,
    show,
    stdin_is_terminal,
    yes_option,
)
from treadle.cli.terminal import print_line
from treadle.operations.admin import redacting
from treadle.util.text import plural

_MAX_PLACES_SHOWN = 30


def _print_redaction(result: redacting.RedactResult) -> None:
    places = result["places"]
    verb = "Redacted" if result["applied"] else "Would redact"
    print_line(f"{verb} {plural(len(places), 'place')}:" if places else "No stored text matches.")
    for place in places[:_MAX_PLACES_SHOWN]:
        event = f"  event {place['event']}" if place["event"] else ""
        print_line(
            f"  {place['project']}  {place['kind']} ", (place["id"] or "", "cyan"), (event, "dim")
        )
    if len(places) > _MAX_PLACES_SHOWN:
        print_line((f"  and {len(places) - _MAX_PLACES_SHOWN:,} more: see --json", "dim"))
    for copy in result["copies"]:
        terminal.warn(f"{copy['where']}: {copy['message']}")
    if places and result["applied"]:
        print_line("Your own backups and exports, git, and agents that read it still have it.")
        print_line("If it was a credential, replace it.")


@command
@click.option("--detected", is_flag=True, help="Redact all text shown as withheld, not one value.")
@click.option("--dry-run", is_flag=True, help="Only list where it occurs.")
@yes_option
def redact(detected: bool, dry_run: bool, yes: bool) -> None:
    """Remove a leaked value from all stored text. Operator only.

    It asks for the value, or reads it from standard input. Titles, bodies, notes, mail and all
    else in every project then have [secret withheld] in its place, in old revisions too.

    \b
    treadle redact
    treadle redact < leaked.pem
    treadle redact --detected --dry-run
    """
    can_ask = stdin_is_terminal()
    value = None
    if not detected:
        value = click.prompt("Value", hide_input=True, err=True) if can_ask else read_stdin()
    if can_ask and not (dry_run or yes or global_options().json):
        preview = call(redacting.redact, value=value, detected=detected, dry_run=True)
        if preview["places"]:
            _print_redaction({**preview, "copies": []})
            confirm("redact")
    show(call(redacting.redact, value=value, detected=detected, dry_run=dry_run), _print_redaction)
