"""Start a program that outlives its caller."""

import subprocess
import sys
import threading
from typing import IO


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module of this installation, whatever the cwd holds."""
    return [sys.executable, "-P", "-m", module, *arguments]


def start(
    command: list[str],
    folder: str,
    errors: IO[bytes] | None = None,
    environment: dict[str, str] | None = None,
) -> "subprocess.Popen[bytes]":
    """Start a command in a new session, with no input and its output discarded."""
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


def reap_in_background(process: "subprocess.Popen[bytes]") -> None:
    """Wait for the process in a daemon thread."""
    threading.Thread(target=process.wait, daemon=True).start()  # or it stays a zombie
