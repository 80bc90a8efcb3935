"""Whatever a parser is given, a result or a refusal comes out, in time that suits its length."""

import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import TIMES, examples, text_from_pieces
from support.parsers import PARSERS
from treadle.errors import TreadleError

each_parser = pytest.mark.parametrize("name", PARSERS)


def parse(name, text):
    with suppress(TreadleError):
        PARSERS[name][0](text)


@each_parser
@examples(20)
@given(st.data())
def test_only_a_result_or_a_refusal_comes_out(name, data):
    parse(name, data.draw(text_from_pieces(PARSERS[name][1], 20)))


if TIMES:  # it reads a clock, so it is for `make fuzz` alone

    @each_parser
    @examples(3)
    @given(st.data())
    def test_four_times_the_text_takes_about_four_times_as_long(name, data):
        pieces = st.sampled_from(PARSERS[name][1])
        start, unit, end = (
            "".join(data.draw(st.lists(pieces, min_size=1, max_size=2))) for _ in "abc"
        )

        def seconds(length):
            began = time.process_time()
            parse(name, start + unit * (length // len(unit)) + end)
            return time.process_time() - began

        if seconds(8_000) > 0.03:
            assert any(seconds(32_000) < 10 * seconds(8_000) for _ in range(3))


SLOW_ONCE = [
    ("patch", "", "\n", "*** Begin Patch"),
    ("shell", "", "${" + "a" * 8, ""),
    ("shell", "", "[", ""),
    ("glob", "{", "a,", ""),
    ("jsonc", "", '\\"', ""),
    ("jsonc", "", "/* ", ""),
    ("privacy", "a", ":/", ""),
]


@pytest.mark.timeout(60)
@pytest.mark.parametrize(("name", "start", "unit", "end"), SLOW_ONCE)
def test_texts_that_once_took_minutes_are_read(name, start, unit, end):
    parse(name, start + unit * (400_000 // len(unit)) + end)
