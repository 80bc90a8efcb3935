"""Where one user's Treadle keeps its files, and which store it uses."""

import os

from treadle.errors import BadInput


def default_folder() -> str:
    # Not an XDG path: Codex hides those variables from MCP servers but not from hooks.
    return os.path.join(os.path.expanduser("~"), ".treadle")


class Home:
    def __init__(self, folder: str | None = None) -> None:
        named = os.path.abspath(folder) if folder else os.environ.get("TREADLE_HOME")
        self.folder = os.path.normpath(os.path.expanduser(named or default_folder()))
        if not os.path.isabs(self.folder):
            raise BadInput(
                "invalid_home",
                f"TREADLE_HOME is relative ({named!r}), so each folder would get its own store.",
                "Set it to an absolute path, or unset it.",
            )
        self.database_url = os.environ.get("TREADLE_DATABASE_URL") or None
        self.database = os.path.join(self.folder, "treadle.db")
        self.config = os.path.join(self.folder, "config.toml")
        self.backups = os.path.join(self.folder, "backups")
        self.cache = os.path.join(self.folder, "cache")
        self.memory = os.path.join(self.folder, "memory")
        self.hook_log = os.path.join(self.folder, "hooks.log")
        self._pause_flag = os.path.join(self.folder, "paused")

    def create(self, *inner: str) -> None:
        """The home itself, which is private, and then these folders."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        for folder in inner:
            os.makedirs(folder, exist_ok=True)

    def is_paused(self) -> bool:
        return os.path.exists(self._pause_flag)

    def set_paused(self, paused: bool) -> None:
        """A file and not a row, so that pausing works when the store does not."""
        if paused:
            self.create()
            open(self._pause_flag, "a").close()
        elif self.is_paused():
            os.remove(self._pause_flag)
