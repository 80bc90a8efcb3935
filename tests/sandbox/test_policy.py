"""What a sandbox policy allows, and how each sandbox is given it."""

import subprocess

from treadle.sandbox import host_state, seatbelt
from treadle.sandbox.host_state import StateFolder
from treadle.sandbox.policy import Policy


def write(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"{path}\n")


def run(sandbox, policy, folder, script):
    command = [*sandbox.prefix(policy), "sh", "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split()


def test_the_innermost_rule_wins(sandbox, tmp_path):
    paths = ["open/a", "open/keys/a", "open/keys/public", "open/fixed/a", "open/secret", "other"]
    write(tmp_path, *paths)
    (tmp_path / "link").symlink_to("open/secret")
    hidden, readable = ["open/keys", "link", "absent"], ["open/keys/public", "open/fixed"]
    policy = Policy(*([str(tmp_path / p) for p in each] for each in (hidden, readable, ["open"])))
    listed = " ".join(paths)
    assert run(sandbox, policy, tmp_path, f"cat {listed}") == [paths[n] for n in (0, 2, 3, 5)]
    run(sandbox, policy, tmp_path, f"for path in {listed}; do echo new > $path; done")
    assert [path for path in paths if (tmp_path / path).read_text() == "new\n"] == ["open/a"]


def test_a_host_keeps_its_sessions_but_cannot_change_its_settings(sandbox, tmp_path):
    write(tmp_path, "host/hooks/a", "host/old.lock", "dotfiles/settings.json")
    (tmp_path / "host/settings.json").symlink_to("../dotfiles/settings.json")
    folder = StateFolder(str(tmp_path / "host"), sessions=["sessions"], discarded=["*.lock"])
    tried = "sessions/a settings.json hooks/a hooks/b hooks.json old.lock"
    script = f"cat settings.json; for path in {tried}; do echo new > $path && echo $path; done"
    with host_state.with_substitutes([folder], str(tmp_path / "copies")) as (folders, _):
        said = run(sandbox, Policy(state=folders), tmp_path, f"cd host; {script}")
    assert said == ["dotfiles/settings.json", "sessions/a", "hooks.json", "old.lock"]
    files = (path for path in tmp_path.glob("[dh]*/**/*") if path.is_file())
    changed = [str(path.relative_to(tmp_path)) for path in files if path.read_text() == "new\n"]
    assert changed == ["host/sessions/a"]


def test_a_login_is_kept_in_sync_both_ways(sandbox, install, tmp_path):
    install("mv")
    users, folder = tmp_path / "auth.json", StateFolder(str(tmp_path / "host"), ["auth.json"])
    users.write_text("1")
    (tmp_path / "host").mkdir()
    (tmp_path / "host/auth.json").symlink_to(users)
    with host_state.with_substitutes([folder], str(tmp_path / "copies")) as (folders, sync):

        def inside(script):
            said = run(sandbox, Policy(state=folders), tmp_path, f"cd host; {script}")
            sync()
            return said

        assert inside("cat auth.json; printf 2 > new; mv new auth.json") == ["1"]
        assert users.read_text() == "2"
        inside("printf '{' > auth.json")  # half written
        assert users.read_text() == "2"
        users.write_text("3")
        inside("printf 4 > auth.json")
        assert (inside("cat auth.json"), users.read_text()) == (["3"], "3")


def test_the_profile_for_macos_has_the_same_order_and_no_path_in_its_text(tmp_path):
    write(tmp_path, 'a "b"/run/file')
    outer, inner = tmp_path / 'a "b"', tmp_path / 'a "b"/run'
    *parameters, profile = seatbelt.arguments(Policy(writable=[str(inner)], hidden=[str(outer)]))
    assert parameters == ["-D", f"PATH0={outer}", "-D", f"PATH1={inner}", "-p"]
    rules = profile.splitlines()
    hides = rules.index('(deny file-read-data (subpath (param "PATH0")))')
    allows = rules.index('(allow file-write* (subpath (param "PATH1")))')
    assert rules.index("(deny file-write*)") < hides < allows
