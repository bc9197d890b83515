"""From the user's X and y to batches: read, decide the task, split, batch."""
