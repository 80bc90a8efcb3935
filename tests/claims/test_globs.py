"""Globs, against a slow and plain matcher run over every small path."""

import itertools
import random
from fnmatch import fnmatchcase
from functools import cache

import pytest

from treadle.claims import globs
from treadle.platform import system

TOKENS = ["a", "b", "*", "?", "[ab]", "[b-c]", "[!a]", "[!a-c]"]


def joined(parts, longest, separator=""):
    lengths = range(1, longest + 1)
    return [separator.join(p) for n in lengths for p in itertools.product(parts, repeat=n)]


@cache
def fits(parts, names):
    if not parts or not names:
        return not parts and not names
    if parts == ("**",):
        return True
    if parts[0] == "**":
        return any(fits(parts[1:], names[skip:]) for skip in range(len(names)))
    return fnmatchcase(names[0], parts[0]) and fits(parts[1:], names[1:])


def matched(glob, paths):
    return {path for path in paths if fits(tuple(glob.split("/")), tuple(path.split("/")))}


# Each list of paths is long and varied enough to hold a match for any two globs that overlap.
FAMILIES = {
    "names": (
        joined(TOKENS, 2) + random.Random(1).sample(joined(TOKENS, 3)[72:], 60) + ["*a*", "a*b"],
        joined("abcd", 4),
    ),
    "folders": (joined(["a", "b*", "*b", "*", "**"], 3, "/"), joined(["a", "b", "ab"], 5, "/")),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_overlap_agrees_with_brute_force_in_both_directions(family):
    patterns, paths = FAMILIES[family]
    files = {glob: matched(glob, paths) for glob in patterns}
    pairs = list(itertools.product(patterns, repeat=2))
    expected = {(left, right) for left, right in pairs if files[left] & files[right]}
    assert 0.2 < len(expected) / len(pairs) < 0.8
    assert {pair for pair in pairs if globs.overlap(*pair)} == expected


@pytest.mark.parametrize("family", FAMILIES)
def test_matching_agrees_with_brute_force(family):
    patterns, paths = FAMILIES[family]
    paths = paths[:120]
    for glob in patterns:
        assert {path for path in paths if globs.matches(glob, path)} == matched(glob, paths), glob


def test_odd_brackets_mean_what_they_mean_to_fnmatch():
    names = joined("a[]!-", 1) + ["b", "[]", "[a", "a]", "[!]", "[!", "-]"]
    for glob in ("[" + rest for rest in joined("a]!-[", 4)):
        assert {name for name in names if globs.matches(glob, name)} == matched(glob, names), glob


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("a*.py", "*b.py", True),
        ("src/**", "**/test_*.py", True),
        ("src/**", "src", False),
        ("src/*", "src/auth/login.py", False),
        ("a?b", "a/b", False),
        ("a[!x]b", "a/b", False),
        ("a**b", "a/b", False),
        ("*", ".env", True),
        ("[^a]", "[a]", False),
        ("[^a]", "[!b]", True),
        ("[z-a]", "*", False),
        ("caf\u00e9.py", "cafe\u0301.py", True),
        ("?.md", "🙂.md", True),
    ],
)
def test_overlap_by_example(left, right, expected):
    assert globs.overlap(left, right) == globs.overlap(right, left) == expected


def test_an_escaped_path_names_itself_and_nothing_else():
    paths = joined("a*?[]!", 2) + ["[a]", "[!a]", "[*]", "**/a", "a/a", "a/**", "app/[id]/a", "\\"]
    for path in paths:
        assert [other for other in paths if globs.matches(globs.escape(path), other)] == [path]


@pytest.mark.parametrize("blind", [False, True])
def test_case_matters_only_where_it_does_to_the_file_system(blind, monkeypatch, request):
    monkeypatch.setattr(system, "CASE_INSENSITIVE_PATHS", blind)
    globs._parse_pattern.cache_clear()
    request.addfinalizer(globs._parse_pattern.cache_clear)
    assert globs.matches("SRC/[A-C]*.py", "src/cart.PY") == blind


@pytest.mark.timeout(60)
def test_globs_that_would_make_a_backtracking_matcher_hang_are_answered():
    assert not globs.matches("*a" * 149 + "*b", "a" * 255)
    assert not globs.overlap("*a" * 149 + "*b", "*a" * 149 + "*c")
    assert globs.overlap("*a" * 149 + "*", "*b" * 149 + "*")
    assert not globs.matches("**/a/" * 59 + "b", "a/" * 200 + "c")
    assert not globs.overlap("**/*a*/" * 42 + "b", "**/*b*/" * 42 + "c")
