"""Operations that pick elements or move them, and compute nothing."""
