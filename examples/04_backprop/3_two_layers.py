# %% [markdown]
# # What does backprop look like with matrices?
#
# A layer of neurons is one matrix product, with a row of X for each example. Here 4 examples with 2
# features pass through 3 hidden units to 1 output. All the sizes differ, so a shape shows
# you which value it belongs to.

# %%
import tinygrad_edu as tg
from tinygrad_edu.nn import functional as F

SEED = 0
tg.manual_seed(SEED)

X = tg.tensor([[1.0, 2.0], [-1.0, 0.5], [0.5, -2.0], [2.0, -1.0]])
y = tg.tensor([[1.0], [0.0], [0.0], [1.0]])
W1 = tg.randn(2, 3).round(decimals=1).requires_grad_()
b1 = tg.tensor([0.1, 0.1, 0.1], requires_grad=True)
W2 = tg.randn(3, 1).round(decimals=1).requires_grad_()

Z = X @ W1 + b1
H = tg.relu(Z)
out = H @ W2
loss = F.mse_loss(out, y)

# %%
walk = tg.Backprop(loss)
for step in walk:
    print(step, end="\n\n")
walk.save("two_layers.html")

loss.backward()
drawing = tg.draw(loss)
drawing.save("two_layers.png")

# %% [markdown]
# The same steps by hand. A gradient always has the shape of its value, and only one place for each
# transpose makes that come out right.

# %%
with tg.no_grad():
    grad_out = 2 * (out - y) / 4  # [4, 1]
    grad_W2 = H.T @ grad_out  # [3, 4] @ [4, 1]
    grad_H = grad_out @ W2.T  # [4, 1] @ [1, 3]
    grad_Z = grad_H * (Z > 0)  # a ReLU that was off passes nothing back
    grad_b1 = grad_Z.sum(0)  # b1 was added to all four rows, so it was used four times
    grad_W1 = X.T @ grad_Z  # [2, 4] @ [4, 3]

for name, by_hand, tensor in [("W1", grad_W1, W1), ("b1", grad_b1, b1), ("W2", grad_W2, W2)]:
    print(f"{name}: the gradient by hand matches backward's: {tg.allclose(by_hand, tensor.grad)}")

# %% [markdown]
# Three rules are enough for a network of any depth. Through a matrix product, multiply by the other
# factor, transposed. Through an activation, multiply by its slope, element by element. Through a
# broadcast, sum. Open two_layers.png for the graph, and two_layers.html to step through it.
