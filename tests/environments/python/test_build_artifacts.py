"""What a build leaves among the code is in the checkout, and was built from that checkout."""

import sysconfig
from pathlib import Path

import pytest
from environments.samples import CHANGE, code, package, pyproject

EXTENSION = """\
#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "NUMBER", %s);
    return module;
}
"""
SETUP = "from setuptools import *\nsetup(ext_modules=[Extension('shop.fast', ['src/shop/fast.c'])])"
NUMBER = "python -c 'import shop.fast; print(shop.fast.NUMBER)'"
HOOK = """\
from pathlib import Path
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
class Hook(BuildHookInterface):
    def initialize(self, *_):
        Path("src/shop/generated.py").write_text(Path("schema.proto").read_text())
"""


@pytest.fixture
def compiled(user, missing):
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing("Python's headers are not installed")
    user.commit(package() | {"setup.py": SETUP, "src/shop/fast.c": EXTENSION % 1})
    return user


def test_a_version_file_is_copied_and_other_ignored_files_are_not(user):
    manifest = pyproject(more='[tool.setuptools_scm]\nversion_file = "src/shop/_version.py"')
    manifest = manifest.replace('version = "1.0"', 'dynamic = ["version"]')
    manifest = manifest.replace('["setuptools"]', '["setuptools", "setuptools-scm"]')
    user.commit(package() | {"pyproject.toml": manifest})
    user.sh("git tag v3.1; echo local.py >> .git/info/exclude; echo > src/shop/local.py")
    user.venv("-e .")
    checkout = user.checkout(CHANGE)
    assert checkout.sh("python -c 'import shop._version as v; print(v.version)'") == "3.1"
    assert not checkout.imports("shop.local")
    assert "src/shop/_version.py" in checkout.environment.created
    assert checkout.commands == []


def test_a_version_file_follows_the_commits_version(user):
    hook = '[tool.hatch.build.hooks.version]\npath = "src/shop/_version.py"'
    files = package(backend="hatchling", more=hook)
    user.commit(files)
    user.venv("-e .")
    checkout = user.checkout({"pyproject.toml": files["pyproject.toml"].replace('"1.0"', '"1.1"')})
    assert checkout.sh("python -c 'import shop._version as v; print(v.VERSION)'") == "1.1"


@pytest.mark.parametrize("install", ["-e .", "."])
def test_an_extension_is_built_again_only_when_its_source_differs(compiled, registry, install):
    compiled.venv(install)
    registry.is_down = True
    with compiled.untouched():
        same = compiled.checkout(CHANGE)
        assert (same.sh(NUMBER), same.commands) == ("1", [])
        for _ in ("cold", "warm"):
            edited = compiled.checkout({"src/shop/fast.c": EXTENSION % 2})
            assert (edited.sh(NUMBER), edited.environment.unverified) == ("2", None)
    assert edited.commands == []


def test_an_extension_that_the_user_has_not_rebuilt_is_not_used(compiled):
    compiled.venv("-e .")
    compiled.commit({"src/shop/fast.c": EXTENSION % 2})
    assert compiled.checkout().sh(NUMBER) == "2"
    broken = compiled.checkout({"src/shop/fast.c": EXTENSION % "nonsense("})
    assert broken.environment.unverified
    assert not broken.imports("shop.fast")


def test_generated_files_come_from_the_checkouts_own_build_hook(user):
    files = package(backend="hatchling", more="[tool.hatch.build.hooks.custom]")
    user.commit(files | {"hatch_build.py": HOOK, "schema.proto": code("user")})
    user.commit({".gitignore": ".venv\n__pycache__\ngenerated.py\n"})
    user.venv("-e .")
    checkout = user.checkout({"schema.proto": code("run")})
    assert checkout.sh("python -c 'import shop.generated as g; g.main()'") == "run"


def test_a_package_that_the_commit_moves_is_imported_from_its_new_folder(user):
    user.commit(package())
    user.venv("-e .")
    manifest = pyproject(more='[tool.setuptools.packages.find]\nwhere = ["lib"]')
    checkout = user.checkout(CHANGE | {"pyproject.toml": manifest}, "mv src lib")
    assert checkout.sh("shop") == "run"
