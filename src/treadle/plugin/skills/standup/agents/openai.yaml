# Codex's way to say disable-model-invocation.
policy:
  allow_implicit_invocation: false
