"""`treadle redact`"""

import click

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import (
    call,
    command,
    confirm,
    is_at_terminal,
    options,
    read_input,
    show,
    yes_option,
)
from treadle.operations import redacting
from treadle.text import plural

_MOST_PLACES = 30


def _view(result: redacting.Redaction) -> None:
    places = result["places"]
    verb = "Redacted" if result["applied"] else "Would redact"
    line(f"{verb} {plural(len(places), 'place')}:" if places else "No stored text holds it.")
    for place in places[:_MOST_PLACES]:
        event = f"  event {place['event']}" if place["event"] else ""
        line(f"  {place['project']}  {place['kind']} ", (place["id"] or "", "cyan"), (event, "dim"))
    if len(places) > _MOST_PLACES:
        line((f"  and {len(places) - _MOST_PLACES:,} more: see --json", "dim"))
    for copy in result["copies"]:
        screen.warn(f"{copy['where']}: {copy['message']}")
    if places and result["applied"]:
        line("Your own backups and exports, git, and agents that read it still have it.")
        line("If it was a credential, replace it.")


@command
@click.option("--detected", is_flag=True, help="No one value, but all that is shown as withheld.")
@click.option("--dry-run", is_flag=True, help="Only say where it is.")
@yes_option
def redact(detected: bool, dry_run: bool, yes: bool) -> None:
    """Remove a leaked value from all stored text. For the operator.

    It asks for the value, or reads it from standard input. Titles, bodies, notes, mail and all
    else in every project then have [secret withheld] in its place, in old revisions too.

    \b
    treadle redact
    treadle redact < leaked.pem
    treadle redact --detected --dry-run
    """
    can_ask = is_at_terminal()
    value = None
    if not detected:
        value = click.prompt("Value", hide_input=True, err=True) if can_ask else read_input()
    if can_ask and not (dry_run or yes or options().json):
        found = call(redacting.redact, value=value, detected=detected, dry_run=True)
        if found["places"]:
            _view({**found, "copies": []})
            confirm("redact")
    show(call(redacting.redact, value=value, detected=detected, dry_run=dry_run), _view)
