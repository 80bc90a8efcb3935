import shutil

import pytest

from support.world import refused


def project(world, folder, **options):
    return world.client(folder=folder, **options).whoami()["project"]


def test_worktrees_subfolders_links_and_clones_reach_one_board(world):
    (world.root / "link").symlink_to(world.repo / "src")
    world.git("clone", "--quiet", str(world.repo), str(world.root / "clone"))
    folders = [
        world.repo / "src/auth",
        world.root / "link",
        world.worktree("side") / "src",
        world.root / "clone",
    ]
    assert [world.client(folder=folder).task_add("Task")["id"] for folder in folders] == [
        f"T-000{n}" for n in (1, 2, 3, 4)
    ]
    assert [world.git("status", "--porcelain", cwd=folder) for folder in folders] == [""] * 4


def test_clones_of_one_origin_share_a_board_even_if_it_was_added_after_init(world):
    world.git("remote", "add", "origin", "git@git.example:acme/shop.git")
    world.add()
    other = world.make_repo("elsewhere")
    world.git("remote", "add", "origin", "https://user:hunter2@git.example/Acme/shop", cwd=other)
    assert world.client(folder=other).task_add("Second")["id"] == "T-0002"
    assert "hunter2" not in str(world.sql("SELECT * FROM clones"))


@pytest.mark.parametrize("bare", ["store.git", "store/.bare", "store/.git"])
def test_the_worktrees_of_a_bare_clone_share_a_board_and_its_default_branch_sets_the_workflow(
    blank, bare
):
    bare, trees = blank.root / bare, blank.root / "trees"
    blank.git("clone", "--quiet", "--bare", str(blank.repo), str(bare))
    blank.git("worktree", "add", "--quiet", str(trees / "z"), "main", cwd=bare)
    blank.git("worktree", "add", "--quiet", "-b", "side", str(trees / "a"), cwd=bare)
    blank.write(".treadle/workflow.yaml", "statuses: [todo, done]", trees / "z")
    assert blank.client(folder=trees / "a").init()["id"] == "store"
    added = [
        blank.client(folder=folder).task_add("Task") for folder in (trees / "a", trees / "z", bare)
    ]
    assert [(task["id"][-1], task["status"]) for task in added] == [
        ("1", "todo"),
        ("2", "todo"),
        ("3", "todo"),
    ]


def test_namesakes_never_share_a_board(world):
    namesake = world.make_repo("other/shop")
    with refused("no_project") as caught:
        project(world, namesake)
    assert "treadle init" in caught.value.hint
    assert world.client(folder=namesake).init()["id"] == "shop-2"


def test_an_id_keeps_the_letters_that_have_accents(world):
    assert world.client(folder=world.make_repo("Café Zoë")).init()["id"] == "Cafe-Zoe"


def test_a_moved_repository_keeps_its_board_and_its_successor_inherits_nothing(world):
    world.repo.rename(world.root / "moved")
    assert project(world, world.root / "moved") == "shop"
    world.make_repo("shop")
    with refused("no_project"):
        project(world, world.repo)


def test_a_repository_inside_another_is_its_own(local):
    with refused("no_project"):
        project(local, local.make_repo("shop/vendor/lib"))


def test_the_flag_beats_the_config_which_beats_the_registration(world, monkeypatch):
    world.client(folder=world.make_repo("api")).init()
    world.write(".treadle/config.toml", '\ufeffid = "api"\r\n')
    assert project(world, world.repo) == "api"
    monkeypatch.setenv("TREADLE_PROJECT", "shop")
    assert project(world, world.root) == "shop"
    assert project(world, world.root, project="api") == "api"
    with refused("no_such_project"):
        project(world, world.repo, project="shpo")


def test_init_is_repeatable_and_does_not_rehome_a_repository(world):
    before = world.snapshot()
    assert not world.client().init()["created"]
    with refused("already_initialised"):
        world.client().init("other")
    with refused("invalid_id"):
        world.client().init("../other")
    assert world.snapshot() == before


def test_init_takes_its_id_from_a_committed_config(blank):
    blank.write(".treadle/config.toml", 'id = "team"')
    assert blank.ok("init")["id"] == "team"


def test_a_plain_folder_needs_an_id(blank):
    (blank.root / "notes/sub").mkdir(parents=True)
    notes = blank.client(folder=blank.root / "notes")
    with refused("not_a_repository"):
        notes.init()
    notes.init("notes")
    assert project(blank, blank.root / "notes/sub") == "notes"


def test_personal_settings_do_not_make_the_home_folder_a_project(local):
    local.write("config.toml", 'id = "shop"', local.home)
    with refused("no_project"):
        project(local, local.home.parent)


def test_reading_creates_no_store_and_points_to_the_one_that_has_the_board(local):
    ran = local.cli("task", "list", env={"TREADLE_HOME": str(local.root / "other")})
    assert ran.status == 3
    assert str(local.home) in ran.err
    assert not (local.root / "other").exists()


def test_a_long_lived_server_sees_a_later_init_and_outlives_its_worktree(blank):
    side = blank.worktree("side")
    server = blank.mcp(cwd=side)
    assert server.call("whoami")["error"]["code"] == "no_project"
    blank.ok("init")
    assert server.call("task_add", title="One")["id"] == "T-0001"
    shutil.rmtree(side)
    assert server.call("task_add", title="Two")["id"] == "T-0002"


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"id = shop", "invalid_config", "line 1"),
        (b"id = 5", "invalid_config", "`id` must be"),
        (b"[claims]\nminutes = 999", "invalid_config", "`claims.minutes` must be"),
        ('id = "shop"'.encode("utf-16"), "invalid_encoding", "not UTF-8"),
    ],
)
@pytest.mark.parametrize("personal", [False, True])
def test_a_broken_config_is_named_and_changes_nothing(local, content, code, cause, personal):
    before = local.snapshot()
    path = local.write("config.toml", content, local.home if personal else local.repo / ".treadle")
    with refused(code) as caught:
        local.client().task_add("Task")
    assert str(path) in caught.value.message
    assert cause in caught.value.message
    assert local.snapshot() == before
