"""Trial merges in a temporary repository that holds only the files in question.

Borrowing the real object store would not work: git resets the time of any object there that it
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
from treadle.git import layout, prerequisites, runner
from treadle.git.read_only import (
    ABSENT,
    SUBMODULE_MODE,
    SYMLINK_MODE,
    ReadOnlyGit,
    TreeEntry,
    c_quote,
)
from treadle.git.runner import split_nul

_RENAME_SETTINGS = r"(merge|diff)\.(renames|renamelimit|directoryrenames)"


def _file_mode(file: str) -> str:
    return "100755" if os.stat(file).st_mode & stat.S_IXUSR else "100644"


class TrialMerge:
    """A temporary bare repository in which commits are built and merged to find conflicts."""

    def __init__(self, folder: str, reader: ReadOnlyGit, sample_oid: str) -> None:
        """Initialise the empty `folder`. `sample_oid` is any object id of the real repository."""
        self._folder = folder
        self._reader = reader
        self._objects = os.path.join(folder, "objects")
        self._hash = "sha1" if len(sample_oid) == 40 else "sha256"
        self._blobs: dict[str, bytes] = {}
        for name in ("objects", "refs", "info"):
            os.mkdir(os.path.join(folder, name))
        self._write("HEAD", "ref: refs/heads/none\n")
        core = "[core]\nrepositoryformatversion = 1\nbare = true\n"
        self._write("config", f"{core}[extensions]\nobjectformat = {self._hash}\n")

    def _write(self, name: str, text: str) -> None:
        with open(os.path.join(self._folder, name), "wb") as file:
            file.write(text.encode())

    def _write_object(self, kind: bytes, content: bytes) -> str:
        """Write a loose object directly, since git would need a process for each one."""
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
            self._write_object(b"blob", content)

    def add_files(
        self, reader: ReadOnlyGit, files: dict[str, tuple[TreeEntry, TreeEntry]]
    ) -> dict[str, TreeEntry]:
        """Store a worktree's files as `git add` would, given HEAD's entries and their modes."""
        stored, regular_files = {}, {}
        for path, ((_, committed), (mode, _)) in files.items():
            file = os.path.join(reader.checkout.root, path)
            if mode == SUBMODULE_MODE:
                inner = layout.find_checkout(file, "")
                stored[path] = (mode, (inner and inner.head()) or committed or self._write_tree({}))
            elif os.path.islink(file):
                target = os.fsencode(os.readlink(file))
                stored[path] = (SYMLINK_MODE, self._write_object(b"blob", target))
            elif b"\r\n" in self._blobs.get(committed, b""):  # git leaves such line ends alone
                with open(file, "rb") as opened:
                    oid = self._write_object(b"blob", opened.read())
                stored[path] = (mode or _file_mode(file), oid)
            else:
                regular_files[path] = mode or _file_mode(file)
        if regular_files:
            oids = reader.run(
                *("hash-object", "-w", "--stdin-paths"),
                lines=map(c_quote, regular_files),
                options=["-c", "core.safecrlf=false", "-c", "core.fsync=none"],
                variables={"GIT_OBJECT_DIRECTORY": self._objects},
            )
            for path, oid in zip(regular_files, oids.decode().split(), strict=True):
                stored[path] = (regular_files[path], oid)
        return stored

    def _write_tree(self, files: Mapping[str, TreeEntry]) -> str:
        entries: dict[str, TreeEntry] = {}
        folders: dict[str, dict[str, TreeEntry]] = {}
        for path, entry in files.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = entry
            else:
                entries[name] = entry
        for name, inside in folders.items():
            entries.pop(name, None)
            entries[f"{name}/"] = ("40000", self._write_tree(inside))  # the slash gives git's order
        lines = (
            os.fsencode(f"{mode} {name.removesuffix('/')}\0") + bytes.fromhex(oid)
            for name, (mode, oid) in sorted(entries.items(), key=lambda item: os.fsencode(item[0]))
        )
        return self._write_object(b"tree", b"".join(lines))

    def commit(self, name: str, files: Mapping[str, TreeEntry], parents: Iterable[str]) -> str:
        tree = self._write_tree({path: entry for path, entry in files.items() if entry != ABSENT})
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"{role} Treadle <> 0 +0000" for role in ("author", "committer")]
        return self._write_object(b"commit", "\n".join([*lines, "", name, ""]).encode())

    def conflicts(self, ours: str, theirs: str, drivers: Mapping[str, str]) -> set[str]:
        """Return the paths that would conflict. `drivers` maps paths to built-in merge drivers."""
        patterns = {re.sub(r"[*?[\\]", r"\\\g<0>", path): name for path, name in drivers.items()}
        rules = (f"{c_quote(f'/{pattern}')} merge={name}\n" for pattern, name in patterns.items())
        self._write("info/attributes", "".join(rules))
        options = []
        for name, value in self._reader.settings.items():
            if re.fullmatch(_RENAME_SETTINGS, name):
                options += ["-c", f"{name}={value or 'true'}"]
        no_user_config = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        try:
            output = runner.run_git(
                self._folder,
                *("merge-tree", "--write-tree", "-z", "--name-only", ours, theirs),
                timeout=self._reader.seconds_left(),
                options=options,
                variables=no_user_config | {"GIT_DIR": ".", "GIT_OBJECT_DIRECTORY": self._objects},
                allow_exit_1=True,
            )
        except Unavailable:
            prerequisites.require_version()
            raise
        if not output:
            raise _upgrade_git_error("git merge-tree gave no answer")
        # Git renames a file that is in the way, with the side that it came from as a suffix.
        return {
            re.sub(f"~({ours}|{theirs})$", "", path)
            for path in _parse_conflicts(split_nul(output)[1:])
        }


def _upgrade_git_error(cause: str) -> Unavailable:
    return Unavailable("git_failed", f"{cause}.", "Upgrade git.", cause=cause)


def _parse_conflicts(parts: list[str]) -> set[str]:
    """Return the conflicted paths, including those that appear only in git's messages."""
    index = [*parts, ""].index("") + 1
    paths = set(parts[: index - 1])
    # Each message is a count, that many paths, a kind and a sentence.
    while index < len(parts) and parts[index].isdigit():
        kind = index + 1 + int(parts[index])
        if parts[kind].startswith("CONFLICT"):
            paths.update(parts[index + 1 : kind])
        index = kind + 2
    return paths
