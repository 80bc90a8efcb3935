"""Inspect another process: its open files, and the environment that it started with."""

import os
from contextlib import suppress

from treadle.platform import system


def open_files(pid: int) -> dict[int, str]:
    """Return the target of each descriptor, such as `pipe:[42]`. Empty except on Linux."""
    targets = {}
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd") if system.HAS_PROCFS else ():
            with suppress(OSError):
                targets[int(name)] = os.readlink(f"/proc/{pid}/fd/{name}")
    return targets


def environment(pid: int) -> dict[str, str]:
    """Return the environment that a process started with, or nothing if it is unreadable."""
    if system.HAS_PROCFS:
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            pairs = (pair.partition("=") for pair in os.fsdecode(file.read()).split("\0"))
            return {name: value for name, _, value in pairs}
        return {}
    import psutil

    try:
        return psutil.Process(pid).environ()
    except psutil.Error:
        return {}
