"""Choose the sandbox for a run's programs, build its policy, and explain its failures."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TypedDict

from treadle.errors import Refused
from treadle.git import layout
from treadle.git.repository import Repository
from treadle.git.runner import split_nul
from treadle.home import Home
from treadle.runs.execution import script_search
from treadle.runs.settings import CONFIG_PATH, CheckSettings
from treadle.sandbox import detection, policy, secret_files
from treadle.sandbox.detection import NoSandbox, Sandbox
from treadle.sandbox.policy import Policy

_OFF = NoSandbox('`sandbox` is "off"', f"Remove that setting from [run] in {CONFIG_PATH}.")
_LOGIN_IN_CONFIG = rb"(?i)https?://[^/\s]*@|extraheader|token\s*="
_ENV_FILE = r"(^|/)(\.env(\.[^/]+|rc)?|[^/]+\.env|\.dev\.vars)$"
_PATH_IN_OUTPUT = r"""(?<![\w.])~?/[^\s'"`:,;()‘’]+"""
_PACKAGES = r"/(site-packages|node_modules)(/|$)"
_READ_ONLY_ERROR = r"(?i)read-only file system|EROFS|operation not permitted"


class SandboxStatus(TypedDict):
    """The sandbox in force, as responses describe it."""

    mode: str
    name: str | None
    summary: str
    hint: str | None


def choose(settings: CheckSettings) -> Sandbox | NoSandbox:
    """Return this machine's sandbox, or why none is used."""
    return _OFF if settings.sandbox == "off" else detection.find()


def require(settings: CheckSettings) -> Sandbox | None:
    """Return the sandbox to use, if any. Refuses if one is required and there is none."""
    sandbox = choose(settings)
    if isinstance(sandbox, Sandbox):
        return sandbox
    if settings.sandbox == "required":
        message = f"The settings require a sandbox, and {sandbox.cause}."
        raise Refused("sandbox_unavailable", message, sandbox.hint)
    return None


def describe(settings: CheckSettings) -> SandboxStatus:
    """Describe the sandbox on this machine, and how to get one if there is none."""
    sandbox = choose(settings)
    if isinstance(sandbox, NoSandbox):
        effect = "no run can start" if settings.sandbox == "required" else "programs run as you"
        summary = f"none, since {sandbox.cause}: {effect}"
        return {"mode": settings.sandbox, "name": None, "summary": summary, "hint": sandbox.hint}
    writable = ", ".join(["its checkout", *settings.sandbox_write, "a temporary folder and caches"])
    exceptions = f" (except {', '.join(settings.sandbox_read)})" if settings.sandbox_read else ""
    summary = (
        f"{sandbox.name}: a program writes only to {writable}, and reads no credentials{exceptions}"
    )
    return {"mode": settings.sandbox, "name": sandbox.name, "summary": summary, "hint": None}


def _holds_a_login(config: str) -> bool:
    with suppress(OSError), open(config, "rb") as file:
        return bool(re.search(_LOGIN_IN_CONFIG, file.read()))
    return False


def _configs_with_logins(common: str) -> list[str]:
    """Return the git configs of the user, the clone and its submodules that hold a login."""
    user = [os.path.expanduser(path) for path in ("~/.gitconfig", "~/.config/git/config")]
    git_dirs = [common, *layout.submodule_git_dirs(common).values()]
    return [*filter(_holds_a_login, [*user, *(os.path.join(each, "config") for each in git_dirs)])]


def _env_files(root: str, settings: CheckSettings) -> list[str]:
    """Return the user's untracked env files that no check, setup or their scripts name."""
    repository, root_prefix = Repository(root), f"{os.path.basename(root)}/"
    untracked = split_nul(repository.run("ls-files", "-z", "--others", "--directory"))
    if not (env_files := [path for path in untracked if re.search(_ENV_FILE, path)]):
        return []
    scripts = script_search.find_scripts(settings.commands(), root, repository.tracked_files())
    commands = " ".join([*settings.commands(), *scripts.values()])
    paths = (os.path.join(root, path) for path in env_files if root_prefix + path not in commands)
    return [*filter(os.path.isfile, paths)]


def _create_folder(path: str) -> None:
    """Create a folder, since only what exists can be made writable.

    A name with an extension is taken to be a file's, and is skipped.
    """
    if not (os.path.splitext(path)[1] or path.startswith("/dev/") or "$" in path):
        with suppress(OSError):
            os.makedirs(path, exist_ok=True)


def named_credentials(variables: Mapping[str, str]) -> list[str]:
    """Return the credential paths that these variables point to, as SSH_AUTH_SOCK does.

    Listing such a variable allows access to its path.
    """
    return [path for path in policy.credential_paths(os.environ) if path in variables.values()]


def base_policy(
    home: Home, root: str, settings: CheckSettings, configured: Mapping[str, str]
) -> Policy:
    """Build the policy that all of a run's programs share.

    `root` is the user's checkout, and `configured` are the variables that `env` lists.
    """
    checkout = Repository(root).find_checkout()

    def resolve(paths: tuple[str, ...]) -> list[str]:
        return [os.path.join(root, os.path.expanduser(os.path.expandvars(p))) for p in paths]

    for path in resolve(settings.sandbox_write):
        _create_folder(path)
    listed = named_credentials(configured)
    allowed = resolve(settings.sandbox_read + settings.sandbox_write)
    in_clone = _env_files(root, settings) if checkout.git_dir != root else []  # not if it is bare
    private = filter(os.path.exists, [*secret_files.list_paths(os.environ), *in_clone])
    return Policy(
        hidden=[
            *(p for p in private if not any(_is_within(p, folder) for folder in allowed)),
            home.folder,
            *policy.credential_paths(os.environ),
            *_configs_with_logins(checkout.common_dir),
        ],
        readable=[root, checkout.common_dir, sys.prefix, *listed, *resolve(settings.sandbox_read)],
        writable=resolve(settings.sandbox_write),
    )


def _abbreviate_home(path: str) -> str:
    return re.sub(rf"^{re.escape(os.path.expanduser('~'))}(?=/|$)", "~", path)


def _folder_to_allow(path: str) -> str:
    """Return the folder that a program wrote in, unless that would open the whole home."""
    path = os.path.normpath(path)
    while not os.path.isdir(path) and os.path.dirname(path) != os.path.expanduser("~"):
        path = os.path.dirname(path)
    return path


def _find_paths(output: str) -> list[str]:
    text = re.sub(r"\$HOME\b|\$\{HOME\}", "~", output)
    return [os.path.expanduser(path) for path in re.findall(_PATH_IN_OUTPUT, text)]


def _refused_writes(output: str) -> list[str]:
    return _find_paths(
        "\n".join(line for line in output.splitlines() if re.search(_READ_ONLY_ERROR, line))
    )


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(
        os.path.join(os.path.realpath(folder), "")
    )


def find_protected_write(output: str, root: str) -> str | None:
    """Return a path in the user's checkout or packages that a program failed to write to."""
    protected = (
        path
        for path in _refused_writes(output)
        if _is_within(path, root) or re.search(_PACKAGES, path)
    )
    return next(map(_abbreviate_home, protected), None)


def suggest_setting(output: str, hidden: list[str]) -> str:
    """Suggest a setting for a program that printed this, and failed only in the sandbox."""
    suggestions = {
        "sandbox_write": [_folder_to_allow(path) for path in _refused_writes(output)[-1:]],
        "sandbox_read": [h for h in hidden if any(_is_within(p, h) for p in _find_paths(output))],
    }
    for name, paths in suggestions.items():
        if paths:
            return f'Add {name} = ["{_abbreviate_home(paths[0])}"] under [run] in {CONFIG_PATH}.'
    return (
        f"Under [run] in {CONFIG_PATH}, list what it writes in `sandbox_write`, "
        'and the credentials or sockets that it needs in `sandbox_read`, or set sandbox = "off".'
    )
