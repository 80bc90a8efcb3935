"""The files of the repository that a reviewer's command runs."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from treadle.git.program import split_nul
from treadle.git.repository import Repository

_IMPORT_LINE = r"(?m)^\s*(?:import|from|source|\.)\s.*|\b(?:require|import)\(.*"
_CWD_PREFIX = r"^(?:\$PWD|\$\{PWD\}|\$\(pwd\))/"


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
    scripts, found = [*_candidate_paths(arguments).intersection(paths)], set()
    for script in scripts:  # which grows meanwhile
        content = repository.read_file(base, script)
        if script in edited or content != repository.read_file(head, script):
            found.add(script)
        text = (content or b"").decode(errors="replace")
        scripts += {*_imported_files(script, text, paths)}.difference(scripts)
    return found
