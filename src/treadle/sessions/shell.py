"""The commands in a line of POSIX shell, each with the folder it would run in. Nothing is run.

`shlex` would not do: it knows no heredocs, substitutions or subshells.
"""

from __future__ import annotations

import os
import re

from treadle.claims import globs, touches
from treadle.git import layout

UNKNOWN = "\0"
"""Stands in a word or a folder for what only running the line would show."""
REDIRECTION = ">"
"""Stands as the program of a command that empties the file which is its argument."""
_EACH = "\x1f"
"""Around each of the values that a loop's variable takes. A command gets them all at once."""

_OPERATOR = re.compile(r"\d*(?:<<<|<<-?|>>|[<>]&|>\||<>|[<>](?!\())|&>>?|&&|\|\||\|&|[;&|()\n]")
_ASSIGNMENT = re.compile(r"(?s)([A-Za-z_]\w*)=(.*)")
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}?|([A-Za-z_]\w*|[\d@*#?$!]))")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_PLAIN_IN_QUOTES = re.compile(r'[^"\\$`]+')
_LONGEST_PATTERN = 1_000
_LONGEST_VALUE = 100_000
"""A variable can double with each assignment."""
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


class Command:
    def __init__(self, words: list[str], folder: str, variables: dict[str, str]) -> None:
        self.program = os.path.basename(words[0]).removesuffix(".exe")
        self.arguments = words[1:]
        self.folder = folder
        self.variables = variables


def within(folder: str, path: str) -> str:
    joined = os.path.join(folder, path)
    return UNKNOWN if UNKNOWN in joined else joined


class Shell:
    """A shell's folder and variables, of which a subshell takes a copy."""

    def __init__(self, folder: str, variables: dict[str, str], found: list[Command]) -> None:
        self.folder = folder
        self.variables = dict(variables)
        self.found = found
        self._pushed: list[str] = []

    def fork(self) -> Shell:
        return Shell(self.folder, self.variables, self.found)

    def _change_folder(self, program: str, arguments: list[str]) -> None:
        named = [word for word in arguments if word == "-" or not word.startswith("-")]
        named = [UNKNOWN] if named[1:] else named
        target = named[0] if named else self.variables["HOME"]
        if program == "pushd":
            self._pushed.append(self.folder)
        if program == "popd":
            target = self._pushed.pop() if self._pushed else UNKNOWN
        elif target == "-":
            target = self.variables.get("OLDPWD", UNKNOWN)
        self.variables["OLDPWD"] = self.folder
        self.folder = os.path.normpath(within(self.folder, target))

    def _unwrap(self, words: list[str]) -> list[str]:
        """Take off the assignments and wrappers, and do to this shell as they would."""
        while words:
            first, *rest = words
            if assignment := _ASSIGNMENT.fullmatch(first):
                name, value = assignment.groups()
                self.variables[name] = value if len(value) <= _LONGEST_VALUE else UNKNOWN
            elif (name := os.path.basename(first)) in _WRAPPERS:
                while rest and rest[0].startswith("-"):
                    option = rest.pop(0)
                    if name == "command" and option in ("-v", "-V"):
                        return []
                    if option in _WRAPPERS[name].split() and rest:
                        value = rest.pop(0)
                        self.folder = within(self.folder, value if option == "-C" else "")
                rest = rest[name == "timeout" :] + [UNKNOWN] * (name == "xargs")
            elif name in _RUNNERS and rest[:1] == ["run"]:
                rest = rest[1:]
            elif first not in _KEYWORDS:
                break
            words = rest
        return words

    def run(self, words: list[str], stdin: str) -> None:
        inner = self.fork()
        words = inner._unwrap(words[words[:1] == ["export"] :])
        if not words:
            self.variables = inner.variables
            return
        command = Command(words, inner.folder, inner.variables)
        program, arguments = command.program, command.arguments
        if program in ("cd", "pushd", "popd"):
            self._change_folder(program, arguments)
        elif program == "for" and arguments:
            values = arguments[2:]
            is_known = arguments[1:2] == ["in"] and UNKNOWN not in "".join(values)
            self.variables[arguments[0]] = _EACH.join(["", *values, ""]) if is_known else UNKNOWN
        elif program == "eval":
            _Parser(" ".join(arguments)).commands(self)
        elif program in ("pwsh", "powershell"):
            from treadle.sessions import powershell

            powershell.run_program(arguments, inner)
        elif program in _SHELLS:
            flags = (n for n, word in enumerate(arguments) if re.fullmatch(r"-[a-z]*c[a-z]*", word))
            at = next(flags, None)
            operands = [word for word in arguments[at:] if not word.startswith("-")]
            if at is not None and operands:
                _Parser(operands[0]).commands(inner)
            elif not operands:
                _Parser(stdin).commands(inner)
        else:
            self.found.append(command)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._bodies_end = 0
        """Where the text goes on after the heredocs that this line has opened."""

    def _take(self, text: str) -> bool:
        found = self._text.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _find(self, end: str, start: int) -> int:
        found = self._text.find(end, start)
        return len(self._text) if found < 0 else found

    def _until(self, end: str) -> str:
        start, self._at = self._at, self._find(end, self._at) + len(end)
        return self._text[start : self._at - len(end)]

    def _expansion(self, shell: Shell) -> str | None:
        """The value of the `$` or backquote that comes next, if one does."""
        if self._take("$(pwd)"):
            return shell.folder
        if shell.folder != UNKNOWN and self._take("$(git rev-parse --show-toplevel)"):
            checkout = layout.locate(shell.folder, "")
            return checkout.root if checkout else UNKNOWN
        if self._take("$(("):
            self._until("))")
        elif self._take("$("):
            self.commands(shell.fork(), nested=True)
        elif self._take("`"):
            _Parser(self._until("`")).commands(shell.fork())
        elif match := self._match(_VARIABLE):
            name = match[1] or match[2]
            return shell.folder if name == "PWD" else shell.variables.get(name, UNKNOWN)
        else:
            return None
        return UNKNOWN

    def _character(self) -> str:
        self._at += 1
        return self._text[self._at - 1 : self._at]

    def _double_quoted(self, shell: Shell) -> str:
        text = ""
        while self._at < len(self._text) and not self._take('"'):
            if plain := self._match(_PLAIN_IN_QUOTES):
                text += plain[0]
            elif (value := self._expansion(shell)) is not None:
                text += value
            elif self._take("\\"):
                escaped = self._character()
                text += {"\n": ""}.get(escaped, escaped if escaped in '$`"\\' else f"\\{escaped}")
            else:
                text += self._character()
        return text

    def _word(self, shell: Shell) -> list[str]:
        """What the next word expands to."""
        parts: list[tuple[str, bool]] = []  # each with whether it is bare, and so may be a pattern
        splits = False
        while self._at < len(self._text):
            if plain := self._match(_PLAIN):
                is_home = not parts and plain[0].partition("/")[0] == "~"
                parts += [(shell.variables["HOME"], False)] * is_home + [(plain[0][is_home:], True)]
            elif self._take("'"):
                parts.append((self._until("'"), False))
            elif self._take("$'"):
                quoted = self._match(re.compile(r"(?s)((?:[^\\']|\\.)*)'?"))
                parts.append((re.sub(r"(?s)\\.", UNKNOWN, quoted[1] if quoted else ""), False))
            elif self._take('"'):
                parts.append((self._double_quoted(shell), False))
            elif self._take("\\"):
                parts.append((self._character().strip("\n"), False))
            elif self._take("<(") or self._take(">("):
                self.commands(shell.fork(), nested=True)
                parts.append((UNKNOWN, False))
            elif (value := self._expansion(shell)) is not None:
                parts.append((value, True))
                splits = splits or " " in value
            elif self._take("$"):
                parts.append(("$", False))
            else:
                break
        word, bare = "".join(p for p, _ in parts), "".join(p for p, is_bare in parts if is_bare)
        if _EACH in word:
            is_simple = sum(_EACH in part for part, _ in parts) == 1 and word.count(_EACH) > 1
            if is_simple and not _ASSIGNMENT.match(word):
                before, *values, after = word.split(_EACH)
                return [before + value + after for value in values]
            return [word.replace(_EACH, UNKNOWN)]
        if _ASSIGNMENT.match(word):
            return [word]
        words = word.split() if splits else touches.expand_braces(word) if "{" in bare else [word]
        if globs.is_literal(bare) or len(word) > _LONGEST_PATTERN or UNKNOWN in word + shell.folder:
            return words
        import glob

        return [path for w in words for path in sorted(glob.glob(w, root_dir=shell.folder)) or [w]]

    def _heredoc(self, delimiter: str, *, indented: bool) -> str:
        start = max(self._bodies_end, self._find("\n", self._at) + 1)
        last_line = re.compile("(?m)^" + "\t*" * indented + re.escape(delimiter) + "$")
        end = last_line.search(self._text, start)
        self._bodies_end = end.end() + 1 if end else len(self._text)
        return self._text[start : end.start() if end else None]

    def _skip_blanks(self) -> None:
        while self._take(" ") or self._take("\t") or self._take("\r") or self._take("\\\n"):
            pass
        if self._take("#"):
            self._at = self._find("\n", self._at)

    def commands(self, shell: Shell, *, nested: bool = False) -> None:
        """Read to the end of the text, or if `nested` to the bracket that closes it."""
        words: list[str] = []
        stdin, is_piped = "", False
        while True:
            self._skip_blanks()
            match = self._match(_OPERATOR)
            if match is None and self._at < len(self._text):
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
                    shell.found.append(Command([REDIRECTION, target], shell.folder, {}))
                continue
            is_apart = is_piped or operator in ("|", "|&", "&")
            (shell.fork() if is_apart else shell).run(words, stdin)
            words, stdin, is_piped = [], "", operator in ("|", "|&")
            if operator == "\n":
                self._at = max(self._at, self._bodies_end)
            elif operator == "(":
                self.commands(shell.fork(), nested=True)
            elif not operator or (nested and operator == ")"):
                return


def commands(line: str, folder: str, *, is_powershell: bool = False) -> list[Command]:
    """In the order in which they would run, if every condition held."""
    shell = Shell(folder, {"HOME": os.path.expanduser("~")}, [])
    try:
        if is_powershell:
            from treadle.sessions import powershell

            powershell.run(line, shell)
        else:
            _Parser(line).commands(shell)
    except RecursionError:  # no command nests so deep: what came before it still counts
        return shell.found
    return shell.found
