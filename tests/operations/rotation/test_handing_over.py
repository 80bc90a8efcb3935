import json
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.runs import Shop, wait_until
from support.transcripts import TranscriptSession, orchestrator
from support.world import TREADLE, refused

TAKEN_OVER = "You have taken over by the rotation"
GOAL = "Ship «refunds» for Zoë; keep $(this) and `that` {0}\n\n  indented"
HANDOFF = ("--goal", GOAL, "--remaining", "The tests", "--step", "Merge", "--step", "Tell Ann")


def first_prompt(world, id="H-0001"):
    return world.client().rotation_start(id)["command"][-1]


def token(world, id="H-0001"):
    return first_prompt(world, id).split()[4].rstrip(".")


def submit_prompt(session, prompt):
    return session.hook_context("UserPromptSubmit", prompt=prompt)


def handle_and_claims(session):
    me = session.ok("whoami")
    return me["handle"], [task["id"] for task in me["claims"]]


def states(world):
    return [found["state"] for found in reversed(world.client().rotation_list()["items"])]


def rotated(world, **env):
    """An orchestrator that has reserved src for T-0001, and stored its handoff."""
    old = orchestrator(world, **env)
    old.ok("claim", world.add(2)[0], "--touch", "src/**", "--exclusive")
    old.fill(600_000).ok("rotate", *HANDOFF)
    return old


def test_claims_mail_and_runs_pass_when_the_successor_has_its_prompt_and_no_sooner(world):
    shop = Shop(world)
    shop.configure()
    old, operator = orchestrator(world), world.client()
    mine, delegated, free = world.add(3)
    old.ok("claim", mine, "--touch", "src/**", "--exclusive")
    run = old.ok("run", "fire", old.ok("run", "stage", delegated)["id"])["id"]
    early = operator.mail_send("Before", to="@claude-1")["id"]
    old.fill(600_000).ok("rotate", *HANDOFF)

    stored = operator.rotation_show("h-1")
    assert (stored["goal"], stored["remaining"]) == (GOAL, "The tests")
    assert (stored["steps"], stored["by"]) == (["Merge", "Tell Ann"], "claude-1")
    assert (stored["claims"], stored["runs"]) == ([mine], [run])
    prompt = first_prompt(world)
    for part in (GOAL, "The tests", "1. Merge\n2. Tell Ann", mine, run):
        assert f"\n{part}" in prompt

    new = TranscriptSession(world)
    late = operator.mail_send("Meanwhile", to="@claude-1")["id"]
    assert TAKEN_OVER not in submit_prompt(new, f"What is this? {prompt}")
    assert (handle_and_claims(old), handle_and_claims(new)) == (
        ("claude-1", [mine]),
        ("claude-2", []),
    )

    said = submit_prompt(new, prompt)
    assert (TAKEN_OVER in said, f"You hold {mine}" in said) == (True, True)
    assert (handle_and_claims(old), handle_and_claims(new)) == (
        ("claude-2", []),
        ("claude-1", [mine]),
    )
    assert [message["id"] for message in new.ok("mail", "inbox")["items"]] == [late, early]
    assert old.ok("mail", "inbox")["items"] == []
    assert (new.edit("src/cart.py")[0], old.edit("src/cart.py")[0]) == (True, False)
    assert old.refusal("run", "cancel", run) == "not_yours"
    assert new.ok("run", "cancel", run)["state"] == "cancelled"
    new.ok("claim", free)
    assert new.ok("context")["orchestrator"]
    assert (states(world), operator.audit()["problems"]) == (["passed"], [])


def test_the_predecessor_is_told_once_starts_nothing_and_takes_nothing_with_it(local):
    old, new = rotated(local), TranscriptSession(local)
    submit_prompt(new, first_prompt(local))
    assert "Your successor has taken over" in old.after_tool()
    assert (old.after_tool(), old.reply("Stop")) == ("", {})
    assert old.refusal("claim", "T-0002") == old.refusal("rotate", "--step", "Again") == "rotated"
    assert old.refusal("orchestrate", "--off") == "rotated"
    assert "A successor has taken over" in old.denial_reason("gh pr create")
    assert new.refusal("release", "T-0001", "--to", "claude-2") == "unknown_agent"
    assert "Retired: claude-1 goes on" in local.cli("who").out
    old.clear()
    old.ok("claim", "T-0002")
    old.hook("SessionEnd", reason="other")
    old.kill()
    assert handle_and_claims(new) == ("claude-1", ["T-0001"])
    assert local.client().task_show("T-0001")["claim"]["life"] == "live"


