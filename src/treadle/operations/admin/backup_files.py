"""The user's files that a backup holds beside the store: settings, memory and runs' logs.

A file is known by an area and a name within it. Where an area lies is decided by the machine that
restores, and never by the backup.
"""

import glob
import itertools
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from treadle.errors import BadInput
from treadle.git import layout
from treadle.home import Home
from treadle.memory import folder_choice
from treadle.memory.folder import COLD, Folder, is_markdown, local_name
from treadle.privacy import credentials
from treadle.projects import config
from treadle.remote import checkouts
from treadle.store.backup import BackupFile
from treadle.store.database import Database
from treadle.util import files
from treadle.util.text import escape_surrogates

SETTINGS, MEMORY, LOGS = "settings", "memory", "logs"
_PATH_PART = rb"(?!\.\.?(?:/|\Z))[^/\0" + (rb"\\:" if os.name == "nt" else b"") + rb"]+"
_NAME_PATTERNS = {
    SETTINGS: rb"config\.toml",
    MEMORY: rb"(?:cold/)?" + _PATH_PART + rb"(?i:\.md)",
    LOGS: _PATH_PART + rb"/R-\d+/log",
}
_AREA = re.compile(rf"{SETTINGS}|{LOGS}|{MEMORY}(?:/own|/(?!\.)[\w.-]+/(?!\.\.?\Z)[^/\\:\0]+)?")
"""A repository's memory folder is `memory/PROJECT/REPOSITORY`, and the home's is `memory/own`."""


def _load_settings(path: str, warnings: list[str]) -> "config.Config":
    try:
        return config.load(path)
    except BadInput as error:
        warnings.append(f"{error.message} A memory folder that it names is left out.")
        return {}


def _memory_folders(
    home: Home, db: Database | None, warnings: list[str]
) -> Iterator[tuple[str, Folder]]:
    """Yield each memory folder with its area.

    They are the user's own, and those that the settings of clones on this disk name.
    """
    yield MEMORY, folder_choice.choose_folder(home, _load_settings(home.config, warnings), {}, None)
    yield f"{MEMORY}/own", Folder(home.memory)  # used by agents that start without FABRIC_DIR
    taken: set[str] = set()
    for row in db.query("SELECT * FROM clones ORDER BY common") if db else []:
        area = "/".join([MEMORY, row["project"], re.sub(r"^\.|[/\\:]", "_", row["repository"])])
        while area in taken:  # another clone of the same repository
            area += "+"
        taken.add(area)
        is_remote = checkouts.is_remote_path(row["main"])
        if is_remote or not (checkout := layout.find_checkout(row["main"], "")):
            continue
        settings = _load_settings(layout.config_path(checkout.main_root()), warnings)
        if "memory.dir" in settings:
            yield area, folder_choice.choose_folder(home, {}, settings, checkout)


def _list_names(folder: Folder, warnings: list[str]) -> set[bytes]:
    try:
        return folder.names()
    except OSError as error:
        warnings.append(f"{escape_surrogates(folder.path)} is left out: {error.strerror}.")
        return set()


class FileCollector:
    """The files to back up, read one at a time."""

    def __init__(self, home: Home, db: Database | None) -> None:
        self._home, self._db = home, db
        self.count = 0
        self.warnings: list[str] = []

    def _read(self, area: str, name: bytes, path: str) -> Iterator[BackupFile]:
        """Yield the file, unless it is a link, which could lead anywhere, or has just gone."""
        try:
            if stat.S_ISREG((status := os.lstat(path)).st_mode):
                with open(path, "rb") as file:
                    yield BackupFile(area, name, status.st_mtime_ns, file.read())
        except FileNotFoundError:
            pass
        except OSError as error:
            self.warnings.append(f"{escape_surrogates(path)} is left out: {error.strerror}.")

    def _settings_files(self) -> Iterator[BackupFile]:
        for file in self._read(SETTINGS, b"config.toml", os.path.realpath(self._home.config)):
            text = file.content.decode(errors="surrogateescape")
            if (masked := credentials.mask(text)) != text:
                self.warnings.append(f"A credential in {self._home.config} is masked in the copy.")
            yield file._replace(content=masked.encode(errors="surrogateescape"))

    def _memory_files(self) -> Iterator[BackupFile]:
        seen: set[str] = set()
        for area, folder in _memory_folders(self._home, self._db, self.warnings):
            self.warnings += filter(None, [folder.warning])
            for name in sorted(filter(is_markdown, _list_names(folder, self.warnings))):
                parent, file = os.path.split(folder.path_of(name))
                if (path := os.path.join(os.path.realpath(parent), file)) not in seen:
                    seen.add(path)
                    yield from self._read(area, local_name(name), path)

    def _log_files(self) -> Iterator[BackupFile]:
        for name in sorted(glob.glob("*/R-[0-9]*/log", root_dir=self._home.runs)):
            encoded = os.fsencode(name.replace(os.sep, "/"))
            if re.fullmatch(_NAME_PATTERNS[LOGS], encoded):
                yield from self._read(LOGS, encoded, os.path.join(self._home.runs, name))

    def __iter__(self) -> Iterator[BackupFile]:
        for part in (self._settings_files, self._memory_files, self._log_files):
            for file in part():
                self.count += 1
                yield file


