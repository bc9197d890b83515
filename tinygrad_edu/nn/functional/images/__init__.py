"""The layers for signals and images, as functions."""
