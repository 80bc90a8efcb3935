import pytest

from treadle.privacy import paths

ROOTS = ["/repo", "/repo/trees/one/", "/srv/my shop", "C:\\Code\\shop", "\\\\nas\\shop", "/é"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/repo/src/a.py", "src/a.py"),
        ("/repo/trees/one/a.py and /repo/trees/one2/a.py", "a.py and trees/one2/a.py"),
        ("at /repo/a.py:12:3: bad", "at a.py:12:3: bad"),
        ("(/repo/a), [x](/repo/b), '/repo/c d', `/repo/e`.", "(a), [x](b), 'c d', `e`."),
        ("See /repo/a.py.", "See a.py."),
        ("/repo/.env /repo/[id]/a /repo/**/*.py /repo//a", ".env [id]/a **/*.py a"),
        ("cd /repo && ls /repo/, '/repo'", "cd <repo> && ls <repo>, '<repo>'"),
        ("Is it in /repo?", "Is it in <repo>?"),
        ("**/repo/a.py**, _/repo/b_ and */repo/c*.", "**a.py**, _b_ and *c*."),
        ("--out=/repo/a 2>/repo/b -I/repo/c", "--out=a 2>b -Ic"),
        ('"x\\n/repo/a\\n/repo\\n"', '"x\\na\\n<repo>\\n"'),
        ("file:///repo/a%20b.py", "a b.py"),
        ("/srv/my shop/a /srv/my\\ shop/b file:///srv/my%20shop/c", "a b c"),
        ("file:///%C3%A9/a /é/b", "a b"),
        ("C:\\Code\\shop\\src\\a.py:3 c:/code/shop/b", "src/a.py:3 b"),
        ('"C:\\\\Code\\\\shop\\\\src\\\\a.py"', '"src/a.py"'),
        ("file:///C:/Code/shop/a, \\\\nas\\shop\\b, C:\\Code\\shop", "a, b, <shop>"),
    ],
)
def test_paths_inside_a_root_become_relative(text, expected):
    assert paths.may_hold_path(text)
    assert paths.make_relative(text, iter(ROOTS)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "/repo-other/x /repo.git/x /repos/x /Repo/x",
        "/mnt/repo/x ../repo/x ~/repo/x **/repo/x **/repo/** **/repo/*.py */repo/* a/repo/x",
        "/repo/../other/x",
        "'/repo copy/x' /repo\\ copy/x",
        "https://example.com/repo/x http://localhost:80/repo/x?next=/repo/y",
        "GET /repo/x",
        "C:\\Code\\shopping\\a",
    ],
)
def test_what_only_looks_like_a_root_is_left(text):
    assert paths.make_relative(text, ROOTS) == text


def test_a_path_in_another_worktree_keeps_that_ones_name():
    text = "compare /x/old/a.txt with /x/shop/a.txt, then rm -rf /x/old"
    shown = paths.make_relative(text, ["/x/shop"], ["/x/old", "/x/shop"])
    assert shown == "compare <old>/a.txt with a.txt, then rm -rf <old>"


def test_a_root_under_the_home_folder_is_known_by_its_tilde(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    roots = ["/home/ann/shop", "/home/anna/mall"]
    assert (
        paths.make_relative("~/shop/a ~/shopping/b ~a/mall/c", roots) == "a ~/shopping/b ~a/mall/c"
    )


@pytest.mark.parametrize("roots", [[], [""], ["/"]])
def test_without_a_real_root_nothing_changes(roots):
    assert paths.make_relative("/a/b and c", roots) == "/a/b and c"


@pytest.mark.parametrize("text", ["", "plain", "src/a.py and/or 1/2", "https://example.com/a"])
def test_most_text_needs_no_roots(text):
    assert not paths.may_hold_path(text)


@pytest.mark.parametrize(
    "unit", ["/", "\\", "/repo", " /repo/", "://", "file:", "C:\\Code\\shop\\"]
)
def test_long_repetitive_text_is_read_to_its_end(unit):
    assert paths.make_relative(unit * (200_000 // len(unit)) + " /repo/a", ROOTS).endswith(" a")
