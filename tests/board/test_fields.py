"""Each field of `board/fields.py` is declared wherever it must be, and works everywhere."""

import json
import re
from contextlib import closing

import pytest

from support.secrets import TOKEN, holds_token, without_credential_check
from support.team import Hub
from support.world import refused
from treadle.board import fields
from treadle.cli.commands.tasks import task as task_commands
from treadle.home import Home
from treadle.import_export.importer import ledger
from treadle.import_export.parsing import markdown_files, normalization
from treadle.import_export.records import TaskRecord
from treadle.operations.admin.local_hub import LOGIN_LINK_PATH
from treadle.operations.core import responses
from treadle.operations.tasks.tasks import task_add, task_update
from treadle.store import journal, open_store

EDITABLE = [field for field in fields.FIELDS if field is not fields.BAND]
"""The band is set by `treadle horizon`."""


def each(some):
    return pytest.mark.parametrize("field", some, ids=lambda field: field.name)


def is_list(field):
    return field in fields.LISTS


def example(field, text=None):
    if isinstance(field, fields.NumberField):
        return 4711
    if isinstance(field, fields.ChoiceField):
        return field.choices[0]
    text = text or ("shop:TODO.md#A-1" if field is fields.SOURCE else f"some-{field.name}")
    return [text, "a second, é"] if is_list(field) else text


@pytest.fixture
def filled(local):
    """A project whose first task has every field set, and whose second has none."""
    (local.repo / "TODO.md").write_text("- A-1 Pay\n")
    client = local.client()
    client.horizon_add("Full", band=example(fields.BAND))
    client.task_update("1", **{field.name: example(field) for field in EDITABLE})
    client.task_add("Bare")
    return local


def values(task):
    return {name: task[name] for name in fields.BY_NAME}


def options(*commands):
    return [each.name for name in commands for each in task_commands.commands[name].params]


@each(fields.FIELDS)
def test_a_field_is_declared_in_each_place_that_cannot_be_derived(local, field):
    with closing(open_store(Home())) as db:
        columns = [row["name"] for row in db.query("PRAGMA table_info(tasks)")]
    places = {
        "FieldAttributes in board/fields.py": fields.FieldAttributes.__annotations__,
        (
            "TaskResponse and task_response() in operations/core/responses.py"
        ): responses.TaskResponse.__annotations__,
        "TaskRecord in import_export/records.py": TaskRecord.__struct_fields__,
    }
    if field in EDITABLE:
        places["the arguments of task_update"] = task_update.parameters
        places["the options of `task edit` or `task link`"] = options("edit", "link")
    if field in EDITABLE and not field.is_link:
        places["the arguments of task_add"] = task_add.parameters
        places["the options of `task add`"] = options("add")
    missing = [place for place, names in places.items() if field.name not in names]
    if field.column not in columns:
        missing.append(f"a migration that adds tasks.{field.column}, with the store's VERSION")
    assert not missing, f"`{field.name}` is in FIELDS. Add it to: {'; '.join(missing)}."


def test_no_attribute_is_declared_without_its_field():
    assert list(fields.FieldAttributes.__annotations__) == list(fields.BY_NAME)


@each(EDITABLE)
def test_a_field_is_set_shown_and_cleared(filled, field):
    client, name, value = filled.client(), field.name, example(field)
    assert client.task_show("1")[name] == value, f"task_update must pass `{name}` to TaskEdit."
    if not field.is_link:
        added = client.task_add("New", **{name: value})
        assert added[name] == value, f"task_add must pass `{name}` to TaskEdit."
    assert client.task_update("1", title="Renamed")[name] == value
    shown = filled.cli("task", "show", "1").out
    assert re.search(rf"\n  {name} +" + r"\s+".join(map(re.escape, field.format(value))), shown)
    cleared = 0 if isinstance(field, fields.NumberField) else [""] if is_list(field) else ""
    assert client.task_update("1", **{name: cleared})[name] == field.normalize(None)
    assert client.task_show("1")["history"][-1]["fields"] == [name]
    assert client.audit()["problems"] == []


def test_the_dashboard_shows_every_field(filled):
    hub = Hub(filled)
    code = hub.request("POST", LOGIN_LINK_PATH, token=hub.token).json["code"]
    cookie = hub.request("GET", f"/login?code={code}").headers["Set-Cookie"].partition(";")[0]
    page = hub.request("GET", "/p/shop?task=T-0001", headers={"Cookie": cookie}).body.decode()
    for field in EDITABLE:
        shown = page.partition(f"<dt>{field.caption}</dt>")[2].partition("</dd>")[0]
        assert all(line in shown for line in field.format(example(field))), (
            f"The dashboard's task.html does not show `{field.name}`."
        )


