"""A supervised command ends on time and leaves no process behind."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from treadle.platform import system
from treadle.privacy.findings import MARKER
from treadle.processes import log, process_tree, supervision
from treadle.processes.log import Log
from treadle.processes.os_support import shell_arguments
from treadle.processes.supervision import terminate_leftovers

# Prints its guardian's id, its own, a child's, and that of an orphan in a session of its own.
PROCESS_TREE = """
import os, signal, sys, time
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
heard, told = os.pipe()
if not (child := os.fork()):
    time.sleep(600)
if not (middle := os.fork()):
    os.setsid()
    if not (orphan := os.fork()):
        time.sleep(600)
    os.write(told, b"%d" % orphan)
    os._exit(0)
os.waitpid(middle, 0)
print(os.getppid(), os.getpid(), child, os.read(heard, 20).decode(), flush=True)
if "leave" not in sys.argv:
    time.sleep(600)
"""
CALLER = """
import sys
from treadle.processes.log import Log
from treadle.processes.supervision import run
ended = run(sys.argv[2:], cwd=".", env={}, timeout=float(sys.argv[1]), log=Log("log"),
            record="record", on_line=lambda line: print(line, flush=True))
print(ended.cause)
"""


def python(code, *arguments):
    return [sys.executable, "-IS", "-c", code, *arguments]


def run(command, **options):
    defaults = {"cwd": ".", "env": {"PATH": os.environ["PATH"]}, "timeout": 120, "record": "record"}
    command = shell_arguments(command) if isinstance(command, str) else command
    return supervision.run(command, **{"log": Log("log", ["tulip"]), **defaults, **options})


def alive(line):
    pids = [int(pid) for pid in line.split()]
    assert pids
    return [pid for pid in pids if system.find_process(pid)]


def wait_until_gone(line):
    deadline = system.awake_time() + 60_000
    while alive(line):
        assert system.awake_time() < deadline
        threading.Event().wait(0.01)


@contextmanager
def caller(timeout=120):
    """Another process that is in the middle of `run`, and the ids of what that started."""
    command = [sys.executable, "-c", CALLER, str(timeout), *python(PROCESS_TREE)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as it:
        try:
            yield it, it.stdout.readline()
        finally:
            it.kill()
            terminate_leftovers("record")


@pytest.mark.parametrize(("script", "status"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", -9)])
def test_the_status_is_reported(script, status):
    ended = run(f"printf 'tulip \\377'; {script}")
    assert (ended.cause, ended.status, ended.tail) == ("exit", status, f"{MARKER} \ufffd\n")
    assert Path("log").read_text() == ended.tail


def test_the_command_gets_exactly_its_environment():
    env = {"PATH": os.environ["PATH"], "WORD": "grüß"}
    assert run(["env"], env=env).tail == f"PATH={env['PATH']}\nWORD=grüß\n"


@pytest.mark.skipif(not system.HAS_PROCFS, reason="reads /proc")
def test_the_command_inherits_no_signal_settings_or_descriptors():
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGCHLD})
    try:
        status = run(["cat", "/proc/self/status"]).tail
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    fields = dict(line.split(":", 1) for line in status.splitlines())
    assert int(fields["SigBlk"], 16) == 0
    assert int(fields["SigIgn"], 16) & 0x7FFFFFFF == 0
    code = "import os; print(os.getsid(0) == os.getpid(), *sorted(os.listdir('/proc/self/fd')))"
    assert run(python(code)).tail == "True 0 1 2 3\n"


@pytest.mark.parametrize(("program", "path"), [("bin/tool", ""), ("tool", "bin")])
def test_a_relative_program_is_found_from_cwd(program, path):
    tool = Path("sub dir/bin/tool")
    tool.parent.mkdir(parents=True)
    tool.write_text("#!/bin/sh\necho ran")
    tool.chmod(0o700)
    assert run([program], cwd="sub dir", env={"PATH": path}).tail == "ran\n"


@pytest.mark.parametrize(
    ("command", "options", "reason"),
    [
        (["cat"], {"env": {"PATH": "nowhere"}}, "Cannot start cat: not on the PATH."),
        (["./log"], {}, "Permission denied"),
        (["./tulip\n"], {}, f"./{MARKER}\\n: there is no such file"),
        (["cat"], {"cwd": "gone"}, "there is no folder"),
        (["cat", "\0"], {}, "null byte"),
        (["cat"], {"record": "home"}, "Is a directory"),
        ([], {}, "the command is empty"),
    ],
)
def test_what_cannot_start_says_why(command, options, reason):
    ended = run(command, **options)
    assert (ended.cause, ended.status) == ("not_started", None)
    assert reason in ended.tail
    assert Path("log").read_text() == ended.tail + "\n"


def test_a_long_stdin_may_be_echoed_or_ignored():
    text = "a line\n" * 150_000
    assert run("true", stdin=text).status == 0
    assert run(["cat"], stdin=text).status == 0
    assert Path("log").read_text() == text


def test_on_line_replaces_stdout_only():
    answers = {"a": "tulip", "": None, "b": "B"}
    run("printf 'a\\r\\n\\nb'; echo c >&2", on_line=answers.__getitem__)
    assert sorted(Path("log").read_text().splitlines()) == ["B", MARKER, "c"]


@pytest.mark.parametrize(
    ("unit", "on_line"), [("y\n", None), ("y\n", str), ("y", None), ("y", str)]
)
def test_a_flood_is_ended(unit, on_line, monkeypatch):
    monkeypatch.setattr(supervision, "FLOOD_BYTES", 20_000_000)
    monkeypatch.setattr(supervision, "FLOOD_LINES", 100_000)
    monkeypatch.setattr(log, "MAX_LOGGED_BYTES", 100_000)
    monkeypatch.setattr(log, "MAX_LINE_BYTES", 200_000)
    ended = run(python(f"while True: print({unit!r} * 9999, end='')"), on_line=on_line)
    assert (ended.cause, len(ended.tail)) == ("flood", log.TAIL_CHARACTERS)
    assert os.path.getsize("log") < 110_000


def test_a_stop_is_noticed_under_heavy_output(monkeypatch):
    monkeypatch.setattr(supervision, "FLOOD_BYTES", float("inf"))
    assert run(["cat", "/dev/zero"], should_stop=lambda: True).cause == "stopped"


def test_nothing_outlives_an_exit():
    ended = run(python(PROCESS_TREE, "leave"))
    assert (ended.cause, ended.status, alive(ended.tail)) == ("exit", 0, [])


@pytest.mark.slow
def test_what_ignores_a_stop_is_killed():
    seen = []
    ended = run(
        python(PROCESS_TREE, "stubborn"), on_line=seen.append, should_stop=lambda: bool(seen)
    )
    assert (ended.cause, ended.status, alive(seen[0])) == ("stopped", None, [])


def test_the_output_of_a_stopping_command_is_logged():
    code = (
        "import signal, sys, time; signal.signal(15, lambda *_: sys.exit('bye'));"
        "print(flush=True); time.sleep(600)"
    )
    seen = []
    assert run(python(code), on_line=seen.append, should_stop=lambda: bool(seen)).tail == "bye\n"


@pytest.mark.parametrize("failing", ["on_line", "should_stop"])
def test_a_callback_that_raises_ends_everything(failing):
    seen = []

    def on_line(line):
        seen.append(line)
        if failing == "on_line":
            raise KeyboardInterrupt

    def should_stop():
        if seen:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(python(PROCESS_TREE), on_line=on_line, should_stop=should_stop)
    assert alive(seen[0]) == []


def test_nothing_outlives_a_killed_caller():
    with caller() as (process, pids):
        os.killpg(process.pid, signal.SIGKILL)
        wait_until_gone(pids)


@pytest.mark.slow
def test_the_deadline_holds_while_the_caller_is_suspended():
    with caller(timeout=1.5) as (process, pids):
        process.send_signal(signal.SIGSTOP)
        wait_until_gone(pids)
        process.send_signal(signal.SIGCONT)
        assert process.stdout.read() == "timeout\n"


def test_a_caller_does_the_work_of_its_killed_guardian():
    with caller() as (process, pids):
        os.kill(int(pids.split()[0]), signal.SIGKILL)
        assert process.stdout.read() == "stopped\n"
        assert alive(pids) == []


def test_leftovers_are_found_when_caller_and_guardian_are_both_killed():
    with caller() as (process, pids):
        process.send_signal(signal.SIGSTOP)
        os.kill(int(pids.split()[0]), signal.SIGKILL)
        process.kill()
        process.wait()
        assert len(alive(pids)) >= 3
        terminate_leftovers("record")
        assert alive(pids) == []


def test_ending_leftovers_stops_a_live_run():
    with caller() as (process, pids):
        terminate_leftovers("record")
        assert alive(pids) == []
        assert process.stdout.read() == "stopped\n"


@pytest.mark.slow
def test_a_launch_leaves_its_successor_alone():
    with caller() as (_, successor):
        assert run("kill -9 $PPID; sleep 600").cause == "stopped"
        assert len(alive(successor)) == 4


def test_a_missing_damaged_or_outdated_record_is_harmless():
    terminate_leftovers("record")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        earlier = system.find_process(stranger.pid).identity + "0"
        Path("record").write_bytes(
            f"{process_tree.new_mark()} {earlier}\n-1 x\n\n".encode() + b"\xff 4"
        )
        terminate_leftovers("record")
        assert stranger.poll() is None


def test_launches_from_many_threads_keep_apart_and_leak_nothing():
    def echo(number):
        return run(["cat"], stdin=str(number), record=f"record{number}").tail

    before = len(os.listdir("/dev/fd"))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(echo, range(40))) == [f"{number}\n" for number in range(40)]
    assert len(os.listdir("/dev/fd")) == before
