"""Load YAML with limits on depth, size and aliases.

Without them, a few lines of YAML can describe a value that fills any memory.
"""

import re
from typing import TYPE_CHECKING, Any

import yaml

MAX_DEPTH = 32
MAX_VALUES = 200_000
MAX_ALIASED_CHARS = 100_000
"""The total number of characters that aliases may repeat."""
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"

if TYPE_CHECKING or not yaml.__with_libyaml__:  # noqa: SIM108
    _BaseLoader = yaml.SafeLoader
else:
    _BaseLoader = yaml.CSafeLoader


class YamlError(Exception):
    """A YAML document that cannot be loaded, with the line and the problem."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line, self.problem = line, problem


class YamlLimitError(YamlError):
    """A YAML document that exceeds the limit on depth, aliases or values."""


class _StringLoader(_BaseLoader):
    """A loader that keeps plain scalars as strings, so an id of 7.10 is not read as 7.1."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key.value, str):
                if key.value in seen:
                    raise YamlError(key.start_mark.line + 1, f"`{key.value[:64]}` appears twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TypedLoader(_StringLoader):
    """A loader that types plain scalars as YAML 1.2 does, so `no` and `on` are strings."""


_TypedLoader.yaml_constructors = _BaseLoader.yaml_constructors
_StringLoader.yaml_constructors = {
    tag: constructor
    for tag, constructor in _BaseLoader.yaml_constructors.items()
    if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
}
for _loader, _tag, _pattern in (
    (_StringLoader, "null", "(~|null|)$"),
    (_StringLoader, "merge", "<<$"),
    (_TypedLoader, "bool", "(?i:true|false)$"),
    (_TypedLoader, "float", r"-?[0-9]+(\.[0-9]+)?$"),
):
    _loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(_pattern), None)


class _ExpandedSize:
    """The size and depth of a value, with its aliases expanded."""

    def __init__(self, anchor: str | None = None, size: int = 1, depth: int = 0) -> None:
        self.anchor, self.size, self.depth = anchor, size, depth


def _check_limits(text: str) -> None:
    """Raise `YamlLimitError` if the document exceeds a limit.

    Uses the parser's events, which need no recursion and come before any value is built.
    """
    anchors: dict[str | None, _ExpandedSize] = {}
    open_collections: list[_ExpandedSize] = []
    values = aliased = 0
    for event in yaml.parse(text, _StringLoader):
        completed = _ExpandedSize(size=0)
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append(_ExpandedSize(event.anchor, depth=1))
            # A recursive alias is infinite.
            anchors[event.anchor] = _ExpandedSize(size=MAX_ALIASED_CHARS + 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            completed = open_collections.pop()
            anchors[completed.anchor] = completed
        elif isinstance(event, yaml.ScalarEvent):
            completed = anchors[event.anchor] = _ExpandedSize(size=len(event.value) + 1)
        elif isinstance(event, yaml.AliasEvent):
            completed = anchors.get(event.anchor, completed)
            aliased += completed.size
        values += isinstance(event, yaml.NodeEvent)
        if open_collections:
            open_collections[-1].size += completed.size
            open_collections[-1].depth = max(open_collections[-1].depth, completed.depth + 1)
        if len(open_collections) + completed.depth > MAX_DEPTH:
            problem = _TOO_DEEP
        elif aliased > MAX_ALIASED_CHARS:
            problem = f"its aliases repeat more than {MAX_ALIASED_CHARS:,} characters"
        elif values > MAX_VALUES:
            problem = f"it has more than {MAX_VALUES:,} values"
        else:
            continue
        raise YamlLimitError(event.start_mark.line + 1 if event.start_mark else 1, problem)


def load(text: str, *, typed: bool = False) -> object:
    """Parse YAML into lists, mappings, strings and None, or raise `YamlError`.

    With `typed`, booleans and numbers (all floats) are parsed too.
    """
    try:
        _check_limits(text)
        return yaml.load(text, _TypedLoader if typed else _StringLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line = min(line, text.rstrip().count("\n") + 1)
        if "nesting depth" in str(error.problem):  # the scanner reads ahead of our count
            raise YamlLimitError(line, _TOO_DEEP) from None
        raise YamlError(line, str(error.problem)[:200]) from None
    except (yaml.reader.ReaderError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise YamlError(line, "it holds a character that YAML does not allow") from None
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
        line = text.count("\n", 0, max(text.find("!"), 0)) + 1
        raise YamlError(line, "a value does not fit its tag") from None
