"""`treadle whoami` and `status`."""

from treadle.cli import terminal
from treadle.cli.shared import call, command, show
from treadle.cli.terminal import format_age, print_heading, print_labelled, print_line
from treadle.cli.views import task_views
from treadle.operations.tasks import boards, identity
from treadle.util.text import abbreviate_list, plural


def _print_identity(me: identity.Identity) -> None:
    kinds = {
        "session": f"a {me['host']} session",
        "handle": "a plain handle",
        "operator": "the person",
        "run": "a run",
    }
    print_line(
        (me["handle"], "bold"), f" ({kinds[me['kind']]}) in the project ", (me["project"], "bold")
    )
    if me["access_hint"]:
        terminal.print_block(me["access_hint"], 0, "yellow")
    if me["unread"]:
        print_line((f"{plural(me['unread'], 'unread message')}: `treadle mail inbox`", "yellow"))
    task_views.print_own_work(me["claims"], me["waiting"])
    task_views.print_operator_requests("Waiting for the operator", me["asked"])
    if me["notices"]:
        print_heading("Notices")
    for notice in me["notices"]:
        terminal.print_block(f"{notice['by']}, {format_age(notice['at'])} ago", 2, "dim")
        terminal.print_block(notice["text"], 4)


@command
def whoami() -> None:
    """Show your handle, and what is waiting for you."""
    show(call(identity.whoami), _print_identity)


def _print_status(result: boards.ProjectStatus) -> None:
    print_line((result["project"], "bold"), (f"  you are {result['handle']}", "dim"))
    counts = ", ".join(f"{count:,} {name}" for name, count in result["counts"].items() if count)
    print_labelled("  tasks", f"{counts} ({result['ready']:,} ready)" if counts else "none", 10)
    print_labelled("  agents", abbreviate_list(result["agents"], 8) or "none", 10)
    if result["runs"]:
        from treadle.cli.views import run_views

        run_views.print_status(result["runs"])
    task_views.print_own_work(result["claims"], result["waiting"])
    print_line()
    print_line(("Next: ", "bold"), result["next"])


@command
def status() -> None:
    """Summarise the project, and suggest what to do next."""
    show(call(boards.status), _print_status)
