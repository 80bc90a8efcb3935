"""Which hub a folder's project is on, if any. Hooks ask this at every event, so it is cheap.

A clone's git directory names its hub, so that the tie moves with the clone, and holds even where
the token is missing. Tokens are in Treadle's home.
"""

from __future__ import annotations

import json
import os

from treadle import files
from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout
from treadle.home import RUN_TOKEN, Home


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
    """Tokens, by `PROJECT URL`."""
    return os.path.join(home.folder, "logins.json")


def of_clone(checkout: Checkout | None) -> tuple[str, str] | None:
    """The hub's URL and the project, as `hub login` left them."""
    marked = _read(_marker(checkout)) if checkout else {}
    return (marked.get("url", ""), marked.get("project", "")) if marked else None


def is_of(bound: Binding, checkout: Checkout, own: Checkout | None) -> bool:
    """Whether it is a worktree of the caller's own clone, or of another that is bound alike."""
    is_own = own is not None and own.common == checkout.common
    return is_own or of_clone(checkout) == (bound.url, bound.project)


def with_token(home: Home, url: str, project: str | None) -> Binding:
    token = os.environ.get("TREADLE_TOKEN") or _read(_logins(home)).get(f"{project} {url}")
    if not token:
        raise Refused(
            "not_logged_in",
            f"This project is on the hub at {url}, and there is no token for it here.",
            f"Run `treadle hub login {url}`, or set TREADLE_TOKEN.",
        )
    return Binding(url, token.strip(), project)


def find(home: Home, checkout: Checkout | None, named: str | None) -> Binding | None:
    """A run's programs have none: they go where their worker does."""
    if RUN_TOKEN in os.environ:
        return None
    marked = of_clone(checkout)
    if url := os.environ.get("TREADLE_URL", "").strip().rstrip("/"):
        return with_token(home, url, named or (marked[1] if marked else None))
    if marked and named in (None, marked[1]):
        return with_token(home, *marked)
    for login in _read(_logins(home)) if named else ():
        project, _, url = login.partition(" ")
        if project == named:
            bound = with_token(home, url, named)
            bound.covers_folder = False
            return bound
    return None


def _keep(home: Home, project: str, url: str, token: str | None) -> None:
    logins = _read(_logins(home))
    logins.pop(f"{project} {url}", None)
    logins = {f"{project} {url}": token, **logins} if token else logins
    home.create()
    files.replace(_logins(home), json.dumps(logins, indent=1).encode(), 0o600)


def bind(home: Home, checkout: Checkout, url: str, token: str, project: str) -> None:
    _keep(home, project, url, token)
    files.replace(_marker(checkout), json.dumps({"url": url, "project": project}).encode())


def unbind(home: Home, checkout: Checkout) -> tuple[str, str] | None:
    """Returns what it was bound to."""
    if marked := of_clone(checkout):
        os.remove(_marker(checkout))
        _keep(home, marked[1], marked[0], None)
    return marked


def machine(home: Home) -> str:
    """Tells this home from its user's others. Made on first use."""
    path = os.path.join(home.folder, "machine")
    if not os.path.exists(path):
        home.create()
        files.create(path, os.urandom(4).hex().encode())
    with open(path, encoding="ascii", errors="replace") as file:
        return file.read().strip()
