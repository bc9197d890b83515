"""The operations that know their own derivative. Everything else is composed from these.

Each has its forward function, one rule for each input, and the formula that a teacher would
write. A rule uses only operators and other primitives, so the same lines compute a gradient when
given arrays, and record one, for a second derivative, when given tensors.
"""
