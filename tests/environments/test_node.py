"""A checkout of a Node workspace has its own members, and the dependencies that it asks for."""

import json

import pytest
from environments.registry import tarball

from support.toolchains import TOOLCHAINS

WHOSE = "cd packages/app; node -p 'require(\"cart\")'"
LEFT = "cd packages/cart; node -p 'require(\"left\")'"
CHANGE = {"packages/cart/index.js": "module.exports = 'run'"}
LOCK = {
    "npm": "npm install --package-lock-only --silent",
    "pnpm": "pnpm install --lockfile-only --silent",
    "yarn": "yarn install --silent",
}


def manifest(name, dependencies=None, **more):
    return json.dumps({"name": name, "version": "1.0.0", "dependencies": dependencies or {}} | more)


def cart(dependencies, **more):
    return {"packages/cart/package.json": manifest("cart", dependencies, **more)}


def start(user, manager, files=None):
    link = "workspace:*" if manager == "pnpm" else "1.0.0"
    user.commit(
        {
            "package.json": manifest(
                "shop",
                {"runner": "1.0.0", "left": "2.0.0"},
                private=True,
                workspaces=["packages/*"],
            ),
            "packages/app/package.json": manifest("app", {"cart": link}),
            "packages/cart/index.js": "module.exports = 'user'",
        }
        | cart({"left": "1.0.0", "right": "1.0.0"})
        | ({"pnpm-workspace.yaml": "packages: [packages/*]"} if manager == "pnpm" else {})
        | (files or {})
    )
    user.sh(f"{manager} install --silent")
    user.commit()


def has(checkout, name):
    done = checkout.call(f"cd packages/cart; node -e 'require(\"{name}\")'")
    assert done.returncode == 0 or "Cannot find module" in done.stderr
    return done.returncode == 0


@pytest.fixture(params=["npm", "pnpm", "pnpm-12"])
def manager(request, user):
    if request.param == "pnpm-12":
        folder = TOOLCHAINS / "node_modules/pnpm-12"
        (user.root / "newer").mkdir()
        program = json.loads((folder / "package.json").read_text())["bin"]["pnpm"]
        (user.root / "newer/pnpm").symlink_to(folder / program)
        user.variables["PATH"] = f"{user.root}/newer:{user.variables['PATH']}"
    return request.param.removesuffix("-12")


@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn"])
def test_workspace_links_and_shims_lead_into_the_checkout(anyone, manager, registry):
    start(anyone, manager)
    registry.is_down = True
    scripts = cart({"left": "1.0.0", "right": "1.0.0"}, scripts={"say": "echo said"})
    with anyone.untouched():
        checkout = anyone.checkout(CHANGE | scripts, name="a checkout")
        assert checkout.sh(WHOSE) == "run"
        assert checkout.sh(LEFT) == "1.0.0"
        assert checkout.sh("node_modules/.bin/runner cart") == "run"
        assert checkout.sh(f"cd packages/cart; {manager} run --silent say") == "said"
        checkout.sh("echo broken > node_modules/runner/index.js")
        assert checkout.call(f"grep -rl {anyone.repo} node_modules/").stdout == ""
    assert (checkout.commands, checkout.environment.unverified) == ([], None)
    assert "packages/cart/node_modules" in checkout.environment.created


def test_edited_dependencies_are_installed_afresh_once(anyone, manager):
    start(anyone, manager)
    for is_warm in (False, True):
        checkout = anyone.checkout(CHANGE | cart({"left": "2.0.0"}), LOCK[manager])
        assert checkout.environment.unverified is None
        assert (checkout.sh(WHOSE), checkout.sh(LEFT)) == ("run", "2.0.0")
        assert checkout.sh("node_modules/.bin/runner cart") == "run"
        assert not has(checkout, "right")
        assert (checkout.commands == []) == is_warm
        checkout.path.rename(checkout.path.with_name("removed"))


@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn"])
def test_the_users_install_goes_stale_when_a_change_is_merged(user, manager):
    start(user, manager)
    merged = user.checkout(cart({"left": "1.0.0"}), LOCK[manager])
    user.sh(f"git pull -q '{merged.path}'")
    with user.untouched():
        assert not has(user.checkout(), "right")


def test_an_out_of_date_lock_file_is_noticed(user, manager):
    start(user, manager)
    checkout = user.checkout(CHANGE | cart({"left": "2.0.0", "runner": "^9"}))
    assert "could not be installed afresh" in checkout.environment.unverified
    assert checkout.sh(WHOSE) == "run"
    assert checkout.sh("git status --porcelain") == ""


