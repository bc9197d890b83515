"""From a plan to machine code, and running that code."""
