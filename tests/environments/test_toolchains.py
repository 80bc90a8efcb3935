"""Go and Cargo work offline with a read-only home, and other tools keep their downloads."""

import hashlib
import json
import zipfile

import pytest
from environments.developer import write

from support import toolchains

GO_MAIN = 'package main\nimport "example.test/Left"\nfunc main() { print(left.Name, "%s") }\n'
RUST_MAIN = 'fn main() { print!("{}%s", left::NAME) }\n'
CARGO = '[package]\nname = "%s"\nversion = "1.0.0"\nedition = "2021"\n'


def test_go_uses_the_modules_that_the_user_has(anyone, missing):
    anyone.add_programs(missing, "go")
    proxy, module = anyone.root / "proxy/example.test/!left/@v", "module example.test/Left\n"
    write(proxy, {"v1.0.0.mod": module, "v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(proxy / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.test/Left@v1.0.0/go.mod", module)
        archive.writestr("example.test/Left@v1.0.0/a.go", 'package left\nconst Name = "left "')
    anyone.commit(
        {
            "go.mod": "module shop\ngo 1.19\nrequire example.test/Left v1.0.0\n",
            "a.go": GO_MAIN % "user",
        }
    )
    anyone.sh("go env -w GOSUMDB=off GOPROXY=off GOFLAGS=-modcacherw")
    anyone.sh(f"GOPROXY=file://{anyone.root}/proxy go mod tidy")
    anyone.commit()
    before = toolchains.snapshot(anyone.repo, anyone.home / "go", anyone.home / ".cache")
    checkout = anyone.checkout({"a.go": GO_MAIN % "run"})
    assert checkout.sh("go install; shop 2>&1") == "left run"
    assert toolchains.snapshot(anyone.repo, anyone.home / "go", anyone.home / ".cache") == before


def start_rust(user, missing, registry):
    user.add_programs(missing, "cargo", "rustc")
    user.variables |= toolchains.rust_variables(missing)
    crate = user.root / "left"
    write(crate, {"Cargo.toml": CARGO % "left", "src/lib.rs": 'pub const NAME: &str = "left ";'})
    user.sh("cargo package -q --no-verify --offline", crate)
    data = (crate / "target/package/left-1.0.0.crate").read_bytes()
    entry = {"name": "left", "vers": "1.0.0", "deps": [], "features": {}}
    registry.pages |= {
        "/cargo/config.json": json.dumps({"dl": f"{registry.url}/crates"}).encode(),
        "/cargo/le/ft/left": json.dumps(
            entry | {"cksum": hashlib.sha256(data).hexdigest()}
        ).encode(),
        "/crates/left/1.0.0/download": data,
    }
    config = (
        f'[source.crates-io]\nreplace-with = "local"\n[source.local]\n'
        f'registry = "sparse+{registry.url}/cargo/"\n[build]\ntarget-dir = "{user.home}/target"\n'
    )
    write(user.home, {".cargo/config.toml": config})
    manifest = CARGO % "shop" + '[dependencies]\nleft = "1"\n'
    user.commit({"Cargo.toml": manifest, "src/main.rs": RUST_MAIN % "user"})
    user.sh("cargo fetch -q")
    user.commit()
    registry.is_down = True


def test_cargo_uses_the_users_settings_and_crates_but_not_their_build_folder(
    anyone, missing, registry
):
    start_rust(anyone, missing, registry)
    with anyone.untouched():
        checkouts = [anyone.checkout({"src/main.rs": RUST_MAIN % name}) for name in ("one", "two")]
        assert [each.sh("cargo run -q") for each in checkouts] == ["left one", "left two"]


def test_an_out_of_date_cargo_lock_is_noticed(user, missing, registry):
    start_rust(user, missing, registry)
    manifest = (user.repo / "Cargo.toml").read_text()
    assert user.checkout({"Cargo.toml": f"{manifest}# a comment"}).environment.unverified is None
    assert "--locked" in user.checkout({"Cargo.toml": CARGO % "shop"}).environment.unverified


def test_browsers_and_models_stay_where_the_user_has_them(user):
    write(user.home / ".cache", {"ms-playwright/chromium": "", "huggingface/hub/model": ""})
    user.commit()
    checkout = user.checkout()
    assert checkout.sh("ls $PLAYWRIGHT_BROWSERS_PATH; ls $HF_HUB_CACHE") == "chromium\nmodel"
    assert checkout.sh("echo $XDG_CACHE_HOME").startswith(checkout.request.package_cache)


def test_a_link_in_the_cache_is_not_written_through(user):
    write(user.home, {".cargo/config.toml": "", "elsewhere/kept": ""})
    (user.state / "cache").mkdir(parents=True)
    (user.state / "cache/cargo").symlink_to(user.home / "elsewhere")
    user.commit()
    user.checkout()
    assert user.sh("ls ../elsewhere") == "kept"


def test_a_crate_beside_the_repository(user, missing):
    user.add_programs(missing, "cargo", "rustc")
    user.variables |= toolchains.rust_variables(missing)
    crate = {"Cargo.toml": CARGO % "left", "src/lib.rs": 'pub const NAME: &str = "left ";'}
    write(user.home / "left", crate)
    manifest = CARGO % "shop" + '[dependencies]\nleft = {path = "../left"}\n'
    user.commit({"Cargo.toml": manifest, "src/main.rs": RUST_MAIN % "user"})
    with user.untouched():
        checkout = user.checkout({"src/main.rs": RUST_MAIN % "run"})
        assert checkout.sh("cargo run -q --offline") == "left run"


@pytest.mark.parametrize("folder", ["$GOBIN", "$CARGO_INSTALL_ROOT/bin", "$UV_TOOL_BIN_DIR"])
def test_a_tool_that_a_run_installs_is_on_its_path(user, folder):
    user.commit()
    checkout = user.checkout()
    installed = checkout.sh(f"mkdir -p {folder}; cp $(command -v ls) {folder}/tool; echo {folder}")
    assert checkout.sh("command -v tool") == f"{installed}/tool"
