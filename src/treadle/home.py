"""Where one user's Treadle keeps its files, and which store it uses."""

import os

from treadle import system
from treadle.errors import BadInput
from treadle.text import inert, timestamp

RUN_TOKEN = "TREADLE_RUN_TOKEN"
_MAX_LOG_BYTES = 64_000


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
        self.runs = os.path.join(self.folder, "runs")
        self.database_url = os.environ.get("TREADLE_DATABASE_URL") or self._url_for_run()
        self.database = os.path.join(self.folder, "treadle.db")
        self.config = os.path.join(self.folder, "config.toml")
        self.backups = os.path.join(self.folder, "backups")
        self.cache = os.path.join(self.folder, "cache")
        self.memory = os.path.join(self.folder, "memory")
        self.hook_log = os.path.join(self.folder, "hooks.log")
        self._pause_flag = os.path.join(self.folder, "paused")

    def url_file(self, token: str) -> str:
        """Where a worker leaves its database's URL for the hooks and tools of one run."""
        name = "".join(filter(str.isalnum, token.rpartition(".")[0]))
        return os.path.join(self.runs, f".{name}")

    def _url_for_run(self) -> str | None:
        token = os.environ.get(RUN_TOKEN)
        if not token or not os.path.isfile(self.url_file(token)):
            return None
        with open(self.url_file(token), encoding="utf-8") as file:
            return file.read()

    def create(self, *inner: str) -> None:
        """The home itself, which is private, and then these folders."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        for folder in inner:
            os.makedirs(folder, exist_ok=True)

    def log(self, moment: str, code: str, message: str) -> None:
        """A failure that nobody is there to see, for `treadle doctor`."""
        if not os.path.isdir(self.folder):
            return
        if os.path.exists(self.hook_log) and os.path.getsize(self.hook_log) > _MAX_LOG_BYTES:
            os.replace(self.hook_log, f"{self.hook_log}.1")
        with open(self.hook_log, "a", encoding="utf-8") as file:
            file.write(f"{timestamp(system.now())} {moment} {code}: {inert(message)}\n")

    def is_paused(self) -> bool:
        return os.path.exists(self._pause_flag)

    def set_paused(self, paused: bool) -> None:
        """A file and not a row, so that pausing works when the store does not."""
        if paused:
            self.create()
            open(self._pause_flag, "a").close()
        elif self.is_paused():
            os.remove(self._pause_flag)
