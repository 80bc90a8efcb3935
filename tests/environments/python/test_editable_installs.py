"""However the user installed their project, a checkout imports its own code."""

import json
import sysconfig
from pathlib import Path

import pytest
from environments.samples import CHANGE, WHOSE, assert_sees_the_change, code, package, pyproject

from support.toolchains import BASE_PYTHON

FINDER = '[tool.setuptools]\npackages = ["shop"]\npackage-dir = {"shop" = "src/shop"}'
REDIRECTOR = "[tool.hatch.build]\ndev-mode-exact = true"


@pytest.mark.parametrize(
    ("backend", "more", "install"),
    [
        ("setuptools", "", "-e ."),
        ("setuptools", FINDER.replace("src/shop", "./src/../src/shop"), "-e ."),
        ("setuptools", "", "-e . --config-settings editable_mode=strict"),
        ("hatchling", "", "-e ."),
        ("hatchling", REDIRECTOR, "-e ."),
        ("flit_core", "", "-e ."),
        ("pdm-backend", '[tool.pdm.build]\neditable-backend = "editables"', "-e ."),
        ("poetry-core", "", "-e ."),
        ("flit_core", "", "."),
    ],
    ids=["pth", "finder", "strict", "hatch", "redirector", "flit", "pdm", "poetry", "plain"],
)
def test_each_form_of_install_imports_the_checkout(user, registry, backend, more, install):
    user.commit(package(backend=backend, more=more))
    user.venv(install)
    assert user.sh("shop") == "user"
    registry.is_down = True
    with user.untouched():
        checkout = user.checkout(CHANGE)
        assert_sees_the_change(checkout)
        assert checkout.sh("shop") == "run"
    assert checkout.commands == []
    (origin,) = checkout.path.glob(".venv/lib/*/site-packages/shop-*/direct_url.json")
    assert json.loads(origin.read_text())["url"] == checkout.path.as_uri()


def test_a_setup_py_develop_install_imports_the_checkout(user):
    setup = "from setuptools import setup\nsetup(name='shop', version='3', package_dir={'': 'src'})"
    user.commit(package() | {"pyproject.toml": "", "setup.py": setup})
    user.venv("wheel")
    user.sh("python setup.py -q develop")
    with user.untouched():
        checkout = user.checkout(CHANGE)
        assert_sees_the_change(checkout)
        assert (
            checkout.sh("python -c 'import importlib.metadata as m; print(m.version(\"shop\"))'")
            == "3"
        )


def test_a_finder_whose_bytecode_is_never_checked(anyone):
    anyone.commit({"pyproject.toml": pyproject(), "shop/__init__.py": code("user")})
    venv = anyone.venv("-e .")
    (finder,) = venv.glob("lib/*/site-packages/__editable__*finder.py")
    anyone.sh(f"python -m compileall -qf --invalidation-mode unchecked-hash {finder}")
    assert anyone.checkout({"shop/__init__.py": code("run")}).sh("shop") == "run"


def test_a_package_that_the_commit_deletes_is_gone_from_a_plain_install(anyone):
    anyone.commit(package() | {"src/till/__init__.py": ""})
    anyone.venv(".")
    checkout = anyone.checkout(CHANGE | {"src/till/__init__.py": None})
    assert_sees_the_change(checkout)
    assert not checkout.imports("till")


def test_several_projects_and_environments_in_one_repository(anyone):
    for name in ("cart", "till", "api"):
        manifest = pyproject(name=name, backend="flit_core")
        anyone.commit({f"{name}/pyproject.toml": manifest, f"{name}/{name}.py": code("user")})
    anyone.venv("-e api", "api/venv", active=False)
    anyone.venv("-e cart -e till", active=False)
    with anyone.untouched():
        checkout = anyone.checkout({f"{n}/{n}.py": code(n) for n in ("cart", "till", "api")})
        assert checkout.sh("cart; till; api/venv/bin/api").split() == ["cart", "till", "api"]
    assert sorted(checkout.environment.created) == [".venv", "api/venv"]
    assert bool(checkout.environment.overlays) == bool(anyone.bwrap)


@pytest.mark.parametrize("name", ["it's a checkout", "long" * 60])
def test_paths_that_a_shebang_cannot_hold(user, name):
    user.repo = user.repo.rename(user.home / "my shop")
    user.commit(package(backend="flit_core"))
    user.venv("-e . runner", active=False)
    checkout = user.checkout(CHANGE, name=name)
    assert checkout.sh("shop; runner 'import sys; print(sys.prefix)'").splitlines() == [
        "run",
        str(checkout.path / ".venv"),
    ]
    assert checkout.sh(". .venv/bin/activate; echo $VIRTUAL_ENV") == str(checkout.path / ".venv")


def test_an_active_environment_outside_the_repository(anyone):
    anyone.commit(package(backend="flit_core"))
    anyone.venv("-e .", "../envs/shop")
    with anyone.untouched():
        checkout = anyone.checkout(CHANGE, name="a checkout")
        assert_sees_the_change(checkout)
        assert checkout.sh('. "$VIRTUAL_ENV/bin/activate"; shop') == "run"
        checkout.sh("pip install -q left; pip uninstall -qy shop")
    assert checkout.environment.created == []


def test_an_environment_in_another_worktree(user):
    user.commit(package(backend="flit_core"))
    user.sh("git worktree add -q ../feature")
    user.venv("-e ../feature", "../feature/.venv")
    user.variables["PYTHONPATH"] = str(user.home / "feature/src")
    assert_sees_the_change(user.checkout(CHANGE, aliases=[user.home / "feature"]))


