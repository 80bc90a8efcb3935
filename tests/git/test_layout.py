"""Normalising a remote's URL."""

import pytest

from treadle.git.layout import normalise_remote


@pytest.mark.parametrize(
    "url",
    [
        "https://git.example/Acme/Shop.git",
        "https://user:secret@git.example:8443/acme/shop/",
        "git@git.example:acme/shop.git",
        "ssh://git@GIT.example:22/acme/shop",
        "git.example:/acme/shop.git/",
    ],
)
def test_every_spelling_of_a_remote_is_one_origin(url):
    assert normalise_remote(url) == "git.example/acme/shop"


def test_a_local_remote_is_its_real_path(tmp_path):
    (tmp_path / "link").symlink_to("real")
    real = str(tmp_path.resolve() / "real")
    assert normalise_remote(f"file://{tmp_path}/link/") == real
    assert normalise_remote("../link", str(tmp_path / "clone")) == real
