"""Calling GitHub through its `gh` program, with the login that gh already has."""

import os
import re
import subprocess
import tempfile
from typing import IO, Generic, TypeVar

import msgspec

from treadle.errors import Unavailable
from treadle.git.hosting import Address
from treadle.git.layout import LOCATION_VARIABLES
from treadle.privacy.credentials import mask
from treadle.text import inert

TIMEOUT = 60.0
TOKEN_HINT = (
    "Give gh's token write access to the repository's Contents and Pull requests, and read access "
    "to its Actions and Commit statuses; or log in with `gh auth login`."
)
_NETWORK_HINT = "Check the network and `gh auth status`, then try again."
_MAX_REASON = 400
_NEEDS_LOGIN = 4
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_NOISY = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_PAGER", "PAGER")
_WITHHELD = (*_NOISY, "GH_REPO", *LOCATION_VARIABLES)
_T = TypeVar("_T")

# gh exits with 1 for nearly everything, so only its words tell these apart. The first match wins.
_ACCESS_HINTS = {
    r"rate limit": "Wait until GitHub's rate limit resets: `gh api rate_limit` says when.",
    r"HTTP 401|gh auth login": "Run `gh auth login`, then try again.",
    r"SAML": "Authorise gh's token for the organisation's single sign-on, then try again.",
    r"Resource not accessible|required scopes": TOKEN_HINT,
    r"Could not resolve to a Repository": "Check `origin`, and that the account and token in "
    "`gh auth status` can see that repository.",
}


def unavailable(cause: str, hint: str) -> Unavailable:
    return Unavailable("forge_unavailable", f"GitHub cannot be used: {cause}.", hint, cause=cause)


class Failed(Unavailable):
    """gh ran and reported a failure. `reason` is in its words, or GitHub's.

    `is_about_access` means that the login, its permissions or its rate limit is the cause.
    """

    def __init__(self, command: str, done: "subprocess.CompletedProcess[bytes]") -> None:
        said = done.stderr.decode(errors="replace")
        # Below the reason come gh's usage, or its advice to get round protection with --admin.
        said = re.split(r"\n(?:To have|To use|Run the|Usage:)", said)[0]
        lines = [re.sub(r"^(X|gh:) ", "", line) for line in said.splitlines() if line[:2] != "! "]
        words = inert(mask(" ".join(" ".join(dict.fromkeys(lines)).split())))
        self.reason = words[:_MAX_REASON].rstrip(".") or f"it exited with {done.returncode}"
        self.output = done.stdout or b""
        signs = "HTTP 401" if done.returncode == _NEEDS_LOGIN else said
        hints = [hint for sign, hint in _ACCESS_HINTS.items() if re.search(sign, signs, re.I)]
        self.is_about_access = bool(hints)
        if hints:
            hint = hints[0]
        elif "unknown flag" in said:
            hint = "Upgrade gh (https://cli.github.com), then try again."
        elif re.search(r"GraphQL:|HTTP 4\d\d", said) or b'"errors"' in self.output:
            hint = "Correct what GitHub objects to, then try again."
        else:
            hint = _NETWORK_HINT
        cause = f"`gh {command}` failed: {self.reason}"
        super().__init__("forge_unavailable", f"{cause}.", hint, cause=cause)

    def errors(self) -> "list[Error]":
        """The errors in GitHub's GraphQL response, if there was one."""
        try:
            return msgspec.json.decode(self.output, type=_Errors).errors
        except (msgspec.DecodeError, UnicodeDecodeError):
            return []


class Error(msgspec.Struct):
    type: str | None = None
    path: list[str | int] = []


class _Errors(msgspec.Struct):
    errors: list[Error] = []


class _Response(msgspec.Struct, Generic[_T]):
    data: _T


class PageInfo(msgspec.Struct, rename="camel"):
    has_next_page: bool = False
    end_cursor: str | None = None


