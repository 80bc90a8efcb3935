"""Random sequences of calls, against a model that shares no code with the rules."""

import itertools
import json
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

import pytest
from hypothesis import HealthCheck, Phase, configuration, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

from treadle import Client, TreadleError

AGENTS = ("ann", "bob", "cat")
FILES = {
    "src/**": {"cart", "login"},
    "src/c*.py": {"cart"},
    "**/login.py": {"login"},
    "**": {"cart", "login", "readme"},
    "README.md": {"readme"},
}
"""Two of these globs overlap exactly when they share a file."""


@dataclass
class Flow:
    exits: dict
    initial: str
    active: set
    under_way: set
    on_claim: str
    on_release: str
    on_done: str
    success: str
    failure: str

    def definition(self):
        statuses = [
            {
                "id": status,
                "active": status in self.active,
                "terminal": status in (self.success, self.failure),
                "failure": status == self.failure,
            }
            for status in self.exits
        ]
        named = ("initial", "on_claim", "on_release", "on_done")
        definition = {"statuses": statuses, "transitions": self.exits}
        return definition | {name: getattr(self, name) for name in named}


DEFAULT = Flow(
    exits={
        "backlog": ["running", "review", "done", "cancelled"],
        "running": ["backlog", "review", "done", "cancelled"],
        "review": ["backlog", "running", "done", "cancelled"],
        "done": ["backlog", "running", "review"],
        "cancelled": ["backlog"],
    },
    initial="backlog",
    active={"running"},
    under_way={"running"},
    on_claim="running",
    on_release="backlog",
    on_done="review",
    success="done",
    failure="cancelled",
)
CUSTOM = Flow(
    exits={
        "idea": ["build", "dropped"],
        "paused": ["build", "shipped", "dropped"],
        "build": ["paused", "test", "check", "shipped"],
        "test": ["build", "check", "dropped"],
        "check": ["test", "deploy", "shipped"],
        "deploy": ["shipped", "paused"],
        "shipped": [],
        "dropped": ["idea"],
    },
    initial="idea",
    active={"build", "test", "deploy"},
    under_way={"build", "test"},
    on_claim="build",
    on_release="paused",
    on_done="check",
    success="shipped",
    failure="dropped",
)


class Refusal(Exception):
    pass


def require(condition, code):
    if not condition:
        raise Refusal(code)


@dataclass(frozen=True)
class Card:
    status: str
    priority: int
    after: frozenset = frozenset()
    holder: str | None = None
    minutes: int | None = None
    touches: tuple = ()
    exclusive: bool = False
    rev: int = field(default=1, compare=False)

    def given_to(self, holder):
        if holder == self.holder:
            return self
        return replace(self, holder=holder, minutes=None, touches=(), exclusive=False)


class Model:
    """Each operation returns the cards as they should become, or raises the refusal to expect."""

    def __init__(self, flow):
        self.flow = flow
        self.waiting = {flow.initial, flow.on_release}
        self.terminal = {flow.success, flow.failure}
        self.cards = {}
        self.away = set()

    def is_lapsed(self, card):
        return card.minutes is not None and card.holder in self.away

    def is_blocked(self, card):
        return any(self.cards[other].status != self.flow.success for other in card.after)

    def is_ready(self, card):
        if self.is_lapsed(card):
            return card.status in self.waiting | self.flow.under_way and not self.is_blocked(card)
        return not card.holder and card.status in self.waiting and not self.is_blocked(card)

    def by_urgency(self, wanted):
        found = [task for task, card in self.cards.items() if wanted(card)]
        return sorted(found, key=lambda task: (self.cards[task].priority, task))

    def require_consent(self, card, agent, force):
        require(force or card.holder in (None, agent) or self.is_lapsed(card), "held")

    def reserving(self, task, card):
        changes = {task: card}
        for name, other in self.cards.items():
            rivals = name != task and other.holder != card.holder
            if rivals and reserved_files(replace(card, exclusive=True)) & reserved_files(other):
                require(self.is_lapsed(other) or not card.exclusive, "paths_reserved")
                if self.is_lapsed(other):
                    changes[name] = replace(other, exclusive=False)
        return changes

    def claim(self, agent, task, force=False, glob=None, exclusive=None, minutes=None):
        card = self.cards[task]
        require(card.status not in self.terminal, "closed")
        self.require_consent(card, agent, force)
        is_begun = card.holder == agent and card.status not in self.waiting
        require(force or is_begun or not self.is_blocked(card), "blocked")
        card = card.given_to(agent)
        card = replace(
            card,
            status=self.flow.on_claim if card.status in self.waiting else card.status,
            minutes=minutes or card.minutes,
            touches=(glob,) if glob else card.touches,
            exclusive=card.exclusive if exclusive is None else exclusive,
        )
        return self.reserving(task, card)

    def claim_next(self, agent, minutes):
        assigned = self.by_urgency(
            lambda c: c.holder == agent and c.status in self.waiting and not self.is_blocked(c)
        )
        choice = assigned or self.by_urgency(self.is_ready)
        require(choice, "nothing_ready")
        return self.claim(agent, choice[0], minutes=minutes)

    def release(self, agent, task, how):
        card = self.cards[task]
        require(card.holder, "not_held")
        require(card.holder == agent, "not_yours")
        if how in AGENTS:
            paths = {"touches": card.touches, "exclusive": card.exclusive}
            return self.reserving(task, replace(card.given_to(how), **paths))
        status = card.status
        if how == "let_go" and status in self.flow.under_way:
            status = self.flow.on_release
        if how == "done" and status not in self.flow.active - self.flow.under_way:
            status = self.flow.on_done
        return {task: replace(card.given_to(None), status=status)}

    def move(self, agent, task, status, force):
        card, active = self.cards[task], self.flow.active
        require(status != card.status, "already_in_status")
        require(status in self.flow.exits[card.status], "invalid_transition")
        if status in active or card.status in active:
            self.require_consent(card, agent, force)
        if status in active:
            require(
                force or card.status not in self.waiting or not self.is_blocked(card), "blocked"
            )
            card = card.given_to(agent)
        elif status in self.terminal or (card.status in active and card.holder != agent):
            card = card.given_to(None)
        return {task: replace(card, status=status)}

    def assign(self, agent, task, to, force):
        card = self.cards[task]
        if to != card.holder:
            require(card.status not in self.terminal, "closed")
            self.require_consent(card, agent, force)
        return {task: card.given_to(to)}

    def link(self, task, blocker):
        card = replace(self.cards[task], after=self.cards[task].after | {blocker})
        graph = {name: other.after for name, other in (self.cards | {task: card}).items()}
        require(not has_cycle(graph), "cycle")
        return {task: card}

    def unlink(self, task, blocker):
        return {task: replace(self.cards[task], after=self.cards[task].after - {blocker})}


