"""A checkout has the dependencies that its commit asks for, with pip, uv and Poetry."""

import os

import pytest
from environments.developer import IGNORED
from environments.registry import wheel
from environments.samples import CHANGE, assert_sees_the_change, code, package, pyproject

VERSION = "-c 'import left; print(left.VERSION)'"


class Tool:
    """How a developer works with pip, uv or Poetry."""

    def __init__(self, name, registry):
        self.name = name
        self.python = "python" if name == "pip" else f"{name} run python"
        self.lock = "" if name == "pip" else f"{name} lock -q"
        self.options = {"backend": "uv_build" if name == "uv" else "flit_core"}
        if name == "poetry":
            source = f'[[tool.poetry.source]]\nname = "local"\nurl = "{registry.url}/simple"\n'
            self.options = {"backend": "poetry-core", "more": source}

    def manifest(self, *dependencies, more=""):
        return {"pyproject.toml": pyproject(*dependencies, **self.options) + more}

    def commit(self, user, *dependencies, more=""):
        user.commit(package() | self.manifest(*dependencies, more=more))
        user.sh(self.lock)
        user.commit()

    def start(self, user, *dependencies):
        self.commit(user, *dependencies)
        if self.name == "pip":
            user.venv("-e .")
        else:
            user.sh("uv sync -q" if self.name == "uv" else "poetry install -q")


@pytest.fixture(params=["pip", "uv", "poetry"])
def tool(request, registry):
    return Tool(request.param, registry)


@pytest.fixture(params=["uv", "poetry"])
def locker(request, registry):
    return Tool(request.param, registry)


def test_an_edit_that_leaves_dependencies_alone_needs_no_network(anyone, tool, registry):
    tool.start(anyone, "left==1.0")
    registry.is_down, registry.requests = True, []
    manifest = tool.manifest("left==1.0", more="[tool.ruff]\nline-length = 99\n")["pyproject.toml"]
    with anyone.untouched():
        checkout = anyone.checkout(
            CHANGE | {"pyproject.toml": manifest.replace("shop =", "till =")}
        )
        assert_sees_the_change(checkout, tool.python)
        assert checkout.sh("till") == "run"
        assert checkout.call("shop").returncode == 127
    assert (checkout.commands, registry.requests, checkout.environment.unverified) == ([], [], None)


def test_uv_run_neither_builds_nor_installs(anyone, registry):
    anyone.commit(package("left", backend="hatchling"))
    anyone.sh("uv sync -q")
    anyone.commit()
    registry.is_down = True
    done = anyone.checkout(CHANGE).call("uv run --locked shop")
    assert (done.stdout, done.stderr) == ("run\n", "")


def test_edited_dependencies_are_installed_afresh_once(anyone, tool, registry):
    tool.start(anyone, "left==1.0", "right")
    change = CHANGE | tool.manifest("left==2.0")
    for is_warm in (False, True):
        checkout = anyone.checkout(change, tool.lock)
        assert checkout.environment.unverified is None, checkout.summary
        assert_sees_the_change(checkout, tool.python)
        assert checkout.sh(f"{tool.python} {VERSION}; shop") == "2.0\nrun"
        assert not checkout.imports("right")
        assert not checkout.imports("inner")
        assert (checkout.commands == []) == is_warm
        assert checkout.sh("git status --porcelain") == ""
        checkout.path.rename(checkout.path.with_name("removed"))


def test_the_users_environment_goes_stale_when_a_change_is_merged(user, tool):
    tool.start(user, "left==1.0", "right")
    tool.commit(user, "left==1.0")
    with user.untouched():
        checkout = user.checkout(CHANGE)
        assert not checkout.imports("right", tool.python)
    tool.commit(user, "left==2.0", "right")
    assert user.checkout().sh(f"{tool.python} {VERSION}") == "2.0"


