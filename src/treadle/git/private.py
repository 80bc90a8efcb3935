"""The `.git` of a run's checkout: its own config, refs, stash and hooks, on borrowed objects."""

import os
import re
import shutil
from collections.abc import Iterator

from treadle.git.layout import Checkout
from treadle.git.program import fields
from treadle.git.repository import Repository

Settings = list[tuple[str, str]]

REMOTE = "clone"
"""Its name for the user's clone."""
VARIABLES = {"GIT_REF_PARANOIA": "0"}
"""Git passes over its copy of a branch whose commits the user has deleted and pruned since."""
_MARKER = "treadle-private"
_FROM_ANYWHERE = (
    r"core\.(autocrlf|eol|safecrlf|excludesfile|attributesfile)|user\.(name|email)"
    r"|(filter|merge|diff)\..*"
)
"""The user's global settings may give these only to the clone's path, by `includeIf`."""
_NOT_FROM_CLONE = (
    r"core\.(bare|worktree|repositoryformatversion|hookspath|sshcommand|askpass|sparse.*|ignorestat)"
    r"|(extensions|include|includeif|index|credential|http|github|gitlab|hook)\..*|lfs\.storage"
    r"|remote\..*\.(pushurl|push|mirror)|url\.[^@]*//[^/]*@.*"
)
_GITS_OWN = {"objects", "refs", "logs", "hooks", "info", "modules", "worktrees", "lfs", "reftable"}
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


def absolute(repository: Repository, url: str) -> str:
    is_relative = url.startswith(("./", "../"))
    return os.path.normpath(os.path.join(repository.root, url)) if is_relative else url


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def settings_of(repository: Repository) -> Settings:
    """Those that a run inherits. They hold no login."""
    listed = iter(fields(repository.output("config", "--list", "--show-scope", "-z")))
    found = []
    for scope, setting in zip(listed, listed, strict=True):
        name, has_value, value = setting.partition("\n")
        is_local = scope in ("local", "worktree") and not re.fullmatch(_NOT_FROM_CLONE, name)
        if is_local or re.fullmatch(_FROM_ANYWHERE, name):
            if re.fullmatch(r"remote\..*\.url", name):
                value = absolute(repository, value)
            found.append((name, without_login(value) if has_value else "true"))
    return found


def _filters_required(settings: Settings) -> Iterator[tuple[str, str]]:
    """Otherwise a filter that fails is skipped, and a file to encrypt is committed as it is."""
    commands = {name for name, value in settings if value}
    for name in sorted(commands):
        if match := re.fullmatch(r"(filter\..*)\.(clean|process)", name):
            yield f"{match[1]}.required", "true"
            if f"{match[1]}.smudge" not in commands:
                yield f"{match[1]}.smudge", "cat"


def _own_settings(settings: Settings, common: str, commit: str) -> Iterator[tuple[str, str]]:
    yield "core.repositoryFormatVersion", "1"
    yield "extensions.objectFormat", "sha1" if len(commit) == 40 else "sha256"
    yield from settings
    yield from _filters_required(settings)
    yield f"remote.{REMOTE}.url", common
    yield f"remote.{REMOTE}.fetch", f"+refs/heads/*:refs/remotes/{REMOTE}/*"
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


def copy_keys(settings: Settings, clone: Checkout, git_dir: str) -> None:
    """Filters such as git-crypt keep keys and scripts in a folder named after them in `.git`."""
    said = " ".join(f"{name} {value}" for name, value in settings if name.startswith("filter."))
    for name in set(re.findall(r"[\w-]+", said)) - _GITS_OWN:
        folders = (os.path.join(each, name) for each in (clone.git_dir, clone.common))
        if folder := next(filter(os.path.isdir, folders), None):
            shutil.copytree(folder, os.path.join(git_dir, name), dirs_exist_ok=True)


def exists(root: str) -> bool:
    git_dir = os.path.join(root, ".git")
    return not os.path.islink(git_dir) and os.path.isfile(os.path.join(git_dir, _MARKER))


def create(repository: Repository, settings: Settings, linked: Checkout, commit: str) -> None:
    """Put it in place of the `.git` file of a linked worktree that is at this commit."""
    draft, git_dir = f"{linked.root}.treadle-draft", os.path.join(linked.root, ".git")
    texts = {
        _MARKER: "",
        "HEAD": f"{commit}\n",
        "config": _config(_own_settings(settings, linked.common, commit)),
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
    copy_keys(settings, linked, draft)
    if os.path.lexists(git_dir):
        os.remove(git_dir)
    os.rename(draft, git_dir)
