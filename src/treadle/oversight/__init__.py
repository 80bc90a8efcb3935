"""What only the operator can settle: questions, effects and access."""
