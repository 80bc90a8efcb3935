"""The files of the repository that a reviewer's command runs."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from treadle.git.program import fields
from treadle.git.repository import Repository

_LOADING = r"(?m)^\s*(?:import|from|source|\.)\s.*|\b(?:require|import)\(.*"
_HERE = r"^(?:\$PWD|\$\{PWD\}|\$\(pwd\))/"


def _words(argument: str) -> Iterator[str]:
    """Itself, its value if it is an option, and what a shell would make of it after `-c`."""
    yield from (argument, argument.partition("=")[2])
    lexer = shlex.shlex(argument, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    with suppress(ValueError):  # a quote that is not closed
        for word in lexer:
            if word != argument:
                yield from _words(word)


def _named(arguments: Sequence[str]) -> set[str]:
    """Any word may be the script, as in `python3 -X utf8 tools/review.py`."""
    words = {re.sub(_HERE, "", word) for argument in arguments for word in _words(argument)}
    for module in re.findall(r"(?:^|\s)-m ?([\w.]+)", " ".join(arguments)):
        path = module.replace(".", "/")
        words |= {f"{path}.py", f"{path}/__init__.py", f"{path}/__main__.py"}
    return set(map(posixpath.normpath, words))


def _loaded(script: str, text: str, paths: Sequence[str]) -> Iterator[str]:
    """The files in or below its folder that it imports or sources, going by their names."""
    names = set(re.findall(r"[\w-]+", " ".join(re.findall(_LOADING, text))))
    folder = posixpath.join(posixpath.dirname(script), "")
    for path in (path for path in paths if path.startswith(folder)):
        stem = re.sub(r"(/(__init__|index))?\.\w+$", "", path.removeprefix(folder))
        if names.issuperset(stem.split("/")):
            yield path


def changed(repository: Repository, arguments: Sequence[str], base: str, head: str) -> set[str]:
    """Those that differ between the two commits, or whose links lead to a file that does."""
    if not arguments:
        return set()
    edited = repository.changed(base, head)
    paths = [*fields(repository.output("ls-tree", "-r", "-z", "--name-only", base)), *edited]
    scripts, found = [*_named(arguments).intersection(paths)], set()
    for script in scripts:  # which grows meanwhile
        content = repository.file(base, script)
        if script in edited or content != repository.file(head, script):
            found.add(script)
        text = (content or b"").decode(errors="replace")
        scripts += {*_loaded(script, text, paths)}.difference(scripts)
    return found
