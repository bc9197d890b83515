"""The searches for each kind of mistake. The listeners start one when they see a sign of it."""
