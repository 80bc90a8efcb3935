"""The allow-list of environment variables for a run's programs.

No other variable of the worker's is passed on.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from treadle.environments.variables import VARIABLES
from treadle.git import layout
from treadle.git.repository import Repository
from treadle.git.run_worktrees import private_git_dir
from treadle.runs.planning.plan import Plan
from treadle.runs.settings import Lane
from treadle.util import files

_ALWAYS_PASSED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TZ", "LANG", "LANGUAGE", "LC_*", "TMPDIR"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"),
    *("GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_GLOBAL"),
    *("FABRIC_DIR", "FABRIC_PROJECT_ID", "KF_RULE_CACHE_DIR", "TREADLE_HOOK_TIMEOUT_MS"),
    *("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP"),
    *("USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES"),
)
_PROVIDER_URL_VARIABLE = r"(ANTHROPIC|(AZURE_)?OPENAI|GOOGLE|GEMINI)_\w*BASE_URL"
_UNATTENDED = {"TERM": "dumb", "NO_COLOR": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true"}


def _resolve_entries(entries: Iterable[str]) -> dict[str, str]:
    """Resolve entries of the form NAME, PREFIX*, NAME=$OTHER or NAME=text."""
    variables: dict[str, str] = {}
    for entry in entries:
        name, is_set, value = entry.partition("=")
        if name.endswith("*"):
            variables |= {
                k: v
                for k, v in os.environ.items()
                if k.startswith(name[:-1]) and not k.startswith("TREADLE_")
            }
        elif is_set and not value.startswith("$"):
            variables[name] = value
        elif (source := value[1:].strip("{}") if is_set else name) in os.environ:
            variables[name] = os.environ[source]
    return variables


def _no_push_variables(urls: Sequence[str], push_urls: Sequence[str]) -> dict[str, str]:
    """Return the variables that keep git and gh from pushing.

    HOME is passed on for the hosts' logins, and git and gh would find their own logins there.
    """
    settings = [("credential.helper", "")]
    # Git does not apply pushInsteadOf to a URL that is for pushing alone.
    for rule, each in (("pushInsteadOf", urls), ("insteadOf", push_urls)):
        cut = (re.sub(r"(?<=://)([^/@]{0,4})[^/@]*@.*", r"\1", url) for url in each)  # no login
        prefixes = dict.fromkeys([*cut, *map(private_git_dir.strip_credentials, each)])
        settings += [(f"url.runs-may-not-push://.{rule}", start) for start in prefixes]
    variables = {
        "GIT_CONFIG_COUNT": str(len(settings)),
        "GH_CONFIG_DIR": os.path.join(os.devnull, "gh"),
    }
    for index, (key, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def remote_urls(repository: Repository) -> tuple[list[str], list[str]]:
    """Return the URLs that no program may push to, and those that are for pushing only."""
    entries = repository.config_entries(r"^(remote|submodule)\..*\.(push)?url$")
    clone = layout.find_checkout(repository.root, "")
    urls = [url for name, url in entries if name.endswith(".url")] + (
        [clone.common_dir] if clone else []
    )
    urls += [private_git_dir.absolute_url(repository, url) for url in urls]
    return urls, [url for name, url in entries if name.endswith(".pushurl")]


def common_variables(urls: Sequence[str], push_urls: Sequence[str]) -> dict[str, str]:
    """Return the variables that every program of a run gets."""
    listed = _resolve_entries([*_ALWAYS_PASSED, *VARIABLES])
    return listed | _UNATTENDED | private_git_dir.VARIABLES | _no_push_variables(urls, push_urls)


def configured_variables(entries: Iterable[str]) -> dict[str, str]:
    """Resolve `env` under `[run]`: for setup and checks, and the agent that runs them."""
    return _resolve_entries(entries)


def lane_variables(lane: Lane) -> dict[str, str]:
    """Return the variables that a lane's host inherits, with those that its `env` sets.

    What `env` sets replaces the worker's own value, even if its source is not set. A lane with
    another provider inherits no OAuth token, and no API key either if `env` names one.
    """
    host, lane_names = lane.adapter(), {entry.partition("=")[0] for entry in lane.env}
    replaced = lane_names.copy()
    if lane.base_url or any(re.fullmatch(_PROVIDER_URL_VARIABLE, name) for name in lane_names):
        keys = host.key_variables(lane.model)
        replaced.update(key for key in keys if "OAUTH" in key or lane_names.intersection(keys))
    inherited = {k: v for k, v in _resolve_entries(host.variables).items() if k not in replaced}
    return inherited | _resolve_entries(lane.env)


def _fingerprint(plan: Plan) -> bytes:
    settings = [configured_variables(plan.check_settings.env), *map(lane_variables, plan.lanes())]
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).digest()


def save_fingerprint(path: str, plan: Plan) -> None:
    """Save a digest of the values that this process has for a run's `env` and its lanes."""
    files.write_atomically(path, _fingerprint(plan), 0o600)


def matches_fingerprint(path: str, plan: Plan) -> bool:
    """Return whether this process has the same values as the one that saved the digest."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read() == _fingerprint(plan)
    return False
