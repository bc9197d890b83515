"""Running the Trainer's epochs as machine code."""