@pytest.mark.parametrize("format", ["treadle", "kanban"])
def test_every_field_survives_an_export_and_an_import(filled, format):
    path = filled.client().board_export(str(filled.root / "out"), format=format)["path"]
    copy = filled.client(folder=filled.make_repo("elsewhere/shop"), home=filled.root / "other")
    copy.init()
    assert copy.board_import(path, with_checks=True)["created"] == 2
    expected = {field.name: example(field) for field in fields.FIELDS}
    left_out = {"hidden_checks": []} if format == "kanban" else {}
    assert values(copy.task_show("1")) == expected | left_out
    assert values(copy.task_show("2")) == fields.empty_values()
    assert copy.audit()["problems"] == []
    assert copy.board_import(path)["unchanged"] == 2


@each([field for field in fields.TEXTS if field is not fields.SOURCE])  # which must name a file
def test_a_text_field_refuses_masks_and_loses_a_credential(local, field):
    client, secret = local.client(), {field.name: example(field, TOKEN)}
    client.task_add("Plain")
    with refused("credential_found"):
        client.task_update("1", **secret)
    with without_credential_check():
        client.task_update("1", **secret)
    assert TOKEN not in json.dumps(client.task_show("1")), (
        f"task_response() must mask `{field.name}`."
    )
    client.redact(TOKEN)
    assert not holds_token(local)
    assert client.audit()["problems"] == []


def test_an_event_that_is_older_than_a_field_replays_as_empty(local, monkeypatch):
    append = journal.append

    def without_fields(db, project, author, kind, data, *rest, **more):
        if kind == "task.create":
            data["set"] = {k: v for k, v in data["set"].items() if k not in fields.BY_NAME}
        return append(db, project, author, kind, data, *rest, **more)

    monkeypatch.setattr(journal, "append", without_fields)
    client = local.client()
    client.task_add("Old")
    (event,) = client.log(task="1")["items"]
    assert event["data"]["set"].keys().isdisjoint(fields.BY_NAME)
    assert client.audit()["problems"] == []


def test_a_new_field_leaves_the_digests_of_earlier_imports_as_they_are(monkeypatch):
    stored, empty, other = "0123abcd" * 12, ledger.digest_value([]), ledger.digest_value(["x"])
    monkeypatch.setattr(ledger, "_EMPTY", ledger._EMPTY[: len(stored)] + empty * 2)
    assert ledger._pad_digests(stored) == stored + empty * 2
    assert ledger._trim_digests(stored + empty * 2) == stored
    assert ledger._trim_digests(stored + other + empty) == stored + other
    assert ledger._trim_digests(stored + empty + other) == stored + empty + other
    assert ledger._pad_digests("") == ""


def test_a_list_is_stored_as_json_and_as_null_when_empty():
    field = fields.TextListField("steps", "Steps", 10)
    assert field.normalize(("b", "", "a", "b")) == ["b", "a", "b"]
    assert field.normalize([""]) == field.normalize(None) == field.from_column(None) == []
    assert field.to_column([]) is None
    assert field.from_column(field.to_column(["a, b", "é"])) == ["a, b", "é"]


def test_a_header_gives_a_list_only_if_every_item_fits():
    header = markdown_files.parse_header(
        "a: ['x, y', z]\nb: [x, much too long]\nc: x\n", "T-0001.md"
    )
    assert [header.take_matching_list(key, ".{1,5}") for key in "abcd"] == [
        ("x, y", "z"),
        (),
        (),
        (),
    ]
    assert header.format_remaining() == '## Other fields\n\n- B: ["x", "much too long"]\n- C: x'


def test_an_import_moves_the_items_that_do_not_fit_to_the_body(monkeypatch):
    monkeypatch.setattr(fields, "LISTS", (fields.TextListField("aliases", "Aliases", 5),))
    items = ("much too long", "", *map(str, range(fields.MAX_LIST_ITEMS + 1)))
    record, warnings = TaskRecord("1", "here", "Title", "todo", "waiting", aliases=items), []
    normalization._RecordNormalizer(record, warnings).normalize()
    assert record.aliases == items[2:-1]
    assert record.body == f"More of aliases:\nmuch too long\n{fields.MAX_LIST_ITEMS}"
    assert [warning.code for warning in warnings] == ["items_moved"]
