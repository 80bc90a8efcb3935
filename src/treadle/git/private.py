"""The `.git` of a run's checkout: its own config, refs, stash and hooks, on borrowed objects."""

import os
import re
import shutil
from collections.abc import Iterator

from treadle.git.layout import Checkout
from treadle.git.program import fields
from treadle.git.repository import Repository

REMOTE = "clone"
"""Its name for the user's clone."""
VARIABLES = {"GIT_REF_PARANOIA": "0"}
"""Git passes over its copy of a branch whose commits the user has deleted and pruned since."""
_MARKER = "treadle-private"
_INHERITED = (
    r"core\.(autocrlf|eol|safecrlf|filemode|symlinks|ignorecase|precomposeunicode|longpaths"
    r"|excludesfile|attributesfile)|user\.(name|email)|(filter|merge|diff|protocol|submodule)\..*"
    r"|lfs\.(?!storage).*|remote\..*\.(url|fetch|promisor|partialclonefilter)"
)
_OWN = {
    "core.logAllRefUpdates": "true",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.fsmonitor": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # The keys are out of a run's reach. Treadle signs its commits as it takes them in.
    "commit.gpgSign": "false",
    "tag.gpgSign": "false",
}


def without_login(url: str) -> str:
    """An HTTP URL's user name may be a token too."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _settings(repository: Repository, common: str, commit: str) -> Iterator[tuple[str, str]]:
    yield "core.repositoryFormatVersion", "1"
    yield "extensions.objectFormat", "sha1" if len(commit) == 40 else "sha256"
    for setting in fields(repository.output("config", "--list", "-z")):
        name, has_value, value = setting.partition("\n")
        if re.fullmatch(_INHERITED, name):
            yield name, without_login(value) if has_value else "true"
    yield f"remote.{REMOTE}.url", common
    yield from _OWN.items()


def _config(settings: Iterator[tuple[str, str]]) -> str:
    lines = []
    for name, value in settings:
        section, _, rest = name.partition(".")
        subsection, has_one, key = rest.rpartition(".")
        header = f"{section} {_quoted(subsection)}" if has_one else section
        lines.append(f"[{header}]\n\t{key} = {_quoted(value)}\n")
    return "".join(lines)


def _refs(repository: Repository) -> dict[str, str]:
    """The files that hold the clone's branches and tags as they are now."""
    form = "--format=%(objectname) %(refname) %(symref)"
    listed = repository.output("for-each-ref", form, "refs/heads", "refs/remotes", "refs/tags")
    refs = [line.split(" ") for line in os.fsdecode(listed).split("\n")[:-1]]
    packed = "".join(f"{commit} {name}\n" for commit, name, target in refs if not target)
    return {"packed-refs": packed} | {name: f"ref: {to}\n" for _, name, to in refs if to}


def copy_keys(clone: Checkout, git_dir: str) -> None:
    """git-crypt looks for its keys in a worktree's own git directory."""
    for folder in (clone.git_dir, clone.common):
        if os.path.isdir(keys := os.path.join(folder, "git-crypt")):
            shutil.copytree(keys, os.path.join(git_dir, "git-crypt"), dirs_exist_ok=True)
            return


def exists(root: str) -> bool:
    git_dir = os.path.join(root, ".git")
    return not os.path.islink(git_dir) and os.path.isfile(os.path.join(git_dir, _MARKER))


def create(repository: Repository, linked: Checkout, commit: str) -> None:
    """Put it in place of the `.git` file of a linked worktree that is at this commit."""
    draft, git_dir = f"{linked.root}.treadle-draft", os.path.join(linked.root, ".git")
    texts = {
        _MARKER: "",
        "HEAD": f"{commit}\n",
        "config": _config(_settings(repository, linked.common, commit)),
        "objects/info/alternates": os.path.join(linked.common, "objects") + "\n",
        **_refs(repository),
    }
    shutil.rmtree(draft, ignore_errors=True)
    for name in ("refs/heads", "refs/tags", "hooks", "info"):
        os.makedirs(os.path.join(draft, name))
    for name, text in texts.items():
        os.makedirs(os.path.dirname(path := os.path.join(draft, name)), exist_ok=True)
        with open(path, "wb") as file:
            file.write(os.fsencode(text))
    shared = dict.fromkeys(("shallow", "info/exclude", "info/attributes"), linked.common)
    for name, folder in (shared | dict.fromkeys(("index", "MERGE_HEAD"), linked.git_dir)).items():
        if os.path.isfile(original := os.path.join(folder, name)):
            shutil.copy2(original, os.path.join(draft, name))
    copy_keys(linked, draft)
    if os.path.lexists(git_dir):
        os.remove(git_dir)
    os.rename(draft, git_dir)
