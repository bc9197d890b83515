"""Operations on whole vectors and matrices."""