def test_what_cannot_be_installed_leaves_the_change_unverified(user, tool, registry):
    tool.start(user, "left==1.0")
    registry.is_down = True
    checkout = user.checkout(CHANGE | tool.manifest("left==1.0", "right"))
    assert "could not be installed afresh" in checkout.environment.unverified
    assert checkout.sh(f"shop; python {VERSION}") == "run\n1.0"


def test_a_stale_environment_does_not_hold_a_change_that_edits_no_dependency(user, registry):
    tool = Tool("pip", registry)
    tool.start(user, "left==1.0")
    tool.commit(user, "left==2.0")
    registry.is_down = True
    checkout = user.checkout(CHANGE)
    assert checkout.environment.unverified is None
    assert "could not be installed afresh" in checkout.summary
    assert checkout.sh("shop") == "run"
    assert user.checkout(CHANGE).commands == []


def test_an_out_of_date_lock_file_is_noticed(user, locker):
    locker.start(user, "left==1.0")
    checkout = user.checkout(locker.manifest("left==2.0"))
    assert "lock" in checkout.environment.unverified
    assert checkout.sh("git status --porcelain") == ""


def test_a_lock_file_is_installed_for_a_user_with_no_environment(anyone, locker):
    locker.commit(anyone, "left==1.0")
    anyone.sh("rm -rf .venv ~/.cache/pypoetry")
    with anyone.untouched():
        for _ in ("cold", "warm"):
            checkout = anyone.checkout(CHANGE)
            assert checkout.sh(f"{locker.python} {VERSION}; shop") == "1.0\nrun"
    assert checkout.commands == []


def test_syncing_in_a_checkout_changes_nothing_of_the_users(user, locker):
    locker.start(user, "left==1.0")
    with user.untouched():
        checkout = user.checkout(CHANGE, has_setup=True)
        checkout.sh(f"{locker.name} add -q left==2.0 right; {locker.name} sync -q")
        assert checkout.sh(f"{locker.python} {VERSION}; shop") == "2.0\nrun"


def test_uvs_environment_outside_the_project(user, registry):
    user.variables["UV_PROJECT_ENVIRONMENT"] = str(user.home / "env")
    Tool("uv", registry).start(user, "left==1.0")
    with user.untouched():
        assert user.checkout(CHANGE).sh("uv add -q right; uv run shop") == "run"


def test_a_uv_workspace(user):
    workspace = (
        '[tool.uv.workspace]\nmembers = ["libs/*"]\n[tool.uv.sources]\ncart.workspace = true'
    )
    member = {"libs/cart/pyproject.toml": pyproject("left", name="cart", backend="uv_build")}
    member["libs/cart/src/cart/__init__.py"] = code("user")
    user.commit(package("cart", backend="uv_build", more=workspace) | member)
    user.sh("uv sync -q")
    user.commit()
    change = {"libs/cart/src/cart/__init__.py": code("run")}
    checkout = user.checkout(change)
    assert (checkout.sh("uv run --offline cart"), checkout.commands) == ("run", [])
    change["libs/cart/pyproject.toml"] = pyproject(name="cart", backend="uv_build")
    assert "lock" in user.checkout(change).environment.unverified
    assert not user.checkout(change, "uv lock -q").imports("left")


def test_a_fresh_install_keeps_the_users_extras_versions_and_undeclared_tools(user):
    extras = '[project.optional-dependencies]\ntest = ["left"]\ndocs = ["inner"]'
    user.commit(package(backend="flit_core", more=extras))
    user.venv("-e .[test] left==1.0 runner")
    manifest = pyproject("editables", backend="flit_core", more=extras)
    with user.untouched():
        checkout = user.checkout(CHANGE | {"pyproject.toml": manifest})
        said = checkout.sh("runner 'import editables, left, shop; print(left.VERSION, shop.WHOSE)'")
        assert said == "1.0 run"
        assert not checkout.imports("inner")


