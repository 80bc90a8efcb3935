"""The crash log: versions and the stack of an unexpected exception. Imported only on a crash.

A report has no exception message, argument or variable, since any of them may hold a secret. It
avoids `traceback` and `platform`, which take longer to import than a hook can spare.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FrameType

from treadle.platform import system
from treadle.util.text import escape_controls, iso_timestamp
from treadle.version import VERSION

MAX_BYTES = 256_000
"""A log of this size is renamed to `NAME.1`, replacing the previous `NAME.1`."""
_MAX_EXCEPTIONS, _MAX_FRAMES = 8, 100
# A symbolic link is not followed, and a pipe in the log's place blocks nothing.
_OPEN_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_APPEND
_OPEN_FLAGS |= getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def _list_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    frames, entry = [], error.__traceback__
    while entry:
        frames.append((entry.tb_frame, entry.tb_lineno))
        entry = entry.tb_next
    return frames


def summarize(error: BaseException) -> str:
    """Return the exception's type, and the module and line that raised it. It names no path."""
    where = "".join(
        f" in {frame.f_globals.get('__name__') or frame.f_code.co_name}, line {line}"
        for frame, line in _list_frames(error)[-1:]
    )
    return f"{type(error).__name__}{where}"


def _walk_chain(error: BaseException) -> Iterator[tuple[str, BaseException]]:
    """Yield the exception, its causes and a group's members, each with a label."""
    pending, seen = [("Raised", error)], set[int]()
    while pending and len(seen) < _MAX_EXCEPTIONS:
        label, error = pending.pop()
        if id(error) in seen:
            continue
        seen.add(id(error))
        yield label, error
        if error.__cause__ is not None:
            pending.append(("Caused by", error.__cause__))
        elif error.__context__ is not None:
            pending.append(("While handling", error.__context__))
        if isinstance(error, BaseExceptionGroup):
            pending += [("Group member", member) for member in reversed(error.exceptions)]


def _format_frames(error: BaseException) -> list[str]:
    lines = [
        f'  File "{escape_controls(frame.f_code.co_filename)}", line {line}, in '
        f"{frame.f_code.co_qualname}"
        for frame, line in _list_frames(error)
    ]
    if (extra := len(lines) - _MAX_FRAMES) > 0:
        lines[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2] = [f"  ({extra} more frames)"]
    return lines


def _format_report(error: BaseException, crash_id: str) -> str:
    versions = f"Treadle {VERSION}, Python {sys.version.split()[0]}, {sys.platform}"
    if sqlite := getattr(sys.modules.get("sqlite3"), "sqlite_version", None):
        versions += f", SQLite {sqlite}"
    lines = [f"Crash {crash_id} at {iso_timestamp(system.now())}", versions]
    for label, raised in _walk_chain(error):
        name = f"{type(raised).__module__}.{type(raised).__qualname__}".removeprefix("builtins.")
        lines += [f"{label}: {name}", *_format_frames(raised)]
    return "\n".join(lines) + "\n\n"


def _append(path: str, report: str) -> None:
    with suppress(FileNotFoundError):
        if os.path.getsize(path) >= MAX_BYTES:
            os.replace(path, f"{path}.1")
    with open(os.open(path, _OPEN_FLAGS, 0o600), "ab") as file:
        file.write(report.encode(errors="backslashreplace"))


def record(error: BaseException, find_path: Callable[[], str], owner: str | None) -> str:
    """Log a crash, and print it under `TREADLE_DEBUG=1`. Return a sentence naming the log.

    With an `owner`, such as "the hub", the sentence is for someone else and has no path.
    """
    crash_id = os.urandom(4).hex()
    report = _format_report(error, crash_id)
    if os.environ.get("TREADLE_DEBUG") == "1":
        with suppress(OSError, ValueError):  # standard error may be closed
            print(report, end="", file=sys.stderr, flush=True)
    try:
        _append(path := find_path(), report)
    except Exception:  # whatever is wrong with the home, the crash itself is still reported
        whose = f"with TREADLE_DEBUG=1, {owner}" if owner else "TREADLE_DEBUG=1"
        return f"The crash log could not be written; {whose} prints the stack."
    where = f"{os.path.basename(path)} in {owner}'s Treadle home" if owner else path
    return f"The stack is in {where}, as crash {crash_id}."
