"""The variables that pass to a run, and the rewriting of their paths."""

from fnmatch import fnmatchcase

import pytest

from treadle.environments.path_mapping import PathMap
from treadle.environments.variables import VARIABLES


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        ("/a/shop", "/run"),
        ("/a/shop/src:/a/shop", "/run/src:/run"),
        ("-I/a/shop -L/a/shop/lib", "-I/run -L/run/lib"),
        ("sqlite:////a/shop/db", "sqlite:////run/db"),
        ("{'shop': '/a/shop'}", "{'shop': '/run'}"),
        ("/a/shop/.venv/bin", "/scratch/bin"),
        *((same, same) for same in ("/a/shop2", "/a/shop-2", "/a/shop 2/src", "/mnt/a/shop")),
    ],
)
def test_only_whole_paths_are_moved(text, moved):
    assert PathMap({"/a/shop": "/run", "/a/shop/.venv": "/scratch"}).rewrite_text(text) == moved


def test_variables_lead_into_the_checkout(user):
    user.commit({"bin/tool": ""})
    (user.home / "link").symlink_to(user.repo)
    (user.repo / "ca.pem").touch()
    user.variables |= {
        "PATH": f"{user.repo}/bin:{user.variables['PATH']}",
        "PYTHONPATH": f"{user.home}/link/src:/opt/lib",
        "FIXTURES": f"--data={user.repo}/data",
        "SSL_CERT_FILE": f"{user.repo}/ca.pem",
        "DATABASE_URL": f"postgres://me:made-up@db/shop?sslrootcert={user.repo}/ca.pem",
    }
    checkout = user.checkout()
    found = checkout.environment.variables
    assert found["PATH"].split(":")[1] == f"{checkout.path}/bin"
    assert found["PYTHONPATH"] == f"{checkout.path}/src:/opt/lib"
    assert found["FIXTURES"] == f"--data={checkout.path}/data"
    assert found.keys().isdisjoint({"SSL_CERT_FILE", "DATABASE_URL", "HOME"})


def test_a_repository_that_is_the_home_folder_keeps_its_untracked_tools(user):
    user.commit({"bin/tool": ""})
    user.variables |= {"HOME": str(user.repo), "TOOLS": f"{user.repo}/bin:{user.repo}/.cargo/bin"}
    checkout = user.checkout()
    assert checkout.environment.variables["TOOLS"] == f"{checkout.path}/bin:{user.repo}/.cargo/bin"


@pytest.mark.parametrize(
    "name",
    ["UV_PUBLISH_TOKEN", "POETRY_PYPI_TOKEN_PYPI", "CARGO_REGISTRY_TOKEN", "NPM_TOKEN", "HF_TOKEN"],
)
def test_no_publishing_token_is_passed_on(name):
    assert not any(fnmatchcase(name, pattern) for pattern in VARIABLES)
