"""`treadle run init`."""

import json

import click

from treadle.cli.shared import (
    Command,
    call,
    confirm,
    exit_unless,
    global_options,
    show,
    stdin_is_terminal,
    yes_option,
)
from treadle.cli.terminal import print_line
from treadle.cli.views import run_views, worker_views
from treadle.operations.runs import check_proposal
from treadle.operations.runs.check_proposal import ChecksProposal, TrialResponse

_STYLES = {"passed": "green", "failed": "red", "no_tests": "yellow"}


def _print_trial(trial: TrialResponse) -> None:
    outcome = f"{trial['outcome'].replace('_', ' '):10}", _STYLES[trial["outcome"]]
    print_line(outcome, trial["command"], (f"  {trial['seconds']:.1f} s", "dim"))
    if trial["detail"]:
        run_views.print_finding(trial["detail"])


def _print_proposal(proposal: ChecksProposal) -> None:
    for trial in proposal["tried"]:
        _print_trial(trial)
    for name, command in proposal["kept"].items():
        print_line((f"{'kept':10}", "dim"), f"{name}: {command}")
    added = [
        f"{name} = {json.dumps(text, ensure_ascii=False)}"
        for name, text in proposal["checks"].items()
    ]
    added = ["[checks]", *added] if added else []
    added += ["[run]", f'lane = "{proposal["lane"]}"'] if proposal["lane"] else []
    if added:
        print_line()
        print_line((proposal["path"], "bold"))
    for text in added:
        print_line((f"  + {text}", "green"))


def _print_outcome(proposal: ChecksProposal) -> None:
    print_line(f"Wrote {proposal['path']}." if proposal["written"] else "Nothing was written.")
    if proposal["next"]:
        print_line(("Next: ", "bold"), proposal["next"])


@click.command(cls=Command)
@yes_option
def init(yes: bool) -> None:
    """Detect this repository's test commands, and set them as its checks.

    Tries each command on the target in a checkout of its own, and asks before it adds those that
    pass to .treadle/config.toml. Exits 1 if there is still no check.

    \b
    treadle run init --yes
    """
    with worker_views.foreground_worker() as executor:
        proposal = call(check_proposal.run_init, yes=yes)
    if not global_options().json:
        _print_proposal(proposal)
    if not yes and (proposal["checks"] or proposal["lane"]):
        confirm("run init", may_ask=stdin_is_terminal(), proposal=proposal)
        proposal = check_proposal.write_proposal(executor, proposal)
    exit_unless(show(proposal, _print_outcome)["ok"])
