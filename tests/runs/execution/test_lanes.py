"""What a run's processes are given, and who they are to Treadle."""

import json
import shlex

import pytest

from support.runs import CHECK, PASS
from support.world import refused


def variables(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines() if "=" in line)


@pytest.mark.slow
def test_processes_get_a_listed_environment_and_act_as_the_run(engine, shop):
    lane = shop.lane("$TREADLE_TASK", env=["MY_KEY=$OTHER_KEY", "MODE=fast"], model="small")
    shop.configure({"test": shop.shell('env > "$SHOP/check"')}, {"script": lane}, env=["CI_*"])
    task = shop.task(
        """env > "$SHOP/agent"; echo "key $MY_KEY"; : > a.txt
        treadle --json --as ann whoami > "$SHOP/me"
        treadle task note "$TREADLE_TASK" 'From the run'
        for order in "release $TREADLE_TASK --done" "merge $TREADLE_RUN" "run start T-2" work; do
            treadle --json $order
        done > "$SHOP/refusals"
        (unset TREADLE_RUN_TOKEN; treadle --json merge $TREADLE_RUN > "$SHOP/unnamed")
        """.rstrip()
        + " || :"
    )
    shop.task("")
    outside = {"GH_TOKEN": "a", "SSH_AUTH_SOCK": "b", "OTHER_KEY": "plum-tart-42", "CI_NODE": "3"}
    assert shop.start(task, env=outside)["state"] == "merged"

    agent, check = variables(shop.folder / "agent"), variables(shop.folder / "check")
    for seen in (agent, check):
        assert not {"GH_TOKEN", "SSH_AUTH_SOCK", "OTHER_KEY", "TREADLE_DATABASE_URL"} & set(seen)
        assert (seen["CI_NODE"], seen["TREADLE_RUN"]) == ("3", "R-0001")
        assert seen["PORT"] == agent["TREADLE_PORT"] != ""
    given = [agent[name] for name in ("MY_KEY", "MODE", "TREADLE_MODEL")]
    assert (given, "MY_KEY" in check) == (["plum-tart-42", "fast", "small"], False)
    assert "key [secret withheld]" in shop.operator.run_logs("R-0001")["text"]

    me = json.loads((shop.folder / "me").read_text())
    assert (me["handle"], me["kind"], me["waiting"]) == ("run-1", "run", [])
    assert shop.operator.task_show(task)["notes"][0]["by"] == "run-1"
    refusals = (shop.folder / "refusals").read_text().splitlines()
    codes = [json.loads(line)["error"]["code"] for line in refusals]
    assert codes == ["run_owns_task", "operator_only", "run_in_run", "run_in_run"]
    unnamed = json.loads((shop.folder / "unnamed").read_text())["error"]["code"]
    assert unnamed == {"sqlite": "run_ended", "postgresql": "no_such_project"}[engine]
    late = shop.world.cli("--json", "whoami", env={"TREADLE_RUN_TOKEN": agent["TREADLE_RUN_TOKEN"]})
    assert late.json["error"]["code"] == "run_ended"


def test_an_agent_cannot_push_by_accident(shop):
    for name in ("origin", "mirror"):
        shop.world.git("init", "--quiet", "--bare", str(shop.world.root / name))
    shop.world.git("remote", "add", "origin", str(shop.world.root / "origin"))
    shop.world.git("remote", "add", "second", str(shop.world.root / "origin"))
    shop.world.git("remote", "set-url", "--push", "second", str(shop.world.root / "mirror"))
    pushes = "for to in origin second; do git push $to HEAD:refs/heads/x; done"
    assert shop.start(shop.task(f"{pushes}; git fetch origin && : > a.txt"))["state"] == "merged"
    for name in ("origin", "mirror"):
        assert shop.world.git("branch", cwd=shop.world.root / name) == ""


@pytest.mark.slow
def test_a_runs_hooks_guard_its_edits_and_give_no_briefing(shop):
    def hook(event, **fields):
        payload = json.dumps({"session_id": "s", "hook_event_name": event, **fields})
        return f'echo {shlex.quote(payload)} | treadle hook --host claude; echo " "'

    def edit(path):
        return hook("PreToolUse", tool_name="Write", tool_input={"file_path": path})

    shop.world.client("ann").claim(shop.task(""), touches=["src/auth"], exclusive=True)
    shop.operator.notice_post("News for people")
    calls = [hook("SessionStart", source="startup"), hook("UserPromptSubmit", prompt="Go")]
    calls += [edit("src/auth/login.py"), edit("README.md"), edit("a.txt"), hook("SessionEnd")]
    task = shop.task(f"""({"; ".join(calls)}) > "$SHOP/said"; : > a.txt""")
    assert shop.start(task, "--touch", "a.txt", "--exclusive")["state"] == "merged"
    said = [line.strip() for line in (shop.folder / "said").read_text().splitlines()]
    assert [bool(line) for line in said] == [False, False, True, True, False, False]
    assert ("reserved by ann" in said[2], "outside this run's paths" in said[3]) == (True, True)
    assert shop.world.sql("SELECT id FROM sessions") == []


