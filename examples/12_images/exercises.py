# %% [markdown]
# # Exercises on images
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/12_images.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. The size of a convolution's result
#
# `padding` pixels are added on each side of the image, and the kernel moves by `stride` pixels at a
# time. Return the width of the result.


# %%
def output_width(width, kernel, stride, padding):
    raise NotImplementedError


for width, kernel, stride, padding in [(8, 3, 1, 0), (8, 3, 1, 1), (8, 3, 2, 1), (28, 5, 3, 0)]:
    out = tg.nn.Conv2d(1, 1, kernel, stride, padding)(tg.zeros(1, 1, width, width))
    np.testing.assert_equal(output_width(width, kernel, stride, padding), out.shape[-1])
print("all four widths are right")

# %% [markdown]
# ## 2. Back through max pooling
#
# Each pixel of `out` is the largest of a 2×2 patch of `image`, and the patches do not overlap.
# `grad` is the gradient of `out`. Return the gradient of `image`.


# %%
def max_pool_backward(grad, image):
    raise NotImplementedError


check("max_pool_backward", max_pool_backward)

# %% [markdown]
# ## 3. Back through batch norm
#
# out = (x − μ) / √(σ² + 1e-5), where μ and σ² are the mean and the variance of each column of `x`.
# The variance divides by n. `grad` is the gradient of `out`. Return the gradient of `x`.


# %%
def batch_norm_backward(grad, x):
    raise NotImplementedError


check("batch_norm_backward", batch_norm_backward)
