"""The sandbox that a run's programs get: which one, what it allows, and how that is told."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TypedDict

from treadle.errors import Refused
from treadle.git import layout
from treadle.git.program import fields
from treadle.git.repository import Repository
from treadle.home import Home
from treadle.runs import script_search
from treadle.runs.settings import PATH, Bench
from treadle.sandbox import detection, personal, policy
from treadle.sandbox.detection import NoSandbox, Sandbox
from treadle.sandbox.policy import Policy

_OFF = NoSandbox('`sandbox` is "off"', f"Remove that setting from [run] in {PATH}.")
_LOGIN_IN_CONFIG = rb"(?i)https?://[^/\s]*@|extraheader|token\s*="
_ENV_FILE = r"(^|/)(\.env(\.[^/]+|rc)?|[^/]+\.env|\.dev\.vars)$"
_PATH = r"""(?<![\w.])~?/[^\s'"`:,;()‘’]+"""
_PACKAGES = r"/(site-packages|node_modules)(/|$)"
_READ_ONLY = r"(?i)read-only file system|EROFS|operation not permitted"


class Status(TypedDict):
    mode: str
    name: str | None
    summary: str
    hint: str | None


def choose(bench: Bench) -> Sandbox | NoSandbox:
    return _OFF if bench.sandbox == "off" else detection.find()


def require(bench: Bench) -> Sandbox | None:
    """The sandbox to use. Refuses where the settings require one and there is none."""
    found = choose(bench)
    if isinstance(found, Sandbox):
        return found
    if bench.sandbox == "required":
        message = f"The settings require a sandbox, and {found.cause}."
        raise Refused("sandbox_unavailable", message, found.hint)
    return None


def status(bench: Bench) -> Status:
    """What is in force on this machine, and how to get a sandbox where there is none."""
    found = choose(bench)
    if isinstance(found, NoSandbox):
        effect = "no run can start" if bench.sandbox == "required" else "programs run as you"
        summary = f"none, since {found.cause}: {effect}"
        return {"mode": bench.sandbox, "name": None, "summary": summary, "hint": found.hint}
    writable = ", ".join(["its checkout", *bench.sandbox_write, "a temporary folder and caches"])
    but = f" (except {', '.join(bench.sandbox_read)})" if bench.sandbox_read else ""
    summary = f"{found.name}: a program writes only to {writable}, and reads no credentials{but}"
    return {"mode": bench.sandbox, "name": found.name, "summary": summary, "hint": None}


def _holds_a_login(config: str) -> bool:
    with suppress(OSError), open(config, "rb") as file:
        return bool(re.search(_LOGIN_IN_CONFIG, file.read()))
    return False


def _configs_with_logins(common: str) -> list[str]:
    """Of git's: the user's, the clone's and its submodules'."""
    own = [os.path.expanduser(path) for path in ("~/.gitconfig", "~/.config/git/config")]
    git_dirs = [common, *layout.module_git_dirs(common).values()]
    return [*filter(_holds_a_login, [*own, *(os.path.join(each, "config") for each in git_dirs)])]


def _env_files(root: str, bench: Bench) -> list[str]:
    """The untracked ones in the user's checkout, unless a command or its script names them."""
    repository, named = Repository(root), f"{os.path.basename(root)}/"
    untracked = fields(repository.output("ls-files", "-z", "--others", "--directory"))
    if not (found := [path for path in untracked if re.search(_ENV_FILE, path)]):
        return []
    scripts = script_search.run_by(bench.commands(), root, repository.tracked())
    commands = " ".join([*bench.commands(), *scripts.values()])
    paths = (os.path.join(root, path) for path in found if named + path not in commands)
    return [*filter(os.path.isfile, paths)]


def _create_folder(path: str) -> None:
    """Only what exists can be made writable. A name with an extension is taken for a file's."""
    if not (os.path.splitext(path)[1] or path.startswith("/dev/") or "$" in path):
        with suppress(OSError):
            os.makedirs(path, exist_ok=True)


def named_credentials(variables: Mapping[str, str]) -> list[str]:
    """Those that these variables lead to, as SSH_AUTH_SOCK does. To list one is to allow it."""
    return [path for path in policy.credentials(os.environ) if path in variables.values()]


def base_policy(home: Home, root: str, bench: Bench, passed_on: Mapping[str, str]) -> Policy:
    """For all of a run's programs. `root` is the user's checkout, and `env` lists `passed_on`."""
    checkout = Repository(root).locate()

    def named(paths: tuple[str, ...]) -> list[str]:
        return [os.path.join(root, os.path.expanduser(os.path.expandvars(p))) for p in paths]

    for path in named(bench.sandbox_write):
        _create_folder(path)
    listed = named_credentials(passed_on)
    allowed = named(bench.sandbox_read + bench.sandbox_write)
    in_clone = _env_files(root, bench) if checkout.git_dir != root else []  # not if it is bare
    private = filter(os.path.exists, [*personal.secrets(os.environ), *in_clone])
    return Policy(
        hidden=[
            *(p for p in private if not any(_is_within(p, folder) for folder in allowed)),
            home.folder,
            *policy.credentials(os.environ),
            *_configs_with_logins(checkout.common),
        ],
        readable=[root, checkout.common, sys.prefix, *listed, *named(bench.sandbox_read)],
        writable=named(bench.sandbox_write),
    )


def _as_typed(path: str) -> str:
    return re.sub(rf"^{re.escape(os.path.expanduser('~'))}(?=/|$)", "~", path)


def _to_allow(path: str) -> str:
    """The folder that a program wrote in, unless that would open the whole home."""
    path = os.path.normpath(path)
    while not os.path.isdir(path) and os.path.dirname(path) != os.path.expanduser("~"):
        path = os.path.dirname(path)
    return path


def _paths(output: str) -> list[str]:
    text = re.sub(r"\$HOME\b|\$\{HOME\}", "~", output)
    return [os.path.expanduser(path) for path in re.findall(_PATH, text)]


def _refused_writes(output: str) -> list[str]:
    return _paths("\n".join(line for line in output.splitlines() if re.search(_READ_ONLY, line)))


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(
        os.path.join(os.path.realpath(folder), "")
    )


def users_own(output: str, root: str) -> str | None:
    """A path in the user's checkout or installed packages that a program failed to write to."""
    found = (
        path
        for path in _refused_writes(output)
        if _is_within(path, root) or re.search(_PACKAGES, path)
    )
    return next(map(_as_typed, found), None)


def advice(output: str, hidden: list[str]) -> str:
    """The setting that would help a program that printed this, and failed only in the sandbox."""
    wanted = {
        "sandbox_write": [_to_allow(path) for path in _refused_writes(output)[-1:]],
        "sandbox_read": [h for h in hidden if any(_is_within(p, h) for p in _paths(output))],
    }
    for name, found in wanted.items():
        if found:
            return f'Add {name} = ["{_as_typed(found[0])}"] under [run] in {PATH}.'
    return (
        f"Under [run] in {PATH}, list what it writes in `sandbox_write`, and the credentials or "
        'sockets that it needs in `sandbox_read`, or set sandbox = "off".'
    )
