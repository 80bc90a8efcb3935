"""Operations that measure a context window and hand work to a new session."""
