"""Files in a host's folder that are ours from first line to last, such as a plugin."""

import os
from contextlib import suppress

from treadle.errors import Refused
from treadle.hosts.base import MANAGED_FILE_MARKER, ManagedFile
from treadle.install import change
from treadle.install.change import FileChange


class _ManagedFileRemoval(FileChange):
    """The deletion of a managed file, and of its folder if that is then empty."""

    def apply(self) -> None:
        super().apply()
        with suppress(OSError):  # it is not empty, or is the user's symlink
            os.rmdir(os.path.dirname(self.path))


def plan_managed_file(file: ManagedFile, *, remove: bool) -> FileChange:
    """Plan to write or delete a file that Treadle owns entirely, such as a plugin."""
    before, ours = change.read_file(file.path), file.text.encode()
    if before is not None and MANAGED_FILE_MARKER.encode() not in before.partition(b"\n")[0]:
        if remove:
            return FileChange(file.path, before, before)
        raise Refused(
            "unfamiliar_file",
            f"{file.path} was left alone, because Treadle did not write it.",
            "Rename it or move it aside, then try again.",
        )
    if remove:
        return _ManagedFileRemoval(
            file.path, before, None, ["- the whole file"], needs_backup=before != ours
        )
    lines = [f"+ {line}".rstrip() for line in file.text.splitlines()]
    return FileChange(file.path, before, ours, lines, summary=change.format_summary(file.summary))
