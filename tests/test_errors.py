"""Errors are classified by what they declare, on either side of the wire."""

import re
from pathlib import Path

import pytest

import treadle
from treadle.errors import COMPONENTS, HUB, STORE, TreadleError, Unavailable


@pytest.mark.parametrize(
    ("code", "component", "status"),
    [("store_busy", STORE, 503), ("hub_unavailable", HUB, 503), ("git_failed", None, 424)],
)
def test_an_error_keeps_its_component_and_status_over_the_wire(code, component, status):
    sent = Unavailable(code, "It failed.", "Try again.")
    for error in (sent, TreadleError.from_json(sent.for_forwarding())):
        assert type(error) is Unavailable
        assert (error.component, error.http_status()) == (component, status)


def test_a_newer_hubs_unknown_code_keeps_its_status():
    reply = Unavailable("store_on_fire", "It failed.", "Try again.").as_json()
    assert TreadleError.from_json(reply, 503).http_status() == 503


def test_every_failure_of_the_store_or_the_hub_is_declared():
    """docs/http.md promises a 503 for each."""
    source = "".join(path.read_text() for path in Path(treadle.__file__).parent.rglob("*.py"))
    raised = set(re.findall(r'(?:Unavailable|__init__)\(\s*"((?:store|hub)_\w+)"', source))
    assert raised == set(COMPONENTS) - {"disk_full", "io_error"}
