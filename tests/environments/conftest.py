import os
import subprocess
from contextlib import closing

import pytest
from environments.developer import Developer
from environments.registry import Registry

from support import toolchains


@pytest.fixture(scope="session")
def tools(tmp_path_factory, missing):
    return toolchains.link_all(tmp_path_factory.mktemp("toolchains"), missing)


@pytest.fixture(scope="session")
def bwrap(missing, tmp_path_factory):
    program, folder = toolchains.find("bwrap", missing), tmp_path_factory.mktemp("overlay")
    overlay = ["--overlay-src", folder, "--tmp-overlay", folder]
    tried = subprocess.run([program, "--ro-bind", "/", "/", *overlay, "/bin/true"], env={})
    if tried.returncode:
        pytest.skip("this bubblewrap or kernel cannot mount overlays")
    return str(program)


@pytest.fixture
def registry(tools):
    with closing(Registry()) as registry:
        yield registry


@pytest.fixture
def user(tmp_path, tools, registry, isolated):
    """A developer who has no sandbox, and so nothing else to keep their things safe."""
    variables = dict(os.environ) | registry.variables()
    variables["PATH"] = f"{tools}:{variables['PATH']}"
    return Developer(tmp_path.resolve(), variables, None)


@pytest.fixture(params=["copy", "overlay"])
def anyone(request, user):
    """The same developer, without a sandbox and then with one."""
    if request.param == "overlay":
        user.bwrap = request.getfixturevalue("bwrap")
    return user
