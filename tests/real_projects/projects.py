"""Real projects, each set up as its developers do, and the changes that agents make to them."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from environments.developer import write

from support import toolchains

DOWNLOADS = Path(__file__).parents[2] / ".tools/projects"
_IGNORED = ".venv\n__pycache__\n.pytest_cache\n*.egg-info\n_version.py\nnode_modules\n/target\n"
_PYTHON_TEST = """\
import pkgutil
from pathlib import Path

import {package}


def test_the_package_has_just_this_checkouts_features():
    modules = {{each.name for each in pkgutil.iter_modules({package}.__path__)}}
    here = {{path.stem for path in Path(__file__).parents[1].glob("src/*/feature_*.py")}}
    assert {{name for name in modules if name.startswith("feature_")}} == here
"""
_NODE_TEST = """\
const { readdirSync } = require('fs'), { dirname } = require('path')
const features = folder => readdirSync(folder).filter(name => name.startsWith('feature_'))
require('tape')("minimist has just this checkout's features", t => {
  const here = features(`${__dirname}/../../minimist`)
  t.deepEqual(features(dirname(require.resolve('minimist'))), here)
  t.end()
})
"""


@dataclass
class Python:
    name: str
    install: str
    check: str
    """What `run init` is to find."""
    module: str
    bug: str
    """A line that breaks `module`, and that only the project's own tests notice."""
    tests: str = "tests"

    def create(self, user, missing):
        skipped = shutil.ignore_patterns("PKG-INFO", "*.egg-info", "_version.py")
        shutil.copytree(DOWNLOADS / self.name, user.repo, ignore=skipped, dirs_exist_ok=True)
        user.commit({".gitignore": _IGNORED})
        user.sh("git tag v2.3.1")  # for a version that comes from git
        user.install(self.install)
        if self.check.startswith("pytest"):
            user.activate(user.repo / ".venv")

    def breaking(self, repo):
        path = f"src/{self.name}/{self.module}"
        return {path: f"{(repo / path).read_text()}\n{self.bug}\n"}

    def feature(self, name):
        return {f"src/{self.name}/feature_{name}.py": ""}

    def test_of_features(self):
        return {f"{self.tests}/test_features.py": _PYTHON_TEST.format(package=self.name)}


@dataclass
class Workspace:
    """subarg and the minimist that it depends on, with their tests and without their linters."""

    manager: str
    check: str

    def create(self, user, missing):
        for name in ("minimist", "subarg"):
            folder = shutil.copytree(DOWNLOADS / name, user.repo / "packages" / name)
            package = json.loads((folder / "package.json").read_text())
            package["scripts"] = {"test": "tape test/*.js"}
            package["devDependencies"] = {"tape": "5.9.0"}
            if name == "subarg" and self.manager == "pnpm":
                package["dependencies"]["minimist"] = "workspace:^"
            write(folder, {"package.json": json.dumps(package)})
        root = {"name": "parsers", "private": True}
        if self.manager == "pnpm":
            write(user.repo, {"pnpm-workspace.yaml": "packages: [packages/*]\n"})
        else:
            root["workspaces"] = ["packages/*"]
        user.commit({".gitignore": _IGNORED, "package.json": json.dumps(root)})
        user.install(f"{self.manager} install --prefer-offline")

    def breaking(self, repo):
        """Only subarg's tests notice it, and only through the workspace's link."""
        path = "packages/minimist/index.js"
        bug = (
            "const parse = module.exports\n"
            "module.exports = (...given) => /subarg/.test(Error().stack) ? {} : parse(...given)"
        )
        return {path: f"{(repo / path).read_text()}\n{bug}\n"}

    def feature(self, name):
        return {f"packages/minimist/feature_{name}.js": ""}

    def test_of_features(self):
        return {"packages/subarg/test/features.js": _NODE_TEST}


class Go:
    check = "go test ./..."
    _CODE = "package shop\n\nvar Features []string\n\nfunc Total(a, b int) int { return a + b }\n"
    _TEST = """\
package shop

import ("path/filepath"; "testing")

func Test_%s(t *testing.T) {
    here, _ := filepath.Glob("feature_*.go")
    if Total(2, 3) != 5 || len(Features) != len(here) { t.Fatal(Total(2, 3), Features, here) }
}
"""

    def create(self, user, missing):
        user.add_programs(missing, "go")
        files = {"shop.go": self._CODE, "shop_test.go": self._TEST % "total"}
        user.commit(files | {"go.mod": "module example.test/shop\n\ngo 1.19\n"})

    def breaking(self, repo):
        return {"shop.go": self._CODE.replace("+", "-")}

    def feature(self, name):
        code = f'package shop\n\nfunc init() {{ Features = append(Features, "{name}") }}\n'
        return {f"feature_{name}.go": code}

    def test_of_features(self):
        return {"features_test.go": self._TEST % "features"}


class Rust:
    """Its user builds every project in one folder, where a run could find another's build."""

    check = "cargo test"
    _CODE = "pub fn total(a: i32, b: i32) -> i32 { a + b }\n"
    _TEST = "#[test]\nfn total() { assert_eq!(shop::total(2, 3), 5) }\n"
    _FEATURE = """\
#[test]
fn it_was_built_in_this_checkout() {
    assert_eq!(std::env::current_dir().unwrap().to_str(), Some(env!("CARGO_MANIFEST_DIR")))
}
"""

    def create(self, user, missing):
        user.add_programs(missing, "cargo", "rustc", "rustdoc")
        user.variables |= toolchains.rust_variables(missing)
        write(user.home, {".cargo/config.toml": f'[build]\ntarget-dir = "{user.home}/target"\n'})
        manifest = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n'
        manifest += "[lib]\ntest = false\ndoctest = false\n"
        user.commit({"Cargo.toml": manifest, "src/lib.rs": self._CODE, "tests/sum.rs": self._TEST})
        user.sh("cargo test -q")

    def breaking(self, repo):
        return {"src/lib.rs": self._CODE.replace("+", "-")}

    def feature(self, name):
        return {f"src/feature_{name}.rs": ""}

    def test_of_features(self):
        return {"tests/features.rs": self._FEATURE}


PROJECTS = {
    "pip": Python(
        "itsdangerous",
        "python -m venv .venv; .venv/bin/pip install -r requirements/tests.txt -e .",
        "pytest -q",
        "signer.py",
        "Signer.verify_signature = lambda *_: True",
    ),
    "uv": Python(
        "iniconfig",
        "uv sync",
        "uv run pytest -q",
        "__init__.py",
        "IniConfig.lineof = lambda *_: 0",
        tests="testing",
    ),
    "poetry": Python(
        "cleo",
        "poetry install --without doc",
        "poetry run pytest -q",
        "_utils.py",
        "def format_time(secs): return ''",
    ),
    "npm": Workspace("npm", "npm test --workspaces --if-present"),
    "pnpm": Workspace("pnpm", "pnpm -r test"),
    "go": Go(),
    "rust": Rust(),
}
