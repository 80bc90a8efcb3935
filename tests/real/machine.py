"""A user's machine: a scratch home, Treadle from its wheel, the agent CLIs and a repository."""

import json
import os
import subprocess
import time
from contextlib import closing, suppress

import psutil
from real.model import Model
from real.namespace import Namespace

from support.world import CommandResult
from treadle.agents import actors
from treadle.home import Home
from treadle.store import open_store

TIMEOUT = 120
"""Seconds that any one step may take on a busy machine."""

_hashes = {}
"""What Codex has said of each text of hooks.json, since it takes a while to ask."""

_CODEX_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[tui]
animations = false

[features]
daemon_updates = false
remote_plugin = false

# This home is under /tmp, which the sandbox leaves writable. A real one is not.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""

_KIMI_CONFIG = """\
default_model = "mock"
telemetry = false

[providers.mock]
type = "anthropic"
base_url = "{url}"
api_key = "made-up-key"

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
"""


def _settings(url):
    """What points Gemini CLI, OpenCode and pi at the model, by file."""
    mock = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "made-up-key"}
    return {
        ".gemini/settings.json": {
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "ui": {"showSpinner": False, "loadingPhrases": "off"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        },
        ".config/opencode/opencode.json": {
            "model": "anthropic/mock",
            "share": "disabled",
            "provider": {
                # OpenCode offers apply_patch in place of edit and write to a model called gpt.
                "anthropic": {
                    "options": {"baseURL": f"{url}/v1"},
                    "models": {"mock": {}, "gpt-5": {}},
                }
            },
        },
        # In place of its own list of every vendor's models, which takes it seconds to read.
        ".config/opencode/models.json": {
            "anthropic": {
                "id": "anthropic",
                "name": "Anthropic",
                "env": ["ANTHROPIC_API_KEY"],
                "npm": "@ai-sdk/anthropic",
                "models": {},
            }
        },
        ".pi/agent/models.json": {"providers": {"mock": mock | {"models": [{"id": "mock"}]}}},
        ".pi/agent/settings.json": {"defaultProvider": "mock", "defaultModel": "mock"},
    }


class Machine:
    """Everything runs in one PID namespace, as Treadle cannot see across two who is alive."""

    def __init__(self, world):
        self.world, self.repo, self.cleanup = world, world.repo, world.cleanup
        self.namespace = Namespace()
        self.cleanup.callback(self.namespace.close)
        self.model = self.cleanup.enter_context(closing(Model(self.namespace.listener)))
        self.home = world.root / "Zoë Müller"
        self.env = os.environ | {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": os.environ["TMPDIR"],
            "CLAUDE_CODE_TMPDIR": os.environ["TMPDIR"],
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "made-up-key",
            "MOCK_API_KEY": "made-up-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Claude Code gives its servers five seconds, which a busy machine can miss.
            "MCP_CONNECT_TIMEOUT_MS": str(TIMEOUT * 1000),
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "made-up-key",
            # Bun's last optimiser costs OpenCode more than so short a run wins back.
            "BUN_JSC_useFTLJIT": "0",
            "OPENCODE_MODELS_PATH": str(self.home / ".config/opencode/models.json"),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
            "KIMI_MCP_STARTUP_WAIT_MS": str(TIMEOUT * 1000),
            "PI_OFFLINE": "1",
            "PI_TELEMETRY": "0",
            "PI_SKIP_VERSION_CHECK": "1",
        }
        trust = {".gemini/trustedFolders.json": {str(world.root): "TRUST_FOLDER"}}
        for path, settings in (_settings(self.model.url) | trust).items():
            comment = "// Mine\n" if path == ".gemini/settings.json" else ""
            world.write(path, comment + json.dumps(settings), self.home)
        world.write(".kimi-code/config.toml", _KIMI_CONFIG.format(url=self.model.url), self.home)
        self.codex_config = world.write(
            ".codex/config.toml", _CODEX_CONFIG.format(url=self.model.url), self.home
        )

    def start(self, *arguments, cwd=None, **options):
        command = self.namespace.command(cwd or self.repo, *arguments)
        return subprocess.Popen(command, env=self.env, **options)

    def run(self, *arguments, cwd=None):
        command = self.namespace.command(cwd or self.repo, *arguments)
        options = {"input": b"", "capture_output": True, "timeout": TIMEOUT}
        return CommandResult(subprocess.run(command, env=self.env, **options))

    def treadle(self, *arguments):
        """The JSON of an operator's command that must succeed."""
        ran = self.run("treadle", "--json", *arguments)
        assert ran.status == 0, ran.out + ran.err
        return ran.json

    def wait_until(self, is_so, explain=str):
        deadline = time.monotonic() + TIMEOUT
        while not is_so():
            assert time.monotonic() < deadline, explain()
            time.sleep(0.1)

    def servers(self, last_word="mcp"):
        """The `treadle mcp` processes, or those of another command."""
        found = []
        for process in self.namespace.processes():
            with suppress(psutil.NoSuchProcess):
                found += [process] if process.cmdline()[-1:] == [last_word] else []
        return found

    def ask_for(self, task, handle):
        """Gives the task's holder some news."""
        ran = self.run("treadle", "--json", "--as", handle, "claim", task, "--ask")
        assert ran.json["error"]["asked"]

    def holder(self, task):
        return self.treadle("task", "show", task)["assignee"]

    def _recorded_host(self, handle):
        with closing(open_store(Home(str(self.home / ".treadle")))) as db:
            actor = actors.by_handle(db, handle)
        return actor.process.split("|")[1], bool(actor.process_is_shared)

    def host_of(self, handle):
        """The name of the process recorded for an agent, and whether it counts as shared."""
        pid, shared = self._recorded_host(handle)
        return self.run("cat", f"/proc/{pid}/comm").out.strip().removesuffix(".exe"), shared

    def kill_host_of(self, handle):
        """Kill it, and wait until it has ended: a large process takes a while to."""
        pid, _ = self._recorded_host(handle)
        assert self.run("sh", "-c", f"kill -9 {pid}").status == 0
        deadline = time.monotonic() + TIMEOUT
        while (stat := self.run("cat", f"/proc/{pid}/stat").out) and ") Z " not in stat:
            assert time.monotonic() < deadline, stat

    def add_to_codex_config(self, text):
        self.codex_config.write_text(f"{self.codex_config.read_text()}\n{text}\n")

    def trust_hooks(self):
        """Record what "Trust all" does in Codex's terminal, with the hashes that Codex gives."""
        file = self.home / ".codex/hooks.json"
        if (text := file.read_text()) not in _hashes:
            hooks = [h for h in self._ask_codex_for_hooks() if h["source"] != "plugin"]
            _hashes[text] = {h["key"].removeprefix(str(file)): h["currentHash"] for h in hooks}
        for key, digest in _hashes[text].items():
            self.add_to_codex_config(f'[hooks.state."{file}{key}"]\ntrusted_hash = "{digest}"')

    def trust_plugin_hooks(self):
        """Codex records a second hash for these, of the plugin's files."""
        for hook in self._ask_codex_for_hooks():
            if hook["source"] == "plugin":
                own, content = hook["currentHash"].split("/")
                hashes = f'trusted_hash = "{own}"\ntrusted_content_hash = "{content}"'
                self.add_to_codex_config(f'[hooks.state."{hook["key"]}"]\n{hashes}')

    def _ask_codex_for_hooks(self):
        requests = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "0"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.repo)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with self.start("codex", "app-server", **pipes) as server:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            reply = next(m for m in map(json.loads, server.stdout) if m.get("id") == 2)
        return reply["result"]["data"][0]["hooks"]
