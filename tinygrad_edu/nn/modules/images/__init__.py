"""The layers for signals and images."""
