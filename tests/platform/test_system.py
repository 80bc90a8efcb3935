"""Process identities, file locks, deadlines and shell quoting."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from treadle.platform import system
from treadle.processes import process_tree


@pytest.fixture(params=["procfs", "psutil"])
def either_way(request, monkeypatch):
    """Runs a test on Linux's own branch, and on the one that other systems take."""
    if request.param == "procfs" and not system.HAS_PROCFS:
        pytest.skip("only Linux has this branch")
    monkeypatch.setattr(system, "HAS_PROCFS", request.param == "procfs")
    system.boot_id.cache_clear()
    yield request.param
    system.boot_id.cache_clear()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def open_descriptors(path):
    return sum(file.path == str(path.resolve()) for file in psutil.Process().open_files())


def test_an_identity_is_running_until_its_process_dies_even_unreaped(blank, either_way):
    child = blank.spawn("sleep", "600")
    identity = system.find_process(child.pid).identity
    assert system.is_running(identity) is True
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE
    assert system.is_running(identity) is False
    child.wait()
    assert system.is_running(identity) is False


def test_a_suspended_process_still_runs(blank, either_way):
    child = blank.spawn("sleep", "600")
    identity = system.find_process(child.pid).identity
    child.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, child.pid, os.WSTOPPED)
    assert system.is_running(identity) is True


def test_a_reused_id_does_not_pass_for_the_process_that_had_it(either_way):
    identity = system.find_process(os.getpid()).identity
    assert system.is_running(identity) is True
    assert system.is_running(identity.rpartition("|")[0] + "|earlier") is False


def test_two_processes_that_start_apart_have_different_start_times(blank):
    mine, childs = (
        system.find_process(pid) for pid in (os.getpid(), blank.spawn("sleep", "600").pid)
    )
    assert mine.identity.rpartition("|")[2] != childs.identity.rpartition("|")[2]


def test_nothing_is_known_of_a_process_on_another_machine(either_way):
    assert system.is_running(f"elsewhere{system.find_process(os.getpid()).identity}") is None


@pytest.fixture
def become_machine(either_way, tmp_path, monkeypatch):
    """Call it to change what this machine says of itself. The home folder stays."""
    files, read = [tmp_path / "machine-id", tmp_path / "hostname"], system._read_proc
    monkeypatch.setattr(system, "_MACHINE_FILES", files)

    def become(machine_id="1f" * 16, static_name="laptop", name="laptop", boot="first"):
        files[0].write_text(machine_id)
        files[1].write_text(static_name)
        monkeypatch.setattr(system, "_host_name", lambda: name)
        monkeypatch.setattr(system, "_read_proc", lambda n: boot if "boot_id" in n else read(n))
        system.boot_id.cache_clear()
        system._pid_scope.cache_clear()

    become()
    yield become
    system._pid_scope.cache_clear()


def as_released(identity):
    return f"laptop/{os.stat('/proc/self/ns/pid').st_ino}|{identity.partition('|')[2]}"


def test_a_new_host_name_changes_no_identity(blank, become_machine):
    child = blank.spawn("sleep", "600")
    identity = system.find_process(child.pid).identity
    become_machine(name="dhcp-17.example")
    assert (system.find_process(child.pid).identity, system.is_running(identity)) == (
        identity,
        True,
    )
    child.kill()
    child.wait()
    assert system.is_running(identity) is False


def test_the_identities_of_a_released_version_are_understood(blank, become_machine, tmp_path):
    child = blank.spawn("sleep", "600")
    identity = as_released(system.find_process(child.pid).identity)
    assert system.is_running(identity) is True
    (record := tmp_path / "record").write_text(f"{process_tree.new_mark()} {identity}\n")
    left = process_tree.ProcessTree()
    left.load_record(str(record))
    assert system.find_process(child.pid).identity in left.identities
    child.kill()
    child.wait()
    assert system.is_running(identity) is False


@pytest.mark.parametrize("either_way", ["procfs"], indirect=True)
def test_linux_knows_its_own_processes_from_those_of_a_copy_of_itself(become_machine):
    identity = system.find_process(os.getpid()).identity
    become_machine(static_name="renamed", name="renamed")
    assert [system.is_running(each) for each in (identity, as_released(identity))] == [True, True]
    become_machine(boot="second")
    assert [system.is_running(each) for each in (identity, as_released(identity))] == [False, False]
    for other in ({"machine_id": "2e" * 16}, {"static_name": "copy"}):
        become_machine(boot="theirs", **other)
        assert system.is_running(identity) is None


