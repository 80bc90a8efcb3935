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

_ALSO_SERVED = ("run_logs", "run_diff", "context", "horizon_reconcile")
"""Beside those that a hub runs whole."""
_OF_THE_WHOLE_STORE = ("audit",)
_START_RUNS = ("work", "run_start", "run_revise", "run_recheck", "horizon_plan_gate")


class BrokerSite(Site):
    """Call `admit` before each request."""

    def __init__(self, scope: RunScope) -> None:
        self._begin(scope.home, scope.home.folder, scope.project, None, None)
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
        name = operation.name
        if operation.who == "operator":
            identity.require_operator(self._actor)
        if name in _START_RUNS:
            door.require_no_run(self.enter(writes=False)[0])
        if name in _OF_THE_WHOLE_STORE or not (operation.reach == "hub" or name in _ALSO_SERVED):
            raise not_in_a_run(f"use {name}, which takes this machine's files or its database")
        if name == "guard" and given.get("staged"):  # git would obey the run's own `.git`
            raise not_in_a_run("have its worker read its index")
        return super().run(operation, given, fit)
