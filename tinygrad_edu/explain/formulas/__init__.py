"""How operations and their derivative rules are written."""
