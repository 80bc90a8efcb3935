"""A parser that lists the commands in a line of POSIX shell, each with its folder.

Nothing is run. `shlex` would not do: it knows no heredocs, substitutions or subshells.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress

from treadle.claims import globs, touches
from treadle.git import layout
from treadle.hooks.guard.shell_commands import (
    REDIRECTION,
    UNKNOWN,
    ShellCommand,
    SimulatedShell,
    join_path,
)

_LOOP_SEPARATOR = "\x1f"
"""Surrounds each value of a loop's variable. A command gets all the values at once."""

_OPERATOR = re.compile(r"\d*(?:<<<|<<-?|>>|[<>]&|>\||<>|[<>](?!\())|&>>?|&&|\|\||\|&|[;&|()\n]")
_ASSIGNMENT = re.compile(r"(?s)([A-Za-z_]\w*)=(.*)")
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}?|([A-Za-z_]\w*|[\d@*#?$!]))")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_BLANKS = re.compile(r"(?:[ \t\r]|\\\n)*")
_PLAIN_IN_QUOTES = re.compile(r'[^"\\$`]+')
_MAX_PATTERN_CHARS = 1_000
_MAX_VALUE_CHARS = 100_000
"""The limit of a variable's length, which can double with each assignment."""
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "until", "do")
_RUNNERS = ("uv", "poetry", "pdm", "pipenv")
# Programs that run the rest of their arguments, with their options that take a value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "env": "-u -C",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "sudo": "-u -g",
    "time": "",
    "timeout": "-k -s",
    "xargs": "-I -n -P -L -d -a",
}


class PosixShell(SimulatedShell):
    """A simulated POSIX shell, of which a subshell takes a copy."""

    def __init__(
        self, folder: str, variables: dict[str, str], commands: list[ShellCommand]
    ) -> None:
        super().__init__(folder, variables, commands)
        self._pushed: list[str] = []

    def fork(self) -> PosixShell:
        return PosixShell(self.folder, self.variables, self.commands)

    def _change_folder(self, program: str, arguments: list[str]) -> None:
        operands = [word for word in arguments if word == "-" or not word.startswith("-")]
        operands = [UNKNOWN] if operands[1:] else operands
        target = operands[0] if operands else self.variables["HOME"]
        if program == "pushd":
            self._pushed.append(self.folder)
        if program == "popd":
            target = self._pushed.pop() if self._pushed else UNKNOWN
        elif target == "-":
            target = self.variables.get("OLDPWD", UNKNOWN)
        self.variables["OLDPWD"] = self.folder
        self.folder = os.path.normpath(join_path(self.folder, target))

    def _unwrap(self, words: list[str]) -> list[str]:
        """Strip the assignments and wrappers from a command, and apply them to this shell."""
        while words:
            first, *rest = words
            if assignment := _ASSIGNMENT.fullmatch(first):
                name, value = assignment.groups()
                self.variables[name] = value if len(value) <= _MAX_VALUE_CHARS else UNKNOWN
            elif (name := os.path.basename(first)) in _WRAPPERS:
                while rest and rest[0].startswith("-"):
                    option = rest.pop(0)
                    if name == "command" and option in ("-v", "-V"):
                        return []
                    if option in _WRAPPERS[name].split() and rest:
                        value = rest.pop(0)
                        self.folder = join_path(self.folder, value if option == "-C" else "")
                rest = rest[name == "timeout" :] + [UNKNOWN] * (name == "xargs")
            elif name in _RUNNERS and rest[:1] == ["run"]:
                rest = rest[1:]
            elif first not in _KEYWORDS:
                break
            words = rest
        return words

    def run(self, words: list[str], stdin: str) -> None:
        """Simulate one command: change this shell, parse a nested script, or list the command."""
        inner = self.fork()
        words = inner._unwrap(words[words[:1] == ["export"] :])
        if not words:
            self.variables = inner.variables
            return
        command = ShellCommand(words, inner.folder, inner.variables)
        program, arguments = command.program, command.arguments
        if program in ("cd", "pushd", "popd"):
            self._change_folder(program, arguments)
        elif program == "for" and arguments:
            values = arguments[2:]
            is_known = arguments[1:2] == ["in"] and UNKNOWN not in "".join(values)
            self.variables[arguments[0]] = (
                _LOOP_SEPARATOR.join(["", *values, ""]) if is_known else UNKNOWN
            )
        elif program == "eval":
            _Parser(" ".join(arguments)).parse(self)
        elif program in ("pwsh", "powershell"):
            from treadle.hooks.guard import powershell_parser

            powershell_parser.simulate_pwsh(arguments, inner)
        elif program in _SHELLS:
            flags = (n for n, word in enumerate(arguments) if re.fullmatch(r"-[a-z]*c[a-z]*", word))
            at = next(flags, None)
            operands = [word for word in arguments[at:] if not word.startswith("-")]
            if at is not None and operands:
                _Parser(operands[0]).parse(inner)
            elif not operands:
                _Parser(stdin).parse(inner)
        else:
            self.commands.append(command)


