"""Read patches and added text in bounded memory, however large the files are."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import IO

from treadle.git.repository import BIG_FILE_BYTES, PLAIN_DIFF_OPTIONS, PathChange, Repository
from treadle.util import files

CHUNK_BYTES = 400_000
_OVERLAP_BYTES = 16_000
"""How much a chunk repeats of the previous one, so that no secret is split in two."""
_PATCH_OPTIONS = ("--patch", "--unified=0", "--full-index", "--src-prefix=a/", "--dst-prefix=b/")


@contextmanager
def _run_to_file(
    repository: Repository, *arguments: str, use_attributes: bool = False
) -> Iterator[IO[bytes]]:
    """Run git, and yield a temporary file that holds its output.

    Git runs in an empty folder unless `use_attributes` is set, since the `diff` attribute would
    make it load a large file whole.
    """
    checkout = repository.find_checkout()
    with files.temporary_folder() as empty, tempfile.TemporaryFile(dir=empty) as file:
        options, variables = ["--no-literal-pathspecs"], {}
        if not use_attributes:
            options += ["-C", empty, "--git-dir", checkout.git_dir, "--work-tree", empty]
            variables["GIT_INDEX_FILE"] = os.path.join(empty, "index")
        repository.run(*arguments, stdout=file, options=options, variables=variables)
        file.seek(0)
        yield file


def _large_changes(repository: Repository, old: str, new: str) -> dict[PathChange, int]:
    """Return the changes that have a large file on either side, with that file's size."""
    changes = repository.diff_tree(old, new)
    sizes = repository.object_sizes(blob for change in changes for blob in (change.old, change.new))
    largest = {
        change: max(sizes.get(change.old, 0), sizes.get(change.new, 0)) for change in changes
    }
    return {change: size for change, size in largest.items() if size > BIG_FILE_BYTES}


def truncated_diff(
    repository: Repository, old: str, new: str, format_option: str, max_bytes: int
) -> tuple[str, bool]:
    """Return whole lines of a diff up to `max_bytes`, and whether it was truncated."""
    arguments = ("diff-tree", "-r", "--find-renames", *PLAIN_DIFF_OPTIONS, format_option, old, new)
    use_attributes = not _large_changes(repository, old, new)
    with _run_to_file(repository, *arguments, use_attributes=use_attributes) as file:
        data, is_truncated = file.read(max_bytes), bool(file.read(1))
    if is_truncated:
        data = data[: data.rfind(b"\n") + 1]
    return data.decode(errors="replace"), is_truncated


def _chunks(parts: Iterator[bytes]) -> Iterator[str]:
    """Regroup the parts into overlapping texts of about `CHUNK_BYTES`."""
    buffer, has_unsent = bytearray(), False
    for part in parts:
        buffer += part
        if has_unsent := len(buffer) < CHUNK_BYTES:
            continue
        yield buffer.decode(errors="replace")
        del buffer[:-_OVERLAP_BYTES]
    if has_unsent:
        yield buffer.decode(errors="replace")


def _read_blob(repository: Repository, blob: str) -> Iterator[bytes]:
    with _run_to_file(repository, "cat-file", "blob", blob) as file:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def _parse_additions(
    repository: Repository, patch: IO[bytes], binary: bool
) -> Iterator[tuple[str, bytes]]:
    """Yield each added line with its path, or the whole file in parts if it is binary."""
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
                yield from ((path, part) for part in _read_blob(repository, blob))


def _added_chunks(
    repository: Repository, *arguments: str, binary: bool = True
) -> Iterator[tuple[str, str]]:
    with _run_to_file(repository, *arguments) as patch:
        additions = _parse_additions(repository, patch, binary)
        for path, group in groupby(additions, key=lambda pair: pair[0]):
            yield from ((path, chunk) for chunk in _chunks(part for _, part in group))


def added_text(
    repository: Repository, old: str, new: str, *, binary: bool = True
) -> Iterator[tuple[str, str]]:
    """Yield the text that a change adds, as (path, chunk) pairs.

    With `binary`, the whole of a binary file is included.
    """
    options = ("-r", "--find-renames", *PLAIN_DIFF_OPTIONS, *_PATCH_OPTIONS)
    return _added_chunks(repository, "diff-tree", *options, old, new, binary=binary)


def added_text_by_commit(repository: Repository, old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield the `added_text` of each commit between `old` and `new`."""
    options = ["--no-show-signature", "--format=", "--diff-merges=remerge"]
    options += [*PLAIN_DIFF_OPTIONS, *_PATCH_OPTIONS]
    return _added_chunks(repository, "log", *options, f"{old}..{new}", "--")


def _is_binary(text: str) -> bool:
    """Return whether decoded data is binary. Without a NUL, it may be in another encoding."""
    return "\0" in text and text.count("\0") + text.count("\ufffd") > len(text) / 10


def _hide_binary(part: str) -> str:
    header, _, hunks = part.partition("\n@@")
    return f"{header}\n[Binary data, which is not shown.]\n" if _is_binary(hunks) else part


def _split_by_file(patch: IO[bytes]) -> Iterator[str]:
    lines: list[bytes] = []
    for line in patch:
        if line.startswith(b"diff --git "):
            yield b"".join(lines).decode(errors="replace")
            lines = []
        lines.append(line)
    yield b"".join(lines).decode(errors="replace")


def readable_patch(repository: Repository, old: str, new: str, max_bytes: int) -> tuple[str, int]:
    """Return the patch, truncated to about `max_bytes`, and its full size in bytes.

    Git hides a file for a single NUL, or for an attribute. This hides only what is mostly not text.
    """
    large, parts, size = _large_changes(repository, old, new), [], 0
    for change, file_size in large.items():
        exists = change.mode.startswith("10")
        if exists and not _is_binary(next(_chunks(_read_blob(repository, change.new)), "")):
            size += file_size
        what = "Binary data" if exists else f"A deleted file of {file_size:,} bytes"
        parts.append(f"diff --git a/{change.path} b/{change.path}\n[{what}, which is not shown.]\n")
    others = [".", *(f":(exclude,literal){change.path}" for change in large)] if large else []
    options = ("-r", "--find-renames", *PLAIN_DIFF_OPTIONS, "--patch", "--text")
    with _run_to_file(repository, "diff-tree", *options, old, new, "--", *others) as patch:
        for part in map(_hide_binary, _split_by_file(patch)):
            size += len((part := part.replace("\0", "\u2400")).encode())
            parts += [part] if size <= max_bytes else []
    return "".join(parts), size


def change_size(repository: Repository, old: str, new: str) -> tuple[int, int, int]:
    """Return how many files a change touches, and how many lines it adds and removes."""
    options = ("-r", "--find-renames", *PLAIN_DIFF_OPTIONS, "--shortstat")
    command = ("diff-tree", *options, old, new)
    summary = repository.run(*command, variables={"LC_ALL": "C"}).decode()
    count, added, removed = (
        int(match[1]) if (match := re.search(rf"(\d+) {word}", summary)) else 0
        for word in ("file", "insertion", "deletion")
    )
    return count, added, removed