def test_nothing_is_known_across_a_process_namespace(missing):
    unshare = shutil.which("unshare", path=os.defpath)
    sandbox = [unshare, "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if not unshare or subprocess.run([*sandbox, "sleep", "0"], capture_output=True).returncode:
        missing("unshare cannot make a process namespace here")
    script = (
        "import sys; from treadle.platform import system\n"
        "print(system.is_running(sys.argv[1]), system.find_process(1).identity)"
    )
    command = [*sandbox, sys.executable, "-c", script, system.find_process(os.getpid()).identity]
    seen_from_inside, inner_identity = subprocess.check_output(command, text=True).split()
    assert (seen_from_inside, system.is_running(inner_identity)) == ("None", None)


def test_a_process_that_may_not_be_inspected_is_not_reported_dead(blank, either_way, monkeypatch):
    child = blank.spawn("sleep", "600")
    identity, read, status = (
        system.find_process(child.pid).identity,
        system._read_proc,
        psutil.Process.status,
    )

    def forbid(*_):
        raise PermissionError

    def own_status(process):
        if process.pid == child.pid:
            raise psutil.AccessDenied(process.pid)
        return status(process)

    with monkeypatch.context() as patch:
        patch.setattr(system, "_read_proc", lambda n: "" if n == f"{child.pid}/stat" else read(n))
        patch.setattr(os, "kill", forbid)
        patch.setattr(psutil.Process, "status", own_status)
        assert system.is_running(identity) is None


def test_a_process_has_its_name_parent_and_arguments(blank, either_way, tmp_path):
    program = tmp_path / "Odd) S 1 (x"
    program.symlink_to(sys.executable)
    arguments = [str(program), "-c", "print(flush=True); input()", "two words"]
    child = blank.spawn(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    child.stdout.readline()
    found = system.find_process(child.pid)
    assert (found.name, found.parent_pid, found.arguments()) == (
        "odd) s 1 (x",
        os.getpid(),
        arguments,
    )
    child.kill()
    child.wait()
    assert (system.find_process(child.pid), found.arguments()) == (None, [])


def test_an_impossible_id_is_no_process(either_way):
    space = system.find_process(os.getpid()).identity.partition("|")[0]
    assert system.find_process(2**70) is None
    assert system.is_running(f"{space}|{2**70}|0") is False


def test_ancestors_come_nearest_first(either_way):
    expected = [parent.pid for parent in psutil.Process().parents()]
    assert [process.pid for process in system.ancestors()] == expected


def test_processes_agree_on_the_boot_and_the_awake_clock(either_way):
    script = (
        "import json; from treadle.platform import system; system.HAS_PROCFS = "
        f"{system.HAS_PROCFS}\n"
        "print(json.dumps([system.boot_id(), system.awake_time()]))"
    )
    before = system.awake_time()
    boot, awake = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert boot == system.boot_id() != ""
    assert before <= awake <= system.awake_time()


def test_waits_that_time_out_leak_nothing_once_the_holder_lets_go(tmp_path):
    path = tmp_path / "lock"
    holder = system.lock_file(str(path), 0)
    for timeout in (-1, 0, 0.01, 0.01, 0.01):
        with pytest.raises(TimeoutError):
            system.lock_file(str(path), timeout)
    assert open_descriptors(path) >= 1
    os.close(holder)
    assert eventually(lambda: open_descriptors(path) == 0)
    os.close(system.lock_file(str(path), 0))


def test_a_waiter_gets_the_lock_when_its_holder_is_killed(blank, tmp_path):
    path = str(tmp_path / "lock")
    script = (
        f"from treadle.platform import system; system.lock_file({path!r}, 0); print(flush=True); "
        "input()"
    )
    holder = blank.spawn(
        sys.executable, "-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    holder.stdout.readline()
    with pytest.raises(TimeoutError):
        system.lock_file(path, 0.01)
    threading.Timer(0.05, holder.kill).start()
    descriptor = system.lock_file(path, 30)
    with pytest.raises(TimeoutError):
        system.lock_file(path, 0.01)
    os.close(descriptor)


@pytest.mark.parametrize(
    "stuck",
    [
        "re.match('(a+)+b', 'a' * 99)",
        "[sqlite3.connect('db', timeout=999).execute('BEGIN EXCLUSIVE') for _ in 'ab']",
    ],
    ids=["a runaway pattern", "a wait inside SQLite"],
)
def test_the_deadline_ends_a_process_that_is_stuck(stuck):
    script = (
        "import os, re, sqlite3; from treadle.platform import system\n"
        f"system.at_deadline(0.2, lambda: os._exit(7)); {stuck}"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 7


def test_a_shell_gives_back_the_arguments_of_a_quoted_command():
    arguments = ["two words", "é'\"", "$HOME `x` *", ""]
    script = "import json, sys; print(json.dumps(sys.argv[1:]))"
    line = system.shell_command([sys.executable, "-c", script, *arguments])
    assert json.loads(subprocess.check_output(line, shell=True)) == arguments
