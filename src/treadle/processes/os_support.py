"""The POSIX and Windows versions of shell commands, starting programs, and reading pipes."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

_IMPORT_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
# The command can read its parent's environment, so the guardian gets only what Python needs.
_PYTHON_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "COMPUTERNAME", "LANG")


def find_program(name: str, cwd: str, env: Mapping[str, str]) -> str:
    """Return the path of the executable that a command names, or raise `OSError`."""
    if not os.path.isdir(cwd):
        raise FileNotFoundError(errno.ENOENT, f"there is no folder {cwd}")
    is_path = bool(os.path.dirname(name))
    for folder in [""] if is_path else os.get_exec_path(env):
        for file_name in executable_names(name, env):
            path = os.path.join(cwd, folder, file_name)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
            if os.path.isfile(path) and is_path:
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    raise FileNotFoundError(errno.ENOENT, "there is no such file" if is_path else "not on the PATH")


def _start_python(module: str, report: int, **options: Any) -> subprocess.Popen[bytes]:
    # Imported, not run as a script, to use its bytecode. Off Linux it needs `site` for psutil.
    code = f"import sys; sys.path.append({_IMPORT_ROOT!a}); import {module} as m; m.main()"
    return subprocess.Popen(
        [sys.executable, "-IS" if sys.platform == "linux" else "-I", "-c", code, str(report)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=os.path.abspath(os.sep),
        env={name: os.environ[name] for name in _PYTHON_VARIABLES if name in os.environ},
        **options,
    )


if sys.platform == "win32":
    import _winapi
    import msvcrt
    import time

    from treadle.platform.windows_commands import command_line

    def exec_program(command: list[str], env: Mapping[str, str]) -> NoReturn:
        """Run a program in this terminal, wait for it, and exit with its status."""
        line = command_line(find_program(command[0], os.getcwd(), env), command[1:], env)
        child = subprocess.Popen(line, env=env)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the program's to handle
        os._exit(child.wait())

    def shell_arguments(command: str) -> list[str]:
        """Return the arguments that run a user's shell command."""
        return [os.environ.get("COMSPEC", "cmd.exe"), "/d", "/s", "/c", command]

    def to_native(text: str) -> str | bytes:
        return text

    def executable_names(program: str, env: Mapping[str, str]) -> list[str]:
        endings = env.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        if program.lower().endswith(tuple(filter(None, endings))):
            return [program]
        return [program + ending for ending in endings]

    def inherit_options(handle: int) -> dict[str, Any]:
        """Return Popen's options for a child that gets this handle or socket, and no Ctrl-C."""
        os.set_handle_inheritable(handle, True)
        return {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW,
        }

    def start_guardian(report: int) -> subprocess.Popen[bytes]:
        handle = msvcrt.get_osfhandle(report)
        return _start_python(
            "treadle.processes.guardian_windows", handle, **inherit_options(handle)
        )

    def _is_readable(pipe: int) -> bool:
        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
        except OSError:  # the pipe is closed, which a read will report
            return True

    def wait_readable(pipes: Collection[int], seconds: float) -> list[int]:
        ready = list(filter(_is_readable, pipes))
        if not ready:
            time.sleep(min(seconds, 0.01))
        return ready

else:
    import selectors

    # Plain select fails on descriptors above 1023.
    _Selector = getattr(selectors, "PollSelector", selectors.DefaultSelector)

    def exec_program(command: list[str], env: Mapping[str, str]) -> NoReturn:
        """Replace this process with a program, which keeps the terminal."""
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # or it inherits Python's SIG_IGN
        os.execvpe(command[0], command, env)

    def shell_arguments(command: str) -> list[str]:
        """Return the arguments that run a user's shell command."""
        return ["/bin/sh", "-c", command]

    def to_native(text: str) -> str | bytes:
        """Encode text for the system, since the guardian's locale may differ from ours."""
        return os.fsencode(text)

    def executable_names(program: str, env: Mapping[str, str]) -> list[str]:
        return [program]

    def inherit_options(handle: int) -> dict[str, Any]:
        """Return Popen's options for a child that gets this descriptor, and no Ctrl-C."""
        return {"pass_fds": [handle], "start_new_session": True}

    def start_guardian(report: int) -> subprocess.Popen[bytes]:
        return _start_python("treadle.processes.guardian", report, **inherit_options(report))

    def wait_readable(pipes: Collection[int], seconds: float) -> list[int]:
        with _Selector() as selector:
            for pipe in pipes:
                selector.register(pipe, selectors.EVENT_READ)
            return [key.fd for key, _ in selector.select(seconds)]
