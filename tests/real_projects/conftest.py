import os
from fnmatch import fnmatchcase

import pytest
from environments.developer import Developer, call, output
from real_projects.projects import DOWNLOADS

from support import toolchains
from treadle.environments.variables import VARIABLES

_FOR_DOWNLOADS = ("PIP_*", "UV_*INDEX*", "npm_config_*", "NPM_CONFIG_*", "*CERT*", "*_CA_*")


class User(Developer):
    def install(self, line):
        """Run an installer that may download, with caches that last from test to test."""
        variables = {
            name: value
            for name, value in toolchains.OUTER_ENVIRONMENT.items()
            if name.lower().endswith("_proxy")
            or all(any(fnmatchcase(name, p) for p in each) for each in (_FOR_DOWNLOADS, VARIABLES))
        }
        for name in ("PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "npm_config_cache"):
            variables[name] = str(DOWNLOADS / "caches" / name.partition("_")[0].lower())
        variables["POETRY_VIRTUALENVS_PATH"] = str(self.home / ".cache/pypoetry/virtualenvs")
        output(call(["sh", "-ec", line], self.repo, self.variables | variables))


@pytest.fixture
def user(tmp_path, tools, isolated, sandbox, missing):
    if not (DOWNLOADS / ".synced").exists():
        missing("the real projects are not downloaded: run `make projects`")
    user = User(tmp_path.resolve(), dict(os.environ), None)
    user.variables["PATH"] = f"{tools}:{user.variables['PATH']}"
    if sandbox:
        user.add_programs(missing, "bwrap")
    return user
