import os
from functools import partial

import pytest

from support import test_runners


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "my shop").mkdir()
    return folder


@pytest.fixture
def check(project):
    return partial(test_runners.run_check, project)


@pytest.fixture
def path_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "runners").mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder
