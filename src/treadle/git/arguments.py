"""The arguments of the git commands that can stage, commit or discard changes."""

_PATHSPEC_OPTIONS = tuple(f"--{kind}-pathspecs" for kind in ("literal", "glob", "noglob", "icase"))
_OTHERS = "branch clone diff fetch init log pull push show status submodule tag worktree"
"""Common commands that need not be looked up as aliases."""
_OF_WHOLE_TREE = ("am", "apply", "cherry-pick", "merge", "read-tree", "rebase", "revert")
"""Their operands are no paths of the worktree's."""
LAX_CLEAN = "clean.requireforce=false"
# By command, the options that take a value.
_VALUED = {
    "add": "",
    "am": "",
    "apply": "",
    "checkout": "-b -B --orphan --conflict",
    "checkout-index": "",
    "cherry-pick": "",
    "clean": "-e --exclude",
    "commit": "-m -F -c -C -t --message --file --author --date --fixup --squash --trailer",
    "merge": "",
    "mv": "",
    "read-tree": "",
    "rebase": "",
    "reset": "",
    "restore": "-s --source --conflict",
    "revert": "",
    "rm": "",
    "stash": "-m --message",
    "switch": "-c -C --create --force-create --orphan --conflict",
}


class Invocation:
    """The arguments of `git`, taken apart."""

    def __init__(self, arguments: list[str]) -> None:
        self.folders: list[str] = []
        """Where `-C` and `--work-tree` lead, each from the one before."""
        self.settings: list[str] = []
        self.pathspec_options = ["--no-literal-pathspecs"]
        self.options: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.paths: list[str] | None = None
        """What follows `--`, if that is there."""
        words = arguments[::-1]
        while words and words[-1].startswith("-") and words[-1] not in ("-h", "--help"):
            name, has_value, value = words.pop().partition("=")
            if name in ("-C", "-c", "--git-dir", "--work-tree", "--namespace") and not has_value:
                value = words.pop() if words else ""
            self.folders += [value] * (name in ("-C", "--work-tree"))
            self.settings += [value.lower()] * (name == "-c")
            self.pathspec_options += [name] * (name in _PATHSPEC_OPTIONS)
        self.verb = words.pop() if words else ""
        self.verb = "add" if self.verb == "stage" else self.verb
        self.rest = words[::-1]
        """All that follows the verb."""
        self._valued = [*_VALUED.get(self.verb, "").split(), "--pathspec-from-file"]
        self._read(words, self._valued)

    def _read(self, words: list[str], valued: list[str]) -> None:
        while words:
            word = words.pop()
            if word == "--":
                self.paths = words[::-1]
                return
            if word == "-" or not word.startswith("-"):
                self.operands.append(word)
                continue
            if word.startswith("--"):
                name, _, value = word.partition("=")
            else:
                at = 1
                while at + 1 < len(word) and f"-{word[at]}" not in valued:  # several flags in one
                    self.options.setdefault(f"-{word[at]}", []).append("")
                    at += 1
                name, value = f"-{word[at]}", word[at + 1 :]
            if name in valued and not value and words:
                value = words.pop()
            self.options.setdefault(name, []).append(value)

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def named(self, skip: int = 0) -> list[str]:
        return self.operands[skip:] + (self.paths or [])

    def matters(self) -> bool:
        return self.verb in _VALUED and not self.has("-h", "--help", "--dry-run")

    def may_be_alias(self) -> bool:
        is_name = self.verb.replace("-", "").isalnum()
        return is_name and self.verb not in (*_VALUED, *_OTHERS.split())

    def essentials(self) -> list[str]:
        """The arguments that decide its effect: no message, and no setting that may be a secret."""
        words = self.pathspec_options + ["-c", LAX_CLEAN] * (LAX_CLEAN in self.settings)
        words.append(self.verb)
        for name, values in self.options.items():
            if name in ("-e", "--exclude") and self.verb == "clean":
                words += [f"--exclude={value}" for value in values]
            else:
                words += [name, "-"] if name in self._valued else [name]
        if self.verb in _OF_WHOLE_TREE or [self.verb, *self.operands[:1]] == ["stash", "save"]:
            return words + self.operands[: self.verb == "stash"]
        return words + self.operands + ([] if self.paths is None else ["--", *self.paths])

    def is_forced(self) -> bool:
        return self.has("-f", "--force", "--discard-changes")

    def may_discard(self) -> bool:
        """Whether it may discard or commit edits, as far as the words alone can tell."""
        match self.verb:
            case "commit":
                return True
            case "rm":
                return self.is_forced() and not self.has("--cached", "-n")
            case "apply":
                return self.has("-R", "--reverse") and not self.has("--cached", "--check")
            case "am" | "cherry-pick" | "merge" | "rebase" | "revert":
                return self.has("--abort", "--skip")
            case "read-tree":
                return self.has("--reset") and self.has("-u")
            case "stash":
                return self.operands[:1] in ([], ["push"], ["save"])
            case "reset":
                return self.has("--hard", "--merge")
            case "restore":
                return self.has("-W", "--worktree") or not self.has("-S", "--staged")
            case "checkout":
                return self.is_forced() or not self.has("-b", "-B", "--orphan")
            case "switch" | "checkout-index":
                return self.is_forced()
        return self.verb == "clean" and not self.has("-n", "-X")