def test_requirements_files(user):
    files = {"requirements.txt": "left==1.0\nright  # why\n", "app.py": ""}
    user.commit(files | {"requirements-dev.txt": "-r requirements.txt\nrunner\n"})
    user.venv("-r requirements-dev.txt")
    assert user.checkout({"requirements.txt": "# pins\nleft==1.0\nright\n"}).commands == []
    user.commit({"requirements.txt": "left==1.0\n"})
    checkout = user.checkout()
    assert "right is no longer required" in checkout.summary
    assert not checkout.imports("right")
    assert checkout.sh("runner 'import left; print(left.VERSION)'") == "1.0"


def test_dependencies_that_only_setup_py_knows(user):
    setup = "from setuptools import setup\nsetup(name='shop', py_modules=[], install_requires={})"
    user.commit({"setup.py": setup.format(["left", "right"])})
    user.venv("-e .")
    assert user.checkout().commands == []
    user.commit({"setup.py": setup.format(["left"])})
    checkout = user.checkout()
    assert checkout.imports("left")
    assert not checkout.imports("right")


def test_a_setup_is_trusted_where_treadle_has_no_installer(user):
    user.commit(package("left", backend="flit_core") | {"pdm.lock": ""})
    user.venv("-e .")
    change = {"pdm.lock": "# edited"}
    assert "pdm" in user.checkout(change).environment.unverified
    assert user.checkout(change, has_setup=True).environment.unverified is None


def test_a_manifest_that_does_not_parse_is_reported_in_its_tools_words(user):
    user.commit(package("left", backend="flit_core"))
    user.venv("-e .")
    assert "TOML" in user.checkout({"pyproject.toml": "[project"}).environment.unverified


def test_a_workspace_member_that_the_user_has_not_installed_is_in_the_lock_file_too(user):
    member = {"cart/pyproject.toml": pyproject(name="cart", backend="uv_build")}
    user.commit(
        package(backend="uv_build", more='[tool.uv.workspace]\nmembers = ["cart"]') | member
    )
    user.sh("uv sync -q")
    user.commit()
    change = {"cart/pyproject.toml": pyproject("left", name="cart", backend="uv_build")}
    assert "lock" in user.checkout(change).environment.unverified


def test_a_new_group_for_tests_is_installed(user):
    user.commit(package(backend="flit_core"))
    user.venv("-e .")
    groups = '[dependency-groups]\ntest = ["left"]\ndocs = ["right"]'
    checkout = user.checkout({"pyproject.toml": pyproject(backend="flit_core", more=groups)})
    assert checkout.imports("left")
    assert not checkout.imports("right")


@pytest.mark.parametrize(
    ("edited", "files", "install"),
    [
        ("backend/requirements.txt", {}, "-r backend/requirements.txt"),
        ("tests/requirements.txt", package(backend="flit_core"), "-e . -r tests/requirements.txt"),
        ("deps/base.in", {"requirements.txt": "-r deps/base.in"}, "-r requirements.txt"),
        ("pins.txt", {"requirements.txt": "-c pins.txt\nleft"}, "-r requirements.txt"),
    ],
)
def test_a_requirements_file_in_a_subfolder_or_included(user, edited, files, install):
    user.commit(files | {edited: "left==1.0", "docs/requirements.txt": "right", "app.py": ""})
    user.venv(install)
    assert user.checkout({"docs/requirements.txt": "right==9"}).commands == []
    assert "left" in user.checkout({edited: "left==9"}).environment.unverified
    checkout = user.checkout({edited: "left==2.0"})
    assert (checkout.sh(f"python {VERSION}"), checkout.imports("right")) == ("2.0", False)


@pytest.mark.parametrize("line", ["./vendor/{}", "--no-index\n--find-links vendor\nleft"])
def test_a_wheel_in_the_repository_that_is_replaced(user, line):
    name, old = wheel("left", "1.0", [])
    (user.repo / "vendor").mkdir()
    (user.repo / "vendor" / name).write_bytes(old)
    (user.root / name).write_bytes(wheel("left", "1.0", [], "VERSION = 'patched'\n")[1])
    user.commit({"requirements.txt": line.format(name), "app.py": ""})
    user.venv("-r requirements.txt")
    assert user.checkout().commands == []
    checkout = user.checkout(then=f"cp {user.root / name} vendor")
    assert checkout.sh(f"python {VERSION}") == "patched"
    user.sh(f"git pull -q {checkout.path}")
    assert user.checkout().sh(f"python {VERSION}") == "patched"