def test_without_tmux_the_command_is_printed_and_with_no_successor_nothing_is_lost(local):
    old = orchestrator(local)
    old.ok("claim", *local.add())
    ran = old.cli("rotate", *HANDOFF)
    assert "No window was opened: this session is not in tmux" in ran.out
    assert f"\n  {TREADLE} rotation start H-0001 --project shop\n" in ran.out
    assert handle_and_claims(old) == ("claude-1", ["T-0001"])
    assert "1. Merge\n" in old.cli("rotation", "show").out
    assert "H-0001" in local.cli("rotation", "list").out
    assert "rotation.open" in local.cli("log").out
    (need,) = local.ok("waiting")["items"]
    assert (need["kind"], need["next"]) == ("rotation", "treadle rotation start H-0001")
    assert "Its successor has not started" in local.cli("waiting").out
    ran = local.cli("rotation", "start", "H-0001")
    assert (ran.status, "needs a terminal" in ran.err) == (3, True)
    submit_prompt(TranscriptSession(local), first_prompt(local))
    assert local.ok("waiting")["items"] == []


@pytest.mark.parametrize("env", [{}, {"TREADLE_AGENT": "lead"}], ids=["numbered", "named"])
@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_a_predecessor_that_has_ended_still_passes_everything_on(local, ending, env):
    old = rotated(local, **env)
    handle = handle_and_claims(old)[0]
    message = local.client().mail_send("Mind the cache", to=f"@{handle}")["id"]
    if ending == "exit":
        old.hook("SessionEnd", reason="other")
    old.kill()
    new = TranscriptSession(local)
    assert TAKEN_OVER in submit_prompt(new, first_prompt(local))
    assert handle_and_claims(new) == (handle, ["T-0001"])
    claim = local.client().task_show("T-0001")["claim"]
    assert (claim["life"], claim["exclusive"]) == ("live", True)
    assert [found["id"] for found in new.ok("mail", "inbox")["items"]] == [message]
    assert local.client().audit()["problems"] == []


def test_claims_in_another_project_come_back_too(world):
    old, blog = rotated(world), world.client(folder=world.make_repo("blog"))
    blog.init()
    old.fill(1_000).ok("--project", "blog", "claim", blog.task_add("Post")["id"])
    old.hook("SessionEnd", reason="other")
    assert blog.task_show("T-0001")["assignee"] is None
    assert TranscriptSession(world).ok("rotation", "accept", token(world))["lost"] == []
    assert blog.task_show("T-0001")["assignee"] == "claude-1"
    assert blog.audit()["problems"] == []


def test_a_successor_may_come_under_the_same_name_or_by_clear(local):
    old = rotated(local, TREADLE_AGENT="lead")
    old.hook("SessionEnd", reason="other")
    new = TranscriptSession(local, TREADLE_AGENT="lead")
    assert TAKEN_OVER in submit_prompt(new, first_prompt(local))
    new.ok("rotate", "--step", "Go on")
    assert "cannot be its own successor" in submit_prompt(new, first_prompt(local, "H-0002"))
    new.clear()
    assert TAKEN_OVER in submit_prompt(new, first_prompt(local, "H-0002"))
    assert (handle_and_claims(new), new.ok("context")["orchestrator"]) == (
        ("lead", ["T-0001"]),
        True,
    )


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_a_successor_is_told_what_others_took_meanwhile(local, ending):
    old = rotated(local)
    if ending == "exit":
        old.hook("SessionEnd", reason="other")
    old.kill()
    local.client("ann").claim("T-0001")
    assert "No longer yours, since you left: T-0001." in submit_prompt(
        TranscriptSession(local), first_prompt(local)
    )
    assert local.client().task_show("T-0001")["assignee"] == "ann"


