"""The commands, settings and variables that start each host headless."""

import json
import tomllib

import pytest

from treadle.home import Home
from treadle.hosts import treadle_commands
from treadle.hosts.headless import LANES
from treadle.hosts.headless.base import LaunchRequest

each_host = pytest.mark.parametrize("host", LANES)


@pytest.fixture
def launch(tmp_path):
    def launch(host, role="write", prompt="Do it.", environment=(), **options):
        variables = {"HOME": str(tmp_path), "PATH": "", **dict(environment)}
        folders = str(tmp_path / "tree"), str(tmp_path / "scratch")
        request = LaunchRequest(role, prompt, *folders, Home(), ["whoami"], variables, **options)
        return LANES[host].build_launch(request)

    return launch


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def settings_of(launch):
    return next(json.loads(t) for path, t in launch.files.items() if path.endswith("settings.json"))


def codex_settings(launch):
    pairs = zip(launch.command, launch.command[1:], strict=False)
    return tomllib.loads("\n".join(value for flag, value in pairs if flag == "-c"))


@each_host
@pytest.mark.parametrize("role", ["write", "read", "review"])
def test_a_launch_writes_nothing_and_repeats_no_secret(launch, tmp_path, host, role):
    secrets = dict.fromkeys(["TREADLE_RUN_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "hush")
    before = sorted(tmp_path.rglob("*"))
    options = {"model": "my-model", "base_url": "http://127.0.0.1:1", "arguments": ["--mine"]}
    made = launch(host, role, "/clear all", secrets, **options)
    assert sorted(tmp_path.rglob("*")) == before
    assert all(path.startswith(str(tmp_path / "scratch")) for path in made.files)
    assert "/clear all" in made.stdin
    assert not made.stdin.startswith("/clear")
    rest = repr([made.command, made.environment, made.files])
    assert [word for word in ("hush", "/clear all") if word in rest] == []
    assert all(word in rest for word in ("my-model", "http://127.0.0.1:1", "--mine"))
    assert ("--host" in rest) == (role != "review")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_launch_tells_the_plugin_that_it_has_hooks_of_its_own(launch, host):
    assert launch(host).environment["TREADLE_LANE_HOST"] == host


@each_host
def test_no_mark_of_a_parent_session_is_passed_on(host):
    marks = ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CODEX_SESSION_ID"]
    marks += ["CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE_PID", "AWS_SECRET_ACCESS_KEY"]
    for name in LANES[host].variables:
        assert not any(m.startswith(name[:-1]) if name[-1] == "*" else m == name for m in marks)


@each_host
def test_billing_names_the_variable_and_the_provider_but_no_secret(host):
    keys = dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"], "hush")
    line = LANES[host].describe_billing(keys, "https://me:hush@llm.example/hush?key=hush")
    assert "_API_KEY" in line
    assert line.endswith(", sent to llm.example")
    assert "hush" not in line
    assert "own login" in LANES[host].describe_billing({}, None)


def test_claudes_sandbox_is_used_where_it_can_be(launch, request, install):
    install("socat")
    assert "sandbox" not in settings_of(launch("claude"))
    request.getfixturevalue("sandbox")
    sandbox = settings_of(launch("claude", writable=["/cache"], hidden=["/keys"]))["sandbox"]
    assert (sandbox["enabled"], sandbox["allowUnsandboxedCommands"]) == (True, False)
    assert sandbox["filesystem"] == {"allowWrite": ["/cache"], "denyRead": ["/keys"]}


def test_a_cloud_login_is_readable_only_for_a_lane_that_uses_it(tmp_path):
    def logins(host, model=None, **variables):
        request = LaunchRequest(
            "write", "", "", "", Home(), [], {"HOME": "/me", **variables}, model
        )
        return LANES[host].cloud_logins(request)

    assert logins("claude", AWS_PROFILE="work", CLAUDE_CODE_USE_BEDROCK="0") == []
    assert logins("claude", CLAUDE_CODE_USE_BEDROCK="1") == ["/me/.aws"]
    assert logins("opencode", "amazon-bedrock/nova") == ["/me/.aws"]
    assert logins("gemini", GOOGLE_GENAI_USE_VERTEXAI="true") == ["/me/.config/gcloud"]


def test_codex_trusts_only_the_lanes_hooks_and_skips_the_installed_duplicates(launch, tmp_path):
    handlers = [{"command": "theirs"}, {"command": treadle_commands.hook_command(Home(), "codex")}]
    write(tmp_path / ".codex/hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": handlers}]}}))
    state = codex_settings(launch("codex"))["hooks"]["state"]
    installed = {key: value for key, value in state.items() if "<session-flags>" not in key}
    assert installed == {f"{tmp_path}/.codex/hooks.json:stop:0:1": {"enabled": False}}


def test_a_codex_agent_has_the_trust_that_the_user_gave_the_clone(launch, tmp_path):
    write(tmp_path / ".codex/config.toml", '[projects."/shop"]\ntrust_level = "trusted"\n')
    assert "projects" not in codex_settings(launch("codex", clone="/other"))
    for role, level in (("write", "trusted"), ("review", "untrusted")):
        projects = codex_settings(launch("codex", role, clone="/shop"))["projects"]
        assert projects == {str(tmp_path / "tree"): {"trust_level": level}}


def test_a_codex_reviewer_gets_no_server_and_no_skill_of_the_checkout(launch, tmp_path):
    write(tmp_path / ".codex/config.toml", '[mcp_servers."my.db"]\ncommand = "db"\n')
    skill = tmp_path / "tree/.agents/skills/a/SKILL.md"
    write(skill, "")
    skill.with_name("loop").symlink_to("..")
    settings = codex_settings(launch("codex", "review"))
    assert settings["mcp_servers"] == {"my.db": {"enabled": False}}
    assert settings["skills"]["config"] == [{"path": str(skill), "enabled": False}]


def test_gemini_keeps_the_users_model_and_login(launch, tmp_path):
    write(tmp_path / ".gemini/settings.json", '// Mine\n{"model": {"name": "a//b"} /* too */}')
    made = launch("gemini")
    assert settings_of(made)["model"] == {"name": "a//b"}
    login = str(tmp_path / ".gemini/oauth_creds.json")
    assert made.environment["GOOGLE_APPLICATION_CREDENTIALS"] == login


@each_host
@pytest.mark.parametrize("text", ["{", "[1]", '{"hooks": {"Stop": [3]}, "model": 3}'])
def test_broken_settings_are_left_for_the_host_to_report(launch, tmp_path, host, text):
    for path in (".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json"):
        write(tmp_path / path, text)
    assert launch(host).command[0] == launch(host, "review").command[0] == host
