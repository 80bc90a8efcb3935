"""Operations on mail and notices."""
