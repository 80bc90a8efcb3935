"""Running operations in a run's broker, as that run."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from treadle.agents import identity
from treadle.errors import Refused
from treadle.git.layout import Checkout
from treadle.home import not_in_a_run
from treadle.operations.declare import Operation
from treadle.operations.run_scope import RunScope
from treadle.operations.site import Site, ToolCall
from treadle.projects.resolve import Place
from treadle.runs import door
from treadle.store.database import Database

R = TypeVar("R")


class BrokerSite(Site):
    """Call `admit` before each request."""

    def __init__(self, scope: RunScope) -> None:
        self._begin(scope.context, scope.home.folder, scope.project, None, None)
        self._scope = scope

    def admit(self, folder: str, project: str | None, tool_call: ToolCall | None) -> None:
        """Check that the run is still live and means its own project, and go to its folder."""
        _, self._actor = self._scope.caller(self.own_store())
        if project not in (None, self.project):
            message = f"{self._actor.handle} is a run of {self.project}, and can use no other."
            raise Refused("wrong_project", message, "Do not name a project.")
        self.handle, self.tool_call = self._actor.handle, tool_call
        self.folder, self._working = self._scope.working_place(folder)

    def link(self) -> None:
        return None

    def checkout(self) -> Checkout:
        return self._working

    def path(self, typed: str) -> str:
        raise not_in_a_run("have its worker open a file")

    def locate(self) -> tuple[Database, Place]:
        db = self.existing_store()
        return db, self._scope.place(db, self._working)

    def run(
        self,
        operation: Operation[..., R],
        given: Mapping[str, object],
        fit: Callable[[Any], Any] = lambda result: result,
    ) -> R:
        if operation.who == "operator":
            identity.require_operator(self._actor)
        if operation.starts_agents:
            door.require_no_run(self.enter(writes=False))
        if operation.in_run == "refused":
            what = f"use {operation.name}, which takes this machine's files or its database"
            raise not_in_a_run(what)
        for name in operation.arguments_refused_in_run:
            if given.get(name):
                raise not_in_a_run(f"have its worker read its files for `{name}`")
        return super().run(operation, given, fit)
