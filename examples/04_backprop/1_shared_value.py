# %% [markdown]
# # What is the gradient of a value that is used twice?
#
# Backpropagation is the chain rule, applied from the result back to the inputs. At each operation:
# upstream gradient × local derivative = contribution to an input's gradient.

# %%
import tinygrad_edu as tg

a = tg.tensor(2.0, requires_grad=True)
b = tg.tensor(-3.0, requires_grad=True)

c = a * b
d = a + c  # a again
loss = d**2

# %% [markdown]
# `Backprop` takes the backward pass one step at a time. Watch the gradient of `a`.

# %%
walk = tg.Backprop(loss)
contributions = []
for step in walk:
    print(step, end="\n\n")
    contributions += [edge.contribution.item() for edge in step.edges if edge.name == "a"]
walk.save("shared_value.html")  # the same steps, in a browser

# %% [markdown]
# `backward` does all that in one call. As a check, nudge `a` and see how much the loss moves.

# %%
loss.backward()

nudged = 2.0 + 1e-6
slope = ((nudged + nudged * -3.0) ** 2 - loss.item()) / 1e-6
print(f"a received {contributions}, a.grad is {a.grad.item()}, and nudging gives {slope:.3f}")

drawing = tg.draw(loss)
drawing.save("shared_value.png")

# %% [markdown]
# It is the sum of a contribution from each use. `a` reaches the loss directly through `d`, which
# gives −8, and by way of `c`, which gives 24. So its gradient is 16, and nudging it agrees.
# Open shared_value.png for the graph, and shared_value.html to step through it.
