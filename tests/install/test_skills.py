"""Copying skills to hosts, and keeping the user's edits."""

import hashlib
import json
import os
import shutil

import pytest

from support.world import TREADLE
from treadle.install.skills import PACKAGED_SKILLS, RECEIPT

NAMES = ["standup", "treadle", "treadle-runs"]
PLUGIN_ON = '{"enabledPlugins": {"treadle@anywhere": true}}'


@pytest.fixture
def folder(home):
    return home / ".claude/skills"


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != RECEIPT)
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def connect(world, *options, host="claude"):
    """What was done to each skill, or why nothing was."""
    skills = world.ok("connect", host, "--apply", *options)["skills"]
    return {skill["name"]: skill["action"] or skill["left_alone"] for skill in skills}


def warnings(world):
    checks = world.cli("--json", "doctor").json["checks"]
    assert {check["status"] for check in checks if check["name"] == "skills"} <= {"warning"}
    return [check["message"] for check in checks if check["name"] == "skills"]


def as_an_earlier_release(skill, texts):
    shutil.rmtree(skill, ignore_errors=True)
    for name, text in texts.items():
        (skill / name).parent.mkdir(parents=True, exist_ok=True)
        (skill / name).write_text(text)
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}
    (skill / RECEIPT).write_text(json.dumps(digests))


def test_skills_take_two_lines_of_preview_and_leave_no_folder_behind(blank, home, folder):
    preview = blank.cli("connect", "claude").out
    assert f"  {folder}\n    + skills: {', '.join(NAMES)}\nNothing was written" in preview
    assert connect(blank) == dict.fromkeys(NAMES, "add")
    assert files(folder) == files(PACKAGED_SKILLS)
    assert connect(blank) == dict.fromkeys(NAMES)
    assert connect(blank, "--remove") == dict.fromkeys(NAMES, "remove")
    assert list((home / ".claude").iterdir()) == []


def test_an_upgrade_is_a_warning_and_changes_only_the_skills(blank, home):
    connect(blank, host="codex")
    folder, hooks = home / ".codex/skills", (home / ".codex/hooks.json").read_bytes()
    as_an_earlier_release(folder / "treadle", {"SKILL.md": "Old", "notes/dropped.md": "Old"})
    as_an_earlier_release(folder / "retired", {"SKILL.md": "Old"})
    shutil.rmtree(folder / "standup")
    assert warnings(blank) == [
        "Codex lacks these skills: standup.",
        "Codex has these skills out of date: treadle.",
        "Codex has spare copies of these skills: retired.",
    ]
    done = blank.ok("connect", "codex", "--apply")
    assert [file["changed"] for file in done["files"]] == [False, False]
    assert done["next"] == "Restart Codex."
    assert (files(folder), sorted(os.listdir(folder))) == (files(PACKAGED_SKILLS), NAMES)
    assert not (folder / "treadle/notes").exists()
    assert ((home / ".codex/hooks.json").read_bytes(), warnings(blank)) == (hooks, [])


def test_an_edited_skill_is_kept_whole_and_reported(blank, folder):
    connect(blank)
    (folder / "treadle/references/mail.md").write_text("Mine")
    edited = files(folder / "treadle")
    assert warnings(blank) == []
    as_an_earlier_release(folder / "standup", {"SKILL.md": "Old"})
    (folder / "standup/SKILL.md").write_text("Old, and mine")
    assert "standup has been edited, and so was not updated" in warnings(blank)[0]
    ran = blank.cli("connect", "claude", "--apply")
    assert f"Leaving {folder / 'treadle'} alone: it has been edited." in ran.out
    assert str(folder / "treadle") in blank.ok("uninstall")["kept"]
    assert (files(folder / "treadle"), (folder / "treadle-runs").exists()) == (edited, False)
    assert (folder / "standup/SKILL.md").read_text() == "Old, and mine"


