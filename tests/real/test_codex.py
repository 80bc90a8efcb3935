import re

from real.agents import Codex, patch_text, started

LOGIN = "src/auth/login.py"
REFUSAL = f"«{LOGIN}» is reserved by ada"


def heredoc(path):
    patch = patch_text(f"*** Update File: {path}", "@@", "+two")
    return f"apply_patch <<'EOF'\n{patch}\nEOF"


def reserve(machine, *options):
    machine.treadle("--as", "ada", "claim", "T-0001", "--touch", "src/auth/**", *options)


def test_a_patch_cannot_delete_a_reserved_file_or_move_one_in_or_out(machine):
    reserve(machine, "--exclusive")
    (codex,) = started(Codex(machine))

    def move(source, target):
        return codex.patch(f"*** Update File: {source}", f"*** Move to: {target}", "@@", "+two")

    assert REFUSAL in codex.patch("*** Add File: new.py", "+x", f"*** Delete File: {LOGIN}")
    assert REFUSAL in move(LOGIN, "src/login.py")
    assert "«src/auth/cart.py» is reserved by ada" in move("src/cart.py", "src/auth/cart.py")
    assert machine.world.git("status", "--short") == ""
    move("src/cart.py", "src/basket.py")
    assert codex.mcp("who")["items"][1]["files"] == ["src/basket.py", "src/cart.py"]


def test_a_patch_in_the_shell_is_judged_by_the_file_that_it_would_change(machine):
    machine.world.write(f"docs/{LOGIN}", "one\n")
    machine.world.commit()
    reserve(machine, "--exclusive")
    (codex,) = started(Codex(machine))
    assert REFUSAL in codex.shell(heredoc(LOGIN))
    assert REFUSAL in codex.shell(f"cd src/auth && {heredoc('login.py')}")
    assert REFUSAL in codex.shell(heredoc("auth/login.py"), workdir="src")
    assert REFUSAL in codex.shell(f"cd auth && {heredoc('login.py')}", workdir="src")
    assert REFUSAL in codex.shell(f"echo patching; {heredoc(LOGIN)}")
    assert REFUSAL in codex.shell(f"ls && cd src && {heredoc('auth/login.py')}")
    assert "Success" in codex.shell(f"cd docs && {heredoc(LOGIN)}")
    assert machine.world.git("status", "--short") == f" M docs/{LOGIN}\n"


def test_a_patch_in_the_shell_is_warned_of_an_overlap_once(machine):
    reserve(machine)
    (codex,) = started(Codex(machine))
    assert codex.shell(heredoc(LOGIN)).count("among the paths that ada declared") == 1
    assert (machine.repo / LOGIN).read_text() == "one\ntwo\n"


def test_the_sandboxed_shell_is_sent_to_the_tools(machine):
    (codex,) = started(Codex(machine))
    error = codex.cli("claim T-0001")["error"]
    assert error["code"] == "store_unavailable"
    assert "use the treadle MCP tools" in error["hint"]
    assert codex.mcp("claim", task="T-0001")["task"]["assignee"] == "codex-1"


def test_each_tool_is_approved_by_its_own_entry(machine):
    config, removed = re.subn(r"(?m)^release = .*\n", "", machine.codex_config.read_text())
    assert removed == 1
    machine.codex_config.write_text(config)
    (codex,) = started(Codex(machine))
    codex.mcp("claim", task="T-0001")
    assert "approval" in codex.script("mcp__treadle__release", {"task": "T-0001", "let_go": True})
    assert machine.holder("T-0001") == "codex-1"


def diagnosis(machine):
    ran = machine.run("treadle", "doctor", "--json")
    (check,) = (check for check in ran.json["checks"] if check["name"] == "codex")
    assert ran.status == (0 if check["status"] == "ok" else 1)
    return check["message"]


def test_doctor_knows_which_hooks_codex_trusts(untrusting):
    machine = untrusting
    assert "does not trust, and so skips, these hooks: SessionStart, " in diagnosis(machine)
    machine.trust_hooks()
    assert diagnosis(machine) == "Codex is connected"

    trusted = machine.codex_config.read_text()
    stale = re.sub(r'(:stop:0:0"\]\ntrusted_hash = "sha256:)\w+', r"\g<1>" + "0" * 64, trusted)
    machine.codex_config.write_text(stale)
    assert diagnosis(machine).endswith("these hooks: Stop.")


def test_codex_runs_without_treadle_after_an_uninstall(machine):
    machine.treadle("uninstall")
    (codex,) = started(Codex(machine))
    assert "You are codex" not in codex.heard
    assert "is not a function" in codex.script("mcp__treadle__whoami", {})
    codex.finish()
