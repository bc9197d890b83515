"""The machinery under every tensor.

To follow ``a * b`` to ``a.grad``, read ``base``, ``primitive``, ``apply``, ``node`` and
``engine``, in that order.
"""
