"""What only the operator can decide: questions, effects and access."""
