"""The hooks' part in a rotation: context limits, the handoff prompt and the takeover."""
