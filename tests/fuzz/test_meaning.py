"""Parsers against an oracle, and against the writers of their formats."""

import json
import os
import shlex
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from fnmatch import fnmatchcase

from hypothesis import assume, given
from hypothesis import strategies as st

from support import parsers, transcripts
from support.fuzzing import examples, mutated_json, mutated_text, text_from_pieces, values
from treadle import privacy
from treadle.board import workflow_file
from treadle.board.workflow import Workflow
from treadle.claims import globs
from treadle.errors import BadInput, NotFound
from treadle.git import changes, layout
from treadle.git.read_only import ReadOnlyGit
from treadle.hooks.guard import shell_parser
from treadle.hosts import HOSTS, codex
from treadle.hosts.transcript_usage import measure
from treadle.memory.header import Header
from treadle.runs import settings as run_settings
from treadle.util import dates, durations
from treadle.util.text import escape_surrogates, iso_timestamp

KEY = "ghp_" + "x7Kq2Lm9Pz4Rt8Vw1Yb5Nc3Df6Gh0Js2Ue4A"


def plain(text):
    return escape_surrogates(text).replace("\0", "")


@examples(30)
@given(st.lists(text_from_pieces(parsers.SHELL, 4).map(plain), max_size=3), st.integers(0, 2))
def test_quoted_words_reach_the_program_through_any_shells(words, depth):
    line = shlex.join(["git", *words])
    for _ in range(depth):
        line = shlex.join(["sh", "-c", line])
    (command,) = shell_parser.parse_commands(line, ".")
    assert command.arguments == words


BARE = [
    "a",
    "-",
    " ",
    " ",
    "\\ ",
    "\\\\",
    "\\'",
    "\\\n",
    "''",
    "'$v \\'",
    '"$v"',
    '"\\a\\$\\""',
    "${v}",
]


@examples(20)
@given(st.lists(st.sampled_from([*BARE, '""', "a#", " $w ", '"$w"']), max_size=6).map("".join))
def test_words_are_those_that_a_real_shell_makes(text):
    line = f"v=x; w='y z'; printf '%s|' start {text} end"
    said = subprocess.run(["sh", "-c", line], capture_output=True, text=True).stdout
    (command,) = shell_parser.parse_commands(line, ".")
    assert command.arguments[1:] == said.split("|")[:-1]


@examples(30)
@given(
    st.lists(st.tuples(st.sampled_from(["Add", "Update", "Delete"]), text_from_pieces("a/:* ", 4)))
)
def test_a_patch_names_the_files_that_it_was_written_for(files):
    body = {"Add": "+*** Add File: no\n", "Update": "@@\n *** Add File: no\n", "Delete": ""}
    parts = "".join(f"*** {verb} File: {name}.py\n{body[verb]}" for verb, name in files)
    named = list(dict.fromkeys(f"{name}.py".strip() for _, name in files))
    patch = f"*** Begin Patch\n{parts}*** End Patch"
    assert codex.patch_paths(patch) == named
    assert codex.shell_patch_paths(f"ls; apply_patch <<'EOF'\n{patch}\nEOF") == named


NAMES = st.text("ab-]![", min_size=1, max_size=4)
WILD = st.lists(st.sampled_from([*"ab*?[]!-", "[a-b]", "[!a]"]), min_size=1, max_size=5).map(
    "".join
)


@examples(60)
@given(WILD, WILD, st.lists(NAMES, min_size=1, max_size=8))
def test_globs_agree_with_fnmatch_and_overlap_wherever_a_name_fits_both(left, right, names):
    assume("**" not in (left, right))
    assert globs.overlap(left, right) == globs.overlap(right, left)
    for name in names:
        assert globs.matches(left, name) == fnmatchcase(name, left)
        if fnmatchcase(name, left) and fnmatchcase(name, right):
            assert globs.overlap(left, right)


ENTRY = (
    '---\nid: 0a1b\nsummary: "Cents: always"\ntags:\n  - pay\n  - tax\nstatus: open\n---\nBody\n'
)


@examples(60)
@given(mutated_text(ENTRY, parsers.HEADER), st.sampled_from(["status", "tags", "new"]))
def test_changing_one_key_of_a_header_changes_nothing_else(text, key):
    before = Header(text)
    assume(before.body_start)
    after = Header(changed := before.with_value(key, "a: b"))
    assert (after.text(key), changed[after.body_start :]) == ("a: b", text[before.body_start :])
    others = set(before.key_offsets()) - {key}
    assert {k: after.text(k) for k in others} == {k: before.text(k) for k in others}


SPELLINGS = ["%Y-%m-%dT%H:%M:%S%z", "%a, %d %b %Y %H:%M:%S %z", "%B %d, %Y at %I:%M:%S %p %z"]
SPELLINGS += ["%d.%m.%Y %H:%M:%S %z", "%Y/%m/%d %H:%M:%S UTC%z", "%a %b %d %H:%M:%S %z %Y"]


