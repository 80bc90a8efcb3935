"""Find the credentials, secrets and copied files that a range of commits adds."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from treadle.git import patches
from treadle.git.repository import Repository
from treadle.privacy import credentials
from treadle.runs.execution import copied_files
from treadle.runs.execution.secrets import RunSecrets
from treadle.util.text import escape_surrogates

_CONTROL_CHARACTERS = r"[\x01-\x08]{2}"


def _find_leak(
    repository: Repository, base: str, secrets: RunSecrets, where: str, text: str
) -> str | None:
    """Describe a secret in added text, ignoring what the base already holds."""
    is_utf16 = len(text) / 3 < text.count("\0") <= len(text) / 2 + 1  # UTF-16, as PowerShell writes
    if (
        is_utf16
        and (narrow := text.replace("\0", ""))
        and not re.search(_CONTROL_CHARACTERS, narrow)
    ):
        base_text = (
            (repository.read_file(base, where) or b"").replace(b"\0", b"").decode(errors="replace")
        )
        old = set(base_text.splitlines())
        text = "\n".join(line for line in narrow.splitlines() if line not in old)
    for origin in secrets.find_in(text, repository, base).values():
        return f"holds the value of {origin}"
    for kind, value in () if "\0" in text else credentials.find_in_code(text):
        if not repository.contains_text(base, max(value.split("\n"), key=len)):
            return f"seems to hold a credential ({kind})"
    return None


def _find_in_texts(
    repository: Repository, base: str, secrets: RunSecrets, texts: Iterable[tuple[str, str]]
) -> Iterator[str]:
    """Yield a finding for each text with a secret. A repeated text is read once."""
    seen = set()
    for where, text in texts:
        if (key := hashlib.sha256(text.encode()).digest()) not in seen:
            seen.add(key)
            if leak := _find_leak(repository, base, secrets, where, text):
                yield f"{where} {leak}."


def find(
    repository: Repository, base: str, head: str, copy: Sequence[str], secrets: RunSecrets
) -> list[str]:
    """Return a finding for each leak between two commits.

    Every commit is searched, since a merge or a push takes them all along.
    """
    texts = [patches.added_text(repository, base, head)]
    paths = repository.changed_paths(base, head)
    messages = repository.log(base, head, "--format=%B%x00").split("\0")[:-1]
    if len(messages) > 1:
        texts.append(patches.added_text_by_commit(repository, base, head))
        paths += repository.log(base, head, "--format=", "--name-only", "-z").split("\0")
    copied = sorted({*copied_files.list_files(repository.root, copy)}.intersection(paths))
    findings = [
        f"{escape_surrogates(path)} is a copied file."
        for path in copied
        if repository.read_file(base, path) is None
    ]
    texts.append(("A commit message", text) for text in messages)
    return [*findings, *dict.fromkeys(_find_in_texts(repository, base, secrets, chain(*texts)))]
