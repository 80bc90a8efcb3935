"""Copy the packaged skills to a host. A skill that the user has edited is left alone."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from treadle.errors import Refused
from treadle.hosts import HOSTS
from treadle.hosts.base import Host
from treadle.install import file_change
from treadle.install.file_change import FileChange

PACKAGED_SKILLS = Path(__file__).parents[1] / "plugin" / "skills"
RECEIPT = ".treadle.json"
"""The file in a skill's folder with the SHA-256 of each file as Treadle last wrote it."""


@dataclass
class SkillPlan:
    """The planned changes to one skill's folder."""

    path: str
    sha256: str
    """A digest of everything that the plan has read."""
    changes: list[FileChange] = field(default_factory=list)
    """The changes that are needed, in an order that is safe to interrupt."""
    action: str | None = None
    """`add`, `update` or `remove`."""
    left_alone: str | None = None
    """Why the skill is not changed, if there is a reason."""
    is_edited: bool = False
    is_outdated: bool = False
    """Whether Treadle wrote it from files that differ from this release's."""

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def prune(self) -> None:
        """Remove the folders that the changes have emptied, up to the host's skills folder."""
        top = Path(self.path).parent
        links = (f for host in HOSTS.values() for f in _skills_folders(host) if os.path.islink(f))
        if os.path.realpath(top) in map(os.path.realpath, links):
            top = Path(self.path)
        for change in self.changes:
            for folder in Path(change.path).parents if change.after is None else ():
                if folder.is_relative_to(top):
                    with suppress(OSError):  # it is not empty, or is the user's symlink
                        folder.rmdir()


def _skills_folders(host: Host) -> list[str]:
    return [host.skills_folder(), *host.other_skills_folders()]


def _packaged_files(name: str) -> dict[str, bytes]:
    found = sorted(path for path in (PACKAGED_SKILLS / name).rglob("*") if path.is_file())
    return {
        path.relative_to(PACKAGED_SKILLS / name).as_posix(): path.read_bytes() for path in found
    }


def _parse_receipt(receipt: bytes | None) -> dict[str, object]:
    try:
        digests = json.loads(receipt or b"{}")
    except (ValueError, RecursionError):
        return {}
    is_safe = isinstance(digests, dict) and all(
        name.isprintable() and not Path(name).anchor and ".." not in Path(name).parts
        for name in digests
    )
    return digests if is_safe else {}


def _build_receipt(files: dict[str, bytes]) -> bytes:
    digests = {name: file_change.sha256(content) for name, content in files.items()}
    return f"{json.dumps(digests, indent=2)}\n".encode()


def _digest(path: str, contents: dict[str, bytes | None]) -> str:
    """Hash a skill's files. Never `absent`, which in --expect-sha256 means a settings file."""
    return file_change.sha256(ascii((path, sorted(contents.items()))).encode())


def _plan_skill(path: str, *, is_wanted: bool) -> SkillPlan:
    shipped = _packaged_files(os.path.basename(path))
    try:
        receipt = file_change.read_file(os.path.join(path, RECEIPT))
        recorded = _parse_receipt(receipt)
        on_disk = {
            name: file_change.read_file(os.path.join(path, name)) for name in shipped | recorded
        }
    except Refused:
        return SkillPlan(path, _digest(path, {}), left_alone="it cannot be read")
    skill = SkillPlan(path, _digest(path, on_disk | {RECEIPT: receipt}))
    present = {name: content for name, content in on_disk.items() if content is not None}
    if receipt is None and present:
        skill.left_alone = "Treadle did not write it" if is_wanted else None
        return skill
    skill.is_outdated = receipt not in (None, _build_receipt(shipped))
    if any(
        content != shipped.get(name) and file_change.sha256(content) != recorded.get(name)
        for name, content in present.items()
    ):
        skill.left_alone, skill.is_edited = "it has been edited", True
        return skill
    wanted = shipped | {RECEIPT: _build_receipt(shipped)} if is_wanted and shipped else {}
    on_disk = {RECEIPT: None} | on_disk if receipt is None else on_disk | {RECEIPT: receipt}
    skill.changes = [
        FileChange(
            os.path.join(path, name), before, wanted.get(name), mode=0o644, needs_backup=False
        )
        for name, before in on_disk.items()
        if before != wanted.get(name)
    ]
    if skill.changes and not file_change.is_writable(path):
        skill.changes, skill.left_alone = [], "it cannot be written"
    if skill.changes:
        skill.action = "remove" if not wanted else "update" if receipt else "add"
    return skill


def _duplicate_reason(host: Host, name: str) -> str | None:
    """Return why a copy would be the second skill of that name that the host sees, if so."""
    if host.has_plugin():
        return "the plugin has it"
    real_path = os.path.realpath(os.path.join(host.skills_folder(), name))
    for folder in host.other_skills_folders():
        other = os.path.join(folder, name)
        if os.path.isfile(os.path.join(other, "SKILL.md")) and os.path.realpath(other) != real_path:
            return f"{host.title} already finds {other}"
    return None


def _skill_names(folder: str) -> list[str]:
    """Return the names of the skills, including those that only an earlier release had."""
    found = [*PACKAGED_SKILLS.glob("*/SKILL.md")]
    with suppress(OSError):
        found += Path(folder).glob(f"*/{RECEIPT}")
    return sorted({path.parent.name for path in found})


def _find_sharing_host(
    host: Host, name: str, stays_connected: Callable[[Host], bool]
) -> Host | None:
    """Find another host that needs this same folder, as through a symlink."""
    real = os.path.realpath(os.path.join(host.skills_folder(), name))
    for other in HOSTS.values():
        uses_folder = real in (
            os.path.realpath(os.path.join(folder, name)) for folder in _skills_folders(other)
        )
        if uses_folder and other is not host and stays_connected(other) and not other.has_plugin():
            return other
    return None


def plan(host: Host, stays_connected: Callable[[Host], bool], *, remove: bool) -> list[SkillPlan]:
    """Plan the changes to a host's skills.

    `stays_connected` says whether another host is connected, and will be afterwards.
    """
    skills = []
    for name in _skill_names(host.skills_folder()):
        path = os.path.join(host.skills_folder(), name)
        duplicate = None if remove else _duplicate_reason(host, name)
        is_wanted = not (remove or duplicate)
        skill = _plan_skill(path, is_wanted=is_wanted)
        if (
            skill.changes
            and not is_wanted
            and (sharing_host := _find_sharing_host(host, name, stays_connected))
        ):
            skill = SkillPlan(path, skill.sha256, left_alone=f"{sharing_host.title} uses it too")
        elif not (skill.changes or skill.left_alone):
            skill.left_alone = duplicate
        skills.append(skill)
    return skills
