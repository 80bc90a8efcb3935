"""Parse the command lines of git commands that can stage, commit or discard changes."""

_PATHSPEC_OPTIONS = tuple(f"--{kind}-pathspecs" for kind in ("literal", "glob", "noglob", "icase"))
_OTHER_COMMANDS = "branch clone diff fetch init log pull push show status submodule tag worktree"
"""Common commands that need not be looked up as aliases."""
_WHOLE_TREE_COMMANDS = ("am", "apply", "cherry-pick", "merge", "read-tree", "rebase", "revert")
"""Commands whose operands are not paths in the worktree."""
CLEAN_WITHOUT_FORCE = "clean.requireforce=false"
# By command, the options that take a value.
_OPTIONS_WITH_VALUES = {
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


class GitCommand:
    """The parsed arguments of one `git` command."""

    def __init__(self, arguments: list[str]) -> None:
        self.folders: list[str] = []
        """The values of `-C` and `--work-tree`, each relative to the one before."""
        self.settings: list[str] = []
        self.pathspec_options = ["--no-literal-pathspecs"]
        self.options: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.paths: list[str] | None = None
        """The arguments after `--`; None if there is no `--`."""
        words = arguments[::-1]
        while words and words[-1].startswith("-") and words[-1] not in ("-h", "--help"):
            name, has_value, value = words.pop().partition("=")
            if name in ("-C", "-c", "--git-dir", "--work-tree", "--namespace") and not has_value:
                value = words.pop() if words else ""
            self.folders += [value] * (name in ("-C", "--work-tree"))
            self.settings += [value.lower()] * (name == "-c")
            self.pathspec_options += [name] * (name in _PATHSPEC_OPTIONS)
        self.subcommand = words.pop() if words else ""
        self.subcommand = "add" if self.subcommand == "stage" else self.subcommand
        self.subcommand_args = words[::-1]
        """All the arguments after the subcommand."""
        self._options_with_values = [
            *_OPTIONS_WITH_VALUES.get(self.subcommand, "").split(),
            "--pathspec-from-file",
        ]
        self._parse_options(words, self._options_with_values)

    def _parse_options(self, words: list[str], options_with_values: list[str]) -> None:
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
                index = 1
                # One word may hold several flags.
                while index + 1 < len(word) and f"-{word[index]}" not in options_with_values:
                    self.options.setdefault(f"-{word[index]}", []).append("")
                    index += 1
                name, value = f"-{word[index]}", word[index + 1 :]
            if name in options_with_values and not value and words:
                value = words.pop()
            self.options.setdefault(name, []).append(value)

    def has_option(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def pathspecs(self, skip: int = 0) -> list[str]:
        """Return the operands after the first `skip`, and the paths after `--`."""
        return self.operands[skip:] + (self.paths or [])

    def can_affect_changes(self) -> bool:
        """Return whether the command can stage, commit or discard. Help and dry runs cannot."""
        does_nothing = self.has_option("-h", "--help", "--dry-run")
        return self.subcommand in _OPTIONS_WITH_VALUES and not does_nothing

    def may_be_alias(self) -> bool:
        is_name = self.subcommand.replace("-", "").isalnum()
        return is_name and self.subcommand not in (*_OPTIONS_WITH_VALUES, *_OTHER_COMMANDS.split())

    def essential_args(self) -> list[str]:
        """Return the arguments that decide its effect, without messages or possible secrets."""
        settings = ["-c", CLEAN_WITHOUT_FORCE] if CLEAN_WITHOUT_FORCE in self.settings else []
        words = [*self.pathspec_options, *settings, self.subcommand]
        for name, values in self.options.items():
            if name in ("-e", "--exclude") and self.subcommand == "clean":
                words += [f"--exclude={value}" for value in values]
            else:
                words += [name, "-"] if name in self._options_with_values else [name]
        is_stash_save = self.subcommand == "stash" and self.operands[:1] == ["save"]
        if self.subcommand in _WHOLE_TREE_COMMANDS or is_stash_save:
            return words + self.operands[: self.subcommand == "stash"]
        return words + self.operands + ([] if self.paths is None else ["--", *self.paths])

    def is_forced(self) -> bool:
        return self.has_option("-f", "--force", "--discard-changes")

    def may_discard(self) -> bool:
        """Return whether the command may discard or commit edits, judging by its arguments."""
        match self.subcommand:
            case "commit":
                return True
            case "rm":
                return self.is_forced() and not self.has_option("--cached", "-n")
            case "apply":
                spares_worktree = self.has_option("--cached", "--check")
                return self.has_option("-R", "--reverse") and not spares_worktree
            case "am" | "cherry-pick" | "merge" | "rebase" | "revert":
                return self.has_option("--abort", "--skip")
            case "read-tree":
                return self.has_option("--reset") and self.has_option("-u")
            case "stash":
                return self.operands[:1] in ([], ["push"], ["save"])
            case "reset":
                return self.has_option("--hard", "--merge")
            case "restore":
                return self.has_option("-W", "--worktree") or not self.has_option("-S", "--staged")
            case "checkout":
                return self.is_forced() or not self.has_option("-b", "-B", "--orphan")
            case "switch" | "checkout-index":
                return self.is_forced()
        return self.subcommand == "clean" and not self.has_option("-n", "-X")
