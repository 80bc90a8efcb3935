"""Secrets that a run does not need or may not commit, and settings that must not be misread."""

import base64
import re
from pathlib import Path

import pytest

from support.runs import CHECK, PASS, outcome
from support.world import refused
from treadle.environments.model import PreparedEnvironment
from treadle.git.repository import Repository
from treadle.runs import settings
from treadle.runs.execution import env_vars, provisioning, script_search
from treadle.runs.execution.command_runner import PreparedCheckout
from treadle.runs.execution.secrets import RunSecrets

SECRET = "Zq81xLw0Vb7Kp3Mn5Rt9"


def test_the_sandbox_hides_secrets_that_no_run_needs(shop, sandbox):
    home, write = Path.home(), shop.world.write
    private = (".bash_history", ".codex/auth.json", ".mozilla/firefox/cookies.sqlite")
    paths = [write(path, SECRET, home) for path in private]
    paths += [write(".bashrc", f"export OPENAI_API_KEY={SECRET}\n", home)]
    paths += [write(path, f"KEY={SECRET}\n") for path in (".env", "src/.env.local")]
    paths += [write(".zshrc", "open: no secret\n", home), write("ci.env", "open: named\n")]
    paths += [write(".env.allowed", "open: listed\n")]
    write(".npmrc", f"ignore-scripts=true\n//registry.example/:_authToken={SECRET}\n", home)
    shop.script("read", f'cat {" ".join(map(str, paths))} 2>&- | sed ""')
    check = shop.shell(f'. "$SHOP/read" > "$SHOP/check"; test -s {shop.repo}/ci.env')
    shop.configure({"test": check}, sandbox_read=[".env.allowed"])
    npm = 'cat ~/.npmrc "$npm_config_userconfig" > "$SHOP/npm"'
    task = shop.task(f'. "$SHOP/read" > "$SHOP/lane"; {npm}; : > a.txt')
    assert outcome(shop.start(task)) == ("merged", None)
    for name in ("lane", "check"):
        assert (shop.folder / name).read_text() == "open: no secret\nopen: named\nopen: listed\n"
    assert (shop.folder / "npm").read_text() == "ignore-scripts=true\n"


def test_a_host_reads_its_own_login_and_no_others(shop, sandbox, monkeypatch):
    for path in (".pi/agent/auth.json", ".codex/auth.json"):
        shop.world.write(path, f'"{path}"', Path.home())
    read = f'cat ~/.pi/agent/auth.json ~/.codex/auth.json > "{shop.folder}/read"'
    shop.script("pi", f"#!/bin/sh\n{read}").chmod(0o755)
    monkeypatch.setenv("PATH", str(shop.folder), prepend=":")
    shop.start(shop.task(""), "--lane", "pi")
    assert (shop.folder / "read").read_text() == '".pi/agent/auth.json"'


@pytest.mark.parametrize(
    "content",
    [
        f"key: {SECRET}\n".encode(),
        base64.b64encode(f"user:{SECRET}".encode()),
        f"$key = '{SECRET}'\r\n".encode("utf-16"),
    ],
    ids=["plain", "base64", "utf-16"],
)
def test_a_secret_is_refused_however_many_files_are_copied_before_it(shop, content):
    for number in range(201):
        shop.world.write(f"data/{number}.csv", "1,2\n")
    shop.world.write("data/z/.env", "# padding\n" * 21_000 + f"API_KEY={SECRET}\n")
    shop.configure(copy=["data"])
    shop.world.write("content", content, shop.folder)
    run = shop.start(shop.task('cat "$SHOP/content" > deploy.txt'))
    assert outcome(run) == ("failed", "credential_found")
    assert "API_KEY in data/z/.env" in run["detail"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[runs]\nreviewers = ["codex"]', "write [run]"),
        ('[Checks]\ntest = "pytest"', "write [checks]"),
        ('[lane.cheap]\nhost = "pi"', "write [lanes]"),
        ("[plan-gate]\nrequired = true", "write [plan_gate]"),
        ('reviewers = ["codex"]\n[run]', "`reviewers` belongs under [run]"),
        ('[run]\n[claims]\nminutes = 5\nsandbox = "required"', "`sandbox` belongs under [run]"),
    ],
)
def test_a_misplaced_setting_is_an_error(text, words):
    with refused("invalid_config") as caught:
        settings.parse(text, "config.toml")
    assert words in caught.value.message


def test_a_project_cannot_undo_the_users_own_sandbox_settings():
    own = settings.parse('[run]\nsandbox = "required"\nsandbox_write = ["~/mine"]', "mine")
    text = 'id = "shop"\n[later]\nenv = 1\n[run]\nsandbox = "off"\nsandbox_write = ["~/.m2"]'
    run = settings.parse(text, "config.toml", own).run
    assert (run.sandbox, run.sandbox_write) == ("required", ("~/.m2", "~/mine"))


@pytest.mark.parametrize(
    ("command", "edited", "found"),
    [
        ("python3 tools/review.py", "tools/rules.py", "tools/rules.py"),
        ("python3 -m tools.review", "tools/inner/strict.py", "tools/inner/strict.py"),
        ("python3 tools/review.py", "tools/json.py", "tools/json.py"),
        ("sh -c '$PWD/judge'", "tools/review.py", "judge"),
        ("python3 tools/review.py", "tools/other.py", None),
    ],
)
def test_what_a_reviewers_script_loads_is_guarded_too(blank, command, edited, found):
    blank.write("tools/review.py", "import json\nimport rules\n")
    blank.write("tools/rules.py", "from inner import strict\n")
    blank.write("tools/inner/strict.py", "")
    (blank.repo / "judge").symlink_to("tools/review.py")
    blank.commit()
    blank.write(edited, PASS)
    blank.commit()
    changed = script_search.find_changed_reviewer_files(
        Repository(str(blank.repo)), [command], "HEAD^", "HEAD"
    )
    assert changed == {found} - {None}


