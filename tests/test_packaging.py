"""What Treadle needs and does on a system for which Kingfisher has no wheel."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from support.world import refused
from treadle.privacy import credentials, kingfisher

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """An unpacked sdist, which must not settle the dependencies for the systems that build it."""
    folder = tmp_path_factory.mktemp("sdist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "sdist", "-d", folder]
    subprocess.run(build, cwd=ROOT, env={}, check=True)
    with tarfile.open(*folder.glob("*.tar.gz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return next(folder.glob("*/pyproject.toml")).parent


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has several C libraries")
@pytest.mark.parametrize("has_glibc", [True, False])
def test_the_wheel_needs_kingfisher_only_where_that_installs(source, tmp_path, has_glibc):
    # PEP 600's way for a system to say that no manylinux wheel fits it.
    (tmp_path / "_manylinux.py").write_text(f"def manylinux_compatible(*_): return {has_glibc}")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=source, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = (archive.read(n) for n in archive.namelist() if n.endswith("/METADATA"))
    assert b"Requires-Dist: dbos" in metadata
    assert (b"Requires-Dist: kingfisher" in metadata) == has_glibc
    assert wheel.name.endswith("-any.whl") == has_glibc


def test_without_kingfisher_a_vendors_key_is_still_refused(monkeypatch):
    monkeypatch.setattr(kingfisher, "is_installed", lambda: False)
    monkeypatch.setattr(kingfisher, "_scanner", None)
    digits = "0f3a9c1e7b5d2468" * 2
    for key in ("lin_api_" + "aB3dE6gH9j" * 4, f"shpat_{digits}", f"dapi{digits}"):
        with refused("credential_found"):
            credentials.require_none("body", f"Use {key}.")
    credentials.require_none("body", f"See {digits}, sha256-{digits} and app.{digits}.js")
