"""A git that is too old, or that distrusts the repository, is named before any work starts."""

import os
import shutil

import pytest


def test_an_old_git_is_refused_before_an_agent_starts(shop):
    shop.configure(merge="manual", plan_gate={"seats": ["judge"]})
    passed = shop.start(shop.task(": > a.txt"))["id"]
    task, track = shop.task(": > b.txt"), shop.operator.horizon_add("Passkeys")["id"]
    real = shutil.which("git")
    old = f'case "$*" in *version) echo git version 2.34.1;; *) exec {real} "$@";; esac'
    shop.script("git", f"#!/bin/sh\n{old}").chmod(0o755)
    env, before = {"PATH": f"{shop.folder}:{os.environ['PATH']}"}, shop.world.snapshot()
    for command in (
        f"run start {task}",
        "work --all-ready",
        "run init",
        f"horizon plan-gate {track} --plan README.md",
        f"merge {passed}",
        f"run revise {passed} Again",
    ):
        error = shop.cli("--json", *command.split(), env=env).json["error"]
        assert error["code"] == "git_too_old", command
        assert "2.34.1 is too old: runs and the radar need 2.38" in error["message"]
    assert shop.world.snapshot() == before


@pytest.mark.parametrize(
    "command", ["run start T-0001", "run clean", "audit", "connect git --apply"]
)
def test_a_repository_of_another_users_gets_gits_own_hint(shop, command):
    shop.task(": > a.txt")
    ran = shop.cli(*command.split(), env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert ran.status
    assert f"git config --global --add safe.directory {shop.repo}" in " ".join(
        (ran.out + ran.err).split()
    )
