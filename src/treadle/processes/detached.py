"""Starting a program that outlives its caller."""

import subprocess
import sys
import threading
from typing import IO


def python(module: str, *arguments: str) -> list[str]:
    """The command for a module of this same installation, whatever the folder holds."""
    return [sys.executable, "-P", "-m", module, *arguments]


def start(
    command: list[str],
    folder: str,
    errors: IO[bytes] | None = None,
    environment: dict[str, str] | None = None,
) -> "subprocess.Popen[bytes]":
    flags = ("DETACHED_PROCESS", "CREATE_NEW_PROCESS_GROUP")
    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors or subprocess.DEVNULL,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, name, 0) for name in flags),
    )


def forget(process: "subprocess.Popen[bytes]") -> None:
    threading.Thread(target=process.wait, daemon=True).start()  # or it stays a zombie
