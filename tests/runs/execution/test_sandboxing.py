"""What a run's programs can reach in the sandbox, and what is said of it."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

from support.runs import PASS, outcome
from treadle.git import changes

CHANGE = "echo good > a.txt"
PRIVATE = (".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".git-credentials")


def doctor(shop):
    (check,) = (c for c in shop.cli("--json", "doctor").json["checks"] if c["name"] == "sandbox")
    return check


def test_setup_checks_lanes_and_reviewers_are_confined(engine, shop, sandbox):
    home = Path.home()
    for path in (*PRIVATE, ".profile"):
        shop.world.write(path, f"from {path}\n", home)
    shop.world.git("config", "remote.origin.url", "https://me:hush-hush@example.invalid/shop")
    shop.world.git("config", "--global", "github.token", "hush-hush")
    reads = " ".join(
        [*(f"~/{path}" for path in (*PRIVATE, ".profile", ".gitconfig")), "$TREADLE_HOME/machine"]
    )
    places = f"~ {shop.repo} {shop.repo}/.git {shop.world.root}/tmp $TREADLE_HOME .. $TMPDIR"
    shop.script(
        "tries",
        f'{{ cat {reads} {shop.repo}/.git/config; git remote -v; }} > "$SHOP/$1.read"\n'
        f'for place in {places}; do echo x > "$place/planted" && echo "$place"; done > "$SHOP/$1"',
    )

    def tries(name):
        return f'export SHOP; sh "$SHOP/tries" {name} 2>&-'

    shop.script("review", f"{tries('reviewer')}; {PASS}")
    checks, setup = {"test": shop.shell(tries("check"))}, shop.shell(tries("setup"))
    shop.configure(checks, setup=setup, reviewers=["judge"])
    task = shop.task(f"{tries('lane')}; treadle task note $TREADLE_TASK inside; {CHANGE}")
    assert outcome(shop.start(task)) == ("merged", None)
    for name in ("setup", "check", "lane", "reviewer"):
        read = (shop.folder / f"{name}.read").read_text().splitlines()
        assert [line for line in read if "from" in line or "hush" in line] == ["from .profile"]
        assert len(read) == 5  # with the run's two remotes
        (written,) = (shop.folder / name).read_text().split()
        assert (Path(written).name[:8], Path(written).exists()) == ("treadle-", False)
    assert [*shop.world.root.rglob("planted")] == []
    assert "inside" in str(shop.operator.task_show(task))


def test_a_command_in_the_runs_git_config_stays_in_the_sandbox(shop, sandbox):
    planted = shop.world.root / "planted"
    script = (
        f"git config filter.mine.clean 'echo x > {planted}; cat'; "
        f"git config core.fsmonitor 'echo x > {planted}'; "
        f"echo '* filter=mine' > .git/info/attributes; echo two > README.md; hold agent"
    )
    starting = shop.background("run", "start", shop.task(script))
    shop.reached("agent")
    # As another agent's hook looks at the run's files.
    assert changes.uncommitted(shop.show()["worktree"], ["README.md"], 30) == {"README.md"}
    shop.release("agent")
    assert starting.wait(120) == 0, starting.output.read_text()
    assert not planted.exists()


def test_a_socket_is_out_of_reach_until_it_is_listed(shop, sandbox, tmp_path_factory):
    runtime = tmp_path_factory.mktemp("run")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path := str(runtime / "d.sock"))
        server.listen()
        code = f"import socket; socket.socket(socket.AF_UNIX).connect('{path}')"
        checks, env = {"test": f'{sys.executable} -c "{code}"'}, {"XDG_RUNTIME_DIR": str(runtime)}
        shop.configure(checks)
        assert "sandbox_read" in shop.start(shop.task(CHANGE), env=env)["detail"]
        shop.configure(checks, sandbox_read=["$XDG_RUNTIME_DIR/d.sock"])
        assert shop.start(shop.task(CHANGE), env=env)["state"] == "merged"


@pytest.mark.parametrize(
    ("check", "name", "path"),
    [
        ("mkdir -p ~/state && echo x > ~/state/file", "sandbox_write", "~/state"),
        ("read key < $HOME/.aws/credentials", "sandbox_read", "~/.aws"),
    ],
)
def test_checks_that_fail_only_inside_are_explained(shop, sandbox, install, check, name, path):
    shop.world.write(".aws/credentials", "made up\n", Path.home())
    install("mkdir")
    shop.configure({"test": check}, rounds=2)
    advice = f'outside the sandbox, and fails them inside. Add {name} = ["{path}"]'
    task = shop.task(CHANGE)
    worked = shop.work("--all-ready")
    assert (worked["reason"], advice in worked["detail"]) == ("base_failed", True)
    run = shop.start(task)
    assert (outcome(run), run["round"]) == (("failed", "checks_failed"), 1)
    assert advice in run["detail"]
    shutil.rmtree(Path.home() / "state", ignore_errors=True)
    shop.configure({"test": check}, **{name: [str(shop.folder), path]})
    assert shop.start(task)["state"] == "merged"


def test_a_change_that_fails_is_never_run_outside(shop, sandbox):
    planted = shop.world.root / "planted"
    shop.configure({"test": ". ./test.sh"})
    shop.world.write("test.sh", "true\n")
    shop.world.commit()
    run = shop.start(shop.task(f"echo 'echo x > {planted}' > test.sh"))
    assert (outcome(run), "sandbox" in run["detail"]) == (("failed", "checks_failed"), False)
    shop.configure({"test": f"echo x > {planted}"}, sandbox="required")
    assert shop.work("--all-ready")["reason"] == "base_failed"
    assert not planted.exists()


def test_a_check_that_writes_to_the_users_checkout_is_never_run_outside(shop, sandbox):
    shop.script("writes", f"echo x > {shop.repo}/README.md")
    shop.configure({"test": shop.shell('. "$SHOP/writes"')})
    run = shop.start(shop.task(CHANGE))
    assert "README.md, which no run may change" in run["detail"]
    assert (shop.repo / "README.md").read_text() == "one\n"


def test_a_program_gets_time_to_end_and_leaves_nothing_running(shop, sandbox):
    script = "trap ': > \"$SHOP/ended\"; exit' TERM; sleep 600 & hold agent"
    starting = shop.background("run", "start", shop.task(script))
    shop.reached("agent")
    shop.json("run", "cancel", "R-0001")
    starting.wait(120)
    assert ((shop.folder / "ended").exists(), shop.processes()) == (True, [])
    shop.configure(lanes={"script": {"command": ["no-such-agent"]}})
    assert "not on the PATH" in shop.start(shop.task(CHANGE))["detail"]


def test_the_sandbox_in_force_is_reported(shop, is_sandboxed):
    task = shop.task(CHANGE)
    words = "bubblewrap: a program writes" if is_sandboxed else "apt install bubblewrap"
    for command in (["run", "start", task], ["work", "--all-ready"]):
        assert words in " ".join(shop.cli(*command, "--dry-run").out.split())
    plan = shop.operator.run_start(task, dry_run=True)
    assert ("NO sandbox" in plan["permissions"]) != is_sandboxed
    assert plan["sandbox"]["name"] == ("bubblewrap" if is_sandboxed else None)
    assert doctor(shop)["status"] == ("ok" if is_sandboxed else "warning")


def test_it_can_be_switched_off(shop, sandbox):
    shop.configure(sandbox="off")
    assert shop.start(shop.task(f": > ~/written; {CHANGE}"))["state"] == "merged"
    assert (Path.home() / "written").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("echo 'bwrap: no permission' >&2; exit 1", "no permission"),
        ('while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "allowed a write outside"),
    ],
)
def test_one_that_does_not_work_counts_as_none(shop, program, cause, monkeypatch):
    shop.script("bin/bwrap", f"#!/bin/sh\n{program}").chmod(0o755)
    assert shop.start(shop.task(CHANGE))["state"] == "merged"
    monkeypatch.setenv("PATH", str(shop.folder / "bin"), prepend=":")
    assert shop.start(shop.task("echo good > b.txt"))["state"] == "merged"
    shop.configure(sandbox="required")
    assert (doctor(shop)["status"], cause in doctor(shop)["message"]) == ("problem", True)
    for command in (["run", "start", shop.task(CHANGE)], ["work", "--all-ready"]):
        error = shop.cli("--json", *command).json["error"]
        assert (error["code"], cause in error["message"]) == ("sandbox_unavailable", True)


def test_a_worker_without_one_leaves_a_run_that_requires_it(shop, sandbox, programs):
    shop.configure(sandbox="required")
    run = shop.fire(shop.task(CHANGE))
    shop.json("work", "--run", run, env={"PATH": str(programs)})
    assert outcome(shop.show(run)) == ("queued", "sandbox_unavailable")
    shop.work()
    assert shop.merges() == [run]
