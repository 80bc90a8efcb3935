"""Call GitHub through its `gh` program, with gh's existing login."""

import os
import re
import subprocess
import tempfile
from typing import IO, Generic, TypeVar

import msgspec

from treadle.errors import Unavailable
from treadle.git.forge.origin_address import RepositoryAddress
from treadle.git.layout import LOCATION_VARIABLES
from treadle.privacy.credentials import mask
from treadle.util.text import escape_controls

TIMEOUT = 60.0
_TOKEN_HINT = (
    "Give gh's token write access to the repository's Contents and Pull requests, and read access "
    "to its Actions and Commit statuses; or log in with `gh auth login`."
)
_NETWORK_HINT = "Check the network and `gh auth status`, then try again."
_MAX_REASON_LENGTH = 400
_EXIT_NEEDS_LOGIN = 4
_QUIET_VARIABLES = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_NOISY_VARIABLES = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_PAGER", "PAGER")
_REMOVED_VARIABLES = (*_NOISY_VARIABLES, "GH_REPO", *LOCATION_VARIABLES)
_T = TypeVar("_T")

# gh exits with 1 for nearly everything, so only its message tells these apart.
# The first match wins.
_ACCESS_HINTS = {
    r"rate limit": "Wait until GitHub's rate limit resets: `gh api rate_limit` says when.",
    r"HTTP 401|gh auth login": "Run `gh auth login`, then try again.",
    r"SAML": "Authorise gh's token for the organisation's single sign-on, then try again.",
    r"Resource not accessible|required scopes": _TOKEN_HINT,
    r"Could not resolve to a Repository": "Check `origin`, and that the account and token in "
    "`gh auth status` can see that repository.",
}


def forge_unavailable_error(cause: str, hint: str) -> Unavailable:
    return Unavailable("forge_unavailable", f"GitHub cannot be used: {cause}.", hint, cause=cause)


class GhError(Unavailable):
    """A failure that gh reported. `reason` is its message, or GitHub's.

    `is_access_error` means that the login, its permissions or its rate limit is the cause.
    `lacks_permission` means that it is the token's permissions in particular.
    """

    def __init__(self, command: str, result: "subprocess.CompletedProcess[bytes]") -> None:
        stderr = result.stderr.decode(errors="replace")
        # Drop gh's usage text, and its advice to bypass protection with --admin.
        stderr = re.split(r"\n(?:To have|To use|Run the|Usage:)", stderr)[0]
        lines = [re.sub(r"^(X|gh:) ", "", line) for line in stderr.splitlines() if line[:2] != "! "]
        reason = escape_controls(mask(" ".join(" ".join(dict.fromkeys(lines)).split())))
        self.reason = (
            reason[:_MAX_REASON_LENGTH].rstrip(".") or f"it exited with {result.returncode}"
        )
        self.output = result.stdout or b""
        symptoms = "HTTP 401" if result.returncode == _EXIT_NEEDS_LOGIN else stderr
        hints = [
            hint for pattern, hint in _ACCESS_HINTS.items() if re.search(pattern, symptoms, re.I)
        ]
        self.is_access_error = bool(hints)
        self.lacks_permission = hints[:1] == [_TOKEN_HINT]
        if hints:
            hint = hints[0]
        elif "unknown flag" in stderr:
            hint = "Upgrade gh (https://cli.github.com), then try again."
        elif re.search(r"GraphQL:|HTTP 4\d\d", stderr) or b'"errors"' in self.output:
            hint = "Correct what GitHub objects to, then try again."
        else:
            hint = _NETWORK_HINT
        cause = f"`gh {command}` failed: {self.reason}"
        super().__init__("forge_unavailable", f"{cause}.", hint, cause=cause)

    def graphql_errors(self) -> "list[GraphQLError]":
        """Return the errors in GitHub's GraphQL response, if there was one."""
        try:
            return msgspec.json.decode(self.output, type=_ErrorResponse).errors
        except (msgspec.DecodeError, UnicodeDecodeError):
            return []


class GraphQLError(msgspec.Struct):
    """One entry of a GraphQL response's `errors`."""

    type: str | None = None
    path: list[str | int] = []


