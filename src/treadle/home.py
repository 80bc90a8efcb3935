"""The user's Treadle home: where its files are, and which store it uses."""

import os

from treadle.errors import BadInput, Refused
from treadle.platform import system
from treadle.platform.digests import sha256
from treadle.util.text import escape_controls, iso_timestamp

RUN_TOKEN_VARIABLE = "TREADLE_RUN_TOKEN"
_MAX_LOG_BYTES = 64_000


def default_folder() -> str:
    # Not an XDG path: Codex hides those variables from MCP servers but not from hooks.
    return os.path.join(os.path.expanduser("~"), ".treadle")


def run_token() -> str:
    """Return the token of the run that started this process, without the broker's address."""
    return os.environ.get(RUN_TOKEN_VARIABLE, "").partition("@")[0]


def not_in_a_run_error(action: str) -> Refused:
    """Build the refusal for an action that a run may not take."""
    hint = "Ask the user to do it in a terminal of their own."
    return Refused("not_in_a_run", f"A run cannot {action}.", hint)


class Home:
    """The folder that holds one user's store, settings, caches and logs."""

    def __init__(self, folder: str | None = None) -> None:
        named = os.path.abspath(folder) if folder else os.environ.get("TREADLE_HOME")
        self.folder = os.path.normpath(os.path.expanduser(named or default_folder()))
        if not os.path.isabs(self.folder):
            raise BadInput(
                "invalid_home",
                f"{'TREADLE_HOME' if named else 'HOME'} is relative ({self.folder!r}), so each "
                "folder would get its own store.",
                "Set it to an absolute path, or unset it.",
            )
        self.runs = os.path.join(self.folder, "runs")
        self.database_url = os.environ.get("TREADLE_DATABASE_URL") or None
        self.broker = self._find_broker()
        """Inside a run of this store, the URL and token of the broker that makes its calls."""
        self.database = os.path.join(self.folder, "treadle.db")
        self.config = os.path.join(self.folder, "config.toml")
        self.backups = os.path.join(self.folder, "backups")
        self.cache = os.path.join(self.folder, "cache")
        self.memory = os.path.join(self.folder, "memory")
        self.hook_log = os.path.join(self.folder, "hooks.log")
        self._pause_flag = os.path.join(self.folder, "paused")

    def _digest(self) -> str:
        return sha256(os.fsencode(os.path.normcase(os.path.realpath(self.folder))))[:8]

    def token_with_broker(self, token: str, port: int) -> str:
        """Append the broker's port and this home's digest to a token, for a run's programs."""
        return f"{token}@{port}.{self._digest()}"

    def _find_broker(self) -> tuple[str, str] | None:
        port, _, digest = os.environ.get(RUN_TOKEN_VARIABLE, "").partition("@")[2].partition(".")
        if self.database_url or not port.isdecimal() or digest != self._digest():
            return None
        return f"http://127.0.0.1:{port}", run_token()

    def require_outside_run(self, action: str) -> None:
        """Raise inside a run, whose programs may not change this home or the user's setup."""
        if self.broker:
            raise not_in_a_run_error(action)

    def create(self, *subfolders: str) -> None:
        """Create the home, readable only by its owner, and then these folders."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        for folder in subfolders:
            os.makedirs(folder, exist_ok=True)

    def log_failure(self, event_type: str, code: str, message: str) -> None:
        """Log a failure that happened in the background, for `treadle doctor` to report."""
        if self.broker or not os.path.isdir(self.folder):
            return
        if os.path.exists(self.hook_log) and os.path.getsize(self.hook_log) > _MAX_LOG_BYTES:
            os.replace(self.hook_log, f"{self.hook_log}.1")
        line = f"{iso_timestamp(system.now())} {event_type} {code}: {escape_controls(message)}\n"
        with open(self.hook_log, "a", encoding="utf-8") as file:
            file.write(line)

    def prepare_crash_log(self, *, create: bool = True) -> str:
        """Return the crash log's path, after making the home if `create`. A run is refused."""
        self.require_outside_run("write to the crash log")
        if create:
            self.create()
        return os.path.join(self.folder, "crash.log")

    def may_notify(self) -> bool:
        """Return whether the personal settings seem to have `[notify]`, without parsing them."""
        try:
            with open(self.config, "rb") as file:
                lines = [line.lstrip(b"\xef\xbb\xbf \t[\"'") for line in file]
        except OSError:
            return False
        return any(line.startswith(b"notify") for line in lines)

    def is_paused(self) -> bool:
        return os.path.exists(self._pause_flag)

    def set_paused(self, paused: bool) -> None:
        """Pause or resume hooks.

        The flag is a file and not a row, so that pausing works when the store does not.
        """
        self.require_outside_run("pause or resume hooks")
        if paused:
            self.create()
            open(self._pause_flag, "a").close()
        elif self.is_paused():
            os.remove(self._pause_flag)