def test_of_successors_that_race_one_takes_over(world):
    rotated(world)
    rivals, prompt = (
        [TranscriptSession(world), TranscriptSession(world), TranscriptSession(world, "codex")],
        first_prompt(world),
    )
    world.is_cold = True
    with ThreadPoolExecutor(len(rivals)) as pool:
        said = list(pool.map(submit_prompt, rivals, [prompt] * len(rivals)))
    world.is_cold = False
    assert sorted(TAKEN_OVER in words for words in said) == [False, False, True]
    for rival, words in zip(rivals, said, strict=True):
        assert (handle_and_claims(rival) == ("claude-1", ["T-0001"])) == (TAKEN_OVER in words)
        assert ("Do not act on its handoff" in words) != (TAKEN_OVER in words)
    assert world.client().audit()["problems"] == []


@pytest.mark.slow
def test_a_token_serves_one_fresh_session_even_without_hooks(local):
    old, secret = rotated(local), token(local)
    busy, new = TranscriptSession(local), local.session("codex", start=False)
    busy.ok("claim", "T-0002")
    for caller in (old, busy):
        assert caller.refusal("rotation", "accept", secret) == "not_a_successor"
    for caller in (local.client(), local.client("ann")):
        with refused("not_a_successor"):
            caller.rotation_accept(secret)
    assert busy.refusal("rotation", "accept", "f00d") == "no_such_rotation"
    for _ in range(2):
        assert new.ok("rotation", "accept", secret)["handle"] == "claude-1"
    assert handle_and_claims(new) == ("claude-1", ["T-0001"])
    assert old.refusal("rotation", "accept", secret) == "rotation_over"


def test_a_new_handoff_replaces_the_last_and_a_cancelled_one_passes_nothing(local):
    old, new = rotated(local), TranscriptSession(local)
    first = first_prompt(local)
    old.ok("rotate", "--step", "Think again")
    second = first_prompt(local, "H-0002")
    assert (GOAL in second, "The tests" in second) == (True, False)
    assert "H-0001 was replaced" in submit_prompt(new, first)
    assert new.refusal("rotation", "cancel", "H-0002") == "not_yours"
    local.client().rotation_cancel("H-0002")
    assert "H-0002 was cancelled" in submit_prompt(new, second)
    with refused("rotation_over"):
        first_prompt(local, "H-0002")
    assert (states(local), handle_and_claims(old)) == (
        ["replaced", "cancelled"],
        ("claude-1", ["T-0001"]),
    )
    assert (local.client().waiting()["items"], local.client().audit()["problems"]) == ([], [])


def test_the_goal_outlasts_a_compaction_and_a_further_rotation(local):
    rotated(local)
    second, third = TranscriptSession(local), TranscriptSession(local)
    submit_prompt(second, first_prompt(local))
    assert "`treadle rotation show H-0001`" in second.hook_context("SessionStart", source="compact")
    second.ok("rotate", *(word for n in range(1, 13) for word in ("--step", f"Do {n}")))
    prompt = first_prompt(local, "H-0002")
    assert GOAL in prompt
    assert "\n".join(f"{n}. Do {n}" for n in range(1, 13)) in prompt
    submit_prompt(third, prompt)
    assert handle_and_claims(third) == ("claude-1", ["T-0001"])


def test_an_old_handoff_does_not_bind_or_retire_a_later_session_of_that_name(local):
    rotated(local, TREADLE_AGENT="lead").hook("SessionEnd", reason="other")
    later = orchestrator(local, TREADLE_AGENT="lead")
    later.ok("claim", "T-0002")
    assert "is working in another session" in submit_prompt(
        TranscriptSession(local), first_prompt(local)
    )
    assert later.fill(900_000).reply("Stop")["decision"] == "block"
    later.ok("rotate", "--step", "Something else")
    assert (states(local), GOAL in first_prompt(local, "H-0002")) == (
        ["replaced", "waiting"],
        False,
    )


def test_a_goal_outlasts_a_cancelled_rotation(local):
    old = rotated(local)
    old.ok("rotation", "cancel", "H-0001")
    old.ok("rotate", "--step", "Go on")
    assert GOAL in first_prompt(local, "H-0002")


