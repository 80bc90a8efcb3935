"""Copying the wheel's skills to a host. Each is ours only while it is as we wrote it."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from treadle.errors import Refused
from treadle.hosts import HOSTS
from treadle.hosts.base import Host
from treadle.install import change
from treadle.install.change import Change

SHIPPED = Path(__file__).parents[1] / "plugin" / "skills"
RECEIPT = ".treadle.json"
"""In a skill's folder: the SHA-256 of each file as we wrote it, in this release or an earlier."""


@dataclass
class Skill:
    path: str
    sha256: str
    """Of all that the plan has read."""
    changes: list[Change] = field(default_factory=list)
    """Only those that are needed, in an order that can be interrupted."""
    action: str | None = None
    """`add`, `update` or `remove`."""
    left_alone: str | None = None
    """Why."""
    is_edited: bool = False
    is_behind: bool = False
    """Whether we wrote it from other files than this release has."""

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def prune(self) -> None:
        """Removes the folders that the changes have emptied, up to that of all skills."""
        top = Path(self.path).parent
        links = (f for host in HOSTS.values() for f in _folders(host) if os.path.islink(f))
        if os.path.realpath(top) in map(os.path.realpath, links):
            top = Path(self.path)
        for each in self.changes:
            for folder in Path(each.path).parents if each.after is None else ():
                if folder.is_relative_to(top):
                    with suppress(OSError):  # it holds more, or is the user's link
                        folder.rmdir()


def _folders(host: Host) -> list[str]:
    return [host.skills_folder(), *host.other_skills_folders()]


def _shipped(name: str) -> dict[str, bytes]:
    found = sorted(path for path in (SHIPPED / name).rglob("*") if path.is_file())
    return {path.relative_to(SHIPPED / name).as_posix(): path.read_bytes() for path in found}


def _recorded(receipt: bytes | None) -> dict[str, object]:
    try:
        digests = json.loads(receipt or b"{}")
    except (ValueError, RecursionError):
        return {}
    inside = isinstance(digests, dict) and all(
        name.isprintable() and not Path(name).anchor and ".." not in Path(name).parts
        for name in digests
    )
    return digests if inside else {}


def _receipt(files: dict[str, bytes]) -> bytes:
    digests = {name: change.sha256(content) for name, content in files.items()}
    return f"{json.dumps(digests, indent=2)}\n".encode()


def _digest(path: str, found: dict[str, bytes | None]) -> str:
    """Never "absent", which in --expect-sha256 has to go on meaning a settings file."""
    return change.sha256(ascii((path, sorted(found.items()))).encode())


def _plan(path: str, *, is_wanted: bool) -> Skill:
    shipped = _shipped(os.path.basename(path))
    try:
        receipt = change.read(os.path.join(path, RECEIPT))
        recorded = _recorded(receipt)
        found = {name: change.read(os.path.join(path, name)) for name in shipped | recorded}
    except Refused:
        return Skill(path, _digest(path, {}), left_alone="it cannot be read")
    skill = Skill(path, _digest(path, found | {RECEIPT: receipt}))
    present = {name: content for name, content in found.items() if content is not None}
    if receipt is None and present:
        skill.left_alone = "Treadle did not write it" if is_wanted else None
        return skill
    skill.is_behind = receipt not in (None, _receipt(shipped))
    if any(
        content != shipped.get(name) and change.sha256(content) != recorded.get(name)
        for name, content in present.items()
    ):
        skill.left_alone, skill.is_edited = "it has been edited", True
        return skill
    wanted = shipped | {RECEIPT: _receipt(shipped)} if is_wanted and shipped else {}
    found = {RECEIPT: None} | found if receipt is None else found | {RECEIPT: receipt}
    skill.changes = [
        Change(os.path.join(path, name), before, wanted.get(name), mode=0o644, needs_backup=False)
        for name, before in found.items()
        if before != wanted.get(name)
    ]
    if skill.changes and not change.is_writable(path):
        skill.changes, skill.left_alone = [], "it cannot be written"
    if skill.changes:
        skill.action = "remove" if not wanted else "update" if receipt else "add"
    return skill


def _found_elsewhere(host: Host, name: str) -> str | None:
    """Why a copy of ours would be the second of that name that the host sees."""
    if host.has_plugin():
        return "the plugin has it"
    own = os.path.realpath(os.path.join(host.skills_folder(), name))
    for folder in host.other_skills_folders():
        other = os.path.join(folder, name)
        if os.path.isfile(os.path.join(other, "SKILL.md")) and os.path.realpath(other) != own:
            return f"{host.title} already finds {other}"
    return None


def _names(folder: str) -> list[str]:
    """Including those that only an earlier release had."""
    found = [*SHIPPED.glob("*/SKILL.md")]
    with suppress(OSError):
        found += Path(folder).glob(f"*/{RECEIPT}")
    return sorted({path.parent.name for path in found})


def _user(host: Host, name: str, stays: Callable[[Host], bool]) -> Host | None:
    """Another host that needs this very folder, as through a link."""
    real = os.path.realpath(os.path.join(host.skills_folder(), name))
    for other in HOSTS.values():
        sees = real in (os.path.realpath(os.path.join(folder, name)) for folder in _folders(other))
        if sees and other is not host and stays(other) and not other.has_plugin():
            return other
    return None


def plan(host: Host, stays: Callable[[Host], bool], *, remove: bool) -> list[Skill]:
    """`stays` is whether another host is connected, and will be afterwards."""
    skills = []
    for name in _names(host.skills_folder()):
        path = os.path.join(host.skills_folder(), name)
        elsewhere = None if remove else _found_elsewhere(host, name)
        is_wanted = not (remove or elsewhere)
        skill = _plan(path, is_wanted=is_wanted)
        if skill.changes and not is_wanted and (user := _user(host, name, stays)):
            skill = Skill(path, skill.sha256, left_alone=f"{user.title} uses it too")
        elif not (skill.changes or skill.left_alone):
            skill.left_alone = elsewhere
        skills.append(skill)
    return skills