def reserved_files(card):
    return {file for glob in card.touches for file in FILES[glob]} if card.exclusive else set()


def has_cycle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        return True
    return False


def as_card(task):
    claim = task["claim"] or {"minutes": None, "touches": (), "exclusive": False}
    terms = claim["minutes"], tuple(claim["touches"]), claim["exclusive"]
    return Card(
        task["status"], task["priority"], frozenset(task["after"]), task["assignee"], *terms
    )


def forced(force):
    return {"force": True, "reason": "because"} if force else {}


agents = st.sampled_from(AGENTS)
tasks = st.sampled_from(["T-0001", "T-0002", "T-0003", "T-0004"])
globs = st.sampled_from(list(FILES))
rarely = st.sampled_from([False, False, False, True])
leases = st.sampled_from([60, None])


class Machine(RuleBasedStateMachine):
    """Each run has a project of its own. `seen` counts what happened, over all runs."""

    def __init__(self, world, flow, project, seen):
        super().__init__()
        self.world, self.model, self.seen = world, Model(flow), seen
        self.cleanup = ExitStack()
        folder = world.root / project
        world.write(".treadle/config.toml", f'id = "{project}"\n', folder)
        if flow is not DEFAULT:
            world.write(".treadle/workflow.json", json.dumps(flow.definition()), folder)
        self.clients = {
            handle: self.cleanup.enter_context(Client(folder, handle=handle))
            for handle in (None, *AGENTS)
        }
        self.operator = self.clients[None]
        self.operator.init()

    def teardown(self):
        with self.cleanup:
            assert self.operator.audit()["problems"] == []

    def expect(self, agent, prediction, operation, *arguments, **options):
        """Make the call, and see that it ends as the model says, in events as well."""
        self.model.away.discard(agent)  # even a call that is refused is a sign of life
        try:
            changes, expected = prediction(), "ok"
        except Refusal as refusal:
            changes, expected = {}, refusal.args[0]
        try:
            getattr(self.clients[agent], operation)(*arguments, **options)
            outcome = "ok"
        except TreadleError as error:
            outcome = error.code
        assert outcome == expected
        self.seen[outcome] += 1
        for task, card in changes.items():
            before = self.model.cards[task]
            if card != before:
                self.seen["lapsed claim changed"] += self.model.is_lapsed(before)
                self.model.cards[task] = replace(card, rev=before.rev + 1)
                self.events += 1

    @initialize(
        priorities=st.lists(st.integers(1, 2), min_size=4, max_size=4), away=agents, glob=globs
    )
    def fill_the_board(self, priorities, away, glob):
        """A run starts on a busy board, which chance alone would seldom reach."""
        for priority in priorities:
            task = self.operator.task_add("Task", priority=priority)["id"]
            self.model.cards[task] = Card(self.model.flow.initial, priority)
        self.events = self.operator.log(limit=0)["total"]
        self.link_or_unlink("cat", "T-0004", "T-0003")
        self.claim_paths("ann", "T-0001", "src/c*.py", shared=False, lease=60)
        self.claim_paths("bob", "T-0002", "**/login.py", shared=False, lease=60)
        self.go_away(away)
        self.claim_paths("cat", "T-0003", glob, shared=False, lease=None)

    @rule(agent=agents, task=tasks, force=rarely, minutes=leases)
    def claim(self, agent, task, force, minutes):
        def prediction():
            return self.model.claim(agent, task, force, minutes=minutes)

        self.expect(agent, prediction, "claim", task, minutes=minutes, **forced(force))

    @rule(agent=agents, task=tasks, glob=globs, shared=rarely, lease=leases)
    def claim_paths(self, agent, task, glob, shared, lease):
        def prediction():
            return self.model.claim(agent, task, False, glob, not shared, lease)

        terms = {"touches": [glob], "exclusive": not shared, "minutes": lease}
        self.expect(agent, prediction, "claim", task, **terms)

    @rule(agent=agents, minutes=leases)
    def claim_next(self, agent, minutes):
        def prediction():
            return self.model.claim_next(agent, minutes)

        self.expect(agent, prediction, "claim", next=True, minutes=minutes)

    @rule(other=agents, task=tasks, how=st.sampled_from(["done", "let_go", *AGENTS]), wrong=rarely)
    def release(self, other, task, how, wrong):
        agent = other if wrong else self.model.cards[task].holder or other
        way = {"to": how} if how in AGENTS else {how: True}
        self.expect(agent, lambda: self.model.release(agent, task, how), "release", task, **way)

    @rule(agent=agents, task=tasks, force=rarely, anywhere=rarely, data=st.data())
    def move(self, agent, task, force, anywhere, data):
        exits = self.model.flow.exits
        allowed = [] if anywhere else exits[self.model.cards[task].status]
        status = data.draw(st.sampled_from(allowed or list(exits)))

        def prediction():
            return self.model.move(agent, task, status, force)

        self.expect(agent, prediction, "task_update", task, status=status, **forced(force))

    @rule(agent=agents, task=tasks, to=st.sampled_from([*AGENTS, None]), force=rarely)
    def assign(self, agent, task, to, force):
        def prediction():
            return self.model.assign(agent, task, to, force)

        self.expect(agent, prediction, "task_update", task, assignee=to or "", **forced(force))

    @rule(agent=agents, task=tasks, blocker=tasks)
    def link_or_unlink(self, agent, task, blocker):
        is_linked = blocker in self.model.cards[task].after
        change = self.model.unlink if is_linked else self.model.link
        link = {"remove_after" if is_linked else "after": [blocker]}
        self.expect(agent, lambda: change(task, blocker), "task_update", task, **link)

    @rule(agent=agents)
    def go_away(self, agent):
        self.world.idle(agent, 61)
        self.model.away.add(agent)

    @invariant()
    def the_board_is_the_model_and_keeps_the_rules(self):
        model = self.model
        board = {task["id"]: task for task in self.operator.task_list(all=True)["items"]}
        cards = {name: as_card(task) for name, task in board.items()}
        assert cards == model.cards
        for name, card in model.cards.items():
            assert (board[name]["rev"], board[name]["ready"]) == (card.rev, model.is_ready(card))
        assert self.operator.log(limit=0)["total"] == self.events

        ready = self.operator.task_list(ready=True)
        assert ready["items"] == [board[name] for name in model.by_urgency(model.is_ready)]
        assert ready["total"] == len(ready["items"])

        assert not any(card.holder for card in cards.values() if card.status in model.terminal)
        assert not has_cycle({name: card.after for name, card in cards.items()})
        for one, other in itertools.combinations(cards.values(), 2):
            assert one.holder == other.holder or not reserved_files(one) & reserved_files(other)


