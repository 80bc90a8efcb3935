"""Resolving `origin` to a host and a repository."""

import os
import shlex
import shutil

import pytest

from treadle.git.forge import origin_address
from treadle.git.forge.forge import Forge, is_github
from treadle.git.layout import normalise_remote

SSH = shutil.which("ssh")
ALIASES = """
Host work github-work Me github.home
    HostName github.com
Host firewall
    HostName ssh.github.com
Host office
    HostName github.acme.org
Host github.acme.org git.acme.org
    HostName 192.0.2.1
Host github-lab
    HostName gitlab.com
"""


@pytest.fixture
def ssh(blank, missing, monkeypatch):
    """The real ssh, which is only ever asked for its configuration. It would ignore HOME."""
    if SSH is None:
        missing("ssh is not installed")
    config = blank.write(blank.root / "ssh/config", ALIASES)
    command = shlex.join([SSH, "-F", str(config)])
    wrapper = f'#!/bin/sh\ntest "$1" = -G && exec {command} "$@"\n'
    blank.write(config.with_name("ssh"), wrapper).chmod(0o755)
    monkeypatch.setenv("PATH", f"{config.parent}{os.pathsep}{os.environ['PATH']}")


def test_is_github(blank, monkeypatch):
    blank.git("remote", "add", "origin", "unset")

    def is_on_github(url):
        blank.git("remote", "set-url", "origin", url)
        return is_github(normalise_remote(url), str(blank.repo))

    for host in ("github.com", "ssh.github.com", "github.com-me", "github.acme.org", "a.ghe.com"):
        assert is_on_github(f"git@{host}:acme/shop.git")
    others = ["gitlab.com/a/b", "notgithub.com/a/b", "github.com/a", "git.acme.org/a/b"]
    assert not any(map(is_on_github, ["/github.com/shop", *(f"https://{url}" for url in others)]))
    assert not is_github(None, str(blank.repo))
    monkeypatch.setenv("GH_HOST", "git.acme.org")
    assert is_on_github("https://git.acme.org/a/b")


def test_an_alias_is_resolved_as_ssh_does(ssh):
    hosts = {
        "git@github-work:acme/shop": "github.com",
        "work:acme/shop.git": "github.com",
        "ssh://git@Me:22/acme/shop.git": "github.com",
        "git@github.home:acme/shop": "github.com",
        "git@firewall:acme/shop": "github.com",
        "git@office:acme/shop": "github.acme.org",
        "git@github.acme.org:acme/shop": "github.acme.org",
        "git@git.acme.org:acme/shop": "git.acme.org",
        "git@github-lab:acme/shop": "gitlab.com",
        "https://work/acme/shop": "work",
        "git@-v:acme/shop": "-v",
    }
    assert {url: origin_address.from_url(url).host for url in hosts} == hosts


def test_a_shorthand_in_gits_settings_is_expanded(blank):
    blank.git("remote", "add", "origin", "hub:acme/shop")
    assert not is_github("hub/acme/shop", str(blank.repo))
    blank.git("config", "url.https://github.com/.insteadOf", "hub:")
    assert is_github("hub/acme/shop", str(blank.repo))


def test_with_an_alias_runs_deliver_pull_requests_and_gh_gets_the_real_host(shop, github, ssh):
    github.connect(shop.world, "git@github-work:acme/shop")
    assert shop.json("run", "start", shop.task(":"), "--dry-run")["deliver"] == "pr"
    github.connect(shop.world, "git@Me:acme/shop")
    assert is_github("me/acme/shop", str(shop.repo))
    assert Forge(str(shop.repo)).find("work", "main") is None


def test_an_alias_is_resolved_with_the_file_that_gits_ssh_command_names(blank, install):
    install("ssh")
    config = blank.write(blank.root / "my ssh", ALIASES)
    blank.git("remote", "add", "origin", "git@github-work:acme/shop")
    blank.git("config", "core.sshCommand", shlex.join(["ssh", "-i", "key", "-F", str(config)]))
    assert origin_address.from_checkout(str(blank.repo)).host == "github.com"
