"""Reading what a change adds in bounded memory, however large its files are."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import IO

from treadle import files
from treadle.git.repository import LARGE_BYTES, PLAIN_DIFF, Change, Repository

PIECE_BYTES = 400_000
_OVERLAP = 16_000
"""Bytes that a piece repeats of the one before, so that no key is cut in two."""
_FORM = ("--patch", "--unified=0", "--full-index", "--src-prefix=a/", "--dst-prefix=b/")


@contextmanager
def _printed(
    repository: Repository, *arguments: str, attributes: bool = False
) -> Iterator[IO[bytes]]:
    """Git's output in a file.

    It runs in an empty folder unless `attributes` are wanted, since `diff` among them would make
    it hold a large file whole.
    """
    checkout = repository.locate()
    with files.temporary_folder() as empty, tempfile.TemporaryFile(dir=empty) as file:
        options, variables = ["--no-literal-pathspecs"], {}
        if not attributes:
            options += ["-C", empty, "--git-dir", checkout.git_dir, "--work-tree", empty]
            variables["GIT_INDEX_FILE"] = os.path.join(empty, "index")
        repository.output(*arguments, stdout=file, options=options, variables=variables)
        file.seek(0)
        yield file


def _large(repository: Repository, old: str, new: str) -> dict[Change, int]:
    """The changes that have a large file on either side, with its size."""
    changes = repository.changes(old, new)
    sizes = repository.sizes(blob for change in changes for blob in (change.old, change.new))
    largest = {
        change: max(sizes.get(change.old, 0), sizes.get(change.new, 0)) for change in changes
    }
    return {change: size for change, size in largest.items() if size > LARGE_BYTES}


def start_of(repository: Repository, old: str, new: str, form: str, most: int) -> tuple[str, bool]:
    """A change in this form of git's, as whole lines up to `most` bytes, and whether it is cut."""
    arguments = ("diff-tree", "-r", "--find-renames", *PLAIN_DIFF, form, old, new)
    with _printed(repository, *arguments, attributes=not _large(repository, old, new)) as file:
        data, is_cut = file.read(most), bool(file.read(1))
    return data[: data.rfind(b"\n") + 1 if is_cut else None].decode(errors="replace"), is_cut


def _pieces(parts: Iterator[bytes]) -> Iterator[str]:
    """The parts as texts of about `PIECE_BYTES`."""
    held, is_new = bytearray(), False
    for part in parts:
        held += part
        if is_new := len(held) < PIECE_BYTES:
            continue
        yield held.decode(errors="replace")
        del held[:-_OVERLAP]
    if is_new:
        yield held.decode(errors="replace")


def _blob(repository: Repository, blob: str) -> Iterator[bytes]:
    with _printed(repository, "cat-file", "blob", blob) as file:
        yield from iter(lambda: file.read(PIECE_BYTES), b"")


def _additions(
    repository: Repository, patch: IO[bytes], binary: bool
) -> Iterator[tuple[str, bytes]]:
    """Each added line with its path, or parts of the whole file where git shows no lines."""
    path, blob, is_in_header = "", "", False
    for line in patch:
        if line.startswith(b"diff --git "):
            is_in_header = True
        elif not is_in_header:
            if line.startswith(b"+"):
                yield path, line[1:]
        elif line.startswith(b"@@"):
            is_in_header = False
        elif index := re.match(rb"index \w+\.\.(\w+)", line):
            blob = index[1].decode()
        elif named := re.match(rb'(?:\+\+\+|(Binary) files .* and) "?b/(.*)', line):
            path = named[2].removesuffix(b" differ" if named[1] else b"").decode(errors="replace")
            path = path.rstrip('"\t')
            if named[1] and binary:
                yield from ((path, part) for part in _blob(repository, blob))


def _added(
    repository: Repository, *arguments: str, binary: bool = True
) -> Iterator[tuple[str, str]]:
    with _printed(repository, *arguments) as patch:
        for path, group in groupby(_additions(repository, patch, binary), key=lambda pair: pair[0]):
            yield from ((path, piece) for piece in _pieces(part for _, part in group))


def added(
    repository: Repository, old: str, new: str, *, binary: bool = True
) -> Iterator[tuple[str, str]]:
    """The text that a change adds, in pieces with their paths. A `binary` file counts whole."""
    options = ("-r", "--find-renames", *PLAIN_DIFF, *_FORM)
    return _added(repository, "diff-tree", *options, old, new, binary=binary)


def added_by_commits(repository: Repository, old: str, new: str) -> Iterator[tuple[str, str]]:
    """As `added`, for each commit between the two."""
    options = ("--no-show-signature", "--format=", "--diff-merges=remerge", *PLAIN_DIFF, *_FORM)
    return _added(repository, "log", *options, f"{old}..{new}", "--")


def _is_binary(text: str) -> bool:
    """Without a NUL, bytes that are not UTF-8 may well be text in another encoding."""
    return "\0" in text and text.count("\0") + text.count("\ufffd") > len(text) / 10


def _readable(part: str) -> str:
    header, _, hunks = part.partition("\n@@")
    return f"{header}\n[Binary data, which is not shown.]\n" if _is_binary(hunks) else part


def _file_patches(patch: IO[bytes]) -> Iterator[str]:
    lines: list[bytes] = []
    for line in patch:
        if line.startswith(b"diff --git "):
            yield b"".join(lines).decode(errors="replace")
            lines = []
        lines.append(line)
    yield b"".join(lines).decode(errors="replace")


def for_reading(repository: Repository, old: str, new: str, most: int) -> tuple[str, int]:
    """The patch and its size in bytes. One over `most` is cut short.

    Git hides a file for one NUL, or for an attribute. This hides only what is mostly not text.
    """
    large, parts, size = _large(repository, old, new), [], 0
    for change, its_size in large.items():
        is_there = change.mode.startswith("10")
        if is_there and not _is_binary(next(_pieces(_blob(repository, change.new)), "")):
            size += its_size
        what = "Binary data" if is_there else f"A deleted file of {its_size:,} bytes"
        parts.append(f"diff --git a/{change.path} b/{change.path}\n[{what}, which is not shown.]\n")
    others = [".", *(f":(exclude,literal){change.path}" for change in large)] if large else []
    options = ("-r", "--find-renames", *PLAIN_DIFF, "--patch", "--text")
    with _printed(repository, "diff-tree", *options, old, new, "--", *others) as patch:
        for part in map(_readable, _file_patches(patch)):
            size += len((part := part.replace("\0", "\u2400")).encode())
            parts += [part] if size <= most else []
    return "".join(parts), size