@pytest.mark.slow
@pytest.mark.parametrize("flow", [DEFAULT, CUSTOM], ids=["default", "custom"])
def test_random_calls_keep_the_claim_and_workflow_rules(world, engine, flow, request):
    configuration.set_hypothesis_home_dir(world.root / "hypothesis")
    request.addfinalizer(lambda: configuration.set_hypothesis_home_dir(None))
    projects, seen = (f"run-{n}" for n in itertools.count()), Counter()
    run_machine(
        lambda: Machine(world, flow, next(projects), seen),
        settings=settings(
            max_examples=20 if engine == "sqlite" else 8,
            stateful_step_count=30,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],  # shrinking against a real store would outlast the timeout
            suppress_health_check=list(HealthCheck),
        ),
    )
    # A run that met none of these would prove little.
    assert {"held", "blocked", "cycle", "paths_reserved", "lapsed claim changed"} <= {*+seen}


def test_half_of_ones_overlapping_paths_cannot_be_handed_over(world):
    """Too rare for chance to find: one holder's claims may overlap, but two holders' may not."""
    machine = Machine(world, DEFAULT, "scripted", Counter())
    world.cleanup.callback(machine.teardown)
    machine.fill_the_board([2, 2, 2, 2], away="cat", glob="README.md")
    machine.claim("ann", "T-0002", force=True, minutes=None)
    machine.claim_paths("ann", "T-0002", "src/**", shared=False, lease=None)
    machine.release("ann", "T-0002", "bob", wrong=False)
    machine.the_board_is_the_model_and_keeps_the_rules()
    assert machine.seen["paths_reserved"] == 1
