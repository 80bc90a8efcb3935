"""Detection of an MCP client's process, and of how it ran a command."""

import os
import re
from itertools import pairwise

from treadle.home import Home, default_folder
from treadle.platform import system
from treadle.platform.system import Process
from treadle.processes import inspection

_SHELLS = ("sh", "ash", "bash", "dash", "ksh", "zsh", "fish", "nu", "cmd", "powershell", "pwsh")
_LAUNCHERS = (
    *("treadle", "uv", "uvx", "pipx", "poetry", "pdm", "pixi", "conda", "mise", "direnv", "py"),
    *("npx", "npm", "pnpm", "yarn", "bunx", "sudo", "timeout"),
)
_NEVER_CLIENTS = ("systemd", "init", "launchd", "sshd", "tmux", "screen")
"""Programs that start servers for others, and people's terminals too."""
_TERMINALS = ("/dev/tty", "/dev/pts/")
_TERMINAL_VARIABLES = ("TERM_PROGRAM", "TERMINAL_EMULATOR", "NVIM", "VIM_TERMINAL", "INSIDE_EMACS")
"""An editor sets one of these in the terminals that it opens."""


def _program_name(word: str) -> str:
    """Return the name in `/usr/bin/npx`, `uvx.exe`, `sshd-session` or `npm exec treadle`."""
    return re.split(r"[ .:-]", os.path.basename(word).lower())[0]


def _is_shell(process: Process) -> bool:
    """Return whether the process is a shell or a shell script.

    A script's process has the script's name, and the shell as its first argument.
    """
    names = (process.name, *process.arguments()[:1])
    return any(os.path.basename(name) in _SHELLS for name in names)


def _is_interactive_shell(process: Process) -> bool:
    """Return whether it is a shell on a terminal, given neither a command nor a script."""
    if process.name not in _SHELLS:
        return False
    if not inspection.open_files(process.pid).get(0, "/dev/tty").startswith(_TERMINALS):
        return False
    words = process.arguments()
    return not any(
        re.fullmatch(r"-[a-z]{0,3}c[a-z]?|-command|/c|[^-].*", word, re.IGNORECASE | re.DOTALL)
        for before, word in pairwise(words)
        if before not in ("--init-file", "--rcfile", "--init-command")
    )


def _is_launcher(process: Process) -> bool:
    names = (process.name, *process.arguments()[:2])
    return process.name in _SHELLS or any(_program_name(name) in _LAUNCHERS for name in names)


def find_client() -> Process | None:
    """Return the process that writes to this server's input, past wrappers like sh and uvx."""
    pipe = inspection.open_files(os.getpid()).get(0)
    for ancestor in system.ancestors():
        if _is_interactive_shell(ancestor) or _program_name(ancestor.name) in _NEVER_CLIENTS:
            return None
        opened = inspection.open_files(ancestor.pid)
        ancestor_stdin = opened.get(0)
        if pipe and ancestor_stdin == pipe:
            continue
        is_piped = ancestor_stdin is None or ancestor_stdin.startswith(("pipe:", "socket:"))
        if pipe in opened.values() or not (is_piped and _is_launcher(ancestor)):
            return ancestor
        pipe = ancestor_stdin  # as in `sh -c "tee log | treadle mcp"`
    return None


def is_editor_terminal(between: list[Process], client: Process) -> bool:
    """Return whether the client is an editor that opened this shell as a person's terminal."""
    if not any(map(_is_interactive_shell, between)):
        return False
    inherited = inspection.environment(client.pid)
    return any(os.environ.get(key) not in (None, inherited.get(key)) for key in _TERMINAL_VARIABLES)


def is_script(client: Process) -> bool:
    """Return whether the client is a shell script, or changed the server's HOME as tests do."""
    own, name = inspection.environment(client.pid), "USERPROFILE" if system.IS_WINDOWS else "HOME"
    # A program that sets its title overwrites what can be read of its environment.
    is_readable = not own.keys().isdisjoint(("PATH", "LANG", name))
    has_other_home = is_readable and os.environ.get(name) not in (None, own.get(name))
    return has_other_home or _is_shell(client)


def has_other_store(client: Process, home: Home) -> bool:
    """Return whether the client chose this home for its server, and did not inherit it."""
    inherited = inspection.environment(client.pid).get("TREADLE_HOME") or default_folder()
    return os.path.normpath(os.path.expanduser(inherited)) != home.folder


def used_shell(between: list[Process], client: Process) -> bool:
    """Return whether the client ran this command through a shell.

    `between` holds the processes between us and the client, nearest first.
    """
    if any(map(_is_shell, (*between[-1:], client))):
        return True
    # `bash -c` becomes its last command, but leaves that command's path in `_`.
    environment = inspection.environment(between[-1].pid) if between else os.environ
    return environment.get("_") not in (None, inspection.environment(client.pid).get("_"))
