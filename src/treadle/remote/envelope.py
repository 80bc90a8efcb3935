"""What a forwarded request says of its machine, as the hub checks it. `describing.py` writes it.

A token's holder can say anything here, so none of it decides what the caller may do.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct

Word = Annotated[str, Meta(max_length=500, pattern=r"^[^\x00]*$")]
Path = Annotated[str, Meta(max_length=1_500, pattern=r"^[^\x00]*$")]
Text = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
ProcessToken = Annotated[str, Meta(max_length=500, pattern=r"^[^\x00]*\|[0-9]{1,9}\|[^\x00|]*$")]
HostProcess = tuple[ProcessToken, bool] | None
"""With whether it serves many sessions."""


class Checkout(Struct):
    root: Path
    git_dir: Path
    common: Path
    main: Path
    name: Word
    has_git: bool
    branch: Word | None
    head: Word | None
    origin: Path | None
    config: Text | None
    workflows: dict[Word, Text]
    """By file name."""


class Machine(Struct):
    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{8}\Z")]
    is_paused: bool
    folder: Path
    checkout: Checkout | None
    variables: dict[str, Word]
    settings: dict[str, Any]
    """The personal ones."""
    process: ProcessToken | None
    ancestors: Annotated[list[ProcessToken], Meta(max_length=200)]
    hosts: dict[str, tuple[HostProcess, HostProcess]]
    """Each host's process as a hook or a shell finds it, and as a direct child does."""