class _Parser:
    """A single pass over shell text, which expands words and feeds a `PosixShell`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._bodies_end = 0
        """The position after the heredocs that this line has opened."""

    def _consume(self, text: str) -> bool:
        found = self._text.startswith(text, self._position)
        self._position += len(text) * found
        return found

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._position):
            self._position = match.end()
        return match

    def _find(self, end: str, start: int) -> int:
        found = self._text.find(end, start)
        return len(self._text) if found < 0 else found

    def _read_until(self, end: str) -> str:
        start, self._position = self._position, self._find(end, self._position) + len(end)
        return self._text[start : self._position - len(end)]

    def _expansion(self, shell: PosixShell) -> str | None:
        """Read the `$` or backquote expansion that comes next, if any, and return its value."""
        if self._consume("$(pwd)"):
            return shell.folder
        if shell.folder != UNKNOWN and self._consume("$(git rev-parse --show-toplevel)"):
            checkout = layout.find_checkout(shell.folder, "")
            return checkout.root if checkout else UNKNOWN
        if self._consume("$(("):
            self._read_until("))")
        elif self._consume("$("):
            self.parse(shell.fork(), nested=True)
        elif self._consume("`"):
            _Parser(self._read_until("`")).parse(shell.fork())
        elif match := self._match(_VARIABLE):
            name = match[1] or match[2]
            return shell.folder if name == "PWD" else shell.variables.get(name, UNKNOWN)
        else:
            return None
        return UNKNOWN

    def _next_character(self) -> str:
        self._position += 1
        return self._text[self._position - 1 : self._position]

    def _double_quoted(self, shell: PosixShell) -> str:
        text = ""
        while self._position < len(self._text) and not self._consume('"'):
            if plain := self._match(_PLAIN_IN_QUOTES):
                text += plain[0]
            elif (value := self._expansion(shell)) is not None:
                text += value
            elif self._consume("\\"):
                escaped = self._next_character()
                text += {"\n": ""}.get(escaped, escaped if escaped in '$`"\\' else f"\\{escaped}")
            else:
                text += self._next_character()
        return text

    def _word(self, shell: PosixShell) -> list[str]:
        """Read the next word, and return the words that it expands to."""
        parts: list[tuple[str, bool]] = []  # each with whether it is bare, and so may be a pattern
        splits = False
        while self._position < len(self._text):
            if plain := self._match(_PLAIN):
                is_home = not parts and plain[0].partition("/")[0] == "~"
                parts += [(shell.variables["HOME"], False)] * is_home + [(plain[0][is_home:], True)]
            elif self._consume("'"):
                parts.append((self._read_until("'"), False))
            elif self._consume("$'"):
                quoted = self._match(re.compile(r"(?s)((?:[^\\']|\\.)*)'?"))
                parts.append((re.sub(r"(?s)\\.", UNKNOWN, quoted[1] if quoted else ""), False))
            elif self._consume('"'):
                parts.append((self._double_quoted(shell), False))
            elif self._consume("\\"):
                parts.append((self._next_character().strip("\n"), False))
            elif self._consume("<(") or self._consume(">("):
                self.parse(shell.fork(), nested=True)
                parts.append((UNKNOWN, False))
            elif (value := self._expansion(shell)) is not None:
                parts.append((value, True))
                splits = splits or " " in value
            elif self._consume("$"):
                parts.append(("$", False))
            else:
                break
        word, bare = "".join(p for p, _ in parts), "".join(p for p, is_bare in parts if is_bare)
        if _LOOP_SEPARATOR in word:
            loops = sum(_LOOP_SEPARATOR in part for part, _ in parts)
            is_simple = loops == 1 and word.count(_LOOP_SEPARATOR) > 1
            if is_simple and not _ASSIGNMENT.match(word):
                before, *values, after = word.split(_LOOP_SEPARATOR)
                return [before + value + after for value in values]
            return [word.replace(_LOOP_SEPARATOR, UNKNOWN)]
        if _ASSIGNMENT.match(word):
            return [word]
        words = word.split() if splits else touches.expand_braces(word) if "{" in bare else [word]
        is_unknown = UNKNOWN in word + shell.folder
        if globs.is_literal(bare) or len(word) > _MAX_PATTERN_CHARS or is_unknown:
            return words
        import glob

        return [path for w in words for path in sorted(glob.glob(w, root_dir=shell.folder)) or [w]]

    def _heredoc(self, delimiter: str, *, indented: bool) -> str:
        start = max(self._bodies_end, self._find("\n", self._position) + 1)
        last_line = re.compile("(?m)^" + "\t*" * indented + re.escape(delimiter) + "$")
        end = last_line.search(self._text, start)
        self._bodies_end = end.end() + 1 if end else len(self._text)
        return self._text[start : end.start() if end else None]

    def _skip_blanks(self) -> None:
        self._match(_BLANKS)
        if self._consume("#"):
            self._position = self._find("\n", self._position)

    def parse(self, shell: PosixShell, *, nested: bool = False) -> None:
        """Read to the end of the text, or if `nested` to the bracket that closes it."""
        words: list[str] = []
        stdin, is_piped = "", False
        while True:
            self._skip_blanks()
            match = self._match(_OPERATOR)
            if match is None and self._position < len(self._text):
                words += self._word(shell)
                continue
            operator = match[0].lstrip("0123456789") if match else ""
            if "<" in operator or ">" in operator:
                self._skip_blanks()
                target = " ".join(self._word(shell))
                if operator in ("<<", "<<-"):
                    stdin = self._heredoc(target, indented=operator == "<<-")
                elif operator == "<<<":
                    stdin = target
                elif operator in (">", ">|", "&>"):
                    shell.commands.append(ShellCommand([REDIRECTION, target], shell.folder, {}))
                continue
            is_subshell = is_piped or operator in ("|", "|&", "&")
            (shell.fork() if is_subshell else shell).run(words, stdin)
            words, stdin, is_piped = [], "", operator in ("|", "|&")
            if operator == "\n":
                self._position = max(self._position, self._bodies_end)
            elif operator == "(":
                self.parse(shell.fork(), nested=True)
            elif not operator or (nested and operator == ")"):
                return


def parse_commands(line: str, folder: str, *, is_powershell: bool = False) -> list[ShellCommand]:
    """Return a line's commands in the order that they would run, if every condition held."""
    shell = PosixShell(folder, {"HOME": os.path.expanduser("~")}, [])
    with suppress(RecursionError):  # no command nests so deep: what came before it still counts
        if is_powershell:
            from treadle.hooks.guard import powershell_parser

            powershell_parser.simulate(line, shell)
        else:
            _Parser(line).parse(shell)
    return shell.commands
