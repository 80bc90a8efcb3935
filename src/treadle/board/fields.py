"""A task's optional fields, and the size limits of all its fields.

Storage, the journal, audit, edits, redaction, imports, exports, `hub move` and the views all follow
`FIELDS`. `tests/board/test_fields.py` names each place that must also declare a new one. Those with
their own rules (title, body, status, priority, labels, relations, the claim) are in `model.Task`.
The limits of texts are counted in characters. Hooks load this module, so it imports neither
`typing` nor `dataclasses`.
"""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_TITLE = 200
MAX_BODY = 200_000
MAX_NOTE = 20_000
MAX_HANDOFF_NAME = 60
MAX_LABEL = 64
MAX_LABELS = 32
MAX_DEPENDENCIES = 200
MAX_SOURCE = 600
MAX_BRANCH = 255
MAX_CRITERION = 500
MAX_COMMAND = 10_000
MAX_LIST_ITEMS = 200
BANDS = ("now", "next", "later")
HIDDEN = "(hidden)"
"""What anyone but the operator is shown in place of each hidden check."""


class Field:
    """A value that a task may have, in one nullable column of `tasks`.

    `name` is its attribute, argument and key everywhere. `caption` heads it in the dashboard.
    `column` is for a name that SQL reserves. `pattern` is what a kanban header's value must match
    to be this field, as kanban may use the key differently. Anyone may change a field that
    `is_link`, and any other needs the consent of whoever is working on the task.
    """

    def __init__(
        self, name: str, caption: str, *, pattern: str, column: str = "", is_link: bool = False
    ) -> None:
        self.name, self.caption, self.column = name, caption, column or name
        self.pattern, self.is_link = pattern, is_link

    def normalize(self, value: Any) -> Any:
        """Return the stored form of a value. An empty one, or 0, clears the field."""
        return value or None

    def to_column(self, value: Any) -> object:
        """Return a value as its column holds it."""
        return value

    def format(self, value: Any) -> list[str]:
        """Return the lines that show a value which is set."""
        return [value]


class NumberField(Field):
    """A positive whole number that is an id, shown as `#12`."""

    def __init__(self, name: str, caption: str, *, column: str = "", is_link: bool = False) -> None:
        super().__init__(name, caption, pattern="[1-9][0-9]{0,8}", column=column, is_link=is_link)

    def format(self, value: int) -> list[str]:
        return [f"#{value}"]


class ChoiceField(Field):
    """One of a few fixed words."""

    def __init__(self, name: str, caption: str, choices: tuple[str, ...]) -> None:
        super().__init__(name, caption, pattern="|".join(choices))
        self.choices = choices


class TextField(Field):
    """One line of at most `limit` characters. It may hold a credential, so it is redacted."""

    def __init__(
        self,
        name: str,
        caption: str,
        limit: int,
        *,
        pattern: str = "",
        column: str = "",
        is_link: bool = False,
    ) -> None:
        pattern = pattern or f".{{1,{limit}}}"
        super().__init__(name, caption, pattern=pattern, column=column, is_link=is_link)
        self.limit = limit


class TextListField(TextField):
    """A list of one-line texts, stored as JSON. An edit replaces all, and `[""]` clears it."""

    def normalize(self, value: Any) -> list[str]:
        return [item for item in value or () if item]

    def to_column(self, value: list[str]) -> str | None:
        return json.dumps(value) if value else None

    def from_column(self, cell: str | None) -> list[str]:
        """Return the list that a column holds."""
        return json.loads(cell) if cell else []

    def format(self, value: list[str]) -> list[str]:
        return value


class CommandListField(TextListField):
    """A list of shell commands, each of one or more lines. Only the operator may set it."""

    def __init__(self, name: str, caption: str) -> None:
        super().__init__(name, caption, MAX_COMMAND, pattern=f"(?s).{{1,{MAX_COMMAND}}}")

    def normalize(self, value: Any) -> list[str]:
        return [item for item in value or () if item.strip()]


BAND = ChoiceField("band", "Track", BANDS)
"""A track's band. Other tasks have none."""
SOURCE = TextField("source", "Source", MAX_SOURCE)
PR = NumberField("pr", "Pull request", is_link=True)
BRANCH = TextField("branch", "Branch", MAX_BRANCH, pattern=r"[^\s-]\S{0,199}", is_link=True)

CRITERIA = TextListField("criteria", "Acceptance criteria", MAX_CRITERION)
CHECKS = CommandListField("checks", "Checks")
HIDDEN_CHECKS = CommandListField("hidden_checks", "Hidden checks")
"""Its text is for the operator alone. Pass it through `conceal` for anyone else."""

FIELDS: tuple[Field, ...] = (BAND, SOURCE, PR, BRANCH, CRITERIA, CHECKS, HIDDEN_CHECKS)
"""All the fields. Add only at the end: an import's record stores digests by position."""


class FieldAttributes:
    """The types of `FIELDS` as attributes of a task, for the type checker."""

    band: str | None
    source: str | None
    pr: int | None
    branch: str | None
    criteria: list[str]
    checks: list[str]
    hidden_checks: list[str]


BY_NAME = {field.name: field for field in FIELDS}
SCALARS = tuple(field for field in FIELDS if not isinstance(field, TextListField))
LISTS = tuple(field for field in FIELDS if isinstance(field, TextListField))
TEXTS = tuple(field for field in FIELDS if isinstance(field, TextField))
"""The text fields, including the lists."""
COMMANDS = (CHECKS, HIDDEN_CHECKS)


def conceal(hidden_checks: list[str]) -> list[str]:
    """Return what an agent may know of a task's hidden checks: how many there are."""
    return [HIDDEN] * len(hidden_checks)


def empty_values() -> dict[str, object]:
    """Return each field's value on a task that never had it set."""
    return {field.name: field.normalize(None) for field in FIELDS}
