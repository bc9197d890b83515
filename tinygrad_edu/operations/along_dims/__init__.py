"""Operations that run along dimensions."""
