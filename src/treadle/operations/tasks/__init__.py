"""Operations on tasks, the board, claims, agents and the radar."""
