"""The layers for sequences, as functions."""
