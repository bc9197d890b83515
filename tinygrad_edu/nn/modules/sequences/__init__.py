"""The layers for sequences."""