def test_usage_is_recorded_where_it_is_given_and_unknown_where_not(shop):
    shop.configure(reviewers=["judge"])
    usage = {"usage": {"input_tokens": 1200, "output_tokens": 30, "cost_usd": 0.25}}
    run = shop.start(shop.task(f": > a.txt; echo Did it; echo '{json.dumps(usage)}'"))
    assert (run["cost_usd"], run["known_cost_usd"], run["input_tokens"]) == (None, 0.25, None)
    shown = shop.show()
    assert [(each["cost_usd"], each["input_tokens"]) for each in shown["launches"]] == [
        (0.25, 1200),
        (None, None),
    ]
    assert shown["report"] == "Did it"
    assert "$0.25 + unknown" in shop.cli("run", "list").out


@pytest.mark.slow
def test_a_lane_out_of_quota_pauses_and_spends_no_attempt(shop):
    shop.configure(attempts=1)
    tasks = [shop.task('[ -e "$SHOP/paid" ] || exit 75; : > $TREADLE_TASK.txt') for _ in range(2)]
    worked = shop.work("--all-ready", "--jobs", "1")
    assert (worked["reason"], worked["status"]) == ("lane_paused", 1)
    assert [(run["state"], run["reason"]) for run in worked["runs"]] == [("failed", "agent_error")]
    with refused("lane_paused"):
        shop.operator.run_start(tasks[1])
    assert "paused until" in shop.cli("run", "lanes").out
    shop.script("paid", "")
    assert "paused until" not in shop.cli("run", "lanes", "--resume", "script").out
    assert shop.work("--all-ready")["ok"]
    assert len(shop.merges()) == 2


@pytest.mark.slow
def test_a_lane_that_cannot_start_stops_work_and_spends_no_attempt(shop):
    shop.configure(lane="claude", attempts=1)
    for _ in range(3):
        shop.task(": > $TREADLE_TASK.txt")
    worked = shop.json("work", "--all-ready", "--jobs", "1")
    (run,) = worked["runs"]
    assert (worked["reason"], run["reason"]) == ("lane_broken", "agent_error")
    assert "could not be started" in run["detail"]
    shop.configure(attempts=1)
    assert (shop.work("--all-ready")["ok"], len(shop.merges())) == (True, 3)


def test_work_that_a_reviewers_quota_cut_short_is_not_done_again(shop):
    shop.configure(reviewers=["judge"])
    shop.script("review", "exit 75")
    shop.task(": > a.txt")
    assert shop.work("--all-ready")["reason"] == "lane_paused"
    shop.script("review", PASS)
    shop.operator.lane_resume("judge")
    assert (shop.work("--all-ready")["ok"], shop.merges()) == (True, ["R-0001"])
    assert [launch["role"] for launch in shop.show()["launches"]] == ["write", "review", "review"]


@pytest.mark.slow
def test_work_that_was_complete_when_its_agent_was_cut_short_counts(shop):
    shop.configure(rounds=2)
    until_paid = '[ -e "$SHOP/paid" ] || { %s; exit 75; }'
    second = "if [ $TREADLE_ROUND = 1 ]; then echo BROKEN > b.txt; else %s; fi"
    scripts = [
        until_paid % ": > a.txt",
        second % (until_paid % "echo good > b.txt"),
        second % (until_paid % ":"),
    ]
    for script in scripts:
        assert shop.start(shop.task(script))["reason"] == "agent_error"
        shop.operator.lane_resume("script")
    shop.script("paid", "")
    runs = shop.work("--all-ready")["runs"][:3]
    assert [(run["id"], run["reason"]) for run in runs] == [
        ("R-0001", None),
        ("R-0002", None),
        ("R-0003", "checks_failed"),
    ]


