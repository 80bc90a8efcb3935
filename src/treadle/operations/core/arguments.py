"""The signatures of operations and tools: the types of their arguments, and their checks."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

from treadle.board import fields
from treadle.errors import BadInput
from treadle.operations.core import allow_secrets
from treadle.projects.config import NAME_RULE, is_name

MAX_ITEMS = 200
NOT_FOR_TOOLS = object()
"""A marker in an annotation, for an argument that MCP does not offer."""


class TooLong(BadInput):
    """An argument that is over its limit."""

    def __init__(self, argument: str, message: str) -> None:
        super().__init__("too_long", message, "Shorten it, or keep the detail in a file.")
        self.argument = argument


def _invalid(message: str, hint: str, code: str = "invalid_argument") -> BadInput:
    return BadInput(code, message, hint)


class Text:
    """A check for text of at most `limit` characters, or bytes if `in_bytes`.

    Unless `lines`, the text is trimmed and must be one line. It may be blank only if `blank`.
    `flag` is the command's flag, if that is not named after the argument.
    """

    def __init__(
        self,
        limit: int,
        *,
        lines: bool = False,
        blank: bool = False,
        in_bytes: bool = False,
        flag: str | None = None,
    ) -> None:
        self.limit, self.lines, self.blank, self.in_bytes = limit, lines, blank, in_bytes
        self.flag = flag

    def __call__(self, name: str, value: str) -> str:
        value = value if self.lines else value.strip()
        size = len(value.encode(errors="replace") if self.in_bytes else value)
        if size > self.limit:
            unit = "bytes" if self.in_bytes else "characters"
            message = f"The {name} is {size:,} {unit} long; the limit is {self.limit:,}."
            raise TooLong(name, message)
        if "\0" in value or value.encode(errors="replace").decode() != value:
            message = f"The {name} holds a NUL, or bytes that are not UTF-8."
            raise _invalid(message, "Send it as UTF-8 text.", "invalid_encoding")
        if not self.blank and not value.strip():
            raise _invalid(f"The {name} is empty.", "Give some text.")
        if not self.lines and len(value.splitlines()) > 1:
            raise _invalid(f"The {name} must be one line.", "Remove the line breaks.")
        return value


class SharedText(Text):
    """A check for text that other agents will read, which may hold no credential."""

    def __call__(self, name: str, value: str) -> str:
        from treadle.privacy import credentials  # most commands share no text

        value = super().__call__(name, value)
        if not allow_secrets.is_enabled():
            credentials.require_none(name, value)
        return value


class Prose(SharedText):
    """Shared text in which the executor also makes the project's paths relative."""


def check_bare_handle(name: str, value: str) -> str:
    """Validate a handle, which may not have the @ that most arguments allow."""
    if not is_name(value := value.strip()):
        message = f"`{name}` cannot be {value[:80]!r}."
        raise _invalid(message, f"Use {NAME_RULE}.", "invalid_handle")
    return value


class Between:
    """A check that a number is in a range, including its ends."""

    def __init__(self, minimum: int, maximum: int) -> None:
        self.minimum, self.maximum = minimum, maximum

    def __call__(self, name: str, value: float) -> float:
        if not self.minimum <= value <= self.maximum:
            raise _invalid(
                f"`{name}` cannot be {value}.", f"Give {self.minimum} to {self.maximum:,}."
            )
        return value


class Parameter:
    """A parameter declared as `Annotated[type, checks..., "description"]`.

    For a list, each check applies to every item.
    """

    def __init__(self, parameter: inspect.Parameter) -> None:
        self.declared = parameter
        self.name = parameter.name
        self.default = parameter.default
        self.required = parameter.default is parameter.empty
        annotated = get_origin(parameter.annotation) is Annotated
        self.type, *extras = get_args(parameter.annotation) if annotated else [parameter.annotation]
        self.description = next((extra for extra in reversed(extras) if isinstance(extra, str)), "")
        self.checks = [extra for extra in extras if callable(extra)]
        self.is_shared = any(isinstance(extra, SharedText) for extra in extras)
        self.is_prose = any(isinstance(extra, Prose) for extra in extras)
        self.is_for_tools = NOT_FOR_TOOLS not in extras
        self.takes_null = self.required and NoneType in get_args(self.type)
        """Whether null is a value of its own. Otherwise it means that the argument is omitted."""

    @property
    def flag(self) -> str:
        """The command-line flag for this parameter."""
        declared = (check.flag for check in self.checks if isinstance(check, Text) and check.flag)
        return next(declared, "--" + self.name.replace("_", "-"))

    def check(self, value: Any) -> Any:
        """Return the value, validated and normalised, or the default if it is None."""
        if value is None:
            if self.required:
                raise _invalid(f"`{self.name}` is required.", "Give it a value.")
            return self.default
        value = value if self._has_exact_type(value) else self._convert(value)
        if not isinstance(value, list | tuple):
            return self._run_checks(value)
        if len(value) > MAX_ITEMS:
            raise _invalid(
                f"`{self.name}` has more than {MAX_ITEMS} items.", "Give fewer.", "too_many"
            )
        return tuple(self._run_checks(item) for item in value)

    def _has_exact_type(self, value: object) -> bool:
        """Return whether the value has the declared type already, and needs no conversion.

        Most commands then avoid importing msgspec, which would take a tenth of their time.
        """
        if type(value) is tuple:
            return self.type == Sequence[str] and all(type(item) is str for item in value)
        allowed = get_args(self.type) if isinstance(self.type, UnionType) else [self.type]
        return type(value) in (str, int, bool) and type(value) in allowed

    def _convert(self, value: object) -> Any:
        import msgspec

        try:
            return msgspec.convert(value, self.type)
        except (msgspec.ValidationError, UnicodeError) as error:
            message = f"`{self.name}` is not valid: {str(error)[:200]}."
            raise _invalid(message, "Correct it.") from None

    def _run_checks(self, value: Any) -> Any:
        for check in self.checks:
            value = check(self.name.replace("_", " "), value)
        return value


