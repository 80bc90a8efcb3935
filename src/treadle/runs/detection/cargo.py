"""Detect Rust tests: each Cargo workspace, or crate outside one, with tests or doctests."""

from collections.abc import Iterator

from treadle.runs.detection.model import CommitFiles, Suite, innermost_folder
from treadle.util.parsing import get_table

_TEST = r"#\[([a-z_]+::)*[a-z_]*test|//[/!] *```"


def find(files: CommitFiles) -> Iterator[Suite]:
    manifests = {f: files.read_document(f, "Cargo.toml") for f in files.folders_with("Cargo.toml")}
    workspaces = [folder for folder, manifest in manifests.items() if "workspace" in manifest]
    roots = [f for f in manifests if f in workspaces or innermost_folder(f, workspaces) is None]
    tested = (
        {innermost_folder(path, roots) for path in files.grep(_TEST, r"\.rs$")} if roots else ()
    )
    for folder in roots:
        if folder in tested:
            manifest = manifests[folder]
            # Plain `cargo test` leaves out the members of a workspace that is a package too.
            is_partial = "package" in manifest or "default-members" in get_table(
                manifest, "workspace"
            )
            flag = " --workspace" if folder in workspaces and is_partial else ""
            yield Suite(folder, "cargo", (f"cargo test{flag}",), r"(?i)\bcargo\)? (next)?test\b")
