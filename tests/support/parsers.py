"""Each of Treadle's own text parsers, with the pieces that its format is made of."""

import json
from contextlib import suppress

from treadle import privacy
from treadle.board import workflow_file
from treadle.claims import globs, touches
from treadle.git import layout
from treadle.git.command_line import GitCommand
from treadle.git.forge import ci_output
from treadle.home import Home
from treadle.hooks.guard import shell_heuristics, shell_parser
from treadle.hosts import codex, jsonc
from treadle.memory import entries
from treadle.memory.search import terms
from treadle.operations.core.arguments import Text
from treadle.privacy import paths
from treadle.projects import config
from treadle.request.context import RequestContext
from treadle.runs.detection import make, model, trials
from treadle.test_runners import junit
from treadle.util import bounded_yaml, dates, durations
from treadle.util.text import escape_surrogates


def _pieces(text):
    """Split a list of pieces, in which `␣` stands for a space."""
    return [" ", "\n", *(piece.replace("␣", " ") for piece in text.split(" "))]


PATCH = _pieces(
    "***␣Begin␣Patch\n ***␣End␣Patch\n ***␣Add␣File:␣ ***␣Update␣File:␣ ***␣Move␣to:␣ @@ + a /b"
    " apply_patch␣ <<EOF\n cd␣ ; && ( '"
)
SHELL = _pieces(
    "git␣ a 1 -c␣ - -- sh␣ eval␣ env␣ -C␣ timeout␣ xargs␣ cd␣ pushd␣ popd for␣ export␣ HOME a= $a"
    " ${ } { , $( $(( ) ( ` ' \" $' \\ $ ~ # ; && | & < > << <<- <<< <( * [ ] / .. $(pwd)"
    " $(git␣rev-parse␣--show-toplevel)"
)
GIT = _pieces("-C␣ -c␣ --work-tree = -- - -f m stash␣ push␣ reset␣ --hard␣ checkout␣ clean␣ a")
GLOB = _pieces("a b * ** ? [ ] ! ^ - / . .. { } , ~ \\")
HEADER = _pieces(
    "---\n ...\n \r\n summary:␣ tags:␣ id:␣ timestamp:␣ artifact_paths:␣ a : , [ ] \" ' \\ \\u00e9"
    " \\ud83d \\U0010ffff ␣# -␣ \n␣ \n␣a \n␣-␣a | > ~ 2026 <!--␣ICARUS_OBSIDIAN_LINKS_START␣-->"
)
DATE = _pieces("2026 0001 9999 1 02 13 31 99 - / . : , T Z + am pm Feb sept utc cest 1767225600")
DURATION = _pieces("1 0 999999999999999 . - e ms s m h d w M")
YAML = _pieces(
    "statuses:␣ transitions:␣ initial:␣ on_claim:␣ id:␣ terminal:␣ true a b 1 [ ] { } ,␣ :␣ -␣ ?␣"
    " \n␣ &a␣ *a <<:␣ !!int␣ !!binary␣ !!set␣ !!timestamp␣ !!float␣ \" ' \\ | # --- ~"
)
TOML = _pieces(
    "[claims]\n [context]\n [radar]\n minutes= warn= force= ignore= id= a . = [ ] { } , \" ' 1 0.5"
    " nan true 2026-02-30 \\ #"
)
JSONC = _pieces('{ } [ ] , : " "a" \\ \\" // /* */ * / 1 null')
PROSE = _pieces(
    "a aB3 1 A password token _key secret = : ␣is␣ \" ' ` < > $ { ( . - _ * ** / \\ ~ @ :// Bearer␣"
    " authorization: curl␣ -u␣ sk- eyJ ghp_ -----BEGIN␣ PRIVATE␣KEY----- /home /home/ann/shop"
    " file: C: GET␣ %20 [ ] ␣A"
)
MAKEFILE = _pieces("test a : :: = := ; \t \\ # $( ) $(A) A $(MAKE)␣ ifdef endif echo␣ \" ' @ &")
TEST_OUTPUT = _pieces(
    "Ran␣ 0 1 12 ␣tests␣in␣ \n\nOK ␣passed ␣skipped ␣in␣ ok \t = make:␣ #␣pass␣ a"
)
XML = _pieces(
    '<testsuite> </testsuite> <testcase␣name="a"> </testcase> <failure/> <skipped/> < > & &amp; "'
    ' <![CDATA[ ]]> <!DOCTYPE␣a␣[ <!ENTITY␣a␣"b"> ]> <?xml␣version="1.0"␣encoding=" utf-16 big5 "?>'
)
REMOTE = _pieces("ssh file https :// git@ host : / \\ .git .. a")
LOG = _pieces("2026-01-01T 10:00:00.0 Z␣ ##[error] \x1b [ 31 ; m \r a \ufeff")


