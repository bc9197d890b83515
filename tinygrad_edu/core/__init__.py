"""The machinery under every tensor.

To follow ``a * b`` to ``a.grad``, read ``base``, ``primitive``, ``apply``, ``node``,
``backward`` and ``engine``, in that order.
"""

import numpy as np

# On Linux, malloc hands a large block back to the system as soon as it is freed, and the next
# training step pays for each of its pages again. That can double a CNN's time. But once malloc has
# seen a block of some size freed, it keeps the smaller ones. This one is never touched.
np.empty(30 * 2**20, np.uint8)
