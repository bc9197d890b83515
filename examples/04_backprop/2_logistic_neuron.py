# %% [markdown]
# # How does one neuron learn from a mistake?
#
# A logistic neuron weighs its inputs, adds a bias, and squashes the sum into a probability. This
# example is of class 1, and the neuron thinks otherwise.

# %%
import tinygrad_edu as tg
from tinygrad_edu import optim

x1, x2 = tg.tensor(2.0), tg.tensor(-1.0)
w1 = tg.tensor(-0.5, requires_grad=True)
w2 = tg.tensor(0.5, requires_grad=True)
b = tg.tensor(0.5, requires_grad=True)
sgd = optim.SGD([w1, w2, b], lr=0.5)

z = w1 * x1 + w2 * x2 + b
p = tg.sigmoid(z)
loss = -tg.log(p)  # the cross-entropy of an example of class 1

# %% [markdown]
# Follow the gradient from the loss back to the weights. Given the optimizer, the page also shows
# the update that it would make.

# %%
walk = tg.Backprop(loss, optimizer=sgd)
for step in walk:
    print(step, end="\n\n")
walk.save("logistic_neuron.html")

loss.backward()
drawing = tg.draw(loss)
drawing.save("logistic_neuron.png")

error = p.item() - 1
print(f"p − 1 is {error:.4f}, and the gradient of z is {walk.grad(z).item():.4f}")

# %% [markdown]
# Now take one step against the gradient, and ask the neuron again.

# %%
sgd.step()
p_after = tg.sigmoid(w1 * x1 + w2 * x2 + b).item()
print(f"the probability of the true class went from {p.item():.2f} to {p_after:.2f}")

# %% [markdown]
# The derivatives of the logarithm and the sigmoid multiply out to p − 1: the neuron's error. Each
# weight's gradient is that error times its own input, so the weight with the larger input moves
# more. One step turns a probability of 0.27 into 0.77.
# Open logistic_neuron.png for the graph, and logistic_neuron.html to step through it.
