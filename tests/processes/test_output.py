"""A program's output is logged in bounded size, and shows no part of a secret."""

from pathlib import Path

import pytest

from treadle.privacy.findings import MARKER
from treadle.processes import log, masking
from treadle.processes.log import LaunchLog, Log, OutputStream

TOKEN = "ghp_" + "Zx81Qm4Lr7Tb2Vn9Kc5Hw3Jd6Fs0Ya8Ue1Pg"
KEY = (
    "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "QUJD" * 16 + "\nQQ==\n-----END RSA PRIVATE KEY-----"
)
SECRETS = ["tulip-bülb", "one\ntwo\nthree"]


def pass_through(text, size, on_line=None):
    """What is logged, and the tail, when the text arrives `size` bytes at a time."""
    Path("log").unlink(missing_ok=True)
    transcript = LaunchLog(Log("log", SECRETS))
    stream = OutputStream(transcript, on_line)
    data = text.encode()
    for start in range(0, len(data), size):
        stream.feed(data[start : start + size])
    stream.close()
    tail = transcript.finish()
    return Path("log").read_text(), tail


@pytest.mark.parametrize("on_line", [None, str])
@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize("secret", [*SECRETS, TOKEN, KEY], ids=["exact", "lines", "token", "key"])
def test_a_secret_split_between_reads_is_masked(secret, size, on_line):
    expected = f"a\nb {MARKER} {MARKER}\nc\n"
    assert pass_through(f"a\nb {secret} {secret}\nc", size, on_line) == (expected, expected)


def test_what_only_began_like_a_secret_is_logged():
    assert pass_through("one\ntwo\nfour\none\n", 1)[0] == "one\ntwo\nfour\none\n"


def test_beyond_the_cap_only_the_end_is_logged(monkeypatch):
    monkeypatch.setattr(log, "MAX_LOGGED_BYTES", 10)
    monkeypatch.setattr(log, "TAIL_CHARACTERS", 8)
    logged, tail = pass_through("".join(f"{n:04}\n" for n in range(100)), 15)
    assert tail == "98\n0099\n"
    assert logged == (
        "0000\n0001\n[treadle: the output is too long; only its end will follow]\n"
        f"[treadle: 482 characters left out]\n{tail}"
    )


@pytest.mark.parametrize("secret", [SECRETS[0], TOKEN], ids=["exact", "token"])
def test_the_cap_and_the_tail_show_no_part_of_a_secret(secret, monkeypatch):
    monkeypatch.setattr(log, "MAX_LOGGED_BYTES", 6)
    monkeypatch.setattr(log, "TAIL_CHARACTERS", 6)
    logged, _ = pass_through(f"{secret}\n" * 20, 3)
    assert secret[:4] not in logged
    assert secret[-3:] not in logged


@pytest.mark.parametrize("secret", [SECRETS[0], TOKEN], ids=["exact", "token"])
@pytest.mark.parametrize("before_the_cut", [6, masking.MAX_SECRET_LENGTH + 6])
def test_a_cut_line_shows_no_part_of_a_secret(secret, before_the_cut, monkeypatch):
    monkeypatch.setattr(log, "MAX_LINE_BYTES", 30_000)
    line = " " * (30_000 - before_the_cut) + secret + " " * 30_000
    logged, _ = pass_through(f"{line}\nnext", 4096)
    assert logged.strip() == "[treadle: the rest of this line is left out]\nnext"
