"""The server starts sooner because pydantic builds the SDK's models only on first use."""

import subprocess
import sys

import pytest

COUNT_BUILT = """
import sys
from treadle.mcp import deferred_models

if sys.argv[1] == "deferred":
    deferred_models.build_on_first_use()
import pydantic, treadle.mcp.stdio

found, pending = set(), [pydantic.BaseModel]
while pending:
    subclasses = pending.pop().__subclasses__()
    found.update(subclasses)
    pending += subclasses
print(sum(model.__pydantic_complete__ for model in found))
"""


def built(how):
    return int(subprocess.check_output([sys.executable, "-c", COUNT_BUILT, how], text=True))


@pytest.mark.slow
def test_importing_the_server_builds_few_of_the_models_that_it_otherwise_would():
    deferred, eager = built("deferred"), built("eager")
    assert eager > 100, "The SDK now defers its own models: remove `build_on_first_use`."
    assert deferred < eager / 5, "`build_on_first_use` no longer works."
