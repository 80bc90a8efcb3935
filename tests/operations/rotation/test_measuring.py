import os
from pathlib import Path

import pytest

from support.transcripts import HOSTS, TranscriptSession, lines, response
from support.world import refused

each_host = pytest.mark.parametrize("host", HOSTS)
CHATTER = {"type": "user", "message": {"content": "Zoë's 雪 " * 40}}


@pytest.fixture
def measure(blank):
    client = blank.client()

    def measure(content, **options):
        return client.context(str(blank.write("t.jsonl", content, blank.root)), **options)

    return measure


def limits(warn, force, hard):
    return {"warn": warn, "force": force, "hard": hard}


@each_host
def test_the_last_response_counts_however_the_file_was_saved_or_ends(measure, host):
    old, last, newer = (lines(response(host, tokens)) for tokens in (900_000, 123_456, 700_000))
    quoting = {"type": "user", "message": {"content": newer.decode()}}
    misfits = [[response(host, 5_000)], "usage", {"type": "gemini", "tokens": "token_count"}]
    for name, content in {
        "alone": last,
        "after a larger one": old + last,
        "no final newline": old + last.rstrip(),
        "torn last line": old + last + newer[:-5],
        "torn character": old + last + '{"usage": "雪'.encode()[:-1],
        "CRLF": (old + last + lines(CHATTER)).replace(b"\n", b"\r\n"),
        "BOM": b"\xef\xbb\xbf" + last,
        "blank lines and NULs": old + last + b"\n \n\0\0\0",
        "bytes that are not UTF-8": old + last.replace(b"{", b'{"x": "\xff", ', 1),
        "quoted in a message": last + lines(quoting),
        "records of other shapes": last + lines(*misfits),
        "nested too deep": last + b"[" * 100_000 + newer,
        "blocks before the end": old + last + lines(CHATTER) * 1_000,
    }.items():
        found = measure(content)
        assert (found["tokens"], found["host"], found["unmeasured"]) == (123_456, host, None), name


def test_a_record_is_found_wherever_a_block_cuts_it(measure):
    old, last = (lines(response("claude", tokens)) for tokens in (900_000, 123_456))
    for padding in range(65_536 - len(last) - 2, 65_538):
        assert measure(old + last + b"x" * padding)["tokens"] == 123_456, padding


@each_host
def test_a_huge_line_is_skipped_and_a_long_response_is_read(measure, host):
    last = lines(response(host, 123_456))
    picture = lines({"type": "user", "image": "A" * (9 << 20)})
    assert measure(last + picture)["tokens"] == 123_456
    assert measure(picture + last)["tokens"] == 123_456
    long = lines(response(host, 222_222) | {"text": "word " * 200_000})
    assert measure(last + long)["tokens"] == 222_222


def test_the_search_gives_up_far_from_the_end(measure):
    last, megabyte = lines(response("claude", 123_456)), lines({"text": "x" * (1 << 20)})
    assert measure(last + megabyte * 30)["tokens"] == 123_456
    assert measure(last + megabyte * 34)["tokens"] is None


def test_claude_codes_sidechains_and_made_up_messages_say_nothing_of_the_size(measure):
    side = response("claude", 5_000) | {"isSidechain": True}
    synthetic = response("claude", 6_000)
    synthetic["message"]["model"] = "<synthetic>"
    failed = {"type": "assistant", "message": {"usage": {"input_tokens": 0, "output_tokens": 0}}}
    subagents_result = {"type": "user", "toolUseResult": response("claude", 7_000)["message"]}
    others = lines(side, synthetic, failed, subagents_result)
    assert measure(lines(response("claude", 450_000)) + others)["tokens"] == 450_000
    assert measure(others)["tokens"] is None


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_count_that_is_no_count_is_skipped(measure, host):
    odd = [response(host, count) for count in (0, -5, 1.5, "700000", True, 10**30)]
    limits_only = {"type": "event_msg", "payload": {"type": "token_count", "info": None}}
    assert measure(lines(response(host, 450_000), *odd, limits_only))["tokens"] == 450_000


BOUNDARY = {"type": "system", "subtype": "compact_boundary"}


@pytest.mark.parametrize(
    ("host", "record", "left"),
    [
        ("claude", BOUNDARY | {"compactMetadata": {"postTokens": 9_000}}, 9_000),
        ("claude", BOUNDARY | {"compactMetadata": {"preTokens": 650_000}}, None),
        ("codex", {"type": "compacted", "payload": {"message": "A summary"}}, None),
        ("gemini", {"$rewindTo": "m1"}, None),
        ("gemini", {"$patch": {"removeIds": ["m1"]}}, None),
    ],
)
def test_a_compaction_ends_the_count_before_it(measure, host, record, left):
    compacted = lines(response(host, 650_000), record)
    found = measure(compacted)
    assert (found["tokens"], found["band"]) == (left, "ok")
    assert measure(compacted + lines(response(host, 12_000)))["tokens"] == 12_000


