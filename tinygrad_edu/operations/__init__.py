"""PyTorch's functions on tensors: they read the arguments, and call or compose primitives.

Each serves twice, as ``tg.exp(x)`` and as the method ``x.exp()``.
"""
