"""The losses, as modules."""