def test_a_rotation_in_another_project_is_started_in_it_and_replaced_from_here(world):
    blog = world.client(folder=world.make_repo("blog"))
    blog.init()
    old = TranscriptSession(world)
    old.ok("--project", "blog", "rotate", "--step", "Post")
    assert blog.rotation_start("H-0001")["environment"]["TREADLE_PROJECT"] == "blog"
    old.ok("rotate", "--step", "Sell")
    assert "TREADLE_PROJECT" not in world.client().rotation_start("H-0001")["environment"]
    assert (blog.rotation_show("H-0001")["state"], blog.audit()["problems"]) == ("replaced", [])


@pytest.mark.slow
def test_an_idle_predecessor_is_not_woken_by_its_successors_mail(local):
    old = rotated(local)
    command = TREADLE, "hook", "--host", "claude", "--wake"
    waiter = local.spawn(*command, stdin=subprocess.PIPE, env=os.environ | old.env)
    with waiter.stdin as payload:
        stop = {"session_id": old.id, "cwd": str(local.repo), "hook_event_name": "Stop"}
        payload.write(json.dumps(stop).encode())
    wait_until(lambda: local.sql("SELECT 1 FROM mailboxes WHERE waiter IS NOT NULL"))
    new = TranscriptSession(local)
    new.ok("rotation", "accept", token(local))
    assert waiter.wait(120) == 0
    local.client().mail_send("Mind the cache", to="@claude-1")
    assert "1 unread message" in new.after_tool()


def test_a_successors_own_name_is_free_again_once_the_old_session_has_ended(local):
    old = rotated(local)
    submit_prompt(TranscriptSession(local, TREADLE_AGENT="bob"), first_prompt(local))
    old.hook("SessionEnd", reason="other")
    assert local.client("bob").claim("T-0002")["task"]["assignee"] == "bob"


def test_a_bad_handoff_is_refused_and_a_repeat_stores_nothing_new(local):
    old, before = orchestrator(local), local.snapshot()
    for code, arguments in (
        ("invalid_argument", ["--goal", "No steps"]),
        ("invalid_argument", ["--step", " "]),
        ("credential_found", ["--step", "Use ghp_" + "aB3dE6gH9" * 4]),
        ("too_long", ["--step", "@a " * 33_000]),
        ("too_long", ["--goal", "雪" * 20_000, "--step", "雪" * 20_000]),
    ):
        assert old.refusal("rotate", *arguments) == code
    with refused("not_a_session"):
        local.client().rotate(steps=["Go on"])
    for code, id in (("invalid_id", "T-1"), ("no_such_rotation", "9"), ("no_such_rotation", None)):
        with refused(code):
            local.client().rotation_show(id)
    assert local.snapshot() == before
    for _ in range(2):
        ran = old.cli("--json", "--key", "k", "rotate", *HANDOFF)
        assert (ran.json["id"], "refunds" in ran.out) == ("H-0001", False)


def test_the_successors_command_is_its_hosts_or_the_one_that_is_set(local):
    TranscriptSession(local, "codex").ok("rotate", "--step", "Ask @ann, or ann@example.com")
    started = local.client().rotation_start("H-0001")
    assert (started["command"][:-1], started["folder"]) == (["codex", "--"], str(local.repo))
    assert started["command"][-1].endswith(r"1. Ask \@ann, or ann@example.com")
    assert started["environment"]["CODEX_SESSION_ID"] is None
    local.write(".treadle/config.toml", "[context]\nsuccessor = ['gemini']\n")
    assert first_prompt(local).endswith(r"1. Ask \@ann, or ann\@example.com")
    for setting, added in (
        (["/opt/claude", "--allowedTools", "Bash"], ["--"]),
        (["gemini"], ["--prompt-interactive"]),
        (["claude", "--"], []),
        (["./wrapper", "claude"], []),
    ):
        local.write(".treadle/config.toml", f"[context]\nsuccessor = {json.dumps(setting)}\n")
        assert local.client().rotation_start("H-0001")["command"][:-1] == setting + added


