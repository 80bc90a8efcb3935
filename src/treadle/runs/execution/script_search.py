"""Find the repository's scripts that checks and reviewers run, by the names in commands."""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from treadle.git.repository import Repository
from treadle.git.runner import split_nul

_RECIPE_FILES = {
    "make": ("[Mm]akefile", "GNUmakefile", "*.mk"),
    "just": ("[Jj]ustfile",),
    "task": ("[Tt]askfile.y*ml",),
    "tox": ("tox.ini",),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_INTERPRETED = r"(?:\b(?:\w*sh|source|python[\d.]*|node|ruby|perl)|(?<!\S)\.)(?: -\w+)* ([^\s;&|]+)"
_READ_ONLY_COMMAND = r"\b(?:grep|rg|diff|cmp|shellcheck|shfmt|(?:sha|md)\d*sum) [^;&|\n(`<]*"
_MAX_SCRIPT_BYTES = 1_000_000
_IMPORT_LINE = r"(?m)^\s*(?:import|from|source|\.)\s.*|\b(?:require|import)\(.*"
_CWD_PREFIX = r"^(?:\$PWD|\$\{PWD\}|\$\(pwd\))/"


def _read_script(file: str) -> str:
    """Read a script. A link, a binary file or a very large one reads as empty."""
    with suppress(OSError):
        if os.path.realpath(file) == file and os.path.getsize(file) <= _MAX_SCRIPT_BYTES:
            with open(file, "rb") as opened:
                return "" if b"\0" in (data := opened.read()) else os.fsdecode(data)
    return ""


def is_recipe_file(name: str, tools: Iterable[str] = _RECIPE_FILES) -> bool:
    """Return whether one of these tools, such as `make`, reads recipes from a file of this name."""
    return any(fnmatchcase(name, each) for tool in tools for each in _RECIPE_FILES.get(tool, ()))


def find_scripts(commands: Iterable[str], root: str, tracked: Iterable[str]) -> dict[str, str]:
    """Return the scripts in a checkout that these commands run, as texts by path."""
    return search(commands, lambda path: _read_script(os.path.join(root, path)), tracked)


def search(
    commands: Iterable[str], read: Callable[[str], str], tracked: Iterable[str]
) -> dict[str, str]:
    """Return the scripts that these commands run, directly or not. `read` gives a path's text."""
    by_name: dict[str, list[str]] = {}
    for path in tracked:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    scripts: dict[str, str] = {}
    for source in (texts := [*commands]):  # the list grows during the loop
        text = re.sub(_READ_ONLY_COMMAND, "", source)
        words = set(re.findall(r"[\w.*@+-]+", text))
        invoked = {posixpath.basename(word.strip("\"'")) for word in re.findall(_INTERPRETED, text)}
        patterns = {word for word in words if "*" in word and word.endswith(".sh")}
        patterns.update(name for word in words for name in _RECIPE_FILES.get(word, ()))
        invoked.update(name for each in patterns for name in by_name if fnmatchcase(name, each))
        for name in (words | invoked).intersection(by_name):
            for path in by_name[name]:
                script = "" if path in scripts else read(path)
                if script and (name in invoked or name.endswith(".sh") or script.startswith("#!")):
                    scripts[path] = script
                    texts.append(script)
    return scripts


def _words(argument: str) -> Iterator[str]:
    """Yield an argument, its value if it is an option, and its words as `sh -c` splits them."""
    yield from (argument, argument.partition("=")[2])
    lexer = shlex.shlex(argument, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    with suppress(ValueError):  # a quote that is not closed
        for word in lexer:
            if word != argument:
                yield from _words(word)


def _candidate_paths(arguments: Sequence[str]) -> set[str]:
    """Return the paths that the arguments may name.

    Any word may be the script, as in `python3 -X utf8 tools/review.py`.
    """
    words = {re.sub(_CWD_PREFIX, "", word) for argument in arguments for word in _words(argument)}
    for module in re.findall(r"(?:^|\s)-m ?([\w.]+)", " ".join(arguments)):
        path = module.replace(".", "/")
        words |= {f"{path}.py", f"{path}/__init__.py", f"{path}/__main__.py"}
    return set(map(posixpath.normpath, words))


def _imported_files(script: str, text: str, paths: Sequence[str]) -> Iterator[str]:
    """Yield the files in or below a script's folder that it imports or sources, by name."""
    names = set(re.findall(r"[\w-]+", " ".join(re.findall(_IMPORT_LINE, text))))
    folder = posixpath.join(posixpath.dirname(script), "")
    for path in (path for path in paths if path.startswith(folder)):
        stem = re.sub(r"(/(__init__|index))?\.\w+$", "", path.removeprefix(folder))
        if names.issuperset(stem.split("/")):
            yield path


def find_changed_reviewer_files(
    repository: Repository, arguments: Sequence[str], base: str, head: str
) -> set[str]:
    """Return the files that a reviewer's command runs and that differ between two commits.

    A link counts if the file that it leads to differs.
    """
    if not arguments:
        return set()
    edited = repository.changed_paths(base, head)
    paths = [*split_nul(repository.run("ls-tree", "-r", "-z", "--name-only", base)), *edited]
    scripts, changed = [*_candidate_paths(arguments).intersection(paths)], set()
    for script in scripts:  # the list grows during the loop
        content = repository.read_file(base, script)
        if script in edited or content != repository.read_file(head, script):
            changed.add(script)
        text = (content or b"").decode(errors="replace")
        scripts += {*_imported_files(script, text, paths)}.difference(scripts)
    return changed
