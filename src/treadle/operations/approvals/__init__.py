"""Operations on questions, effect requests and hosts' access."""
