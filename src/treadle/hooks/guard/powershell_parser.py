"""A parser that lists the commands in a line of PowerShell as POSIX ones. Nothing is run."""

from __future__ import annotations

import os
import re

from treadle.hooks.guard.shell_commands import REDIRECTION, UNKNOWN, ShellCommand, SimulatedShell

_TOKEN = re.compile(
    r"""(?sx)
    (?P<blank> [ \t\r]+ | `\r?\n | <\#.*?(?:\#>|\Z) | \#[^\n]* )
    | (?P<text> @'\r?\n.*?(?:\n'@|\Z) | @"\r?\n.*?(?:\n"@|\Z) )
    | (?P<redirection> [\d*]?>>?(?:&\d)? )
    | (?P<opening> [$@]?\( )
    | (?P<end> &&? | \|\|? | [;\n{})] )
    | (?P<comma> , )
    | (?P<word> (?: '(?:[^']|'')*+'? | "(?:[^"`]|`.|"")*+"? | `. | \$\{[^}]*+\}?
        | [^\s;&|(){},>'"`] )++ )
    | .
    """
)
_PART = re.compile(r"""(?s)'((?:[^']|'')*+)'?|"((?:[^"`]|`.|"")*+)"?|((?:`.|[^'"])++)""")
_SPECIAL = re.compile(r'(?s)`(.)|"(")|\$(?:\{([^}]*+)\}?|([\w:]++)|\(.*)')
_PROGRAMS = {
    "cd": "cd chdir sl set-location",
    "pushd": "pushd push-location",
    "popd": "popd pop-location",
    "rm": "rm ri del erase rd rmdir remove-item",
    "mv": "mv mi move move-item ren rni rename-item",
    "cp": "cp cpi copy copy-item",
    "tee": "set-content clear-content clc out-file tee tee-object",
    "eval": "iex invoke-expression",
}
_OPTIONS_WITH_VALUES = ("-value", "-encoding", "-erroraction", "-ea", "-exclude", "-confirm")
_HARMLESS_OPTIONS = ("-whatif", "-append", "-noclobber", "-filter", "-include")
"""Options with which a cmdlet loses nothing, or reaches only files that it does not name."""


def _expand(word: str, shell: SimulatedShell) -> str:
    def expand_special(match: re.Match[str]) -> str:
        name = (match[3] or match[4] or "").lower()
        variables = {"pwd": shell.folder, "home": shell.variables["HOME"], **shell.variables}
        return match[1] or match[2] or variables.get(name, UNKNOWN)

    parts = (
        single.replace("''", "'") or _SPECIAL.sub(expand_special, double or bare)
        for single, double, bare in _PART.findall(word)
    )
    return "".join(parts).replace("\\", "/")


def _operands(program: str, arguments: list[str], shell: SimulatedShell) -> list[str]:
    """Return a cmdlet's paths, in the order that its POSIX counterpart takes them."""
    import glob

    paths, destination, option = [], [], ""
    for word in arguments:
        if word.startswith("-"):
            option, _, word = word.partition(":")
            option = option.lower()
            if not word:
                continue
        if option in ("-destination", "-newname"):
            destination = [word]
        elif option not in _OPTIONS_WITH_VALUES:
            is_pattern = "*" in word and UNKNOWN not in word + shell.folder
            paths += sorted(glob.glob(word, root_dir=shell.folder)) if is_pattern else [word]
        option = ""
    return paths[:1] if program == "tee" else paths + destination


def _simulate_statement(words: list[str], shell: SimulatedShell) -> None:
    name = os.path.basename(words[0]).lower()
    program = next((posix for posix in _PROGRAMS if name in _PROGRAMS[posix].split()), None)
    if program is None:
        shell.run([name, *words[1:]], "")
    elif program == "eval":
        simulate(" ".join(words[1:]), shell)
    elif not any(word.lower() in _HARMLESS_OPTIONS for word in words):
        shell.run([program, "--", *_operands(program, words[1:], shell)], "")


def simulate(line: str, shell: SimulatedShell) -> None:
    """Simulate a line in this shell, as if every condition held."""
    words: list[str] = []
    outer: list[list[str]] = []
    redirection, variable, is_value = "", "", False
    for token in _TOKEN.finditer(f"{line}\n"):
        kind, text = token.lastgroup, token[0]
        if kind == "word" and not words and (named := re.fullmatch(r"(?s)\$(\w+)(?:=(.*))?", text)):
            variable = named[1].lower()
            words = [_expand(named[2], shell)] if named[2] else []
            is_value = (named[2] or "").startswith(("'", '"'))
        elif kind == "word" and redirection:
            if redirection == ">":
                target = _expand(text, shell)
                shell.commands.append(ShellCommand([REDIRECTION, target], shell.folder, {}))
            redirection = ""
        elif kind in ("word", "text") and not (text == "=" and not words):
            is_value = is_value or bool(variable and not words and text[0] in "'\"@")
            words.append(_expand(text, shell) if kind == "word" else UNKNOWN)
        elif kind == "redirection" and "&" not in text:
            redirection = text.lstrip("0123456789*")
        elif kind == "opening":
            outer.append(words)
            words = []
        elif kind == "end" and (words or text != "&"):
            if variable:
                shell.variables[variable] = words[0] if len(words) == 1 else UNKNOWN
            if words and not is_value:
                _simulate_statement(words, shell)
            words = [*outer.pop(), UNKNOWN] if text == ")" and outer else []
            redirection, variable, is_value = "", "", False


def simulate_pwsh(arguments: list[str], shell: SimulatedShell) -> None:
    """Simulate `pwsh` with these arguments."""
    for at, word in enumerate(arguments):
        if word.lower() in ("-c", "-command"):
            simulate(" ".join(arguments[at + 1 :]), shell)
            return
