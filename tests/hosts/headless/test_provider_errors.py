"""Classifying providers' errors. The messages are in the forms that the pinned CLIs print."""

from datetime import datetime

import pytest

from treadle.hosts.headless import provider_errors
from treadle.platform import system

NOW = datetime(2027, 1, 2, 9, 30).timestamp()


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("You’ve hit your usage limit. Try again at 12:05 PM.", 2 * 3600 + 36 * 60),
        ("or try again at Jan 3rd, 2027 12:29 AM.", 15 * 3600),
        ("Rate limit reached. Please try again in 1m2.5s. Visit", 62.5),
        ("Please try again in 250ms.", 0.25),
        ("Your quota will reset after 2h3m4s.\nSuggested retry after 7384s.", 7384),
        ("You have hit your ChatGPT usage limit (plus plan). Try again in ~90 min.", 5400),
        ("Usage limit reached. It will reset in 2 days 3 hours. To continue", 51 * 3600),
        ('429 {"details":[{"retryDelay":"41s"}]}', 41),
        (f'429 {{"error":{{"resets_at":{NOW + 99:.0f}}}}}', 99),
        ("Try again at Foo 99th, 2027 1:00 AM.", None),
        ("Try again in 3 months.", None),
        ("Try again later.", None),
    ],
)
def test_the_reset_time_of_a_limit_is_parsed(monkeypatch, message, seconds):
    monkeypatch.setattr(system, "now", lambda: int(NOW * 1000))
    assert provider_errors.parse_reset_time(message) == (seconds and (NOW + seconds) * 1000)


@pytest.mark.parametrize(
    ("message", "status", "is_outage"),
    [
        ("No.", 529, True),
        ("Selected model is at capacity. Please try a different model.", None, True),
        ("We’re currently experiencing high demand, which may cause temporary errors.", None, True),
        ("stream disconnected before completion: error sending request", None, True),
        ("API Error: Connection dropped (ECONNRESET).", None, True),
        ("[API Error: exception TypeError: fetch failed sending request]", None, True),
        ('[API Error: {"error":{"code":503,"message":"No."}}]', None, True),
        ("Cannot connect to API: the socket was closed", None, True),
        ("The tool named overloaded is unknown.", 400, False),
        ("stream disconnected before completion: reason: max_output_tokens", None, False),
        ("The model's answer was cut short (length).", None, False),
    ],
)
def test_an_outage_is_told_from_other_errors(message, status, is_outage):
    assert provider_errors.is_outage(message, status) == is_outage
