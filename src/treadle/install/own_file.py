"""Files in a host's folder that are ours from first line to last, such as a plugin."""

import os
from contextlib import suppress

from treadle.errors import Refused
from treadle.hosts.base import OWN_FILE_MARK, OwnFile
from treadle.install import change
from treadle.install.change import Change


class _Removal(Change):
    def apply(self) -> None:
        super().apply()
        with suppress(OSError):  # it holds more, or is the user's link
            os.rmdir(os.path.dirname(self.path))


def plan(file: OwnFile, *, remove: bool) -> Change:
    before, ours = change.read(file.path), file.text.encode()
    if before is not None and OWN_FILE_MARK.encode() not in before.partition(b"\n")[0]:
        if remove:
            return Change(file.path, before, before)
        raise Refused(
            "unfamiliar_file",
            f"{file.path} was left alone, because Treadle did not write it.",
            "Rename it or move it aside, then try again.",
        )
    if remove:
        return _Removal(file.path, before, None, ["- the whole file"], needs_backup=before != ours)
    lines = [f"+ {line}".rstrip() for line in file.text.splitlines()]
    return Change(file.path, before, ours, lines, summary=change.in_short(file.gist))
