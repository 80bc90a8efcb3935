"""One adapter for each agent CLI that Treadle supports."""

import sys
from collections.abc import Iterator, Mapping

from treadle.hosts.base import Host

_CLASSES = {
    "claude": "Claude",
    "codex": "Codex",
    "gemini": "Gemini",
    "kimi": "Kimi",
    "opencode": "OpenCode",
    "pi": "Pi",
}
"""The name of each adapter's class, by the name of its host and module."""


class _LazyHosts(Mapping[str, Host]):
    """The adapters by name, each imported on first use so that a hook loads only its own."""

    def __init__(self) -> None:
        self._loaded: dict[str, Host] = {}

    def __getitem__(self, name: str) -> Host:
        if name not in self._loaded:
            adapter, module = _CLASSES[name], f"{__name__}.{name}"
            __import__(module)  # importlib would cost a hook more than the adapter does
            self._loaded[name] = getattr(sys.modules[module], adapter)()
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


HOSTS: Mapping[str, Host] = _LazyHosts()
