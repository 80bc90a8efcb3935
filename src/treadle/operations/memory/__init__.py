"""Operations on shared memory."""
