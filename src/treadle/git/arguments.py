"""The arguments of the git commands that can stage, commit or discard changes."""

_PATHSPEC_OPTIONS = tuple(f"--{kind}-pathspecs" for kind in ("literal", "glob", "noglob", "icase"))
# By command, the options that take a value.
_VALUED = {
    "add": "",
    "checkout": "-b -B --orphan --conflict",
    "clean": "-e --exclude",
    "commit": "-m -F -c -C -t --message --file --author --date --fixup --squash --trailer",
    "reset": "",
    "restore": "-s --source --conflict",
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
        self._read(words, [*_VALUED.get(self.verb, "").split(), "--pathspec-from-file"])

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

    def is_forced(self) -> bool:
        return self.has("-f", "--force", "--discard-changes")

    def may_discard(self) -> bool:
        """As far as the words alone can tell."""
        match self.verb:
            case "stash":
                return self.operands[:1] in ([], ["push"], ["save"])
            case "reset":
                return self.has("--hard", "--merge")
            case "restore":
                return self.has("-W", "--worktree") or not self.has("-S", "--staged")
            case "checkout":
                return self.is_forced() or not self.has("-b", "-B", "--orphan")
            case "switch":
                return self.is_forced()
        return self.verb == "clean" and not self.has("-n", "-X")
