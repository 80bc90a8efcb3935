"""The guard on git commands that take away another session's edits."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from support import shells
from support.git_wrapper import wrap_git
from support.world import TREADLE
from treadle.agents import actors
from treadle.claims import footprints
from treadle.git import layout
from treadle.home import Home
from treadle.hooks.dispatch import ResolvedEvent
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import Reply
from treadle.hosts import HOSTS
from treadle.hosts.base import HookEvent
from treadle.platform import system
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.store import open_store

THEIRS = ["src/cart.py", "src/auth/login.py", "src/added.py", "notes", "fresh/file"]
"""Changed; changed and staged; new and staged; new; new in a new folder."""

LINES = (
    r"""
git stash
git stash -u
git stash push -m 'src' README.md
git stash push -q -- src/auth
git stash save src is in the way
git stash --keep-index
git stash --staged
git stash list; git stash show; git stash pop; git stash apply
git reset --hard
git reset HEAD --hard -q
git reset --soft HEAD; git reset; git reset -- src
git reset -q && git checkout .
git restore .
git restore README.md
git restore --staged .
git restore -SW src/auth
git restore --staged src && git restore src/auth
git restore --source HEAD src/auth
git restore '*.py'
git restore */*/*.py *.md
git restore -- . ':!src/cart.py'
git restore src/{cart.py,auth}
git checkout -- src
git checkout HEAD src
git checkout src/cart.py
git checkout -f
git checkout -b side; git checkout main
git checkout src/auth
git switch -c side; git switch --discard-changes main
git clean -f
git clean -fd
git clean -fdn; git clean --dry-run -f; git clean -d
git clean -fdx -e notes
git clean -fdX
git clean -f fresh
cd src && git clean -fd
git reset -q; cd src; git clean -f
git add -A && git stash
git add . && git commit -qm all && git reset --hard
git commit -qm staged; git reset --hard
cd src/auth && git checkout HEAD .
cd src; git restore ../README.md
(cd src/auth); git restore src
cd src | cat; git restore src
cd src && cd "$(git rev-parse --show-toplevel)" && git restore README.md
git -C src -c color.ui=never --no-pager restore cart.py
git -C ../other reset --hard
cd ../other && git stash
A=1 env -u B git stash >/dev/null 2>&1
F=README.md; git restore "$F"
true&&git stash|cat
if true; then git "reset" --ha\rd; fi
bash -c 'cd src && git restore cart.py'
out=$(git stash)
echo git stash; echo "git reset --hard" 'a; git clean -fd' # ; git stash
git log --grep 'git stash'; git stash -h
git commit -qm staged
git commit -qam tracked
git commit -qm named src/cart.py README.md
git commit -qm both -i src/cart.py
git commit -qm mine README.md; git commit -q --amend --only -m again
git add -A
git add -A && git commit -qm all
git reset -q && git add README.md && git commit -qm mine
git add fresh && git commit -qm some; git commit --dry-run -a
git rm -f src/cart.py
git rm -qrf src; git rm notes
git rm src/cart.py; git rm -f --cached src/added.py; git rm -nf src/auth/login.py
git mv src/cart.py src/basket.py
git checkout-index -f -a
git read-tree --reset -u HEAD
git co -- src
git stage -A && git commit -qm all
mkdir -p out && cd out && git add -A :/ && git commit -qm all
git init -q new && cd new && git stash
for f in src/*.py; do rm "$f"; done
for f in cart added; do git restore "src/$f.py"; done
git reset -q; for f in README.md; do git add "$f"; done; git commit -qm mine
ln -sf README.md/gone notes
git undo
git loop; git no-such-alias
rm notes
rm -rf src/auth fresh/
cd src && rm -f *.py nothing
rm README.md; mkdir build; rm -rf build
mv notes notes.old
echo 1 > 1; mv 1 src/cart.py
echo 1 > 1; mv -n 1 notes; cp README.md src; cp src/cart.py copy.py
cp -r ../other/src .
cp -t src/auth ../other/src/auth/login.py
echo new > notes
echo new >src/cart.py 2>&1; ls >/dev/null
echo new | tee fresh/file; truncate -s 0 notes
""".strip().split("\n")
    + [
        "git status\ngit \\\n  stash",
        "cat <<EOF\ngit stash\nit's\nEOF\ngit restore README.md",
        "cat <<-'EOF' && echo\n\tgit clean -fd\n\tEOF\ngit stash",
        "git commit -qm \"$(cat <<'EOF'\nUndo :)\n\ngit reset --hard\nEOF\n)\" README.md",
        "sh <<EOF\ngit stash\nEOF",
    ]
)


def check(world, line, session="s"):
    event, reply = HookEvent("before_tool", session, str(world.repo)), Reply()
    event.command = line
    with closing(open_store(Home())) as db:
        ResolvedEvent(
            HookContext(db, RequestContext.local(Home())), HOSTS["claude"], event
        ).check_tool_call(reply)
    return reply


@pytest.fixture
def shared(local):
    """A checkout in which ann has edits of every kind, and README.md is somebody else's."""
    local.git("branch", "src/auth")
    local.git("tag", "start")
    for name, text in {
        "co": "checkout",
        "undo": "!git co . && git clean -f",
        "loop": "loop",
    }.items():
        local.git("config", f"alias.{name}", text)
    local.worktree("other")
    local.client("ann").report("working")
    for path in [*THEIRS, "README.md"]:
        local.write(path, "changed\n")
    local.git("add", "src/auth", "src/added.py")
    with closing(open_store(Home())) as db:
        location = resolve.find(db, layout.find_checkout(str(local.repo), ""), None)
        footprints.record(
            db, RequestContext.local(Home()), location, actors.by_handle(db, "ann"), THEIRS
        )
    return local


def taken_away(world):
    files = {path: world.repo / path for path in sorted(THEIRS)}
    committed = world.git("diff", "--name-only", "start", "HEAD").split()
    return [
        path
        for path, file in files.items()
        if path in committed or not file.exists() or file.read_text() != "changed\n"
    ]


@pytest.mark.slow
def test_a_command_is_refused_for_exactly_the_files_that_it_takes_away_or_commits(shared):
    shutil.copytree(shared.repo, saved := shared.root / "saved")
    for line in LINES:
        reply = check(shared, line, session=line)
        named = reply.text.partition("«")[2].partition("»")[0].split(", ") if reply.deny else []
        shells.bash(line, shared.repo)
        assert named == taken_away(shared), line
        shutil.rmtree(shared.repo)
        shutil.copytree(saved, shared.repo)


@pytest.mark.parametrize(
    "line",
    [
        "git diff --name-only | xargs git restore",
        'for f in $(ls); do git checkout -- "$f"; done',
        "git diff | git apply -R",
        'cd "$SOMEWHERE" && git reset --hard',
    ],
)
def test_what_only_running_the_line_would_show_is_refused_as_possible(shared, line):
    reply = check(shared, line)
    assert reply.deny
    assert " may take away" in reply.text


def test_broken_shell_is_no_error(shared):
    for line in ("git 'stash", 'git restore "$(', "git stash list <<", "(" * 5000 + "git clean"):
        check(shared, line)
    assert check(shared, "git stash; echo 'unfinished", "other").deny


def test_when_git_fails_the_command_is_not_taken_for_harmless(shared, monkeypatch):
    wrap_git(shared, monkeypatch, "exit 128")
    assert "git stash may take away" in check(shared, "git stash").text
    assert check(shared, "git checkout -b new; git reset").text == ""


def test_when_git_fails_a_neighbour_with_no_footprint_may_still_have_edits(local, monkeypatch):
    _, session = local.session(), local.session()
    wrap_git(local, monkeypatch, "exit 128")
    assert "may take away uncommitted edits by claude-1" in shells.refusal(session, "git stash")
    assert shells.refusal(session, "git stash") == shells.refusal(session, "git commit -a") == ""


def bash(session, line, event="PreToolUse"):
    reply = session.hook(event, tool_name="Bash", tool_input={"command": line})
    return reply.get("permissionDecisionReason", "")


def test_a_refusal_is_made_once_and_excuses_nothing_else(local):
    claude, codex = local.session(start=False), local.session("codex", start=False)
    claude.edit("src/cart.py")
    claude.edit("README.md")
    assert bash(claude, "git reset --hard") == ""
    said = bash(codex, "git restore src")
    assert all(words in said for words in ("claude-1", "«src/cart.py»", "repeat the call"))
    assert bash(codex, "git restore src") == ""
    assert "«README.md»" in bash(codex, "git restore .")
    assert "«README.md, src/cart.py»" in bash(codex, "git stash")
    local.git("stash")
    bash(codex, "git stash", "PostToolUse")
    claude.edit("README.md")
    assert "«README.md»" in bash(codex, "git stash")


def test_edits_that_were_committed_are_no_longer_theirs(engine, shared):
    assert [check(shared, "git stash").deny for _ in range(2)] == [True, False]
    shared.commit()
    shared.write("src/cart.py", "mine")
    assert not check(shared, "git reset --hard").deny


@pytest.mark.cold
def test_a_store_that_cannot_note_the_refusal_keeps_refusing(shared):
    session = shared.session(TREADLE_HOOK_TIMEOUT_MS="2500")
    shared.cleanup.callback(os.close, system.lock_file(f"{shared.home}/treadle.db.writer", 1))
    reply = session.hook("PreToolUse", tool_name="Bash", tool_input={"command": "git stash"})
    assert "ann" in reply["permissionDecisionReason"]
    assert "repeat" not in reply["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("line", "unloaded"), [("git status", "hooks.guard.steps"), ("git stash list", "subprocess")]
)
def test_an_ordinary_git_command_loads_little(shared, line, unloaded):
    payload = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    done = subprocess.run(
        [sys.executable, "-X", "importtime", TREADLE, "hook", "--host", "claude"],
        input=json.dumps(payload | {"tool_input": {"command": line}}),
        cwd=shared.repo,
        capture_output=True,
        text=True,
    )
    assert "hooks.dispatch" in done.stderr
    assert unloaded not in done.stderr
    assert "subprocess" not in done.stderr
