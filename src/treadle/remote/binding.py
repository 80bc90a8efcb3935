"""Which hub a folder's project is on, if any. Hooks ask this at every event, so it is cheap.

A clone's git directory names its hub, so that the tie moves with the clone, and holds even where
the token is missing. Tokens are in Treadle's home.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

from treadle import files, system
from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout
from treadle.home import RUN_TOKEN, Home

_PATIENCE = 10


class Binding:
    def __init__(self, url: str, token: str, project: str | None) -> None:
        self.url, self.token = url, token
        self.project = project
        """None leaves it to the hub, which goes by the token and the repository."""
        self.covers_folder = True
        """False if the project was named outright, from a folder that is no part of it."""


def _marker(checkout: Checkout) -> str:
    return os.path.join(checkout.common, "treadle-hub.json")


def _read(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            return {name: str(value) for name, value in json.loads(file.read()).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, AttributeError):
        hint = "Remove it, and run `treadle hub login URL` again."
        raise BadInput("invalid_login", f"{path} is damaged.", hint) from None


def _logins(home: Home) -> str:
    """Tokens, latest first, by `PROJECT URL CLONE`. The last is a name in the clone's marker."""
    return os.path.join(home.folder, "logins.json")


def projects(home: Home) -> list[str]:
    """Those that this home has a token for."""
    return [login.partition(" ")[0] for login in _read(_logins(home))]


def of_clone(checkout: Checkout | None) -> tuple[str, str] | None:
    """The hub's URL and the project, as `hub login` left them."""
    marked = _read(_marker(checkout)) if checkout else {}
    return (marked.get("url", ""), marked.get("project", "")) if marked else None


def is_of(bound: Binding, checkout: Checkout, own: Checkout | None) -> bool:
    """Whether it is a worktree of the caller's own clone, or of another that is bound alike."""
    is_own = own is not None and own.common == checkout.common
    return is_own or of_clone(checkout) == (bound.url, bound.project)


def _login_of(checkout: Checkout) -> str:
    marked = _read(_marker(checkout))
    return " ".join(marked.get(name, "") for name in ("project", "url", "clone"))


def require_encrypted(url: str) -> None:
    """Refuse to send a token over the network in the clear, unless the user has allowed that."""
    if not url.lower().startswith("http:") or os.environ.get("TREADLE_ALLOW_HTTP") == "1":
        return
    from ipaddress import ip_address
    from urllib.parse import urlsplit

    host = None
    with suppress(ValueError):
        host = urlsplit(url).hostname
        if host == "localhost" or ip_address(host or "").is_loopback:
            return
    if host:  # an address without one is refused as invalid
        raise BadInput(
            "insecure_url",
            f"Over plain http, anyone on the way to {host} could read the token. It was not sent.",
            "Use the hub's https address. On a network that you trust, such as a VPN, "
            "set TREADLE_ALLOW_HTTP=1.",
        )


def with_token(home: Home, url: str, project: str | None, checkout: Checkout | None) -> Binding:
    """The clone's own token if it is tied to this hub and project, or else the latest for them."""
    token = os.environ.get("TREADLE_TOKEN")
    is_tied = checkout and of_clone(checkout) == (url, project)
    if token and not is_tied:  # a login's address was checked when it was made
        require_encrypted(url)
    if not token:
        wanted = _login_of(checkout) if checkout and is_tied else f"{project} {url} "
        logins = _read(_logins(home))
        token = next((logins[login] for login in logins if login.startswith(wanted)), None)
    if not token:
        raise Refused(
            "not_logged_in",
            f"This project is on the hub at {url}, and there is no token for it here.",
            f"Run `treadle hub login {url}`, or set TREADLE_TOKEN.",
        )
    return Binding(url, token.strip(), project)


def find(home: Home, checkout: Checkout | None, named: str | None) -> Binding | None:
    """A run's programs have their broker, and for any other store no hub."""
    if home.broker:
        return Binding(*home.broker, named)
    if RUN_TOKEN in os.environ:
        return None
    marked = of_clone(checkout)
    if url := os.environ.get("TREADLE_URL", "").strip().rstrip("/"):
        return with_token(home, url, named or (marked[1] if marked else None), checkout)
    if marked and named in (None, marked[1]):
        return with_token(home, *marked, checkout)
    for login in _read(_logins(home)) if named else ():
        project, _, url = login.rpartition(" ")[0].partition(" ")
        if project == named:
            bound = with_token(home, url, named, None)
            bound.covers_folder = False
            return bound
    return None


def beside(home: Home, checkout: Checkout | None, named: str) -> Binding | None:
    """To another project on the clone's hub, with the clone's token."""
    bound = find(home, checkout, None)
    if bound:
        bound.project, bound.covers_folder = named, False
    return bound


def _keep(home: Home, new: dict[str, str], instead_of: str) -> None:
    home.create()
    with system.locked(f"{_logins(home)}.lock", _PATIENCE):
        others = {login: t for login, t in _read(_logins(home)).items() if login != instead_of}
        files.replace(_logins(home), json.dumps(new | others, indent=1).encode(), 0o600)


def bind(home: Home, checkout: Checkout, url: str, token: str, project: str) -> None:
    clone = _read(_marker(checkout)).get("clone") or os.urandom(4).hex()
    marked = {"project": project, "url": url, "clone": clone}
    _keep(home, {" ".join(marked.values()): token}, _login_of(checkout))
    files.replace(_marker(checkout), json.dumps(marked).encode())


def unbind(home: Home, checkout: Checkout) -> tuple[str, str] | None:
    """Returns what it was bound to."""
    if marked := of_clone(checkout):
        _keep(home, {}, _login_of(checkout))
        os.remove(_marker(checkout))
    return marked


def machine(home: Home) -> str:
    """Tells this home from its user's others. Made on first use."""
    path = os.path.join(home.folder, "machine")
    if not os.path.exists(path):
        home.create()
        files.create(path, os.urandom(4).hex().encode())
    with open(path, encoding="ascii", errors="replace") as file:
        return file.read().strip()
