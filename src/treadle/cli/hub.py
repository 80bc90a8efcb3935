"""`treadle hub`: starting, stopping and opening the hub."""

import gc

import click

from treadle.cli import teams
from treadle.cli.shared import Group, options


@click.group(cls=Group)
def hub() -> None:
    """The dashboard, the HTTP API, and teams."""


for _command in (teams.token, teams.login, teams.logout):
    hub.add_command(_command)


@hub.command()
@click.option("--port", type=int, default=47070)
def serve(port: int) -> None:
    """Run a hub in the foreground."""
    from treadle.hub import serving

    gc.enable()
    serving.serve(options().site().home, port)
