"""Read the diff of a hand-in, in the reviewer's clone."""

from treadle.git.layout import Checkout
from treadle.privacy import credentials
from treadle.request.context import RequestContext
from treadle.runs.execution import diffs
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.hand_in import keeping
from treadle.runs.planning.repo_state import load_target


def read_diff(
    checkout: Checkout | None,
    context: RequestContext,
    is_team: bool,
    base: str,
    head: str,
    *,
    ref: str | None,
    branch: str | None,
    stat: bool,
    max_bytes: int,
) -> tuple[list[str], str, bool]:
    """Return the paths and the text of a diff, with secrets masked, and whether it was cut."""
    target = load_target(checkout, context, is_team, fetch=False)
    repository = target.repository
    keeping.require_commit(repository, head, ref, branch)
    secrets = RunSecrets(repository.root, target.settings.check_settings())
    diff = diffs.read_between(repository, secrets, base, head, stat=stat, max_bytes=max_bytes)
    files = diff.files[: max_bytes // 200]
    text = credentials.mask(diff.text).replace("\0", "\u2400")
    return files, text, diff.is_cut or len(files) < len(diff.files)
