"""A trial merge, in a throwaway repository that holds only the files in question.

Borrowing the real object store would not do: git resets the time of any object there that it
would have written, and it would run the user's merge drivers, with their files in the worktree.
"""

from __future__ import annotations

import hashlib
import os
import re
import stat
import zlib
from collections.abc import Iterable, Mapping

from treadle.errors import Unavailable
from treadle.git import layout, program, usability
from treadle.git.program import fields
from treadle.git.reading import ABSENT, LINK, SUBMODULE, Entry, Reader, quoted

_RENAME_SETTINGS = r"(merge|diff)\.(renames|renamelimit|directoryrenames)"


def _mode_of(file: str) -> str:
    return "100755" if os.stat(file).st_mode & stat.S_IXUSR else "100644"


class Trial:
    def __init__(self, folder: str, reader: Reader, like: str) -> None:
        """`folder` is empty, and `like` is any object id of the real repository."""
        self._folder = folder
        self._reader = reader
        self._objects = os.path.join(folder, "objects")
        self._hash = "sha1" if len(like) == 40 else "sha256"
        self._blobs: dict[str, bytes] = {}
        for name in ("objects", "refs", "info"):
            os.mkdir(os.path.join(folder, name))
        self._write("HEAD", "ref: refs/heads/none\n")
        core = "[core]\nrepositoryformatversion = 1\nbare = true\n"
        self._write("config", f"{core}[extensions]\nobjectformat = {self._hash}\n")

    def _write(self, name: str, text: str) -> None:
        with open(os.path.join(self._folder, name), "wb") as file:
            file.write(text.encode())

    def _store(self, kind: bytes, content: bytes) -> str:
        """Written here, since git would take a process for each tree and commit."""
        data = b"%s %d\0%s" % (kind, len(content), content)
        oid = hashlib.new(self._hash, data, usedforsecurity=False).hexdigest()
        path = os.path.join(self._objects, oid[:2], oid[2:])
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(zlib.compress(data, 0))
        return oid

    def add_blobs(self, blobs: dict[str, bytes]) -> None:
        self._blobs |= blobs
        for content in blobs.values():
            self._store(b"blob", content)

    def add_files(self, reader: Reader, files: dict[str, tuple[Entry, Entry]]) -> dict[str, Entry]:
        """Store a worktree's files as `git add` would, given what HEAD has and their modes."""
        found, plain = {}, {}
        for path, ((_, committed), (mode, _)) in files.items():
            file = os.path.join(reader.checkout.root, path)
            if mode == SUBMODULE:
                inner = layout.locate(file, "")
                found[path] = (mode, (inner and inner.head()) or committed or self._tree({}))
            elif os.path.islink(file):
                found[path] = (LINK, self._store(b"blob", os.fsencode(os.readlink(file))))
            elif b"\r\n" in self._blobs.get(committed, b""):  # git leaves such line ends alone
                with open(file, "rb") as opened:
                    found[path] = (mode or _mode_of(file), self._store(b"blob", opened.read()))
            else:
                plain[path] = mode or _mode_of(file)
        if plain:
            oids = reader.output(
                *("hash-object", "-w", "--stdin-paths"),
                lines=map(quoted, plain),
                options=["-c", "core.safecrlf=false", "-c", "core.fsync=none"],
                variables={"GIT_OBJECT_DIRECTORY": self._objects},
            )
            for path, oid in zip(plain, oids.decode().split(), strict=True):
                found[path] = (plain[path], oid)
        return found

    def _tree(self, files: Mapping[str, Entry]) -> str:
        entries: dict[str, Entry] = {}
        folders: dict[str, dict[str, Entry]] = {}
        for path, found in files.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = found
            else:
                entries[name] = found
        for name, inside in folders.items():
            entries.pop(name, None)
            entries[f"{name}/"] = ("40000", self._tree(inside))  # the slash gives git's order
        lines = (
            os.fsencode(f"{mode} {name.removesuffix('/')}\0") + bytes.fromhex(oid)
            for name, (mode, oid) in sorted(entries.items(), key=lambda item: os.fsencode(item[0]))
        )
        return self._store(b"tree", b"".join(lines))

    def commit(self, name: str, files: Mapping[str, Entry], parents: Iterable[str]) -> str:
        tree = self._tree({path: found for path, found in files.items() if found != ABSENT})
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"{role} Treadle <> 0 +0000" for role in ("author", "committer")]
        return self._store(b"commit", "\n".join([*lines, "", name, ""]).encode())

    def conflicts(self, ours: str, theirs: str, drivers: Mapping[str, str]) -> set[str]:
        """The paths that would conflict. `drivers` names one of git's own for some paths."""
        patterns = {re.sub(r"[*?[\\]", r"\\\g<0>", path): name for path, name in drivers.items()}
        rules = (f"{quoted(f'/{pattern}')} merge={name}\n" for pattern, name in patterns.items())
        self._write("info/attributes", "".join(rules))
        options = []
        for name, value in self._reader.settings.items():
            if re.fullmatch(_RENAME_SETTINGS, name):
                options += ["-c", f"{name}={value or 'true'}"]
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        try:
            output = program.output(
                self._folder,
                *("merge-tree", "--write-tree", "-z", "--name-only", ours, theirs),
                timeout=self._reader.left(),
                options=options,
                variables=alone | {"GIT_DIR": ".", "GIT_OBJECT_DIRECTORY": self._objects},
                may_say_no=True,
            )
        except Unavailable:
            usability.require_version()
            raise
        if not output:
            raise _cannot("git merge-tree gave no answer")
        # Where a file has to make way, git names it after the side that it came from.
        return {re.sub(f"~({ours}|{theirs})$", "", path) for path in _named(fields(output)[1:])}


def _cannot(cause: str) -> Unavailable:
    return Unavailable("git_failed", f"{cause}.", "Upgrade git.", cause=cause)


def _named(parts: list[str]) -> set[str]:
    """The conflicted files, and the paths in the messages: some conflicts have only a message."""
    at = [*parts, ""].index("") + 1
    paths = set(parts[: at - 1])
    while at < len(parts) and parts[at].isdigit():  # a count, that many paths, a kind, a sentence
        kind = at + 1 + int(parts[at])
        if parts[kind].startswith("CONFLICT"):
            paths.update(parts[at + 1 : kind])
        at = kind + 2
    return paths
