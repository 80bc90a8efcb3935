"""Build the private `.git` of a run's checkout.

It has its own config, refs, stash and hooks, and borrows the clone's objects.
"""

import os
import re
import shutil
from collections.abc import Iterator

from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.git.runner import split_nul

GitConfig = list[tuple[str, str]]

CLONE_REMOTE = "clone"
"""The name of the remote that points at the user's clone."""
VARIABLES = {"GIT_REF_PARANOIA": "0"}
"""Variables that make git skip its copy of a branch whose commits the user has since pruned."""
_MARKER = "treadle-private"
_INHERITED_FROM_ANY_SCOPE = (
    r"core\.(autocrlf|eol|safecrlf|excludesfile|attributesfile)|user\.(name|email)"
    r"|(filter|merge|diff)\..*"
)
"""Settings copied from any scope, since `includeIf` may set them only for the clone."""
_NOT_INHERITED = (
    r"core\.(bare|worktree|repositoryformatversion|hookspath|sshcommand|askpass|sparse.*|ignorestat)"
    r"|(extensions|include|includeif|index|credential|http|github|gitlab|hook)\..*|lfs\.storage"
    r"|remote\..*\.(pushurl|push|mirror)|url\.[^@]*//[^/]*@.*"
)
_STANDARD_GIT_FOLDERS = frozenset(
    {"objects", "refs", "logs", "hooks", "info", "modules", "worktrees", "lfs", "reftable"}
)
_FORCED_SETTINGS = {
    "core.logAllRefUpdates": "true",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.fsmonitor": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # A run cannot read the keys. Treadle signs its commits when it copies them to the clone.
    "commit.gpgSign": "false",
    "tag.gpgSign": "false",
}


def strip_credentials(url: str) -> str:
    """Remove the password and the user name, which may be a token too, from an HTTP URL."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def absolute_url(repository: Repository, url: str) -> str:
    """Resolve a relative remote URL against the repository's root."""
    is_relative = url.startswith(("./", "../"))
    return os.path.normpath(os.path.join(repository.root, url)) if is_relative else url


def _quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def inherited_config(repository: Repository) -> GitConfig:
    """Return the clone's config entries that a run inherits, without credentials."""
    listed = iter(split_nul(repository.run("config", "--list", "--show-scope", "-z")))
    inherited = []
    for scope, setting in zip(listed, listed, strict=True):
        name, has_value, value = setting.partition("\n")
        is_local = scope in ("local", "worktree") and not re.fullmatch(_NOT_INHERITED, name)
        if is_local or re.fullmatch(_INHERITED_FROM_ANY_SCOPE, name):
            if re.fullmatch(r"remote\..*\.url", name):
                value = absolute_url(repository, value)
            inherited.append((name, strip_credentials(value) if has_value else "true"))
    return inherited


def _require_filters(settings: GitConfig) -> Iterator[tuple[str, str]]:
    """Yield settings that make each filter required.

    Otherwise a filter that fails is skipped, and a file to encrypt is committed in the clear.
    """
    commands = {name for name, value in settings if value}
    for name in sorted(commands):
        if match := re.fullmatch(r"(filter\..*)\.(clean|process)", name):
            yield f"{match[1]}.required", "true"
            if f"{match[1]}.smudge" not in commands:
                yield f"{match[1]}.smudge", "cat"


def _build_config(settings: GitConfig, common: str, commit: str) -> Iterator[tuple[str, str]]:
    yield "core.repositoryFormatVersion", "1"
    yield "extensions.objectFormat", "sha1" if len(commit) == 40 else "sha256"
    yield from settings
    yield from _require_filters(settings)
    yield f"remote.{CLONE_REMOTE}.url", common
    yield f"remote.{CLONE_REMOTE}.fetch", f"+refs/heads/*:refs/remotes/{CLONE_REMOTE}/*"
    yield from _FORCED_SETTINGS.items()


def _format_config(settings: Iterator[tuple[str, str]]) -> str:
    lines = []
    for name, value in settings:
        section, _, rest = name.partition(".")
        subsection, has_subsection, key = rest.rpartition(".")
        header = f"{section} {_quote(subsection)}" if has_subsection else section
        lines.append(f"[{header}]\n\t{key} = {_quote(value)}\n")
    return "".join(lines)


def _ref_files(repository: Repository) -> dict[str, str]:
    """Return the contents, by file name, of a snapshot of the clone's branches and tags."""
    format_option = "--format=%(objectname) %(refname) %(symref)"
    listed = repository.run(
        "for-each-ref", format_option, "refs/heads", "refs/remotes", "refs/tags"
    )
    refs = [line.split(" ") for line in os.fsdecode(listed).split("\n")[:-1]]
    packed = "".join(f"{commit} {name}\n" for commit, name, target in refs if not target)
    return {"packed-refs": packed} | {name: f"ref: {to}\n" for _, name, to in refs if to}


def copy_filter_folders(settings: GitConfig, clone: Checkout, git_dir: str) -> None:
    """Copy the folders in `.git` where filters such as git-crypt keep keys and scripts."""
    filter_config = " ".join(
        f"{name} {value}" for name, value in settings if name.startswith("filter.")
    )
    for name in set(re.findall(r"[\w-]+", filter_config)) - _STANDARD_GIT_FOLDERS:
        folders = (os.path.join(parent, name) for parent in (clone.git_dir, clone.common_dir))
        if folder := next(filter(os.path.isdir, folders), None):
            shutil.copytree(folder, os.path.join(git_dir, name), dirs_exist_ok=True)


def exists(root: str) -> bool:
    """Return whether the checkout at `root` has a private `.git`."""
    git_dir = os.path.join(root, ".git")
    return not os.path.islink(git_dir) and os.path.isfile(os.path.join(git_dir, _MARKER))


def create(repository: Repository, settings: GitConfig, linked: Checkout, commit: str) -> None:
    """Replace the `.git` file of a linked worktree at `commit` with a private `.git`."""
    temp_dir, git_dir = f"{linked.root}.treadle-draft", os.path.join(linked.root, ".git")
    texts = {
        _MARKER: "",
        "HEAD": f"{commit}\n",
        "config": _format_config(_build_config(settings, linked.common_dir, commit)),
        "objects/info/alternates": os.path.join(linked.common_dir, "objects") + "\n",
        **_ref_files(repository),
    }
    shutil.rmtree(temp_dir, ignore_errors=True)
    for name in ("refs/heads", "refs/tags", "hooks", "info"):
        os.makedirs(os.path.join(temp_dir, name))
    for name, text in texts.items():
        os.makedirs(os.path.dirname(path := os.path.join(temp_dir, name)), exist_ok=True)
        with open(path, "wb") as file:
            file.write(os.fsencode(text))
    shared = dict.fromkeys(("shallow", "info/exclude", "info/attributes"), linked.common_dir)
    for name, folder in (shared | dict.fromkeys(("index", "MERGE_HEAD"), linked.git_dir)).items():
        if os.path.isfile(original := os.path.join(folder, name)):
            shutil.copy2(original, os.path.join(temp_dir, name))
    copy_filter_folders(settings, linked, temp_dir)
    if os.path.lexists(git_dir):
        os.remove(git_dir)
    os.rename(temp_dir, git_dir)
