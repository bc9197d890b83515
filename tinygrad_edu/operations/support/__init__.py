"""What the operations share. Users call none of it."""