def test_what_cannot_be_measured_is_ok_and_says_why(blank):
    os.mkfifo(blank.repo / "fifo")
    blank.write("empty", "")
    blank.write("binary", bytes(range(256)) * 1_000)
    for path, why in {
        "empty": "no token count",
        "binary": "no token count",
        "README.md": "no token count",
        "missing": "No such file",
        "fifo": "not a regular file",
        "src": "not a regular file",
    }.items():
        found = blank.client().context(path)
        assert (found["tokens"], found["band"]) == (None, "ok")
        assert why in found["unmeasured"]


@pytest.mark.parametrize(
    ("host", "window", "edges"),
    [
        ("claude", None, (400_000, 500_000, 600_000)),
        ("gemini", None, (400_000, 500_000, 600_000)),
        ("codex", None, (400_000, 500_000, 600_000)),
        ("codex", 258_400, (103_360, 129_200, 155_040)),
    ],
)
def test_each_band_begins_at_its_edge(measure, host, window, edges):
    sizes = [edge + step for edge in edges for step in (-1, 0)]
    found = [measure(lines(response(host, size, window))) for size in sizes]
    assert [f["band"] for f in found] == ["ok", "warn", "warn", "force", "force", "hard"]
    assert (found[0]["window"], found[0]["limits"]) == (window, limits(*edges))


@pytest.mark.parametrize(
    ("settings", "edges"),
    [
        ("warn = 0.7\nforce = 0.8\nhard = 1.0", (140_000, 160_000, 200_000)),
        ("warn = 1_000\nforce = 2_000\nhard = 3_000", (1_000, 2_000, 3_000)),
        ("window = 100_000", (40_000, 50_000, 60_000)),
        ("force = 0.8", (80_000, 160_000, 160_000)),
        ("warn = 0.9", (180_000, 180_000, 180_000)),
        ("hard = 0.3", (60_000, 60_000, 60_000)),
        ("force = 0.9\nhard = 150_000", (80_000, 150_000, 150_000)),
    ],
)
def test_settings_move_the_bands_and_defaults_stay_in_order(blank, measure, settings, edges):
    blank.write(".treadle/config.toml", f"[context]\n{settings}\n")
    assert measure(lines(response("codex", 5_000, 200_000)))["limits"] == limits(*edges)


def test_the_flag_overrides_the_project_which_overrides_personal_settings(blank, measure):
    content = lines(response("codex", 5_000, 200_000))
    blank.write("config.toml", "[context]\nwindow = 10_000\nwarn = 0.1", blank.home)
    assert measure(content)["limits"] == limits(1_000, 5_000, 6_000)
    blank.write(".treadle/config.toml", b"\xef\xbb\xbf[context]\r\nwindow = 20_000\r\n")
    assert measure(content)["limits"] == limits(2_000, 10_000, 12_000)
    assert measure(content, window=40_000)["limits"] == limits(4_000, 20_000, 24_000)
    with refused("invalid_argument"):
        measure(content, window=0)


def test_a_bad_setting_is_named_with_its_file_and_what_it_must_be(blank, measure):
    for setting, said in {
        "warn = 40": "`context.warn` must be a share of the window, such as 0.4",
        'force = "50%"': "`context.force` must be a share",
        "force = 50.0": "`context.force` must be a share",
        "hard = 0.0": "`context.hard` must be a share",
        "hard = nan": "`context.hard` must be a share",
        "hard = true": "`context.hard` must be a share",
        'window = "200k"': "`context.window` must be a whole number",
        "warn = 0.6\nforce = 0.5": "must rise in that order",
        "warn = 9_000\nhard = 8_000": "must rise in that order",
        'successor = "claude --model opus"': "`context.successor` must be a command as a list",
        "successor = []": "`context.successor` must be a command as a list",
    }.items():
        path = blank.write(".treadle/config.toml", f"[context]\n{setting}\n")
        with refused("invalid_config") as caught:
            measure(b"")
        assert said in caught.value.message
        assert str(path) in caught.value.message


@pytest.mark.cold
def test_the_command_measures_a_file_with_no_store_and_no_repository(blank):
    blank.write("Zoë's talk.jsonl", lines(response("codex", 130_000, 258_400)), Path.home())
    ran = blank.cli("context", "~/Zoë's talk.jsonl", cwd=blank.root)
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.splitlines() == [
        "force  130,000 of 258,400 tokens (50%)",
        "warn from 103,360, force from 129,200, hard from 155,040",
    ]
    ran = blank.cli("context", "absent.jsonl", cwd=blank.root)
    assert (ran.status, ran.out[:16]) == (0, "ok  Not measured")
    assert not blank.home.exists()


def test_a_session_measures_itself_against_the_window_that_its_hooks_gave(local):
    session = TranscriptSession(local).fill(90_000)
    assert session.ok("context")["band"] == "ok"
    session.after_tool(context_window={"context_window_size": 200_000})
    found = session.ok("context")
    assert (found["band"], found["window"], found["orchestrator"]) == ("warn", 200_000, False)
    assert "apply only to orchestrators" in session.cli("context").out
    assert "name a transcript" in local.ok("context")["unmeasured"]