def test_a_lock_file_is_installed_for_a_user_with_no_node_modules(user, manager):
    start(user, manager)
    user.sh("git clean -qfdx")
    with user.untouched():
        assert user.checkout(CHANGE).sh(WHOSE) == "run"


def test_installing_in_a_checkout_changes_nothing_of_the_users(anyone, manager):
    start(anyone, manager)
    with anyone.untouched():
        checkout = anyone.checkout(CHANGE)
        install = "npm ci" if manager == "npm" else "pnpm install"
        said = checkout.sh(f"(cd packages/cart; {manager} add left@2.0.0); {install}; {LEFT}")
        assert said.endswith("2.0.0")


def test_a_member_that_an_install_builds_is_built_from_the_checkout(anyone, manager):
    scripts = {"prepare": "mkdir -p dist && cp index.js dist/"}
    start(anyone, manager, cart({}, main="dist/index.js", scripts=scripts))
    assert anyone.checkout(CHANGE).sh(WHOSE) == "run"


def test_a_local_package_that_pnpm_copies(user):
    start(user, "pnpm", {"packages/app/package.json": manifest("app", {"cart": "file:../cart"})})
    assert user.checkout(CHANGE).sh(WHOSE) == "run"


def test_links_that_are_absolute_or_leave_the_repository(anyone):
    files = {
        "cart/index.js": "module.exports = 'user'",
        "../lib/index.js": "module.exports = 'lib'",
    }
    anyone.commit(files)
    modules = anyone.repo / "node_modules"
    (modules / "@shop").mkdir(parents=True)
    (modules / "@shop/cart").symlink_to(anyone.repo / "cart")
    (modules / "lib").symlink_to("../../lib")
    checkout = anyone.checkout({"cart/index.js": "module.exports = 'run'"})
    assert checkout.sh('node -p \'require("@shop/cart") + require("lib")\'') == "runlib"


def test_only_projects_in_use_are_installed(user):
    user.commit(
        {f"{f}/package.json": manifest("x", {"left": "1.0.0"}) for f in ("web", "examples/a")}
    )
    user.sh(f"cd web; {LOCK['npm']}; cd ../examples/a; {LOCK['npm']}")
    user.commit()
    assert user.checkout().environment.created == ["web/node_modules"]


def test_a_global_install_stays_in_the_run(anyone):
    anyone.commit({".npmrc": "fund=false"})
    anyone.sh("npm config set prefix ~/global")
    with anyone.untouched():
        checkout = anyone.checkout()
        checkout.sh("npm install --global --silent --cache $TMPDIR/npm runner")
        assert checkout.sh("command -v runner").startswith(checkout.request.scratch)


@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_a_tarball_in_the_repository_that_is_replaced(user, manager):
    (user.repo / "own.tgz").write_bytes(tarball({"name": "own", "version": "1.0.0"}))
    (user.root / "own.tgz").write_bytes(tarball({"name": "own", "version": "2.0.0"}))
    user.commit({"package.json": manifest("shop", {"own": "file:own.tgz"})})
    user.sh(f"{manager} install --silent")
    user.commit()
    assert user.checkout().commands == []
    replace = f"cp {user.root}/own.tgz ."
    assert "checksum of own.tgz" in user.checkout(then=replace).environment.unverified
    checkout = user.checkout(then=f"{replace}; rm *lock*; {LOCK[manager]}")
    assert checkout.environment.unverified is None
    assert checkout.sh("node -p 'require(\"own\")'") == "2.0.0"


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_change_that_breaks_an_install_script_is_unverified(user, is_installed):
    start(user, "npm", cart({}, scripts={"postinstall": "node index.js"}))
    if not is_installed:
        user.sh("git clean -qfdx")
    broken = {"packages/cart/index.js": "throw 'on purpose'"}
    assert "packages/cart" in user.checkout(broken).environment.unverified
    user.commit(broken)
    assert user.checkout({"packages/app/index.js": ""}).environment.unverified is None


def test_a_setup_installs_offline_what_the_user_has_downloaded(user, registry):
    start(user, "npm")
    registry.is_down = True
    with user.untouched():
        checkout = user.checkout(has_setup=True)
        assert checkout.sh(f"npm ci --offline --silent; {LEFT}") == "1.0.0"
