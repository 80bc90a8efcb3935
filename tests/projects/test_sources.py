import pytest

from support.world import refused


@pytest.fixture
def operator(local):
    local.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    local.write("docs/backlog.md", "| B-12 | Login |\r\n| B-130.1 | Cart |\n- **B-7**. Last\n")
    local.write("secret.md", "B-12", local.root)
    (local.repo / "link.md").symlink_to(local.root / "secret.md")
    return local.client()


@pytest.mark.parametrize(
    "repository",
    ["shop", ".", "acme/shop", "https://github.com/Acme/Shop.git", "git@github.com:acme/shop"],
)
def test_every_spelling_of_a_row_is_stored_as_one(operator, repository):
    task = operator.task_add("Task", source=f"{repository}:docs/backlog.md#B-7")
    assert task["source"] == "shop:docs/backlog.md#B-7"


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("other:docs/backlog.md#B-12", "repository"),
        ("shop:docs/missing.md#B-12", "path"),
        ("shop:docs#B-12", "path"),
        ("shop:../secret.md#B-12", "path"),
        ("shop:link.md#B-12", "path"),
        ("shop:docs/backlog.md#B-1", "row"),
        ("shop:docs/backlog.md#B-130", "row"),
        ("shop:docs/backlog.md#12", "row"),
    ],
)
def test_a_refusal_names_the_part_that_does_not_resolve(operator, source, part):
    with refused("source_unresolved") as caught:
        operator.task_add("Task", source=source)
    assert caught.value.details == {"part": part}
    assert f"source's {part}" in caught.value.message
    assert operator.task_list()["total"] == 0


def test_a_malformed_source_shows_the_form(operator):
    with refused("invalid_source"):
        operator.task_add("Task", source="docs/backlog.md")
