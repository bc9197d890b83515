"""A snapshot of the engine's graph, with a name for each value."""
