from real.agents import Claude, Codex, started


def test_what_codex_learns_reaches_claude_unasked_and_the_other_way_round(machine):
    folder = machine.home / "my notes"
    machine.env["FABRIC_DIR"] = str(folder)  # Codex hides it from a server unless told not to
    (codex,) = started(Codex(machine))
    fields = {"type": "decision", "summary": "Stripe webhook signatures need the raw body"}
    learned = codex.mcp("memory_write", text="Parsing changes it.", **fields)
    assert (learned["agent"], (folder / learned["file"]).exists()) == ("codex-1", True)

    claude = Claude(machine)
    claude.prompt = f"Why do Stripe webhook signatures fail? {claude.prompt}"
    started(claude)
    assert f"«{learned['ref']}» (decision, " in claude.heard
    fields = {"type": "trap", "summary": "Totals are cached", "files": ["src/cart.py"]}
    trap = claude.mcp("memory_write", text="Invalidate them.", **fields)["ref"]
    assert "«Totals are cached — Invalidate them.»" in codex.append("src/cart.py", "two")
    assert "Treadle" not in codex.append("src/cart.py", "three")

    # Its shell is in a sandbox, which lets it read the index but not bring that up to date.
    claude.mcp("memory_write", text="Never floats.", type="note", summary="Totals are cents")
    found = {entry["ref"]: entry["stale"] for entry in codex.cli("memory recall totals")["items"]}
    assert (len(found), found[trap]) == (2, True)
