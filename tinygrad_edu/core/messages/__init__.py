"""The wording of the engine's errors."""
