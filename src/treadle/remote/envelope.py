"""The description of a client's machine in a forwarded request, as the hub checks it.

`HubClient` writes it. A token's holder can send anything here, so none of it decides what the
caller may do.
"""

import json
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, convert

from treadle.errors import BadInput

T = TypeVar("T")

_STORABLE = r"(?=[^\x00\ud800-\udfff]*\Z)"
Text = Annotated[str, Meta(pattern=f"^{_STORABLE}")]
ShortText = Annotated[str, Meta(max_length=500, pattern=f"^{_STORABLE}")]
Path = Annotated[str, Meta(max_length=1_500, pattern=f"^{_STORABLE}")]
File = Annotated[str, Meta(min_length=1, max_length=1_500, pattern=f"^{_STORABLE}")]
Folder = Annotated[str, Meta(max_length=1_500, pattern=rf"^{_STORABLE}(\w:)?[/\\]")]
ProcessIdentity = Annotated[
    str, Meta(max_length=500, pattern=rf"^{_STORABLE}.*\|[0-9]{{1,9}}\|[^|]*$")
]
HostProcess = tuple[ProcessIdentity, bool] | None
"""A host's process, and whether it serves many sessions."""


class CheckoutInfo(Struct):
    """A client's checkout and its settings files. The field names are part of the protocol."""

    root: Folder
    git_dir: Folder
    common: Folder
    main: Folder
    name: ShortText
    has_git: bool
    branch: ShortText | None
    head: ShortText | None
    origin: Path | None
    config: Text | None
    workflows: dict[ShortText, Text]
    """The text of each workflow file, by file name."""


class MachineInfo(Struct):
    """A client's machine and calling process. The field names are part of the protocol."""

    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{8}\Z")]
    is_paused: bool
    folder: Path
    checkout: CheckoutInfo | None
    variables: dict[str, ShortText]
    settings: dict[str, Any]
    """The caller's personal settings."""
    process: ProcessIdentity | None
    ancestors: Annotated[list[ProcessIdentity], Meta(max_length=200)]
    hosts: dict[str, tuple[HostProcess, HostProcess]]
    """Each host's process, from `host_process` without and with `as_parent`."""
    client: tuple[ShortText, ProcessIdentity | None, ShortText] | None = None
    """The MCP client whose shell the caller is: its name, its server, and its TREADLE_AGENT."""


def decode(body: bytes, kind: type[T]) -> T:
    """Parse a forwarded request, and check it against its type."""
    try:
        return convert(json.loads(body), kind)
    except (ValueError, RecursionError) as error:
        message = f"The forwarded request is not valid: {str(error)[:200]}."
        hint = "Run the same release of Treadle at both ends."
        raise BadInput("invalid_request", message, hint) from None