def test_the_users_own_skills_and_files_stay(blank, home, folder):
    blank.write("standup/SKILL.md", "Mine", folder)
    shutil.copytree(PACKAGED_SKILLS / "treadle-runs", home / "clone")
    (folder / "treadle-runs").symlink_to(home / "clone")
    blank.write("treadle/mine.md", "Mine", folder)
    before = files(folder), files(home / "clone")
    foreign = "Treadle did not write it"
    assert connect(blank) == {"standup": foreign, "treadle": "add", "treadle-runs": foreign}
    assert warnings(blank) == []
    connect(blank, "--remove")
    assert (files(folder), files(home / "clone")) == before


@pytest.mark.parametrize("receipt", ["{", "[]", '{"../mine.md": "DIGEST"}'])
def test_a_damaged_receipt_gives_no_right_to_delete(blank, folder, receipt):
    paths = [blank.write(name, "Mine", folder) for name in ("mine.md", "treadle/SKILL.md")]
    digest = hashlib.sha256(b"Mine").hexdigest()
    blank.write(f"treadle/{RECEIPT}", receipt.replace("DIGEST", digest), folder)
    assert connect(blank, "--remove")["treadle"] == "it has been edited"
    assert [path.read_text() for path in paths] == ["Mine", "Mine"]


def test_a_file_in_the_place_of_the_folder_does_not_stop_connecting(blank, home, folder):
    folder.write_text("Mine")
    assert set(connect(blank).values()) == {"it cannot be read"}
    assert (home / ".claude.json").exists()


def test_an_expected_hash_covers_a_skill(blank, home, folder):
    hashes = [f"--expect-sha256={s['sha256']}" for s in blank.ok("connect", "claude")["skills"]]
    mine = blank.write("standup/SKILL.md", "Mine", folder)
    assert blank.cli("connect", "claude", "--apply", *hashes).status == 3
    mine.unlink()
    assert connect(blank, *hashes)["standup"] == "add"


def test_a_linked_folder_serves_two_hosts_until_the_last_has_gone(blank, home, folder):
    folder.mkdir()
    (home / ".codex/skills").symlink_to(folder)
    blank.ok("setup", "--yes")
    assert set(connect(blank, "--remove").values()) == {"Codex uses it too"}
    assert files(folder) == files(PACKAGED_SKILLS)
    connect(blank)
    blank.ok("uninstall")
    assert (os.listdir(folder), (home / ".codex/skills").is_symlink()) == ([], True)
    assert set(connect(blank, host="codex").values()) == {"add"}


def test_a_skill_in_the_folder_that_hosts_share_is_not_doubled(blank, home):
    theirs = blank.write(".agents/skills/standup/SKILL.md", "Mine", home).parent
    assert connect(blank, host="pi")["standup"] == f"pi already finds {theirs}"
    assert sorted(os.listdir(home / ".pi/agent/skills")) == NAMES[1:]
    assert connect(blank)["standup"] == "add"  # Claude Code does not look there


def test_copies_go_once_the_plugin_has_the_skills(blank, home, folder):
    connect(blank)
    settings = home / ".claude/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | json.loads(PLUGIN_ON)))
    assert warnings(blank) == [f"Claude Code has spare copies of these skills: {', '.join(NAMES)}."]
    assert set(connect(blank).values()) == {"remove"}
    assert (folder.exists(), warnings(blank)) == (False, [])
    settings.write_text(settings.read_text().replace("true", "false"))
    assert set(connect(blank).values()) == {"add"}


def test_doctor_says_when_the_plugin_cannot_find_treadle(blank, home):
    blank.write(".claude/settings.json", PLUGIN_ON, home)
    ran = blank.cli("doctor", env={"PATH": os.path.dirname(shutil.which("git"))})
    assert (ran.status, "cannot find `treadle` on the PATH" in ran.out) == (1, True)
    assert (
        "connected by the plugin" in blank.cli("doctor", env={"PATH": os.path.dirname(TREADLE)}).out
    )


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_plugins_hook_defers_to_those_of_a_lane_and_of_connect(blank, home, host):
    def briefing(session, **env):
        event = {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(blank.repo)}
        return blank.cli("hook", "--host", host, "--plugin", stdin=json.dumps(event), env=env).out

    blank.ok("init")
    assert briefing("in a lane", TREADLE_LANE_HOST=host) == ""
    assert f"You are {host}-1" in briefing("alone")
    connect(blank, host=host)
    assert briefing("connected") == ""
