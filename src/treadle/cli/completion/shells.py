"""The completion scripts for bash, zsh and fish, and their protocol with click.

Click's own scripts split `--project=x` and `project:x` in bash, drop the `--status=` before a value
in zsh, and in fish end a title at its first comma and re-sort our ordered candidates.
"""

import os
from contextlib import suppress

from click.shell_completion import CompletionItem, ShellComplete, split_arg_string

COMPLETE_VARIABLE = "_TREADLE_COMPLETE"


class ShellCompleter(ShellComplete):
    """The base class for one shell's completion.

    The script sends the command line up to the cursor. The reply is `/dir`, `/file`, or one
    candidate on each line.
    """

    def get_completion_args(self) -> tuple[list[str], str]:
        # Append a letter, so that there is a last word even after a space.
        _, *before, last = split_arg_string(os.environ["COMP_LINE"] + "x")
        self.word = last[:-1]
        return [os.path.expanduser(os.path.expandvars(word)) for word in before], self.word

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        with suppress(Exception):  # the command itself will report the error
            return super().get_completions(args, incomplete)
        return []

    def format_completion(self, item: CompletionItem) -> str:
        if item.type != "plain":
            return f"/{item.type}"
        return self.format_candidate(item.value, item.help or "")

    def format_candidate(self, value: str, description: str) -> str:
        """Format a candidate and its description as this shell's script expects."""
        raise NotImplementedError

    def with_option_prefix(self, value: str) -> str:
        """Prefix a value with the `--option=` that was typed before it, if any."""
        option, equals, _ = self.word.partition("=")
        return option + equals + value if equals and option.startswith("-") else value


class Bash(ShellCompleter):
    """Completion for bash."""

    name = "bash"
    source_template = """\
# To install, add this to ~/.bashrc:
#   eval "$(treadle completion bash)"
_treadle() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        case $word in
            /dir) compopt -o dirnames 2>/dev/null ;;
            /file) compopt -o default 2>/dev/null ;;
            ?*) COMPREPLY+=("$word") ;;
        esac
    done < <(env %(complete_var)s=bash COMP_LINE="${COMP_LINE:0:COMP_POINT}" COMP_PART="$2" \\
        treadle </dev/null 2>/dev/null)
}
complete -o nosort -F _treadle treadle 2>/dev/null || complete -F _treadle treadle
"""

    def format_candidate(self, value: str, description: str) -> str:
        """Return only what follows the word's last `=` or `:`, which is all that bash replaces."""
        start = max(len(self.word) - len(os.environ["COMP_PART"]), 0)
        return self.with_option_prefix(value)[start:]


class Zsh(ShellCompleter):
    """Completion for zsh."""

    name = "zsh"
    source_template = """\
#compdef treadle
# To install, add this to ~/.zshrc, after compinit:
#   eval "$(treadle completion zsh)"
_treadle() {
    local -a offers
    offers=(${(f)"$(env %(complete_var)s=zsh COMP_LINE="${words[1,CURRENT-1]} $PREFIX" \\
        treadle </dev/null 2>/dev/null)"})
    [[ $PREFIX == -*=* ]] && compset -P 1 '*='
    case $offers[1] in
        /dir) _files -/ ;;
        /file) _files ;;
        *) _describe -V treadle offers -U -i "$IPREFIX" ;;
    esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _treadle "$@"
else
    compdef _treadle treadle
fi
"""

    def format_candidate(self, value: str, description: str) -> str:
        value, description = value.replace(":", "\\:"), description.replace("\\", "\\\\")
        return f"{value}:{description}" if description else value


class Fish(ShellCompleter):
    """Completion for fish."""

    name = "fish"
    source_template = """\
# To install, run:
#   treadle completion fish > ~/.config/fish/completions/treadle.fish
function __treadle
    set -l line (commandline -cp | string collect)
    set -l option (commandline -ct | string match -r -- '^-[^=]*=')
    set -l word (commandline -ct | string replace -r -- '^-[^=]*=' '')
    set -l offers (env %(complete_var)s=fish COMP_LINE="$line" treadle </dev/null 2>/dev/null)
    switch "$offers[1]"
        case /dir
            set offers "$option"(__fish_complete_directories "$word")
        case /file
            # Fish completes files for a command that it does not know, with ~ and escapes.
            set offers "$option"(complete --do-complete "__treadle_file $word")
    end
    string match --invert -- '' $offers ''
end
complete --command treadle --no-files --keep-order --arguments '(__treadle)'
"""

    def format_candidate(self, value: str, description: str) -> str:
        return f"{self.with_option_prefix(value)}\t{description}"


SHELLS: dict[str, type[ShellCompleter]] = {shell.name: shell for shell in (Bash, Zsh, Fish)}