def _argument(text):
    """Validate text as an operation's argument would be."""
    return Text(10**6, blank=True)("path", text)


def _patch(text):
    return codex.patch_paths(text), codex.shell_patch_paths(text)


def _git(text):
    git = GitCommand(text.split(" "))
    return git.can_affect_changes(), git.may_discard()


def _glob(text):
    text = _argument(text)
    return [
        globs.overlap(glob, "src/**/*.py")
        for glob in touches.resolve_globs(RequestContext.local(Home()), [text], None, "")
    ]


def _entry(text):
    entry = entries.Entry(b"a.md", f"---\ntags: {text}\n---\n{text}".encode(errors="replace"), 1)
    return entry.tags, entry.paths, entry.numbered_lines()


def _file(text):
    return entries.Entry(b"a.md", text.encode(errors="replace"), 1).numbered_lines()


def _yaml(text):
    with suppress(bounded_yaml.YamlError):
        bounded_yaml.load(text)
    return workflow_file.parse(text, "workflow.yaml")


def _jsonc(text):
    bare = jsonc.strip_comments(text)
    assert len(bare) == len(text)
    try:
        json.loads(bare)
    except (ValueError, RecursionError):  # as the installer does
        return None
    return jsonc.dump({"a": [1]}, text, "  ")


PARSERS = {
    "patch": (_patch, PATCH),
    "shell": (lambda text: shell_parser.parse_commands(escape_surrogates(text), "nowhere"), SHELL),
    "powershell": (
        lambda text: shell_parser.parse_commands(
            escape_surrogates(text), "nowhere", is_powershell=True
        ),
        SHELL,
    ),
    "shell words": (
        lambda text: (shell_heuristics.may_write(text), shell_heuristics.may_discard(text)),
        SHELL,
    ),
    "git arguments": (_git, GIT),
    "remote": (lambda text: layout.normalise_remote(_argument(text)), REMOTE),
    "job log": (ci_output.excerpt, LOG),
    "glob": (_glob, GLOB),
    "memory header": (_entry, HEADER),
    "memory file": (_file, HEADER),
    "memory terms": (lambda text: (terms.tokenize([text]), terms.find_identifiers(text)), PROSE),
    "memory date": (dates.parse_handwritten, DATE),
    "imported date": (lambda text: dates.parse(text, day_first=True), DATE),
    "duration": (lambda text: durations.parse_lifetime("ttl", text, 10**9), DURATION),
    "workflow": (_yaml, YAML),
    "config": (lambda text: config.parse(text, "config.toml"), TOML),
    "makefile": (lambda text: model.runs_no_tests(make.expand_recipes(text, "test")), MAKEFILE),
    "test output": (
        lambda text: (trials.ran_no_tests(text), trials.has_failing_tests(text)),
        TEST_OUTPUT,
    ),
    "junit": (lambda text: junit.parse([text.encode(errors="replace")]), XML),
    "jsonc": (_jsonc, JSONC),
    "privacy": (privacy.sanitize, PROSE),
    "relative paths": (lambda text: paths.make_relative(text, ["/home/ann/shop", "C:\\a"]), PROSE),
}
