"""Loading YAML within limits: a few lines of it can describe a value that fills any memory."""

import re
from typing import TYPE_CHECKING, Any

import yaml

MAX_DEPTH = 32
MAX_VALUES = 200_000
MAX_ALIASED = 100_000
"""Characters that aliases may repeat, in all."""
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"

if TYPE_CHECKING or not yaml.__with_libyaml__:  # noqa: SIM108
    _Base = yaml.SafeLoader
else:
    _Base = yaml.CSafeLoader


class Invalid(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line, self.problem = line, problem


class PastLimit(Invalid):
    pass


class _Texts(_Base):
    """Plain values stay as they were written, so an id of 7.10 does not become 7.1."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key.value, str):
                if key.value in seen:
                    raise Invalid(key.start_mark.line + 1, f"`{key.value[:64]}` appears twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _Typed(_Texts):
    """Reads plain values as YAML 1.2 does, so a status may be called `no` or `on`."""


_Typed.yaml_constructors = _Base.yaml_constructors
_Texts.yaml_constructors = {
    tag: constructor
    for tag, constructor in _Base.yaml_constructors.items()
    if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
}
for _loader, _tag, _pattern in (
    (_Texts, "null", "(~|null|)$"),
    (_Texts, "merge", "<<$"),
    (_Typed, "bool", "(?i:true|false)$"),
    (_Typed, "float", r"-?[0-9]+(\.[0-9]+)?$"),
):
    _loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(_pattern), None)


class _Extent:
    """Of a value, with its aliases written out."""

    def __init__(self, anchor: str | None = None, size: int = 1, depth: int = 0) -> None:
        self.anchor, self.size, self.depth = anchor, size, depth


def _measure(text: str) -> None:
    """From the parser's events, which come without recursion and before anything is built."""
    anchors: dict[str | None, _Extent] = {}
    around: list[_Extent] = []
    values = aliased = 0
    for event in yaml.parse(text, _Texts):
        ended = _Extent(size=0)
        if isinstance(event, yaml.CollectionStartEvent):
            around.append(_Extent(event.anchor, depth=1))
            anchors[event.anchor] = _Extent(size=MAX_ALIASED + 1)  # inside itself, it has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            ended = around.pop()
            anchors[ended.anchor] = ended
        elif isinstance(event, yaml.ScalarEvent):
            ended = anchors[event.anchor] = _Extent(size=len(event.value) + 1)
        elif isinstance(event, yaml.AliasEvent):
            ended = anchors.get(event.anchor, ended)
            aliased += ended.size
        values += isinstance(event, yaml.NodeEvent)
        if around:
            around[-1].size += ended.size
            around[-1].depth = max(around[-1].depth, ended.depth + 1)
        if len(around) + ended.depth > MAX_DEPTH:
            problem = _TOO_DEEP
        elif aliased > MAX_ALIASED:
            problem = f"its aliases repeat more than {MAX_ALIASED:,} characters"
        elif values > MAX_VALUES:
            problem = f"it has more than {MAX_VALUES:,} values"
        else:
            continue
        raise PastLimit(event.start_mark.line + 1 if event.start_mark else 1, problem)


def load(text: str, *, typed: bool = False) -> object:
    """Lists, mappings, None and text; if `typed`, booleans and numbers (all floats) too."""
    try:
        _measure(text)
        return yaml.load(text, _Typed if typed else _Texts)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line = min(line, text.rstrip().count("\n") + 1)
        if "nesting depth" in str(error.problem):  # the scanner reads ahead of our count
            raise PastLimit(line, _TOO_DEEP) from None
        raise Invalid(line, str(error.problem)[:200]) from None
    except (yaml.reader.ReaderError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise Invalid(line, "it holds a character that YAML does not allow") from None
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
        line = text.count("\n", 0, max(text.find("!"), 0)) + 1
        raise Invalid(line, "a value does not fit its tag") from None
