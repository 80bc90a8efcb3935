"""`treadle hub`: starting, stopping and opening the hub."""

import os
import sys

import click

from treadle.cli import terminal
from treadle.cli.commands import hub_auth, hub_move
from treadle.cli.shared import Group, call, global_options, show
from treadle.cli.terminal import print_line
from treadle.operations.admin import local_hub


@click.group(cls=Group)
def hub() -> None:
    """Run the hub, which serves the dashboard, the HTTP API and teams."""


for _command in (hub_auth.token, hub_auth.login, hub_auth.logout, hub_move.move):
    hub.add_command(_command)


_port_option = click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="N",
    help="0 picks a free port.  [default: 47070, or a free one]",
)
_RENEWAL_NOTE = "The hub stops unless `treadle hub start` is run every 10 minutes."


@hub.command()
@_port_option
def start(port: int | None) -> None:
    """Start the hub in the background, unless it is running."""

    def view(result: local_hub.RunningHub) -> None:
        opening = "Started the hub" if result["started"] else "The hub is running"
        print_line(f"{opening} at ", (result["origin"], "bold"), f" (process {result['pid']}).")
        print_line(
            (_RENEWAL_NOTE if result["lease_ends"] else "Open it with `treadle hub open`.", "dim")
        )
        terminal.warn(result["warning"], sys.stderr)

    show(call(local_hub.hub_start, port=port), view)


@hub.command()
def stop() -> None:
    """Stop the hub. If the operator stops it, agents cannot start it again."""

    def view(result: local_hub.StoppedHub) -> None:
        print_line("Stopped the hub." if result["stopped"] else "No hub is running.")
        if result["held_off"]:
            print_line(("Agents cannot start the hub until the operator starts it.", "dim"))

    show(call(local_hub.hub_stop), view)


def _print_status(result: local_hub.HubStatus) -> None:
    if origin := result["origin"]:
        print_line("The hub is running at ", (origin, "bold"), f" (process {result['pid']}).")
        print_line(f"It serves the store at {result['store']}.")
        if result["lease_ends"]:
            print_line(
                f"An agent started it. It stops at {result['lease_ends']} unless started again."
            )
    elif result["held_off"]:
        print_line(
            "No hub is running here: the operator stopped it, and only the operator can start it."
        )
    else:
        print_line("No hub is running here. Start one with `treadle hub start`.")
    if team := result["team"]:
        identity = f"You are {team['handle']} in {team['project']}." if team["handle"] else ""
        print_line("This clone uses the team's hub at ", (team["url"], "bold"), f". {identity}")
        terminal.warn(team["problem"], sys.stderr)


@hub.command()
def status() -> None:
    """Show whether the hub is running, and whether the team's hub responds."""
    show(call(local_hub.hub_status), _print_status)


def open_browser(url: str) -> bool:
    """Open a URL in a desktop browser, and return whether that worked.

    Without a desktop nothing is opened: Python would start a text browser and use up the link.
    """
    import webbrowser

    has_desktop = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return (has_desktop or sys.platform in ("darwin", "win32")) and webbrowser.open(url)


@hub.command("open")
@click.option("--print", "only_print", is_flag=True, help="Only print the link.")
def open_dashboard(only_print: bool) -> None:
    """Open the dashboard with a one-time link, starting the hub if needed."""

    def view(link: local_hub.LoginLink) -> None:
        print_line(link["url"])
        sys.stdout.flush()
        opened = not only_print and open_browser(link["url"])
        opening = "Opened it in your browser. The link" if opened else "Open it in a browser. It"
        print_line((f"{opening} works once, within 5 minutes.", "dim"), stream=sys.stderr)
        terminal.warn(link["warning"], sys.stderr)

    show(call(local_hub.hub_open), view)


@hub.command()
@click.option(
    "--bind",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The IP address to listen on.",
)
@_port_option
@click.option(
    "--public-url",
    "public_urls",
    multiple=True,
    metavar="URL",
    help="The address of a TLS reverse proxy in front of the hub. Repeatable.",
)
def serve(bind: str, port: int | None, public_urls: tuple[str, ...]) -> None:
    """Run a hub in the foreground, until it is interrupted.

    \b
    treadle hub serve --port 8470 --public-url https://treadle.example.com
    """
    from treadle.hub import server

    executor = global_options().executor()
    leased = local_hub.authorize_start(executor)

    def on_ready(origin: str, is_published: bool) -> None:
        def view(_: object) -> None:
            print_line("Serving at ", (origin, "bold"), f" (process {os.getpid()}).")
            if not is_published:
                print_line(("hub.json still names this home's first hub.", "dim"))
            elif leased:
                print_line((f"An agent started it. {_RENEWAL_NOTE}", "dim"))

        show({"origin": origin, "pid": os.getpid(), "published": is_published}, view)
        sys.stdout.flush()

    server.serve(
        executor.home,
        port,
        bind=bind,
        public_urls=public_urls,
        leased=leased,
        may_be_second=port is not None,
        on_ready=on_ready,
    )
