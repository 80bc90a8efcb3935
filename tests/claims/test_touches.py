import pytest

from support.world import refused
from treadle.claims import globs, touches
from treadle.git import layout
from treadle.home import Home
from treadle.request.context import RequestContext


def normalise(world, typed, cwd="."):
    return touches.resolve_globs(
        RequestContext.local(Home()),
        [typed],
        layout.find_checkout(str(world.repo), ""),
        str(world.repo / cwd),
    )


@pytest.mark.parametrize(
    ("typed", "cwd", "expected"),
    [
        ("./src//cart.py", ".", ["src/cart.py"]),
        ("src\\auth\\*.py", ".", ["src/auth/*.py"]),
        ("src", ".", ["src/**"]),
        ("new/", ".", ["new/**"]),
        ("src/**/", ".", ["src/**"]),
        ("src/new", ".", ["src/new", "src/new/**"]),
        (".env", ".", [".env", ".env/**"]),
        ("src/*.{py,md}", ".", ["src/*.py", "src/*.md"]),
        (".", ".", ["**"]),
        (".", "src", ["src/**"]),
        ("cart.py", "src", ["src/cart.py"]),
        ("../README.md", "src", ["README.md"]),
        ("src/auth", "src", ["src/auth/**"]),
    ],
)
def test_paths_as_people_type_them(blank, typed, cwd, expected):
    assert normalise(blank, typed, cwd) == expected


def test_absolute_paths_in_any_worktree_and_links_lead_to_the_real_file(blank):
    (blank.repo / "lib").symlink_to("src")
    assert normalise(blank, f"{blank.worktree('side')}/src/*.py") == ["src/*.py"]
    assert normalise(blank, "lib/*.py") == ["src/*.py"]


def test_a_folder_with_brackets_in_its_name_is_not_a_glob(blank):
    blank.write("app/[id]/page.tsx", "")
    (glob,) = normalise(blank, "app/[id]/*.tsx")
    assert globs.matches(glob, "app/[id]/page.tsx")
    assert not globs.matches(glob, "app/i/page.tsx")


@pytest.mark.parametrize("typed", ["..", "../other/x.py", "src/../../x", "/etc/hosts", "~/x"])
def test_paths_outside_the_repository_are_refused(blank, typed):
    with refused("invalid_path"):
        normalise(blank, typed)


def test_braces_cannot_multiply_without_limit(blank):
    with refused("too_many"):
        normalise(blank, "{a,b}" * 50)


def test_a_double_star_inside_a_name_is_refused(blank):
    with refused("invalid_path"):
        normalise(blank, "src/**.py")
