"""Operations that make new tensors."""