@examples(40)
@given(st.integers(10**8, 10**10), st.integers(-48, 56), st.sampled_from(SPELLINGS))
def test_a_time_is_read_back_from_each_of_its_spellings(seconds, quarters, spelling):
    zone = timezone(timedelta(minutes=15 * quarters))
    text = datetime.fromtimestamp(seconds, UTC).astimezone(zone).strftime(spelling)
    assert dates.parse_handwritten(text) == dates.parse(text) == seconds * 1000
    assert dates.parse(iso_timestamp(seconds * 1000 + 7)) == seconds * 1000 + 7


@examples(20)
@given(st.integers(0, 10**6), st.sampled_from(["weeks", "days", "hours", "minutes", "seconds"]))
def test_a_duration_is_what_timedelta_makes_it(count, unit):
    expected = timedelta(**{unit: count}) // timedelta(milliseconds=1)
    assert durations.parse_duration(f"{count}{unit[0]}") == expected


WORKFLOW = {
    "name": "shop",
    "initial": "new",
    "statuses": [
        "new",
        {"id": "no", "label": "Doing", "active": True},
        {"id": "1e3", "terminal": True},
    ],
    "transitions": {"new": ["no"], "no": ["new", "1e3"]},
    "on_claim": "no",
    "on_done": "1e3",
}
IN_WORKFLOWS = values(
    ["new", "no", "1e3", "TRUE", "é\x85"], [*WORKFLOW, "id", "terminal", "failure"]
)


@examples(40)
@given(mutated_json(WORKFLOW, IN_WORKFLOWS))
def test_an_accepted_workflow_can_be_used_and_written_and_read_again(given):
    try:
        definition = workflow_file.parse(json.dumps(given), "workflow.json")
    except BadInput:
        return
    Workflow(definition)
    assert workflow_file.parse(workflow_file.template(definition), "workflow.yaml") == definition


RUNS = {
    "checks": {"test": "make test"},
    "lanes": {"a": {"host": "codex", "env": ["A=$B"], "estimate": 1.5}, "b": {"command": ["sh"]}},
    "run": {"lane": "a", "reviewers": ["b"], "copy": [".env"], "deadline": "5m", "rounds": 2},
    "plan_gate": {"seats": ["a"], "deadline": "1h"},
}


@examples(30)
@given(mutated_json(RUNS, values(["a", "codex", "5", "..", " "], ["host", "command", "env", "a"])))
def test_accepted_run_settings_name_lanes_that_exist_or_are_refused_by_name(given):
    assume("\\ud83d" not in json.dumps(given))  # TOML cannot spell it
    with suppress(BadInput, NotFound):
        settings = run_settings.validate(given, "config.toml")
        assert settings.check_settings().deadline > 0
        assert all(lane.adapter() for lane in [settings.lane(None), *settings.reviewers()])


@examples(20)
@given(st.data(), st.sampled_from(transcripts.HOSTS), st.binary(max_size=9))
def test_no_record_hides_the_size_before_it_or_gives_an_absurd_one(tmp_path, data, host, cut):
    others = values(["compacted", "assistant"], ["type", "usage", "info", "total", "removeIds"])
    last = data.draw(mutated_json(transcripts.response(host, 5000, 9000), others))
    path = tmp_path / "transcript"
    sound = transcripts.lines(transcripts.response(host, 7000))
    path.write_bytes(sound + f"{json.dumps(last)}\n".encode() + cut)
    usage = measure(str(path), list(HOSTS.values()))
    assert "cut down" in usage.unknown_reason or (
        type(usage.tokens) is int and 0 < usage.tokens < 2**53
    )


@examples(40)
@given(text_from_pieces(parsers.PROSE), text_from_pieces(parsers.PROSE))
def test_no_text_around_a_key_or_a_home_folder_lets_it_out(before, after):
    said = privacy.sanitize(f"{before} {KEY} and\n/home/zoe/diary.txt {after}")
    assert KEY[4:] not in said
    assert "zoe" not in said


FILES = text_from_pieces(
    ["a", " ", "\n", "#", "?", "1 ", "-", '"', "\\", "*", ":", "\udcff"], 4
).map(lambda name: name.replace("\0", "").replace("\ud83d", "") or "a")


def test_git_is_understood_whatever_files_are_called(blank):
    checkout = layout.find_checkout(str(blank.repo), "")

    @examples(3)
    @given(st.sets(FILES, min_size=2, max_size=8))
    def check(names):
        base, names = checkout.head(), sorted(names)
        for name in names[::2]:
            blank.write(name, os.urandom(8).hex())
        blank.commit()
        assert changes.committed_since(checkout.root, base, 60) >= set(names[::2])
        for name in names:
            blank.write(name, os.urandom(8).hex())
        assert changes.uncommitted(checkout.root, names, 60) == set(names)
        summary = changes.ChangeSummary(checkout.root, 60)
        assert (sorted(summary.paths), summary.added) == (names, len(names))
        reader = ReadOnlyGit(checkout, time.monotonic() + 60)
        assert sorted(reader.status().codes) == names

    check()
