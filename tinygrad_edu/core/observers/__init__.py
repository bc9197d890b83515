"""What the engine offers to drawings and checks. No gradient depends on any of it."""
