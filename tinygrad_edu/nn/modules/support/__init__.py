"""The parts of `Module`, and what the layers share."""
