"""The hub that a folder's project is on, if any, and the token for it.

Hooks look this up at every event, so it is cheap. A clone's git directory names its hub, so that
the binding moves with the clone, and holds even where the token is missing. Tokens are in Treadle's
home.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout
from treadle.home import RUN_TOKEN_VARIABLE, Home
from treadle.platform import system
from treadle.util import files

_LOCK_TIMEOUT = 10


class HubBinding:
    """A hub's URL, the token for it, and the project there."""

    def __init__(self, url: str, token: str, project: str | None) -> None:
        self.url, self.token = url, token
        self.project = project
        """None lets the hub choose, by the token and the repository."""
        self.covers_folder = True
        """False if the project was named explicitly, from a folder that is no part of it."""


def _marker_path(checkout: Checkout) -> str:
    return os.path.join(checkout.common_dir, "treadle-hub.json")


def _read(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            return {name: str(value) for name, value in json.loads(file.read()).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, AttributeError):
        hint = "Remove it, and run `treadle hub login URL` again."
        raise BadInput("invalid_login", f"{path} is damaged.", hint) from None


def _logins_path(home: Home) -> str:
    """Return the path of the file of tokens.

    It holds them latest first, by `PROJECT URL CLONE`. CLONE is a name in the clone's marker.
    """
    return os.path.join(home.folder, "logins.json")


def logged_in_projects(home: Home) -> list[str]:
    """Return the projects that this home has a token for."""
    return [login.partition(" ")[0] for login in _read(_logins_path(home))]


def read_marker(checkout: Checkout | None) -> tuple[str, str] | None:
    """Return the clone's hub URL and project, as `hub login` saved them."""
    marker = _read(_marker_path(checkout)) if checkout else {}
    return (marker.get("url", ""), marker.get("project", "")) if marker else None


def covers_checkout(hub_binding: HubBinding, checkout: Checkout, own: Checkout | None) -> bool:
    """Return whether a checkout is of the caller's clone, or of one with the same binding."""
    is_own = own is not None and own.common_dir == checkout.common_dir
    return is_own or read_marker(checkout) == (hub_binding.url, hub_binding.project)


def _login_key(checkout: Checkout) -> str:
    marker = _read(_marker_path(checkout))
    return " ".join(marker.get(name, "") for name in ("project", "url", "clone"))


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


def with_token(home: Home, url: str, project: str | None, checkout: Checkout | None) -> HubBinding:
    """Return a binding with a token for this hub and project.

    The token is TREADLE_TOKEN, or the clone's own if it is bound there, or else the latest saved.
    """
    token = os.environ.get("TREADLE_TOKEN")
    is_bound = checkout and read_marker(checkout) == (url, project)
    if token and not is_bound:  # a login's address was checked when it was made
        require_encrypted(url)
    if not token:
        key_prefix = _login_key(checkout) if checkout and is_bound else f"{project} {url} "
        logins = _read(_logins_path(home))
        token = next((logins[login] for login in logins if login.startswith(key_prefix)), None)
    if not token:
        raise Refused(
            "not_logged_in",
            f"This project is on the hub at {url}, and there is no token for it here.",
            f"Run `treadle hub login {url}`, or set TREADLE_TOKEN.",
        )
    return HubBinding(url, token.strip(), project)


def find(home: Home, checkout: Checkout | None, named: str | None) -> HubBinding | None:
    """Return the binding for a checkout or a named project, or None for the local store.

    A run's programs are bound to their broker, and never to a hub.
    """
    if home.broker:
        return HubBinding(*home.broker, named)
    if RUN_TOKEN_VARIABLE in os.environ:
        return None
    marker = read_marker(checkout)
    if url := os.environ.get("TREADLE_URL", "").strip().rstrip("/"):
        return with_token(home, url, named or (marker[1] if marker else None), checkout)
    if marker and named in (None, marker[1]):
        return with_token(home, *marker, checkout)
    for login in _read(_logins_path(home)) if named else ():
        project, _, url = login.rpartition(" ")[0].partition(" ")
        if project == named:
            hub_binding = with_token(home, url, named, None)
            hub_binding.covers_folder = False
            return hub_binding
    return None


def for_other_project(home: Home, checkout: Checkout | None, named: str) -> HubBinding | None:
    """Return a binding to another project on the clone's hub, with the clone's token."""
    hub_binding = find(home, checkout, None)
    if hub_binding:
        hub_binding.project, hub_binding.covers_folder = named, False
    return hub_binding


def _save_logins(home: Home, new: dict[str, str], instead_of: str) -> None:
    home.create()
    with system.locked(f"{_logins_path(home)}.lock", _LOCK_TIMEOUT):
        others = {login: t for login, t in _read(_logins_path(home)).items() if login != instead_of}
        files.write_atomically(
            _logins_path(home), json.dumps(new | others, indent=1).encode(), 0o600
        )


def bind(home: Home, checkout: Checkout, url: str, token: str, project: str) -> None:
    """Bind a clone to a project on a hub, and save the token in the home."""
    clone = _read(_marker_path(checkout)).get("clone") or os.urandom(4).hex()
    marker = {"project": project, "url": url, "clone": clone}
    _save_logins(home, {" ".join(marker.values()): token}, _login_key(checkout))
    files.write_atomically(_marker_path(checkout), json.dumps(marker).encode())


def unbind(home: Home, checkout: Checkout) -> tuple[str, str] | None:
    """Remove a clone's binding and its token. Return the URL and project that it had."""
    if marker := read_marker(checkout):
        _save_logins(home, {}, _login_key(checkout))
        os.remove(_marker_path(checkout))
    return marker


def machine_id(home: Home) -> str:
    """Return the id that distinguishes this home from its user's others, creating it if needed."""
    path = os.path.join(home.folder, "machine")
    if not os.path.exists(path):
        home.create()
        files.create_atomically(path, os.urandom(4).hex().encode())
    with open(path, encoding="ascii", errors="replace") as file:
        return file.read().strip()