@pytest.mark.slow
def test_a_script_that_names_the_users_checkout_tests_the_runs(shop, is_sandboxed):
    script = f"cd {shop.repo} && git diff --exit-code && cat {shop.repo}/data.csv && {CHECK}\n"
    shop.world.write("tools/test.sh", script)
    shop.world.commit()
    shop.world.write("data.csv", "untracked\n")
    shop.configure({"test": "sh tools/test.sh"})
    assert outcome(shop.start(shop.task("echo BROKEN > a.txt"))) == ("failed", "checks_failed")
    assert outcome(shop.start(shop.task("echo good > a.txt"))) == ("merged", None)
    assert (shop.repo / "tools/test.sh").read_text() == script


def test_a_check_sees_other_scripts_unchanged_and_its_own_reads_dot_env(shop, sandbox, install):
    install("grep")
    shop.world.write("tools/test.sh", f'. {shop.repo}/.env\n! grep -qs "$WORD" deploy.sh\n')
    shop.world.commit()
    shop.world.write(".env", f"WORD={shop.repo}/src\n")
    shop.configure({"test": "sh tools/test.sh"})
    run = shop.start(shop.task(f"echo ls {shop.repo}/src > deploy.sh"))
    assert outcome(run) == ("failed", "checks_failed")
    assert outcome(shop.start(shop.task("echo ls > deploy.sh"))) == ("merged", None)


def test_only_the_scripts_that_commands_run_are_found(tmp_path):
    run = {"Makefile": "t:\n\t./ci && sh t/*.sh", "ci": "#!/bin/sh\npython3 -u all.py"}
    run |= {"all.py": "pass", "a.sh": "true"}
    others = {"package.json": "{}", "test_a.py": "pass", "expected.txt": "text"}
    for name, text in (run | others).items():
        (tmp_path / name).write_text(text)
    commands = ["make t", "pytest test_a.py | diff - expected.txt"]
    assert script_search.find_scripts(commands, str(tmp_path), run | others) == run


def test_only_a_whole_path_is_the_users_checkout(tmp_path):
    (tmp_path / "shop 2").mkdir()
    assert not re.search(
        provisioning._checkout_path_pattern(f"{tmp_path}/shop"), f'ls "{tmp_path}/shop 2"'
    )
    pattern = provisioning._checkout_path_pattern("/app")
    assert not re.search(pattern, 'ls ${PWD}/app $(pwd)/app "$D"/app **/app')
    assert re.findall(pattern, 'cd /app && D="/app/a" ${E:-/app/b}') == ["", "/a", "/b"]


def test_a_script_gets_a_path_without_spaces(tmp_path):
    (root := tmp_path / "my home").mkdir()
    path = provisioning._unquoted_root(
        PreparedCheckout(str(root), PreparedEnvironment(), str(tmp_path))
    )
    assert (" " in path, Path(path).resolve()) == (False, root)


def test_a_command_that_runs_an_agent_cli_has_its_login(shop, sandbox):
    for path in (".pi/agent/auth.json", ".codex/auth.json"):
        shop.world.write(path, path, Path.home())
    read = "cat ~/.pi/agent/auth.json ~/.codex/auth.json > a.txt; true"
    cli = shop.script("codex", read)
    shop.configure(lanes={"wrapped": {"command": ["sh", str(cli), "exec"]}})
    assert outcome(shop.start(shop.task(""), "--lane", "wrapped")) == ("merged", None)
    assert (shop.repo / "a.txt").read_text() == ".codex/auth.json"


@pytest.mark.parametrize(("name", "has_login"), [("APP", True), ("ANTHROPIC", False)])
def test_only_a_providers_url_takes_a_lanes_subscription(monkeypatch, name, has_login):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up")
    lane = settings.Lane(host="claude", env=(f"{name}_BASE_URL=http://localhost:1",))
    assert ("CLAUDE_CODE_OAUTH_TOKEN" in env_vars.lane_variables(lane)) == has_login


def test_copied_code_and_what_the_base_holds_encoded_raise_no_alarm(blank):
    blank.write("dev.yaml", encoded := base64.b64encode(SECRET.encode()).decode())
    blank.commit()
    for number in range(200):
        blank.write(f"data/{number}.csv", "")
    for path in ("vendor/lexer/config.json", "tokenizer.json", "tokens.py"):
        blank.write(f"data/{path}", '"token": "Name.Builtin7"')
    blank.write("data/z/api_token.txt", f"key={SECRET}")
    check_settings = settings.parse('[run]\ncopy = ["data"]', "config.toml").check_settings()
    known, repository = RunSecrets(str(blank.repo), check_settings), Repository(str(blank.repo))
    assert known.find_in(f"Name.Builtin7 {encoded}", repository, "HEAD") == {}
    for text in (SECRET, SECRET.encode().hex()):
        assert [*known.find_in(text, repository, "HEAD")] == [SECRET]
