"""`treadle whoami` and `status`."""

from treadle.cli import screen, task_views
from treadle.cli.screen import ago, line
from treadle.cli.shared import call, command, show
from treadle.cli.task_views import labelled
from treadle.operations import boards, identity
from treadle.text import plural, some


def _identity(me: identity.Identity) -> None:
    kinds = {
        "session": f"a {me['host']} session",
        "handle": "a plain handle",
        "operator": "the person",
        "run": "a run",
    }
    line((me["handle"], "bold"), f" ({kinds[me['kind']]}) in the project ", (me["project"], "bold"))
    if me["access_hint"]:
        screen.block(me["access_hint"], 0, "yellow")
    if me["unread"]:
        line((f"{plural(me['unread'], 'unread message')}: `treadle mail inbox`", "yellow"))
    task_views.mine(me["claims"], me["waiting"])
    task_views.petitions("You wait for the operator on", me["asked"])
    if me["notices"]:
        task_views.heading("Notices")
    for notice in me["notices"]:
        screen.block(f"{notice['by']}, {ago(notice['at'])} ago", 2, "dim")
        screen.block(notice["text"], 4)


@command
def whoami() -> None:
    """Show who Treadle takes you for, and what waits for you."""
    show(call(identity.whoami), _identity)


def _status(found: boards.Status) -> None:
    line((found["project"], "bold"), (f"  you are {found['handle']}", "dim"))
    counts = ", ".join(f"{count:,} {name}" for name, count in found["counts"].items() if count)
    labelled("  tasks", f"{counts} ({found['ready']:,} ready)" if counts else "none", 10)
    labelled("  agents", some(found["agents"], 8) or "none", 10)
    if found["runs"]:
        from treadle.cli import run_views

        run_views.overview(found["runs"])
    task_views.mine(found["claims"], found["waiting"])
    line()
    line(("Next: ", "bold"), found["next"])


@command
def status() -> None:
    """Show where things stand, and what to do next."""
    show(call(boards.status), _status)
