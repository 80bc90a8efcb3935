"""The user's files that hold secrets and that no run needs, besides known credentials."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from treadle.sandbox.policy import user_home

_HISTORIES_AND_PROFILES = (
    *(".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".python_history"),
    *(".node_repl_history", ".psql_history", ".mysql_history", ".my.cnf"),
    *(".mozilla", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware"),
    *(".config/microsoft-edge", "Library/Cookies", "Library/Application Support/Firefox"),
    *("Library/Application Support/Google/Chrome", ".thunderbird"),
)
_HOST_LOGINS = (
    ("claude", "CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"),
    ("codex", "CODEX_HOME", ".codex", "auth.json"),
    ("codex", "CODEX_HOME", ".codex", ".credentials.json"),
    ("gemini", "GEMINI_CLI_HOME", "", ".gemini/oauth_creds.json"),
    ("gemini", "GEMINI_CLI_HOME", "", ".gemini/.env"),
    ("pi", "PI_CODING_AGENT_DIR", ".pi/agent", "auth.json"),
    ("opencode", "XDG_DATA_HOME", ".local/share", "opencode/auth.json"),
    ("opencode", "XDG_DATA_HOME", ".local/share", "opencode/mcp-auth.json"),
)
"""For each: the program, the variable for its folder, the default folder, the file."""
_STARTUP_FILES = (
    *(".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc"),
    ".config/fish/config.fish",
)
_EXPORTED_SECRET = r"(?im)^[^#\n]{0,80}(?:KEY|TOKEN|SECRET|PASSWORD)[= ][\"']?[\w+/.:=-]{12}|://[^/\s:@]*:[^/\s@$]+@"
_NPM_LOGIN = r"(?m)^.*\b(?:_authToken|_auth|_password)\s*=.*\n?"


def _read_text(path: str) -> str:
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        return file.read(1_000_000)
    return ""


def logins_for(command: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    """Return the login files of the agent CLIs that a command names."""
    home = user_home(environment)
    words = re.findall(r"[\w.-]+(?![\w./-])", " ".join(command))
    return [
        os.path.join(environment.get(variable) or os.path.join(home, folder), name)
        for program, variable, folder, name in _HOST_LOGINS
        if program in words
    ]


def list_paths(environment: Mapping[str, str]) -> list[str]:
    """List histories, browser profiles, agent logins, and startup files with a secret."""
    home = user_home(environment)
    startup = (os.path.join(home, name) for name in _STARTUP_FILES)
    return [
        *(os.path.join(home, path) for path in _HISTORIES_AND_PROFILES),
        *logins_for([program for program, *_ in _HOST_LOGINS], environment),
        *filter(os.path.isfile, [os.path.join(home, ".env")]),  # a folder is a virtual environment
        *(path for path in startup if re.search(_EXPORTED_SECRET, _read_text(path))),
    ]


def npmrc_without_login(environment: Mapping[str, str]) -> tuple[str, str] | None:
    """Return the path of the user's `.npmrc` and its text without the login, if it has one."""
    named = environment.get("npm_config_userconfig") or environment.get("NPM_CONFIG_USERCONFIG")
    path = named or os.path.join(user_home(environment), ".npmrc")
    # A login that is only a variable's name is no secret, and `env` may pass that on.
    clean = re.sub(_NPM_LOGIN, lambda line: line[0] * ("${" in line[0]), text := _read_text(path))
    return (path, clean) if clean != text else None
