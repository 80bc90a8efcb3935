"""What must hold before `work` pays any agent: the target has checks, and passes them."""

from treadle.errors import Refused
from treadle.processes import supervision
from treadle.runs import checks, obligations, verdicts
from treadle.runs.bench import Workbench, free_port
from treadle.runs.secrets import Secrets
from treadle.runs.settings import PATH
from treadle.runs.target import Target
from treadle.runs.verdicts import Gate, Verdict
from treadle.runs.worker import Worker
from treadle.runs.workspace import Workspace


def require_checks(target: Target) -> None:
    if not target.settings.checks:
        raise Refused(
            "no_checks",
            f"{target.name} has no checks, so nothing could prove unattended work done.",
            f'Add some to {PATH}, such as test = "pytest -q" under [checks], and commit it.',
        )


def check_base(worker: Worker, target: Target) -> Verdict:
    board, home, settings = worker.board, worker.home, target.settings.bench()
    space = Workspace(board, home, "base")
    home.create(space.folder)

    def record(gate: Gate, verdict: Verdict, facts: dict[str, object]) -> None:
        if "tree" in facts:
            with board.db.write(board.project):
                verdicts.record(board, None, gate, verdict, target.commit, **facts)

    with space.locked(patience=settings.deadline / 1000):
        supervision.end_leftovers(space.record)
        open(space.log, "w").close()
        variables = dict.fromkeys(("PORT", "TREADLE_PORT"), str(free_port(()) or ""))
        bench = Workbench(
            target.repository,
            space,
            settings,
            variables,
            Secrets(target.repository.root, settings),
            worker.crew.stopping.is_set,
        )
        gates = obligations.of_checks(settings)
        return checks.run(
            board,
            bench,
            target.commit,
            gates,
            record,
            lambda text: worker.tell(None, f"{text} on the untouched {target.name}"),
        )
