"""`treadle run init`."""

import json

import click

from treadle.cli import run_views, work_view
from treadle.cli.screen import line
from treadle.cli.shared import (
    Command,
    call,
    confirm,
    exit_unless,
    is_at_terminal,
    options,
    show,
    yes_option,
)
from treadle.operations import run_setup
from treadle.operations.run_setup import Proposal, Tried

_STYLES = {"passed": "green", "failed": "red", "no_tests": "yellow"}


def _trial(tried: Tried) -> None:
    outcome = f"{tried['outcome'].replace('_', ' '):10}", _STYLES[tried["outcome"]]
    line(outcome, tried["command"], (f"  {tried['seconds']:.1f} s", "dim"))
    if tried["detail"]:
        run_views.print_finding(tried["detail"])


def _preview(proposal: Proposal) -> None:
    for tried in proposal["tried"]:
        _trial(tried)
    for name, command in proposal["kept"].items():
        line((f"{'kept':10}", "dim"), f"{name}: {command}")
    added = [
        f"{name} = {json.dumps(text, ensure_ascii=False)}"
        for name, text in proposal["checks"].items()
    ]
    added = ["[checks]", *added] if added else []
    added += ["[run]", f'lane = "{proposal["lane"]}"'] if proposal["lane"] else []
    if added:
        line()
        line((proposal["path"], "bold"))
    for text in added:
        line((f"  + {text}", "green"))


def _outcome(proposal: Proposal) -> None:
    line(f"Wrote {proposal['path']}." if proposal["written"] else "Nothing was written.")
    if proposal["next"]:
        line(("Next: ", "bold"), proposal["next"])


@click.command(cls=Command)
@yes_option
def init(yes: bool) -> None:
    """Find how this repository is tested, and set that as its checks.

    Tries each command on the target in a checkout of its own, and asks before it adds those that
    pass to .treadle/config.toml. Exits 1 if there is still no check.

    \b
    treadle run init --yes
    """
    with work_view.watching() as site:
        proposal = call(run_setup.run_init, yes=yes)
    if not options().json:
        _preview(proposal)
    if not yes and (proposal["checks"] or proposal["lane"]):
        confirm("run init", may_ask=is_at_terminal(), proposal=proposal)
        proposal = run_setup.write(site, proposal)
    exit_unless(show(proposal, _outcome)["ok"])
