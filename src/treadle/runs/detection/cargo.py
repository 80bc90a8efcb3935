"""Rust: each Cargo workspace, or crate outside one, that has tests or examples in its docs."""

from collections.abc import Iterator

from treadle.parsing import table
from treadle.runs.detection.model import Files, Suite, innermost

_TEST = r"#\[([a-z_]+::)*[a-z_]*test|//[/!] *```"


def find(files: Files) -> Iterator[Suite]:
    manifests = {f: files.document(f, "Cargo.toml") for f in files.folders_with("Cargo.toml")}
    workspaces = [folder for folder, manifest in manifests.items() if "workspace" in manifest]
    roots = [f for f in manifests if f in workspaces or innermost(f, workspaces) is None]
    tested = {innermost(path, roots) for path in files.matching(_TEST, r"\.rs$")} if roots else ()
    for folder in roots:
        if folder in tested:
            manifest = manifests[folder]
            # Plain `cargo test` leaves out the members of a workspace that is a package too.
            is_partial = "package" in manifest or "default-members" in table(manifest, "workspace")
            flag = " --workspace" if folder in workspaces and is_partial else ""
            yield Suite(folder, "cargo", (f"cargo test{flag}",), r"(?i)\bcargo\)? (next)?test\b")
