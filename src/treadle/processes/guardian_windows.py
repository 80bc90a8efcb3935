"""The guardian on Windows, where a job object ends every descendant when its owner exits."""

import sys

if sys.platform == "win32":
    import ctypes
    import marshal
    import msvcrt
    import os
    import queue
    import subprocess
    import threading
    from contextlib import suppress
    from ctypes import wintypes

    from treadle.platform import system, windows_commands
    from treadle.processes import process_tree

    _EXTENDED_LIMITS = 9
    _KILL_ON_JOB_CLOSE = 0x2000

    def _enter_job() -> None:
        """Join a new job, whose only handle stays open for as long as this process lives."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in which the flags follow two 64-bit times.
        limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = _KILL_ON_JOB_CLOSE
        if not (
            kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, wintypes.HANDLE(-1))
        ):
            raise ctypes.WinError(ctypes.get_last_error())

    def _watch(child: subprocess.Popen[bytes], data: bytes, timeout: float) -> str:
        outcomes: queue.SimpleQueue[str] = queue.SimpleQueue()

        def wait_for_exit() -> None:
            child.communicate(data)
            outcomes.put(f"exit {child.returncode}")

        def wait_for_stop() -> None:
            os.read(0, 1)
            outcomes.put("stopped")

        deadline = system.awake_time() + timeout * 1000
        for wait in (wait_for_exit, wait_for_stop):
            threading.Thread(target=wait, daemon=True).start()
        while system.awake_time() < deadline:
            with suppress(queue.Empty):
                return outcomes.get(timeout=0.1)
        return "timeout"

    def main() -> None:
        report = msvcrt.open_osfhandle(int(sys.argv[1]), os.O_WRONLY)
        _, record, mark, timeout, program, command, cwd, env, data = marshal.load(sys.stdin.buffer)
        try:
            _enter_job()
            # In a virtual environment the caller knows only the launcher that started us.
            process_tree.add_to_record(
                record, mark, filter(None, [system.find_process(os.getpid())])
            )
            line = windows_commands.command_line(program, command[1:], env)
            child = subprocess.Popen(line, cwd=cwd, env=env, stdin=subprocess.PIPE)
            outcome = _watch(child, data, timeout)
        except (OSError, ValueError) as error:
            outcome = f"not_started {getattr(error, 'strerror', error)}"
        with suppress(OSError):
            os.write(report, f"{outcome}\n".encode())
        os._exit(0)