class Connection(msgspec.Struct, Generic[_T], rename="camel"):
    """One page of a GraphQL list. A node that the token may not read is None."""

    nodes: list[_T | None]
    page_info: PageInfo = msgspec.field(default_factory=PageInfo)

    def readable(self) -> list[_T]:
        return [node for node in self.nodes if node is not None]


class InRepository(msgspec.Struct, Generic[_T]):
    repository: _T


def _decode(output: bytes, shape: type[_T]) -> _T:
    try:
        return msgspec.json.decode(output, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise unavailable(
            f"gh's answer is not what its manual promises ({inert(str(error))[:_MAX_REASON]})",
            "Check that `gh` on the PATH is GitHub's CLI, and upgrade it.",
        ) from None


def _data(output: bytes, shape: type[_T]) -> _T:
    return _decode(output, _Response[shape]).data  # type: ignore[valid-type]


class Client:
    """Runs gh on one repository. Left to itself, gh would prefer a remote called `upstream`."""

    def __init__(self, root: str, address: Address) -> None:
        self._root, self._address = root, address

    def pr(self, command: str, *arguments: str, body: str = "") -> bytes:
        """The output of `gh pr COMMAND`, which gets `body` as its input."""
        repo = "/".join(self._address)
        return self._run(f"pr {command}", [*arguments, "--repo", repo], body.encode())

    def graphql(self, document: str, shape: type[_T], **variables: object) -> _T:
        """Run a query or a mutation. `$owner` and `$name` are the repository's."""
        return _data(self._post(document, variables), shape)

    def graphql_in_part(
        self, document: str, shape: type[_T], optional: str, **variables: object
    ) -> tuple[_T, bool]:
        """As `graphql`, but the token may be denied fields at or below the one called `optional`.

        Those are None in the data. Also returns whether the data is complete.
        """
        try:
            return self.graphql(document, shape, **variables), True
        except Failed as failure:
            errors = failure.errors()
            if not errors or any(e.type != "FORBIDDEN" or optional not in e.path for e in errors):
                raise
            return _data(failure.output, shape), False

    def get(self, path: str, shape: type[_T]) -> _T:
        """Get a REST resource below the repository."""
        return _decode(self._run("api", self._rest(path)), shape)

    def tail(self, path: str, size: int) -> bytes:
        """The last bytes of a REST resource that is text, and may be too large for memory."""
        with tempfile.TemporaryFile() as file:
            try:
                self._run("api", [*self._rest(path), "--allow-escape-sequences"], stdout=file)
            except Failed as failure:
                if "unknown flag" not in failure.reason:  # an older gh allows them unasked
                    raise
                self._run("api", self._rest(path), stdout=file)
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read()

    def _rest(self, path: str) -> list[str]:
        host, owner, name = self._address
        return [f"repos/{owner}/{name}/{path}", "--hostname", host]

    def _post(self, document: str, variables: dict[str, object]) -> bytes:
        host, owner, name = self._address
        if "$owner" in document:
            variables = variables | {"owner": owner, "name": name}
        request = msgspec.json.encode({"query": document, "variables": variables})
        return self._run("api", ["graphql", "--hostname", host, "--input", "-"], request)

    def _run(
        self,
        command: str,
        arguments: list[str],
        stdin: bytes = b"",
        stdout: int | IO[bytes] = subprocess.PIPE,
    ) -> bytes:
        environment = {k: v for k, v in os.environ.items() if k not in _WITHHELD}
        try:
            done = subprocess.run(
                ["gh", *command.split(), *arguments],
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                cwd=self._root,
                env=environment | _QUIET,
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            cause = f"`gh {command}` gave no answer in {TIMEOUT:g} s"
            raise unavailable(cause, _NETWORK_HINT) from None
        except OSError as error:
            raise unavailable(
                f"gh could not be started ({error.strerror or error})",
                "Install GitHub's CLI (https://cli.github.com) and run `gh auth login`.",
            ) from None
        if done.returncode:
            raise Failed(command, done)
        return done.stdout or b""
