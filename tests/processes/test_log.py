"""A run's log is private and holds no secret."""

import json
import os

import pytest

from treadle.privacy.findings import MARKER
from treadle.processes import masking
from treadle.processes.log import Log

TOKEN = "ghp_" + "Zx81Qm4Lr7Tb2Vn9Kc5Hw3Jd6Fs0Ya8Ue1Pg"


def test_a_log_is_private_and_only_grows(tmp_path):
    path = tmp_path / "logs" / "run.log"
    Log(str(path)).write("one")
    Log(str(path), ["tulip"]).write("two\ntulip \udcff\n")
    assert path.read_text() == f"one\ntwo\n{MARKER} \\udcff\n"
    assert os.stat(path).st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("secrets", "text", "masked"),
    [
        (["tulip", "tulip-bulb"], "a tulip-bulb", "a #"),
        (['é"\\x'], json.dumps('é"\\x'), '"#"'),
        (['é"\\x'], json.dumps('é"\\x', ensure_ascii=False), '"#"'),
        (["", " ", "\n"], "a b\n", "a b\n"),
        ([], f"use {TOKEN} here", "use # here"),
        ([TOKEN[10:16]], f"use {TOKEN} here", "use # here"),
        (["secret"], f"secret {MARKER}", "# #"),
        (["the first long line\nthe second long line"], "+the second long line", "+#"),
    ],
)
def test_secrets_and_credentials_are_masked(secrets, text, masked):
    assert Log("log", secrets).mask(text) == masked.replace("#", MARKER)


@pytest.mark.parametrize("before", [-50, -20, -1, 0, 1])
def test_a_credential_is_found_at_the_edge_of_a_window(before):
    padding = " " * (masking.WINDOW + before)
    assert Log("log").mask(f"{padding}{TOKEN} end") == f"{padding}{MARKER} end"
