import os

import pytest


def reserve(world, *globs, exclusive=True):
    (task,) = world.add()
    world.client("ann").claim(task, touches=globs, exclusive=exclusive)
    return task


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_reserved_file_is_refused_in_every_worktree_until_the_release(world, host):
    task, session = reserve(world, "src/auth"), world.session(host, world.worktree("side"))
    for _ in range(2):
        allowed, said = session.edit("src/auth/new.py")
        assert not allowed
        assert all(word in said for word in ("ann", task, "src/auth/new.py", "ask=true"))
    assert str(world.root) not in said
    assert session.edit("src/cart.py") == (True, "")
    world.client("ann").release(task, done=True)
    assert session.edit("src/auth/new.py") == (True, "")


def test_the_holder_and_its_subagents_may_edit(local):
    session = local.session()
    session.ok("claim", *local.add(), "--touch", "src", "--exclusive")
    assert session.edit("src/cart.py") == (True, "")
    assert session.hook("PreToolUse", agent_id="helper", **session.edit_tool("src/cart.py")) == {}


def test_no_other_route_to_a_reserved_file_gets_past(local):
    reserve(local, "src/auth", "café.py")
    (local.repo / "alias.py").symlink_to("src/auth/login.py")
    (local.root / "outside").symlink_to(local.repo / "src")
    session = local.session(cwd=local.root, start=False)
    routes = [
        "shop/alias.py",
        "outside/auth/login.py",
        "shop/src/../src/auth/login.py",
        "shop/cafe\u0301.py",
    ]
    assert [session.edit(path)[0] for path in routes] == [False] * 4
    assert session.edit("elsewhere.txt") == (True, "")


@pytest.mark.parametrize(
    "header",
    [
        "Delete File: src/auth/login.py",
        "Update File: README.md\n*** Move to: src/auth/x.md",
        "Update File: src/auth/login.py\n*** Move to: x.py",
    ],
)
def test_a_patch_may_not_delete_or_move_a_reserved_file(local, header):
    reserve(local, "src/auth")
    patch = f"*** Begin Patch\n*** Add File: ok.txt\n+x\n*** {header}\n*** End Patch"
    reply = local.session("codex").hook(
        "PreToolUse", tool_name="apply_patch", tool_input={"command": patch}
    )
    assert reply["permissionDecision"] == "deny"


def test_an_edit_that_cannot_be_read_goes_ahead_with_a_warning(local):
    said = local.session("codex").hook_context(
        "PreToolUse", tool_name="apply_patch", tool_input={"command": "?"}
    )
    assert "could not be checked" in said


def test_the_longest_refusal_fits_and_still_names_the_holder(local):
    (task,), name = [local.client().task_add("題" * 200)["id"]], "a" * 64
    local.client(name).claim(task, touches=["**"], exclusive=True)
    allowed, said = local.session().edit("/".join(["深" * 80] * 5))
    assert not allowed
    assert len(said.encode()) <= 600
    assert name in said
    assert said.count("«") == said.count("»")


def test_declared_paths_warn_once(world):
    task, session = reserve(world, "src", exclusive=False), world.session()
    allowed, said = session.edit("src/cart.py")
    assert allowed
    assert f"ann declared for {task}" in said
    assert session.edit("src/auth/login.py") == (True, "")


def test_uncommitted_edits_warn_once_with_no_task_at_all(world):
    first, second = world.session(), world.session("codex")
    first.edit("src/cart.py")
    assert first.edit("src/cart.py") == (True, "")
    allowed, said = second.edit("src/cart.py")
    assert allowed
    assert "«src/cart.py» holds uncommitted edits by claude-1 in this same checkout" in said
    assert second.edit("src/cart.py") == (True, "")
    (warning,) = world.client("ann").claim(*world.add(), touches=["src/*.py"])["related"][:1]
    assert (warning["kind"], warning["paths"]) == ("edits", ["src/cart.py"])


@pytest.mark.parametrize("how", ["committed", "reverted", "worktree removed"])
def test_a_footprint_lasts_only_while_git_shows_the_edit(local, how):
    side = local.worktree("side")
    local.session(cwd=side).edit("src/cart.py")
    assert local.ok("who")["items"][0]["files"] == ["src/cart.py"]
    if how == "committed":
        local.commit(side)
    elif how == "reverted":
        local.git("checkout", "--", ".", cwd=side)
    else:
        local.git("worktree", "remove", "--force", str(side))
    assert local.session("codex").edit("src/cart.py") == (True, "")


def files(world):
    return {agent["handle"]: agent["files"] for agent in world.ok("who")["items"]}


def test_a_turn_records_counts_and_shell_writes_but_no_content_and_spares_the_index(world):
    world.write("before.txt", "the person's own\n")
    session = world.session()
    session.prompt()
    world.write("src/cart.py", "SECRET_CONTENT\nmore\n")
    world.write("new file.txt", "a\nb\nc")
    (world.repo / "src/auth/login.py").unlink()
    os.utime(world.repo / "README.md", (0, 0))
    index = (world.repo / ".git/index").read_bytes()
    for _ in range(2):
        assert (
            session.hook("Stop", stop_hook_active=False, last_assistant_message="SECRET_CONTENT")
            == {}
        )
    assert files(world) == {"claude-1": ["new file.txt", "src/auth/login.py", "src/cart.py"]}
    assert (world.repo / ".git/index").read_bytes() == index
    (turn,) = [event for event in world.ok("log")["items"] if event["kind"] == "agent.turn"]
    head = world.git("rev-parse", "HEAD").strip()
    assert turn["data"] == {"head": head, "files_changed": 4, "lines_added": 6, "lines_removed": 2}
    assert "SECRET_CONTENT" not in str(world.snapshot())


def test_in_a_shared_checkout_a_shell_write_is_blamed_on_nobody(world):
    first, _ = world.session(), world.session("codex")
    first.prompt()
    world.write("src/cart.py", "who did this?\n")
    first.hook("Stop")
    assert files(world) == {"claude-1": [], "codex-1": []}


def test_a_turn_in_a_repository_with_no_commit(local):
    local.git("checkout", "--quiet", "--orphan", "fresh")
    local.session().hook("Stop")
    turn = local.ok("who")["items"][0]["turn"]
    assert (turn["head"], turn["files_changed"], turn["lines_added"]) == (None, 3, 3)


@pytest.mark.parametrize("refs", ["loose", "packed"])
def test_later_changes_to_a_committed_file_are_not_blamed_on_the_agent(local, refs):
    if refs == "packed":
        local.git("pack-refs", "--all")
    first = local.session()
    first.edit("src/cart.py")
    first.edit("README.md")
    local.git("commit", "--quiet", "--message", "the cart only", "src/cart.py")
    local.write("src/cart.py", "the person's own\n")
    second = local.session("codex")
    assert "edited «README.md»" in second.briefing
    assert second.edit("src/cart.py") == (True, "")


def test_a_reservation_reaches_into_a_nested_repository(local):
    local.make_repo("shop/vendor/lib")
    reserve(local, "vendor")
    assert not local.session().edit("vendor/lib/README.md")[0]
