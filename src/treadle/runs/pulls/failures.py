"""Sending a run back to its agent with the output of the CI checks that failed."""

from treadle.git import ci_output
from treadle.git.ci import Ci
from treadle.git.forge import Forge
from treadle.runs.job import Job
from treadle.runs.verdicts import REVISE, Verdict

_MOST_OUTPUTS = 5


def reject(job: Job, forge: Forge, ci: Ci, where: str = "", incoming: str | None = None) -> None:
    """`where` ends the phrase "The CI of #1 failed"."""
    lines = [f"The CI of #{job.run.pr} failed{where}: {'; '.join(map(str, ci.causes))}"]
    # In a matrix, one failure cancels the other jobs, whose logs say nothing.
    for check in sorted(ci.causes, key=lambda c: c.result == "cancelled")[:_MOST_OUTPUTS]:
        if output := ci_output.read(forge.client, check):
            lines += ["", f"Output of {check}", output]
    job.reject(Verdict(REVISE, [job.bench.quote("\n".join(lines))], "checks_failed"), incoming)
