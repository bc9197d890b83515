"""What recording a graph needs beyond the plain case: modes, views, hooks and custom nodes."""
