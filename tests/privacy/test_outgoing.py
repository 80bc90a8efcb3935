import subprocess
import sys

import pytest

from treadle.privacy import sanitize

MARKER = "[path withheld]"


@pytest.mark.parametrize(
    "path",
    [
        "/home/ann/x.py",
        "/Users/ann",
        "/etc/passwd",
        "/var/log/**/*.log",
        "/elsewhere/shop/main.go:12:3",
        "/elsewhere/shop/.git/hooks",
        "/home/ann/app/[id]/page.tsx",
        "/home/ann/my\\ files/x",
        "/Users/ann/Library/Application Support/x",
        "~/notes/x",
        "~ann/notes",
        "C:\\Users\\ann",
        "C:\\Program Files (x86)\\x",
        "d:/code/x",
        "file:///etc/x",
        "\\\\nas\\x",
    ],
)
@pytest.mark.parametrize("frame", ["§", "see § now", "In §.", "(§), `§`", "--out=§"])
def test_absolute_paths_are_withheld(path, frame):
    assert sanitize(frame.replace("§", path)) == frame.replace("§", MARKER)


@pytest.mark.parametrize(
    ("frame", "path"),
    [
        ('open "§" now', "/home/ann/my own files/x y.txt"),
        ("open '§' now", "C:\\my files\\x"),
        ("sqlite://§", "//home/ann/x.db"),
        ("unix://§", "/var/run/x.sock"),
        ("见§", "/home/ann/x"),
        ("2>§", "/tmp/x"),
        ("cc -I§", "/usr/include"),
    ],
)
def test_a_path_is_withheld_whole_wherever_it_stands(frame, path):
    assert sanitize(frame.replace("§", path)) == frame.replace("§", MARKER)


@pytest.mark.parametrize(
    "text",
    [
        "/api/v1/users, GET /health, /users/:id, /users/7/posts, /tasks/{id}/log.txt",
        "GET /private/feed, /static/js/app.js, /.well-known/jwks.json",
        "https://example.com/home/ann/x.py?next=/etc/x",
        "/clear and /kanban board",
        "src/**/auth/*.py, a/b/c, ./tmp/x, ../etc/x, **/lib/x.py, /src/**/*.ts",
        "src/日本/[id]/x.py, <repo>/src/a.py, $HOME/bin/x, ${ROOT}/etc/x",
        "12/25/2026 and/or 1/2, a / b, </div>, // a comment, ~5/day",
        "ls 2>/dev/null",
    ],
)
def test_what_only_looks_like_a_path_passes(text):
    assert sanitize(text) == text


def test_a_folder_that_this_machine_has_is_no_route(monkeypatch):
    assert sanitize("/tank/ann") == "/tank/ann"
    with monkeypatch.context() as patch:
        patch.setattr("os.path.isdir", lambda path: path == "/tank")
        patch.setattr("os.listdir", lambda _: ["tank"])
        assert sanitize("/tank/ann") == MARKER


@pytest.mark.parametrize(
    "unit", ["/", "\\", " /a", "'/a ", "~a", "://", "/a A", " A/", "[a", "=/a", "/a/b A/c="]
)
def test_long_repetitive_text_is_read_to_its_end(unit):
    assert sanitize("/a" + unit * (200_000 // len(unit)) + " ; /etc/x").endswith(f"; {MARKER}")


def loaded_by(code):
    before = "import json, sqlite3, sys; before = set(sys.modules)"
    after = "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    done = subprocess.check_output([sys.executable, "-c", f"{before}; {code}; {after}"], text=True)
    return set(done.split()) - {"__future__"}


def test_the_hooks_filter_imports_nothing_more():
    text = "password=" + "aB3" * 12 + " in /home/ann/x and /a/b"
    assert loaded_by(f"from treadle.privacy import sanitize; sanitize({text!r})") == {"treadle"}


def test_hashes_ids_and_long_names_do_not_load_kingfisher():
    text = f"{'9f' * 20} 3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b src/TestS3AFileSystemContract2.java"
    code = f"from treadle.privacy import credentials; credentials.require_none('body', {text!r})"
    assert loaded_by(code) == {"treadle"}


@pytest.mark.parametrize("frame", ["see **{}** now", "_{}_", "*{}*.", "PATH=/a:{}"])
def test_a_path_in_emphasis_or_in_a_list_is_withheld(frame):
    shown = sanitize(frame.format("/home/ann/bin"))
    assert ("ann" in shown, "[path withheld]" in shown) == (False, True)