def test_uv_run_uses_the_users_environment_when_an_install_fails(anyone, registry):
    tool = Tool("uv", registry)
    tool.start(anyone, "left==1.0")
    lock = anyone.checkout(tool.manifest("left==2.0", "right"), tool.lock).path / "uv.lock"
    anyone.sh(f"rm -r {anyone.state}/store {anyone.state}/cache")
    registry.is_down = True
    checkout = anyone.checkout(tool.manifest("left==2.0", "right") | {"uv.lock": lock.read_text()})
    assert "could not be installed afresh" in checkout.environment.unverified
    assert checkout.sh(f"{tool.python} {VERSION}") == "1.0"


def test_a_new_version_of_a_uv_project_needs_no_install(user, registry):
    user.commit(package("left", backend="hatchling"))
    user.sh("uv sync -q")
    user.commit()
    registry.is_down = True
    bump = {"pyproject.toml": pyproject("left", backend="hatchling").replace('"1.0"', '"1.1"')}
    lock = (user.repo / "uv.lock").read_text()
    lock = lock.replace('"shop"\nversion = "1.0"', '"shop"\nversion = "1.1"')
    checkout = user.checkout(CHANGE | bump | {"uv.lock": lock})
    assert (checkout.commands, checkout.environment.unverified) == ([], None)
    assert checkout.sh("uv run shop") == "run"
    assert user.checkout(bump).environment.unverified  # the lock file is out of date


def test_a_uv_lock_that_git_ignores(user, registry):
    user.commit(package("left", backend="hatchling") | {".gitignore": f"{IGNORED}uv.lock\n"})
    user.sh("uv sync -q")
    registry.is_down = True
    with user.untouched():
        assert user.checkout(CHANGE).sh("uv run shop") == "run"


def test_a_path_dependency_beside_the_repository(user):
    library = {"pyproject.toml": pyproject(name="lib"), "src/lib/__init__.py": code("lib")}
    source = '[tool.uv.sources]\nlib = {path = "../lib", editable = true}'
    user.commit(package("lib", more=source) | {f"../lib/{n}": t for n, t in library.items()})
    user.sh("uv sync -q; uv run lib")
    user.commit()
    with user.untouched():
        assert user.checkout(CHANGE).sh("uv run --offline shop; uv sync -q; lib") == "run\nlib"
        checkout = user.checkout({"pyproject.toml": pyproject("lib", "left", more=source)})
        assert "lock" in checkout.environment.unverified
        checkout.sh("uv lock -q")
        locked = {
            name: (checkout.path / name).read_text() for name in ("pyproject.toml", "uv.lock")
        }
        checkout = user.checkout(locked)
        assert checkout.environment.unverified is None
        assert checkout.sh(f"uv run lib; python {VERSION}") == "lib\n2.0"


def test_a_change_cannot_ask_for_a_copy_of_another_folder(user):
    user.commit({"../private/pyproject.toml": "", "requirements.txt": ""})
    assert user.checkout({"requirements.txt": "# -e ../private"}).environment.siblings == []


def test_a_makefiles_stamp_is_as_current_as_the_users(anyone):
    anyone.commit(package(backend="flit_core"))
    venv = anyone.venv("-e .")
    for name in (".ok", ".stale"):
        (venv / name).touch()
    os.utime(venv / ".stale", (1, 1))
    stale = "for f in .ok .stale; do test pyproject.toml -nt .venv/$f && echo $f; done"
    assert anyone.checkout(CHANGE).sh(stale) == ".stale"
