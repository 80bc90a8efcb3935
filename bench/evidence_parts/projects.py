"""The projects that the user names, and scratch copies of them."""

import os
import re
import shutil
import signal
import subprocess
import tomllib
from pathlib import Path
from typing import Literal

import msgspec
from measure import git

VARIABLES = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "PIP_CERT")
"""Kept from the user's environment, since a commit that changes dependencies installs them."""
TEST_FILE = re.compile(r"(^|/)((tests?|__tests__)/|test_|conftest\.py)|[._](test|spec)(-d)?\.\w+$")
_NAMES_ITS_CLONE = (
    ".venv/bin/*",
    ".venv/lib/*/site-packages/*.pth",
    ".venv/lib/*/site-packages/__editable__*.py",
    ".venv/lib/*/site-packages/*.dist-info/direct_url.json",
    "node_modules/.bin/*",
)


class Project(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    clone: str
    check: str
    commits: str = ""
    runner: Literal["pytest", "vitest", "jest", "node", None] = None
    source: str = ""

    @property
    def name(self) -> str:
        return Path(self.clone).name


def load(folder: Path, names: list[str] | None) -> list[Project]:
    path = folder / "projects.toml"
    try:
        tables = tomllib.loads(path.read_text())
        found = {
            name: msgspec.convert({"clone": str(folder / name), **table}, Project)
            for name, table in tables.items()
        }
    except (OSError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise SystemExit(f"Cannot read {path}: {error}. --help gives its format.") from None
    for name in names or found:
        if name not in found or not (folder / name / ".git").is_dir():
            raise SystemExit(f"{name} needs a table in {path}, and a git clone beside that.")
    return [found[name] for name in names or found]


def enter_copy(project: Project) -> None:
    """Change to a copy of the clone, made once, whose environment imports the copy."""
    copy = Path.home().resolve() / "projects" / project.name
    if not copy.exists():
        shutil.copytree(project.clone, copy, symlinks=True)
        for path in (path for pattern in _NAMES_ITS_CLONE for path in copy.glob(pattern)):
            old = b"" if path.is_symlink() or path.is_dir() else path.read_bytes()
            if (clone := project.clone.encode()) in old and b"\0" not in old:
                path.write_bytes(old.replace(clone, bytes(copy)))
        git("-C", str(copy), "clean", "--quiet", "-dfx", "-e", ".venv", "-e", "node_modules")
        git("-C", str(copy), "checkout", "--quiet", "--force", "-B", "bench")
        git("-C", str(copy), "tag", "bench-start")
        for remote in git("-C", str(copy), "remote").split():
            git("-C", str(copy), "remote", "remove", remote)
    os.chdir(copy)
    reset("bench-start")


def reset(commit: str) -> None:
    git("reset", "--quiet", "--hard", commit)
    git("clean", "--quiet", "-df")


def run_directly(command: str, seconds: float = 60) -> tuple[int | None, str]:
    """Run a check without Treadle. Return its exit status, or None if it hung, and its output."""
    variables = os.environ | {
        "PATH": f"{Path.cwd()}/.venv/bin:{os.environ['PATH']}",
        "PYTHONDONTWRITEBYTECODE": "1",  # an edit in the same second would go unnoticed
        "NO_COLOR": "1",
    }
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        command, shell=True, env=variables, start_new_session=True, errors="replace", **pipes
    ) as child:
        try:
            output = child.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            return None, ""
    return child.returncode, output
