import os
import subprocess
from contextlib import closing

import pytest
from environments.developer import Developer
from environments.registry import Registry

from support import toolchains


@pytest.fixture(scope="session")
def bwrap(missing, tmp_path_factory):
    program, folder = toolchains.find("bwrap", missing), tmp_path_factory.mktemp("overlay")
    overlay = ["--overlay-src", folder, "--tmp-overlay", folder]
    tried = subprocess.run([program, "--ro-bind", "/", "/", *overlay, "/bin/true"], env={})
    if tried.returncode:
        pytest.skip("this bubblewrap or kernel cannot mount overlays")
    return str(program)


@pytest.fixture(scope="session")
def seeds(tools, tmp_path_factory):
    """A virtual environment with pip and setuptools, which is quicker to copy than to make."""
    venv = tmp_path_factory.mktemp("seeds")
    wheels = ["--no-index", "--find-links", toolchains.TOOLCHAINS / "wheels", "pip", "setuptools"]
    install = [tools / "uv", "pip", "install", "-qn", "--compile-bytecode", "-p", venv, *wheels]
    for command in ([tools / "python", "-m", "venv", "--without-pip", venv], install):
        subprocess.run(command, env={"HOME": str(venv)}, cwd=venv, check=True)
    return venv


@pytest.fixture
def registry(tools):
    with closing(Registry()) as registry:
        yield registry


@pytest.fixture
def user(tmp_path, tools, seeds, registry, isolated):
    """A developer who has no sandbox, and so nothing else to keep their things safe."""
    variables = dict(os.environ) | registry.variables()
    variables["PATH"] = f"{tools}:{variables['PATH']}"
    variables["YARN_CACHE_FOLDER"] = str(tmp_path / "home/yarn")  # root's is outside its home
    variables["XDG_RUNTIME_DIR"] = str(tmp_path / "runtime")  # or pnpm would write to /tmp
    os.mkdir(variables["XDG_RUNTIME_DIR"], 0o700)
    return Developer(tmp_path.resolve(), variables, seeds)


@pytest.fixture(params=["copy", "overlay"])
def anyone(request, user):
    """The same developer, without a sandbox and then with one."""
    if request.param == "overlay":
        user.bwrap = request.getfixturevalue("bwrap")
    return user
