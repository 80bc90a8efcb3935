"""Leave Kingfisher out of the dependencies on a system for which it has no wheel, such as Alpine.

No environment marker tells musl from glibc, so the build decides.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging import tags

_SCANNER = "kingfisher-secret-scanner"
_ITS_PLATFORMS = {
    *("manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "win_amd64", "win_arm64"),
    *("macosx_11_0_x86_64", "macosx_11_0_arm64"),
}


def _has_scanner() -> bool:
    return not _ITS_PLATFORMS.isdisjoint(tags.platform_tags())


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        # Hatchling calls no hook if an sdist's PKG-INFO has every dynamic field. It lacks this one.
        metadata["entry-points"] = {}
        metadata["dependencies"] = [
            each
            for each in self.config["dependencies"]
            if _has_scanner() or not each.startswith(_SCANNER)
        ]


class PlatformTag(BuildHookInterface):
    """Mark a wheel without the scanner as this platform's, so that no other installs it."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":  # or every build from it would take this system's list
            self.metadata.core.dynamic.append("dependencies")
        elif not _has_scanner():
            platforms = list(tags.platform_tags())
            musl = (platform for platform in platforms if platform.startswith("musllinux"))
            build_data["tag"] = f"py3-none-{next(musl, platforms[0])}"