def require_valid_names(names: Iterable[tuple[str, bytes]]) -> None:
    """Refuse a backup that names a file outside its areas."""
    for area, name in names:
        if not (
            _AREA.fullmatch(area) and re.fullmatch(_NAME_PATTERNS[area.partition("/")[0]], name)
        ):
            raise BadInput(
                "invalid_backup",
                f"The backup holds a file that Treadle never saves: {area[:80]!r}, {name[:200]!r}.",
                "Nothing was restored. Give a file that `treadle backup` wrote.",
            )


def _has_content(path: str, content: bytes) -> bool:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(len(content) + 1) == content
    return False


def _create_file(path: str, file: BackupFile) -> bool:
    """Create the file with its saved time. Returns False if the name is taken."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    if is_created := files.create_atomically(path, file.content, 0o600):
        os.utime(path, ns=(file.modified, file.modified))  # an undated entry uses this time
    return is_created


def _by_local_name(folder: Folder) -> dict[bytes, bytes]:
    """Map local names to full ones. If a pair of folders shares a name, the first's wins."""
    return {
        local_name(name): name for name in sorted(_list_names(folder, []), key=len, reverse=True)
    }


class FileRestorer:
    """Puts back the files that are missing, and replaces none. `source` is the backup."""

    def __init__(self, home: Home, source: Database) -> None:
        self._home, self._source = home, source
        self._folders_by_area: dict[str, tuple[Folder, dict[bytes, bytes]]] | None = None
        self.count = 0
        self.kept: list[tuple[str | None, str]] = []
        """Each file that differs from the backup's, and where the backup's was put instead.

        None stands for a file whose repository or folder is not on this machine.
        """

    def _memory_path(self, file: BackupFile) -> str | None:
        """Return where the entry is now, cold or not; or else where it belongs."""
        if self._folders_by_area is None:  # only now: the restored settings may name the folder
            self._folders_by_area = {
                area: (folder, _by_local_name(folder))
                for area, folder in _memory_folders(self._home, self._source, [])
            }
        if file.area not in self._folders_by_area:
            return None
        folder, present = self._folders_by_area[file.area]
        moved = file.name.removeprefix(COLD) if file.name.startswith(COLD) else COLD + file.name
        return folder.path_of(present.get(file.name) or present.get(moved) or file.name)

    def _path(self, file: BackupFile) -> str | None:
        if file.area == SETTINGS:
            return self._home.config
        if file.area == LOGS:
            return os.path.join(self._home.runs, os.fsdecode(file.name))
        return self._memory_path(file)

    def _set_aside(self, file: BackupFile) -> str:
        top, name = os.path.join(self._home.folder, "restored"), os.fsdecode(file.name)
        paths = (os.path.join(top, str(number), file.area, name) for number in itertools.count(1))
        return next(
            path for path in paths if _has_content(path, file.content) or _create_file(path, file)
        )

    def restore_file(self, file: BackupFile) -> None:
        self._home.create()
        path = self._path(file)
        try:
            is_created = path and not os.path.lexists(path) and _create_file(path, file)
        except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError):
            is_created, path = False, None  # the settings name a folder of another machine's
        if is_created:
            self.count += 1
        elif not (path and _has_content(path, file.content)):
            aside = escape_surrogates(self._set_aside(file))
            self.kept.append((path and escape_surrogates(path), aside))
