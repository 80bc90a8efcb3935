"""Finding the paths in Codex's `apply_patch` format."""

import pytest

from treadle.hosts.codex import patch_paths, shell_patch_paths


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


EVERY_KIND = patch(
    "*** Add File: new file é.py",
    "+x",
    "*** Update File: old.py",
    "*** Move to: /abs/c:d.py",
    "@@",
    "-x",
    "*** End of File",
    "*** Delete File: gone.py",
    "*** Update File: old.py",
)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_adds_updates_moves_and_deletes_are_each_named_once(newline):
    paths = patch_paths(EVERY_KIND.replace("\n", newline))
    assert paths == ["new file é.py", "old.py", "/abs/c:d.py", "gone.py"]


def test_a_file_that_is_changed_in_place_is_not_replaced():
    text = EVERY_KIND.replace("*** End Patch", "*** Update File: kept.py\n*** End Patch")
    replaced = ["new file é.py", "old.py", "/abs/c:d.py", "gone.py"]
    assert patch_paths(text, only_replaced=True) == replaced


def test_a_header_may_be_indented_outside_an_update():
    text = patch("  *** Add File: a", "+x", "\t*** Delete File: b ", " *** Update File: c")
    assert patch_paths(text) == ["a", "b", "c"]


@pytest.mark.parametrize("mark", ["+", "-", " ", "  ", "@@ ", "+x\u2028", "+x\f"])
def test_content_that_looks_like_a_header_is_not_one(mark):
    assert patch_paths(patch("*** Update File: a", "@@", f"{mark}*** Delete File: b")) == ["a"]


@pytest.mark.parametrize("text", ["", "hello", patch(), patch("*** Add File: ")])
def test_text_without_a_file_names_none(text):
    assert patch_paths(text) == []


ADD = patch("*** Add File: a", "+cd src", "*** Add File: /abs/b", "+x")


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        (f"apply_patch '{ADD}'", ["a", "/abs/b"]),
        (f"ls; apply_patch <<'EOF'\n{ADD}\nEOF\nls", ["a", "/abs/b"]),
        (
            f"apply_patch '{ADD}' && apply_patch '{patch('*** Delete File: c')}'",
            ["a", "/abs/b", "c"],
        ),
        (f"ls && cd src && apply_patch <<EOF\n{ADD}\nEOF", ["src/a", "/abs/b"]),
        (f"(pushd src\napply_patch '{ADD}')", ["src/a", "/abs/b"]),
        (f"cd 'my src'; (cd lib; ls); cd auth; apply_patch '{ADD}'", ["my src/auth/a", "/abs/b"]),
        (f"cd $WHERE; cd src; apply_patch '{ADD}'", ["/abs/b"]),
        (f"cd $(mktemp -d); apply_patch '{ADD}'", ["/abs/b"]),
        (f"cd -; cd /shop; apply_patch '{ADD}'", ["/shop/a", "/abs/b"]),
        (f"cat > notes <<EOF\n{ADD}\nEOF", []),
        (f"apply_patch --help; echo '{ADD}'", []),
        (f"echo apply_patch '{ADD}'", []),
    ],
)
def test_a_shell_command_names_only_the_files_that_it_is_sure_to_patch(command, paths):
    assert shell_patch_paths(command) == paths