@pytest.mark.slow
def test_interrupted_work_resumes_under_the_current_task_and_settings(engine, shop):
    lanes = {"gone": {"command": ["no-such-reviewer"]}, "other": shop.lane("$TREADLE_TASK")}
    shop.configure(lanes=lanes, reviewers=["gone"])
    assert shop.start(shop.task(": > a.txt; echo Did it"))["reason"] == "review_unavailable"
    shop.configure(lanes=lanes, reviewers=["judge"])
    script = '[ -e "$SHOP/paid" ] || { : > $TREADLE_TASK.txt; exit 75; }'
    for task in (noted := shop.task(script), edited := shop.task(script)):
        shop.start(task)
        shop.operator.lane_resume("script")
    shop.script("paid", "")
    shop.operator.task_note(noted, "Mind the cents")
    shop.world.client("ann").task_update(edited, title="Another aim", labels=["lane:other"])
    worked = shop.work("--all-ready")
    assert (worked["ok"], sorted(shop.merges())) == (True, ["R-0004", "R-0005", "R-0006"])
    assert {"a.txt", f"{noted}.txt", f"{edited}.txt"} <= shop.files()
    used = [[each["lane"] for each in shop.show(run["id"])["launches"]] for run in worked["runs"]]
    assert used == [["judge"], ["script", "judge"], ["other", "judge"]]
    assert shop.operator.task_show("T-0001")["handoffs"][0]["text"] == "Did it"
    assert "Mind the cents" in shop.prompt("R-0005")
    assert "Another aim" in shop.prompt("R-0006")


def test_secrets_are_recognised_among_plain_settings_by_name_and_form(shop):
    lines = ["REGION=us-east-1", "DB_PASSWORD=postgres", "DB_PASSWORD_2=correcthorsebattery"]
    shop.world.write("config/local.env", "\n".join([*lines, "PEPPER=" + "zq81hfk2Lm0x77aa"]))
    shop.world.write("config/app.ini", "tracked\n")
    shop.world.git("add", "config/app.ini")
    shop.configure(copy=["config"], env=["DB_PASS"])
    shop.task("echo us-east-1 postgres > config/app.ini; : > config/new.ini")
    shop.task("echo correcthorsebattery > a.txt")
    shop.task("echo zq81hfk2Lm0x77aa > b.txt")
    shop.task('treadle --json task note T-1 "$DB_PASS" > "$SHOP/said"; echo $DB_PASS > c.txt')
    env = {"DB_PASS": "kQzRwTbNxVmLpHs"}
    runs = shop.json("work", "--all-ready", "--until-idle", env=env)["runs"]
    assert [run["reason"] for run in runs] == [None, *["credential_found"] * 3]
    assert "DB_PASSWORD_2 in config/local.env" in runs[1]["detail"]
    assert (shop.repo / "config/app.ini").read_text() == "us-east-1 postgres\n"
    assert ("config/new.ini" in shop.files(), "config/local.env" in shop.files()) == (True, False)
    assert "credential_found" in (shop.folder / "said").read_text()
    diff = shop.cli("run", "diff", "R-0004", env=env).out
    assert env["DB_PASS"] not in diff + str(shop.world.snapshot())


@pytest.mark.slow
def test_setup_and_copy_prepare_every_checkout_that_runs_checks(shop):
    secret = "plum-tart-42"
    shop.world.write(".env", f'export DB_WORD="{secret}"\nSTAGE=development\n')  # and not ignored
    shop.configure(
        {"test": f"test -e .env && test -e built && {CHECK}"},
        setup="cat .env; : > built",
        copy=[".env"],
        reviewers=["judge"],
    )
    shop.script("review", f"test ! -e .env && {PASS}")
    shop.task("cat .env; echo development > a.txt; git add -A; git commit -qm everything")
    shop.task("cat .env > b.txt")
    shop.task("echo MORE=1 >> .env")
    shop.task(": > c.txt")  # whose merged result is a tree of its own
    runs = shop.work("--all-ready", "--jobs", "4")["runs"]
    assert [run["reason"] for run in runs[:4]] == [None, "credential_found", "no_change", None]
    assert shop.files() - shop.files(runs[0]["base"]) == {"a.txt", "c.txt"}
    assert shop.world.git("log", "--all", "--oneline", "--", ".env") == ""
    shown = [shop.operator.run_logs("R-0001"), shop.operator.run_diff("R-0002")]
    assert all("DB_WORD" in str(each) for each in shown)
    assert secret not in str([shown, shop.world.snapshot(), shop.prompt(role="review")])


@pytest.mark.slow
def test_a_run_ends_with_a_reason_when_setup_fails_or_hangs(shop):
    shop.configure(setup='[ "$TREADLE_TASK" = T-0001 ] && exit 9; sleep 600', deadline="1s")
    runs = [shop.fire(shop.task(": > a.txt")) for _ in range(2)]
    workers = [shop.background("work", "--run", run) for run in runs]
    assert [worker.wait(120) for worker in workers] == [1, 1]
    assert [shop.show(run)["reason"] for run in runs] == ["setup_failed", "timeout"]
    assert shop.processes() == []
