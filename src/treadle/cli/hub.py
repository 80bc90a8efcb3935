"""`treadle hub`: starting, stopping and opening the hub."""

import os
import sys

import click

from treadle.cli import moving, screen, teams
from treadle.cli.screen import line
from treadle.cli.shared import Group, call, options, show
from treadle.operations import hubs


@click.group(cls=Group)
def hub() -> None:
    """The dashboard, the HTTP API, and teams."""


for _command in (teams.token, teams.login, teams.logout, moving.move):
    hub.add_command(_command)


_port = click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="N",
    help="0 takes any.  [default: 47070, or a free one]",
)
_RENEWAL = "It ends unless `treadle hub start` is repeated every 10 minutes."


@hub.command()
@_port
def start(port: int | None) -> None:
    """Start the hub in the background, unless it is running."""

    def view(found: hubs.RunningHub) -> None:
        what = "Started the hub" if found["started"] else "The hub is running"
        line(f"{what} at ", (found["origin"], "bold"), f" (process {found['pid']}).")
        line((_RENEWAL if found["lease_ends"] else "Open it with `treadle hub open`.", "dim"))
        screen.warn(found["warning"], sys.stderr)

    show(call(hubs.hub_start, port=port), view)


@hub.command()
def stop() -> None:
    """Stop the hub. If the operator stops it, agents cannot start it again."""

    def view(done: hubs.StoppedHub) -> None:
        line("Stopped the hub." if done["stopped"] else "No hub is running.")
        if done["held_off"]:
            line(("Agents cannot start it until the operator has.", "dim"))

    show(call(hubs.hub_stop), view)


def _status_view(found: hubs.HubStatus) -> None:
    if origin := found["origin"]:
        line("The hub is running at ", (origin, "bold"), f" (process {found['pid']}).")
        line(f"It serves the store at {found['store']}.")
        if found["lease_ends"]:
            line(f"An agent started it. It ends at {found['lease_ends']} unless that is repeated.")
    elif found["held_off"]:
        line("No hub is running here: the operator stopped it, and only the operator can start it.")
    else:
        line("No hub is running here. Start one with `treadle hub start`.")
    if team := found["team"]:
        how = f"You are {team['handle']} in {team['project']}." if team["handle"] else ""
        line("This clone uses the team's hub at ", (team["url"], "bold"), f". {how}")
        screen.warn(team["problem"], sys.stderr)


@hub.command()
def status() -> None:
    """Say whether the hub runs, and whether the team's hub answers."""
    show(call(hubs.hub_status), _status_view)


def browse(url: str) -> bool:
    """Without a desktop, Python would start a text browser, and spend the link on it."""
    import webbrowser

    has_desktop = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return (has_desktop or sys.platform in ("darwin", "win32")) and webbrowser.open(url)


@hub.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print the link, and open no browser.")
def open_dashboard(only_print: bool) -> None:
    """Open the dashboard with a one-time link, starting the hub if need be."""

    def view(link: hubs.LoginLink) -> None:
        line(link["url"])
        sys.stdout.flush()
        is_open = not only_print and browse(link["url"])
        what = "Opened it in your browser. The link" if is_open else "Open it in a browser. It"
        line((f"{what} works once, within 5 minutes.", "dim"), stream=sys.stderr)
        screen.warn(link["warning"], sys.stderr)

    show(call(hubs.hub_open), view)


@hub.command()
@click.option("--bind", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="An IP.")
@_port
@click.option(
    "--public-url",
    "public_urls",
    multiple=True,
    metavar="URL",
    help="The address of a TLS reverse proxy in front of it; may be repeated.",
)
def serve(bind: str, port: int | None, public_urls: tuple[str, ...]) -> None:
    """Run a hub in the foreground, until it is interrupted.

    \b
    treadle hub serve --port 8470 --public-url https://treadle.example.com
    """
    from treadle.hub import serving

    site = options().site()
    leased = hubs.admit_starter(site)

    def ready(origin: str, is_published: bool) -> None:
        def view(_: object) -> None:
            line("Serving at ", (origin, "bold"), f" (process {os.getpid()}).")
            if not is_published:
                line(("hub.json still names this home's first hub.", "dim"))
            elif leased:
                line((f"An agent started it. {_RENEWAL}", "dim"))

        show({"origin": origin, "pid": os.getpid(), "published": is_published}, view)
        sys.stdout.flush()

    serving.serve(
        site.home,
        port,
        bind=bind,
        public_urls=public_urls,
        leased=leased,
        may_be_second=port is not None,
        ready=ready,
    )
