"""Checkpoints: all that can change a result is restored, applied, or refused by name."""