@pytest.fixture
def tmux(local, missing, monkeypatch):
    """What a session has in its environment under a tmux server of the test's own."""
    program = shutil.which("tmux", path=f"{os.defpath}:/usr/local/bin:/opt/homebrew/bin")
    if program is None:
        missing("tmux is not installed")
    (local.root / "bin").mkdir()
    (local.root / "bin/tmux").symlink_to(program)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{local.root / 'bin'}")
    command = [program, "-f", os.devnull, "-S", "../tmux"]  # a socket's path has to be short
    subprocess.run([*command, "new-session", "-d", "sleep", "600"], cwd=local.repo, check=True)
    local.cleanup.callback(subprocess.run, [*command, "kill-server"], cwd=local.repo)
    return {"TMUX": "../tmux,0,0"}


def test_in_tmux_a_window_opens_whose_program_gets_the_longest_handoff_whole(local, tmux):
    got = local.root / "got"
    script = f'printf %s "$PWD|$0|end" > {shlex.quote(str(got))}'
    local.write(".treadle/config.toml", f"[context]\nsuccessor = ['sh', '-c', '''{script}''']\n")
    goal = f"{GOAL} #(x) ;\n" + "@a " * 24_900
    old = orchestrator(local, **tmux)
    assert old.ok("rotate", "--step", "Wait", "--print")["why_not"] == "none was wanted"
    assert old.ok("rotate", "--goal", goal, "--step", "Go on;")["opened"]
    wait_until(lambda: got.exists() and got.read_bytes().endswith(b"|end"))
    assert got.read_text() == f"{local.repo}|{first_prompt(local, 'H-0002')}|end"


def test_the_window_gets_its_variables_through_no_command_line(local, tmux):
    got, seen, spy = local.root / "got", local.root / "seen", local.root / "bin/tmux"
    real = spy.resolve()
    spy.unlink()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {seen}\nexec {real} "$@"\n')
    spy.chmod(0o755)
    script = f'printf %s "$TREADLE_TOKEN|end" > {shlex.quote(str(got))}'
    local.write(".treadle/config.toml", f"[context]\nsuccessor = ['sh', '-c', '''{script}''']\n")
    secret = 'Zoë\'s $HOME ~ "#{pane_id}" \\ ;'
    assert orchestrator(local, **tmux, TREADLE_TOKEN=secret).ok("rotate", *HANDOFF)["opened"]
    wait_until(lambda: got.exists() and got.read_bytes().endswith(b"|end"))
    assert (got.read_text(), seen.read_text()) == (f"{secret}|end", "source-file -\n")


def test_a_host_that_takes_no_first_prompt_has_it_pasted(local, tmux):
    local.write(".treadle/config.toml", "[context]\nsuccessor = ['kimi']\n")
    old = orchestrator(local, **tmux)
    assert old.ok("rotate", *HANDOFF)["why_not"] == "Kimi Code takes no first prompt"
    new = TranscriptSession(local)
    submit_prompt(new, local.cli("rotation", "start", "H-0001").out.partition("\n\n")[2])
    assert handle_and_claims(new)[0] == "claude-1"


def test_a_window_that_cannot_open_leaves_the_handoff_waiting(local, tmux):
    old = orchestrator(local, **tmux)
    assert old.ok("rotate", "--step", "Go on")["why_not"] == "claude is not on the PATH"
    local.write(".treadle/config.toml", "[context]\nsuccessor = ['sh']\n")
    old.env["TMUX"] = "../gone,0,0"
    assert old.ok("rotate", "--step", "Go on")["why_not"].startswith("tmux failed (")
    assert states(local) == ["replaced", "waiting"]


def test_a_waiting_rotation_survives_a_backup_and_its_restoring(world, monkeypatch):
    rotated(world)
    prompt = first_prompt(world)
    world.client().backup("../copy.db")
    monkeypatch.delenv("TREADLE_DATABASE_URL", raising=False)
    monkeypatch.setenv("TREADLE_HOME", str(world.root / "second"))
    world.ok("restore", "../copy.db")
    assert first_prompt(world) == prompt
    new = TranscriptSession(world)
    submit_prompt(new, prompt)
    assert handle_and_claims(new) == ("claude-1", ["T-0001"])
