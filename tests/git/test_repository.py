"""Whose identity the commits that Treadle creates have."""

import pytest

from treadle.errors import Unavailable
from treadle.git.repository import Repository

FAILS_ONCE = """\
#!/bin/sh
cat > /dev/null
[ -e "$0.failed" ] || { : > "$0.failed"; exit 1; }
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nmade up\\n-----END PGP SIGNATURE-----\\n'
"""


@pytest.fixture
def repository(blank, monkeypatch):
    """Return a repository in which git has no identity, and may not guess one."""
    for role in ("AUTHOR", "COMMITTER"):
        for part in ("NAME", "EMAIL"):
            monkeypatch.delenv(f"GIT_{role}_{part}", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(blank.root / "no-such-config"))
    blank.git("config", "user.useConfigOnly", "true")
    return Repository(str(blank.repo))


def commit_and_read_names(repository, **options):
    commit = repository.commit(repository.tree("HEAD"), [], "A change\n", **options)
    return repository.run_text("show", "--no-patch", "--format=%an, %cn", commit)


def test_without_an_identity_treadle_is_the_author_unless_one_is_given(repository):
    assert commit_and_read_names(repository) == "Treadle, Treadle"
    author = {"GIT_AUTHOR_NAME": "Bob", "GIT_AUTHOR_EMAIL": "bob@example.test"}
    assert commit_and_read_names(repository, author=author) == "Bob, Treadle"


def test_a_signing_failure_is_reported_and_never_changes_the_author(blank, repository):
    signer = blank.write("signer", FAILS_ONCE, blank.root)
    signer.chmod(0o755)
    blank.git("config", "user.name", "Ada")
    blank.git("config", "user.email", "ada@example.test")
    blank.git("config", "commit.gpgsign", "true")
    blank.git("config", "gpg.program", str(signer))
    with pytest.raises(Unavailable, match="failed to sign"):
        commit_and_read_names(repository)
    assert commit_and_read_names(repository) == "Ada, Ada"
