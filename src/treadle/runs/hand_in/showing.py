"""Read the diff of a hand-in, in the reviewer's clone."""

from treadle.git.layout import Checkout
from treadle.privacy import credentials
from treadle.request.context import RequestContext
from treadle.runs.execution import diffs
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.hand_in import keeping
from treadle.runs.planning.target import Target


def read_diff(
    checkout: Checkout | None,
    context: RequestContext,
    is_team: bool,
    base: str,
    head: str,
    *,
    ref: str | None,
    branch: str | None,
    tip: str,
    stat: bool,
    max_bytes: int,
) -> tuple[list[str], str, bool, list[str]]:
    """Return a diff's paths, its text with secrets masked, whether it was cut, and warnings."""
    target = Target.load_offline(context, checkout, is_team)
    repository = target.repository
    keeping.require_commit(repository, head, ref, branch)
    secrets = RunSecrets(repository.root, target.settings.check_settings())
    diff = diffs.read_between(repository, secrets, base, head, stat=stat, max_bytes=max_bytes)
    files = diff.files[: max_bytes // 200]
    text = credentials.mask(diff.text).replace("\0", "\u2400")
    warnings = keeping.describe_later_commits(repository, branch, tip) if ref else []
    return files, text, diff.is_cut or len(files) < len(diff.files), warnings
