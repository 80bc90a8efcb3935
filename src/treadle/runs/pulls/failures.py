"""Sending a run back to its agent with the output of the CI checks that failed."""

from treadle.git import ci_output
from treadle.git.ci import CiStatus
from treadle.git.forge import Forge
from treadle.runs.job import Job
from treadle.runs.verdicts import REVISE, Verdict

_MAX_CI_OUTPUTS = 5


def _reject_for_ci(
    job: Job, forge: Forge, ci: CiStatus, where: str = "", incoming: str | None = None
) -> None:
    """Send the run back to its agent with the output of the CI checks that failed.

    `where` ends the phrase "The CI of #1 failed".
    """
    lines = [f"The CI of #{job.run.pr} failed{where}: {'; '.join(map(str, ci.causes))}"]
    # In a matrix, one failure cancels the other jobs, whose logs say nothing.
    for check in sorted(ci.causes, key=lambda c: c.result == "cancelled")[:_MAX_CI_OUTPUTS]:
        if output := ci_output.read_output(forge.client, check):
            lines += ["", f"Output of {check}", output]
    job.reject(Verdict(REVISE, [job.runner.sanitize("\n".join(lines))], "checks_failed"), incoming)