class Signature:
    """The name, summary and parameters of an operation or a tool, read from its function.

    The function's first parameter is its context, which no caller gives.
    """

    def __init__(self, function: Callable[..., object], name: str | None = None) -> None:
        self._function = function
        self.name = name or function.__name__
        self.summary = " ".join((function.__doc__ or "").split())

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters by name, in order."""
        return self._read_parameters()

    def _read_parameters(self) -> dict[str, Parameter]:
        _, *rest = inspect.signature(self._function).parameters.values()
        return {parameter.name: Parameter(parameter) for parameter in rest}

    def check(self, raw: Mapping[str, object]) -> dict[str, Any]:
        """Return every argument, validated and normalised, with defaults for those not given."""
        parameters = self.parameters
        if unknown := [name for name in raw if name not in parameters]:
            hint = f"It takes: {', '.join(parameters) or 'no arguments'}."
            raise _invalid(f"{self.name} has no argument {unknown[0][:80]!r}.", hint)
        return {
            name: None if p.takes_null and raw.get(name, 0) is None else p.check(raw.get(name))
            for name, p in parameters.items()
        }


NAME = Text(100)
NAME_OR_BLANK = Text(100, blank=True)
TITLE = SharedText(fields.MAX_TITLE)
BODY = SharedText(fields.MAX_BODY, lines=True, blank=True)
NOTE = Prose(fields.MAX_NOTE, lines=True)
LABEL_OR_BLANK = Text(fields.MAX_LABEL, blank=True)
TOUCH = SharedText(300, flag="--touch")

TaskId = Annotated[str, NAME]
RunId = Annotated[str, NAME]
RotationId = Annotated[str, NAME]
TaskIds = Annotated[Sequence[str], NAME]
Labels = Annotated[Sequence[str], SharedText(fields.MAX_LABEL)]
ExistingLabels = Annotated[Sequence[str], Text(fields.MAX_LABEL)]
Priority = Annotated[int | None, Between(0, 4), "0 (urgent) to 4"]
Source = Annotated[
    str | None, SharedText(fields.MAX_SOURCE, blank=True), "backlog row, REPO:PATH#ROW"
]
Criteria = Annotated[
    Sequence[str], SharedText(fields.MAX_CRITERION, blank=True, flag="--accept"), "of acceptance"
]
Checks = Annotated[
    Sequence[str],
    SharedText(fields.MAX_COMMAND, lines=True, blank=True, flag="--check"),
    NOT_FOR_TOOLS,
    "for the operator: commands that must pass on the result",
]
HiddenChecks = Annotated[
    Sequence[str],
    SharedText(fields.MAX_COMMAND, lines=True, blank=True, flag="--hidden-check"),
    NOT_FOR_TOOLS,
    "for the operator: more such commands, which no agent is shown",
]
Branch = Annotated[str | None, SharedText(fields.MAX_BRANCH, blank=True)]
Note = Annotated[str | None, NOTE]
Reason = Annotated[str | None, Prose(200), "why, with force"]
Revision = Annotated[int | None, Between(0, 2**53), "refuse if rev differs"]
Limit = Annotated[int, Between(0, 1_000_000)]
Offset = Annotated[int, Between(0, 2**31)]
Duration = Annotated[str, Text(32), "such as 90m, 24h or 2w"]
Detach = Annotated[
    bool, NOT_FOR_TOOLS, "leave it to a worker in the background, as MCP always does"
]
AllowSecrets = Annotated[
    bool, NOT_FOR_TOOLS, "for the operator: store text that only looks like a credential"
]
Key = Annotated[str | None, Text(200), "idempotency key"]
"""An idempotency key, which every write takes. The executor applies it to writes to the store."""
