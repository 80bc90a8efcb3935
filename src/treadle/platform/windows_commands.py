"""Build Windows command lines, for which the C runtime and cmd have different rules."""

import errno
import os
import re
import subprocess
from collections.abc import Mapping, Sequence

_CMD_OPTIONS = ["/d", "/s", "/c"]
_NPM_SHIM = re.compile(r'(?m)(?:^|("%_prog%") +)"%dp0%\\([^"%]+)" +%\*$')


def _resolve_npm_shim(batch_file: str, env: Mapping[str, str]) -> list[str] | None:
    """Return the command that an npm `.cmd` shim starts; None if it does anything else."""
    with open(batch_file, encoding="utf-8", errors="replace") as file:
        text = file.read()
    match, folder = _NPM_SHIM.search(text), os.path.dirname(batch_file)
    if match is None or "\n@SET " in text:
        return None
    target = os.path.normpath(os.path.join(folder, *match[2].split("\\")))
    if not match[1]:
        return [target] if target.lower().endswith(".exe") else None
    if '"_prog=node"' not in text:
        return None
    nodes = (os.path.join(parent, "node.exe") for parent in (folder, *os.get_exec_path(env)))
    return next(([node, target] for node in nodes if os.path.isfile(node)), None)


def _quote_for_batch_file(argument: str) -> str:
    """Quote an argument so that cmd, which has no escape for quotes, interprets none of it."""
    if "\n" in argument or "\r" in argument:
        raise OSError(errno.EINVAL, "a .cmd or .bat file cannot take an argument of several lines")
    if re.fullmatch(r"[\w@+:./\\-]+", argument):
        return argument
    doubled = re.sub(r'(\\*)("|$)', r"\1\1\2\2", argument)
    # An empty slice of a variable keeps cmd from seeing %NAME%.
    return '"' + doubled.replace("%", "%%cd:~,%") + '"'


def command_line(program: str, arguments: Sequence[str], env: Mapping[str, str]) -> str:
    """Build the command line that starts `program` with exactly these arguments."""
    cmd = [env.get("COMSPEC", "cmd.exe"), *_CMD_OPTIONS]
    if list(arguments[:-1]) == _CMD_OPTIONS:
        cmd[0], script = program, arguments[-1]
    elif not program.lower().endswith((".cmd", ".bat")):
        return subprocess.list2cmdline([program, *arguments])
    elif direct := _resolve_npm_shim(program, env):  # cmd also limits a line to 8,191 characters
        return subprocess.list2cmdline([*direct, *arguments])
    else:
        script = " ".join(map(_quote_for_batch_file, [program, *arguments]))
    return f'{subprocess.list2cmdline(cmd)} "{script}"'
