"""Running operations in a run's broker, as that run."""

from collections.abc import Mapping
from typing import TypeVar

from treadle.agents import identity
from treadle.errors import Refused
from treadle.git.layout import Checkout
from treadle.home import not_in_a_run_error
from treadle.operations.core.declare import Operation
from treadle.operations.core.executor import Executor, Truncate
from treadle.operations.internal.broker_scope import RunScope
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import ToolCall
from treadle.runs.planning import submit
from treadle.store.database import Database

R = TypeVar("R")


class BrokerExecutor(Executor):
    """The executor in a run's broker. Call `begin_request` before each request."""

    def __init__(self, scope: RunScope) -> None:
        self._initialize(scope.context, scope.home.folder, scope.project, None, None)
        self._scope = scope

    def begin_request(self, folder: str, project: str | None, tool_call: ToolCall | None) -> None:
        """Check that the run is still live and names no other project, and set its folder."""
        _, self._actor = self._scope.caller(self.machine_store())
        if project not in (None, self.project):
            message = f"{self._actor.handle} is a run of {self.project}, and can use no other."
            raise Refused("wrong_project", message, "Do not name a project.")
        self.handle, self.tool_call = self._actor.handle, tool_call
        self.folder, self._working_checkout = self._scope.working_directory(folder)

    def hub_client(self) -> None:
        return None

    def checkout(self) -> Checkout:
        return self._working_checkout

    def resolve_path(self, typed: str) -> str:
        raise not_in_a_run_error("have its worker open a file")

    def locate(self) -> tuple[Database, ProjectLocation]:
        db = self.require_store()
        return db, self._scope.location(db, self._working_checkout)

    def run(
        self,
        operation: Operation[..., R],
        raw: Mapping[str, object],
        truncate: Truncate = lambda result: result,
    ) -> R:
        if operation.who == "operator":
            identity.require_operator(self._actor)
        if operation.starts_agents:
            submit.require_caller_not_run(self.open_board(writes=False))
        if operation.in_run == "refused":
            what = f"use {operation.name}, which takes this machine's files or its database"
            raise not_in_a_run_error(what)
        for name in operation.arguments_refused_in_run:
            if raw.get(name):
                raise not_in_a_run_error(f"have its worker read its files for `{name}`")
        return super().run(operation, raw, truncate)
