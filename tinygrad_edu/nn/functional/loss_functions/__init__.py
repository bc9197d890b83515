"""The losses, as functions."""
