"""Parsing dates."""

from datetime import date, datetime

import pytest

from treadle.import_export.parsing.json_fields import read_date
from treadle.util import dates

MIDNIGHT = 1_770_940_800_000  # 13 February 2026
MORNING = MIDNIGHT + (9 * 60 + 5) * 60_000


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2026-02-13T09:05:00Z", MORNING),
        ("2026-02-13t09:05:00z", MORNING),
        (" 2026-02-13 09:05 ", MORNING),
        ("2026-02-13T01:05:00.123999999-08:00", MORNING + 123),
        ("2026-02-13 14:35:00 +0530", MORNING),
        ("2026/02/13 09:05:00.5", MORNING + 500),
        ("Fri, 13 Feb 2026 09:05:00 GMT", MORNING),
        ("February 13, 2026 9:05 AM", MORNING),
        ("2026-02-13", MIDNIGHT),
        ("20260213", MIDNIGHT),
        ("13/02/2026", MIDNIGHT),
        ("2/13/2026", MIDNIGHT),
        ("13.02.2026", MIDNIGHT),
        (date(2026, 2, 13), MIDNIGHT),
        (datetime(2026, 2, 13, 9, 5), MORNING),
        (MORNING // 1000, MORNING),
        (MORNING / 1000 + 0.25, MORNING + 250),
        (str(MORNING + 7), MORNING + 7),
        (MORNING * 1000, MORNING),
        (MORNING * 1_000_000, MORNING),
    ],
)
def test_every_spelling_of_a_date_is_parsed(value, expected):
    assert dates.parse(value) == expected


@pytest.mark.parametrize("value", ["13-02-26", "13/02/26", "13.2.26", "2026-02-13"])
def test_the_day_comes_first_on_request(value):
    assert dates.parse(f"{value} 09:05", day_first=True) == MORNING


@pytest.mark.parametrize(
    "value",
    ["01/02/2026", "13-02-26", "2026-02-30", "13 Feb 2026 09:05 CST", "9999-12-31", 7, True, [1]],
)
def test_what_is_not_one_date_is_reported(value):
    warnings = []
    assert read_date(value, warnings, "a-1", "file:3") is None
    assert [(w.code, w.id, w.where) for w in warnings] == [("invalid_date", "a-1", "file:3")]
    assert str(value) in warnings[0].reason


@pytest.mark.parametrize("value", [None, "", " ", "0001-01-01T00:00:00Z"])
def test_an_absent_date_is_not_an_error(value):
    warnings = []
    assert read_date(value, warnings, "a-1", "file:3") is None
    assert warnings == []


def test_a_handwritten_date_is_cut_to_the_second():
    assert dates.parse_handwritten("20260213") == MIDNIGHT
    for text in ("2026-02-13T09:05:00.999Z", "2026/02/13 09:05:00.5", str(MORNING + 7)):
        assert dates.parse_handwritten(text) == MORNING


@pytest.mark.parametrize("text", ["202602130905", "20260213090500", "1770973500.25", "1970-01-02"])
def test_a_handwritten_date_is_no_odd_count_and_not_in_1970(text):
    assert dates.parse(text) is not None
    assert dates.parse_handwritten(text) is None
