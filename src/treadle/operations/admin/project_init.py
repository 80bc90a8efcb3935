"""The `init` operation, which makes a repository a project."""

from typing import Annotated, TypedDict

from treadle.agents.actors import OPERATOR
from treadle.errors import NotFound, Refused
from treadle.git import layout
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.projects import config, homes, marker, register, resolve
from treadle.store.database import WHOLE_STORE


class InitResult(TypedDict):
    """The result of `init`."""

    id: str
    created: bool
    repository: str
    store: str
    other_stores: list[str]


def _wanted_id(executor: Executor, id: str | None) -> str | None:
    wanted = id or executor.project
    if wanted is not None:
        config.validate_id(wanted)
    return wanted


def _init_on_hub(executor: Executor, id: str | None) -> InitResult:
    """Run `init` on a hub.

    Any token of a project may add a clone to it. Only an operator's creates the project.
    """
    executor.project = _wanted_id(executor, id)
    db, checkout, created = executor.require_store(), executor.checkout(), False
    try:
        executor.locate()
    except NotFound as error:
        project = str(error.details["project"])
        actor = executor.identify_in(db, writes=True)
        if actor.kind != OPERATOR:
            raise
        with db.write(WHOLE_STORE):
            if created := resolve.by_id(db, project) is None:
                repository = checkout.name() if checkout else project
                register.create(db, project, repository, actor.as_author(executor.context))
    board = executor.board
    executor.publish_workflow()
    return {
        "id": board.project,
        "created": created,
        "repository": board.location.repository,
        "store": "the hub's",
        "other_stores": [],
    }


@operation("custom", reach="both", who="anyone", needs_project=False, at_hub=_init_on_hub)
def init(executor: Executor, id: Annotated[str | None, a.NAME] = None) -> InitResult:
    """Make this repository a project, or add it to the project `id`. Repeating it is harmless."""
    wanted = _wanted_id(executor, id)
    if hub_client := executor.hub_client():
        binding = hub_client.binding
        if not binding.covers_folder:
            message = f"{wanted} is a project for the hub at {binding.url}."
            hint = f"Run `treadle hub login {binding.url} --project {wanted}`."
            raise Refused("not_logged_in", message, hint)
        if binding.project not in (None, wanted or binding.project):
            message = f"This repository belongs to {binding.project} at {binding.url}."
            raise Refused("already_initialised", message, "Run `treadle hub logout` first.")
        return {**executor.forward(init, {"id": wanted}), "store": binding.url}
    # So a submodule can be made a project.
    innermost = layout.find_checkout(executor.folder, executor.home.folder)
    checkout = innermost or register.init_without_git(executor.folder, wanted)
    db = executor.require_store(create=True)
    actor = executor.identify_in(db, writes=True)
    location, created = register.init(
        db, checkout, executor.context, wanted, actor.as_author(executor.context)
    )
    homes.record(db, location.project, executor.home)
    return {
        "id": location.project,
        "created": created,
        "repository": location.repository,
        "store": db.location,
        "other_stores": marker.other_stores(checkout.common_dir, db.location),
    }
