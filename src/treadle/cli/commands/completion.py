"""`treadle completion`."""

import click

from treadle.cli import terminal
from treadle.cli.completion.shells import COMPLETE_VARIABLE, SHELLS
from treadle.cli.shared import command, show


@command
@click.argument("shell", type=click.Choice(list(SHELLS)), metavar="SHELL")
def completion(shell: str) -> None:
    """Print a shell script that tab-completes commands and ids.

    SHELL is bash, zsh or fish. To install it:

    \b
    echo 'eval "$(treadle completion bash)"' >> ~/.bashrc
    echo 'eval "$(treadle completion zsh)"' >> ~/.zshrc
    treadle completion fish > ~/.config/fish/completions/treadle.fish
    """
    root = click.get_current_context().find_root().command
    script = SHELLS[shell](root, {}, "treadle", COMPLETE_VARIABLE).source()
    show({"shell": shell, "script": script}, lambda _: terminal.print_verbatim(script))