def test_a_library_beside_the_repository_stays_where_it_is(user):
    library = {"pyproject.toml": pyproject(name="lib", backend="flit_core"), "lib.py": code("lib")}
    user.commit(package(backend="flit_core") | {f"../shop-lib/{n}": t for n, t in library.items()})
    user.venv("-e . -e ../shop-lib")
    assert user.checkout(CHANGE).sh("shop; lib").split() == ["run", "lib"]


def test_a_setup_that_installs_changes_only_the_runs_environment(anyone):
    anyone.commit(package(backend="flit_core"))
    anyone.venv("-e . left==1.0")
    with anyone.untouched():
        checkout = anyone.checkout(CHANGE, has_setup=True)
        checkout.sh("pip install -q -e . left==2.0")
        assert checkout.sh("shop; python -c 'import left; print(left.VERSION)'") == "run\n2.0"


@pytest.fixture
def global_python(user):
    """A Python of the user's own that is no virtual environment, as pyenv and conda install."""
    prefix, library = user.home / "python", Path(sysconfig.get_path("stdlib"))
    (prefix / "lib" / library.name).mkdir(parents=True)
    for path in library.iterdir():
        if path.name not in ("site-packages", "EXTERNALLY-MANAGED"):
            (prefix / "lib" / library.name / path.name).symlink_to(path)
    user.sh(f"mkdir {prefix}/bin; cp {BASE_PYTHON} {prefix}/bin/python")
    user.variables["PATH"] = ":".join(
        [f"{prefix}/bin", f"{prefix}/local/bin", f"{user.home}/.local/bin", user.variables["PATH"]]
    )
    user.sh(f"uv pip install -q --compile-bytecode -p {prefix}/bin/python pip")
    return prefix / "bin/python"


@pytest.mark.parametrize("install", ["-e .", "--user -e .", "."])
def test_a_python_that_is_no_virtual_environment(user, global_python, install):
    user.commit(package("left", backend="flit_core") | {"src/gone.py": ""})
    user.sh(f"pip install -q {install} runner left==1.0")
    with user.untouched():
        checkout = user.checkout(CHANGE | {"src/gone.py": None})
        assert_sees_the_change(checkout)
        assert not checkout.imports("gone")
        assert checkout.sh("shop; runner 'import shop, left; shop.main()'") == "run\nrun"
        assert checkout.sh(f"{global_python} {WHOSE}") == "run"
        checkout.sh("pip install -q -e . left==2.0 right; python -m pip uninstall -qy runner")
        assert checkout.sh("python -c 'import left, right; print(left.VERSION)'") == "2.0"


def test_a_dependency_that_is_removed_is_gone_from_a_global_python(user, global_python):
    user.commit(package("left", "right", backend="flit_core"))
    user.sh("pip install -q -e . runner")
    with user.untouched():
        checkout = user.checkout(
            CHANGE | {"pyproject.toml": pyproject("left", backend="flit_core")}
        )
        assert checkout.sh("runner 'import shop, left; shop.main()'") == "run"
        assert not checkout.imports("right")


def test_pip_leaves_the_global_python_alone_in_a_repository_without_python(user, global_python):
    user.commit({"app.txt": "one"})
    with user.untouched():
        checkout = user.checkout()
        assert "virtualenv" in checkout.call("pip install left").stderr
        assert checkout.commands == []
        user.checkout(has_setup=True).sh("pip install -q left; python -c 'import left'")


def test_an_environment_that_sees_the_global_packages(user, global_python):
    user.commit(package("left", backend="flit_core"))
    user.sh("pip install -q -e .; python -m venv --without-pip --system-site-packages .venv")
    user.sh(".venv/bin/python -m pip install -q runner")
    with user.untouched():
        checkout = user.checkout(CHANGE)
        assert_sees_the_change(checkout)
        assert checkout.sh(".venv/bin/runner 'import shop, left; shop.main()'") == "run"


def test_a_global_pytest_beside_an_environment_that_has_none(user, global_python):
    user.commit(package(backend="flit_core"))
    user.sh(
        "pip install -q -e . runner; cp $(command -v runner) $(dirname $(command -v runner))/pytest"
    )
    user.venv("left")
    assert user.checkout(CHANGE).sh("pytest 'import shop; shop.main()'") == "run"


SETUP_PY = "from setuptools import *\nsetup(name='shop', packages=find_packages(exclude=['other']))"
SETUP_CFG = "[options]\npackages = find:\n[options.packages.find]\ninclude = shop*"


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": pyproject(more='[tool.setuptools.packages.find]\ninclude = ["shop*"]')},
        {"pyproject.toml": pyproject(), "setup.cfg": SETUP_CFG},
        {"pyproject.toml": pyproject().partition("[project]")[0], "setup.py": SETUP_PY},
    ],
    ids=["pyproject", "cfg", "py"],
)
def test_a_new_top_level_package_in_a_flat_layout(user, files):
    user.commit(files | {"shop/__init__.py": code("user")})
    user.venv("-e .")
    checkout = user.checkout({"shop_tax/__init__.py": "", "other/__init__.py": ""})
    assert checkout.imports("shop_tax", "python -I")
    assert not checkout.imports("other", "python -I")
    assert checkout.commands == []


@pytest.mark.parametrize(("folder", "name"), [("src/shop", "shop"), ("store", "store")])
def test_a_package_that_moves_out_of_a_flat_layout(user, folder, name):
    user.commit({"pyproject.toml": pyproject(), "shop/__init__.py": code("user")})
    user.venv("-e .")
    checkout = user.checkout({"shop/__init__.py": None, f"{folder}/__init__.py": code("run")})
    assert checkout.sh(f"python -I -c 'import {name}; {name}.main()'") == "run"
    assert checkout.commands == []
