import sys

import pytest

from support.notifications import Receiver


@pytest.fixture
def receiver(local):
    if sys.platform != "linux":
        pytest.skip("notifiers are found in /proc")
    return Receiver(local)
