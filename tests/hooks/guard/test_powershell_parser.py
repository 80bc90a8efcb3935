import pytest

from treadle.hooks.guard import shell_heuristics, shell_parser

LINES = {
    "git reset --hard": [("git", "reset", "--hard")],
    "& 'C:\\Program Files\\Git\\cmd\\git.exe' stash": [("git", "stash")],
    "GIT stash; if ($ok) { git clean -fd }": [
        ("git", "stash"),
        ("\0",),
        ("git", "clean", "-fd"),
    ],
    "git checkout `\n  -- src\\cart.py 2>&1 | Out-Null": [
        ("git", "checkout", "--", "src/cart.py"),
        ("out-null",),
    ],
    "$f = 'it''s.py'; git restore \"$f\" $other": [("git", "restore", "it's.py", "\0")],
    "$out = git stash": [("git", "stash")],
    "git restore $(git diff --name-only)": [
        ("git", "diff", "--name-only"),
        ("git", "restore", "\0"),
    ],
    "Remove-Item -Recurse -Force -Path a, 'b c' -ErrorAction Stop": [("rm", "--", "a", "b c")],
    "Remove-Item -Path:a; rm . -Recurse -Include *.pyc": [("rm", "--", "a")],
    "Move-Item -Destination b -Path a": [("mv", "--", "a", "b")],
    "Set-Content -Value x -Path a; Out-File b -Append; del c -WhatIf": [("tee", "--", "a")],
    "echo x > a; echo x >> b": [(">", "a"), ("echo", "x"), ("echo", "x")],
    "echo 'git stash' # ; git stash\n<# git stash #>": [("echo", "git stash")],
    "git commit -m @'\ngit reset --hard\n'@ a": [("git", "commit", "-m", "\0", "a")],
    "iex 'git stash'; bash -c 'git clean -f'": [("git", "stash"), ("git", "clean", "-f")],
}


def found(line, **options):
    return [
        (c.program, *c.arguments) for c in shell_parser.parse_commands(line, "/shop", **options)
    ]


@pytest.mark.parametrize("line", LINES)
def test_a_line_reads_as_its_posix_counterpart(line):
    assert found(line, is_powershell=True) == LINES[line]
    assert shell_heuristics.may_discard(line)


def test_it_follows_the_folder_and_is_found_in_a_posix_line():
    line = "Set-Location -Path src\\auth; git stash; Push-Location ..; git stash; popd; git stash"
    folders = [
        command.folder for command in shell_parser.parse_commands(line, "/shop", is_powershell=True)
    ]
    assert folders == ["/shop/src/auth", "/shop/src", "/shop/src/auth"]
    assert found("pwsh -NoProfile -Command 'ri a'") == [("rm", "--", "a")]