class _ErrorResponse(msgspec.Struct):
    """The `errors` of a GraphQL response."""

    errors: list[GraphQLError] = []


class _Response(msgspec.Struct, Generic[_T]):
    """The `data` of a GraphQL response."""

    data: _T


class PageInfo(msgspec.Struct, rename="camel"):
    """The pagination state of a GraphQL list."""

    has_next_page: bool = False
    end_cursor: str | None = None


class Connection(msgspec.Struct, Generic[_T], rename="camel"):
    """One page of a GraphQL list. A node that the token may not read is None."""

    nodes: list[_T | None]
    page_info: PageInfo = msgspec.field(default_factory=PageInfo)

    def readable_nodes(self) -> list[_T]:
        return [node for node in self.nodes if node is not None]


class RepositoryResponse(msgspec.Struct, Generic[_T]):
    """The data of a query whose top-level field is `repository`."""

    repository: _T


def _decode(output: bytes, response_type: type[_T]) -> _T:
    try:
        return msgspec.json.decode(output, type=response_type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise forge_unavailable_error(
            "gh's output is not in the documented format "
            f"({escape_controls(str(error))[:_MAX_REASON_LENGTH]})",
            "Check that `gh` on the PATH is GitHub's CLI, and upgrade it.",
        ) from None


def _decode_data(output: bytes, response_type: type[_T]) -> _T:
    return _decode(output, _Response[response_type]).data  # type: ignore[valid-type]


class GhClient:
    """A client that runs gh for one repository.

    The repository is always named, since gh would prefer a remote called `upstream`.
    """

    def __init__(self, root: str, address: RepositoryAddress) -> None:
        self._root, self._address = root, address

    def pr(self, command: str, *arguments: str, body: str = "") -> bytes:
        """Run `gh pr COMMAND` with `body` as its input, and return its output."""
        repo = "/".join(self._address)
        return self._run(f"pr {command}", [*arguments, "--repo", repo], body.encode())

    def graphql(self, document: str, response_type: type[_T], **variables: object) -> _T:
        """Run a query or a mutation. `$owner` and `$name` are the repository's."""
        return _decode_data(self._post(document, variables), response_type)

    def graphql_partial(
        self, document: str, response_type: type[_T], optional: str, **variables: object
    ) -> tuple[_T, bool]:
        """Run `graphql`, but tolerate denied fields at or below the one called `optional`.

        Those are None in the data. Also returns whether the data is complete.
        """
        try:
            return self.graphql(document, response_type, **variables), True
        except GhError as failure:
            errors = failure.graphql_errors()
            if not errors or any(e.type != "FORBIDDEN" or optional not in e.path for e in errors):
                raise
            return _decode_data(failure.output, response_type), False

    def get(self, path: str, response_type: type[_T]) -> _T:
        """Get a REST resource below the repository."""
        return _decode(self._run("api", self._rest_arguments(path)), response_type)

    def tail(self, path: str, size: int) -> bytes:
        """Return the last bytes of a text REST resource, which may be too large for memory."""
        with tempfile.TemporaryFile() as file:
            try:
                self._run(
                    "api", [*self._rest_arguments(path), "--allow-escape-sequences"], stdout=file
                )
            except GhError as failure:
                if "unknown flag" not in failure.reason:  # an older gh allows them by default
                    raise
                self._run("api", self._rest_arguments(path), stdout=file)
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read()

    def _rest_arguments(self, path: str) -> list[str]:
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
        environment = {k: v for k, v in os.environ.items() if k not in _REMOVED_VARIABLES}
        try:
            result = subprocess.run(
                ["gh", *command.split(), *arguments],
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                cwd=self._root,
                env=environment | _QUIET_VARIABLES,
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            cause = f"`gh {command}` gave no answer in {TIMEOUT:g} s"
            raise forge_unavailable_error(cause, _NETWORK_HINT) from None
        except OSError as error:
            raise forge_unavailable_error(
                f"gh could not be started ({error.strerror or error})",
                "Install GitHub's CLI (https://cli.github.com) and run `gh auth login`.",
            ) from None
        if result.returncode:
            raise GhError(command, result)
        return result.stdout or b""
