"""Types that the shell parsers share: a parsed command, and a simulated shell."""

import os

UNKNOWN = "\0"
"""The placeholder, in a word or a folder, for a value that is known only at run time."""
REDIRECTION = ">"
"""The program name of a pseudo-command that empties the file which is its argument."""


class ShellCommand:
    """One simple command, with the folder and the variables that it would run with."""

    def __init__(self, words: list[str], folder: str, variables: dict[str, str]) -> None:
        self.program = os.path.basename(words[0]).removesuffix(".exe")
        self.arguments = words[1:]
        self.folder = folder
        self.variables = variables


def join_path(folder: str, path: str) -> str:
    """Join a path to a folder, or return UNKNOWN if any part of the result is unknown."""
    joined = os.path.join(folder, path)
    return UNKNOWN if UNKNOWN in joined else joined


class SimulatedShell:
    """A simulated shell: its folder, its variables, and the commands found so far."""

    def __init__(
        self, folder: str, variables: dict[str, str], commands: list[ShellCommand]
    ) -> None:
        self.folder = folder
        self.variables = dict(variables)
        self.commands = commands

    def run(self, words: list[str], stdin: str) -> None:
        """Simulate one command."""
        raise NotImplementedError
