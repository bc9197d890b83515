# %% [markdown]
# # Why are softmax and cross-entropy always taken together?
#
# Three classes have the scores z, and the true class is the last. First we write out the
# arithmetic, and follow the gradient through all of it.

# %%
import tinygrad_edu as tg
from tinygrad_edu.nn import functional as F

z = tg.tensor([2.0, 1.0, 0.0], requires_grad=True)
y = tg.tensor([0.0, 0.0, 1.0])

e = tg.exp(z)
p = e / e.sum()
loss = -tg.log(p @ y)

walk = tg.Backprop(loss)
for step in walk:
    print(step, end="\n\n")
walk.save("softmax_cross_entropy.html")

loss.backward()
drawing = tg.draw(loss)
drawing.save("softmax_cross_entropy.png")
print(f"after {len(walk)} steps the gradient of z is {z.grad}, and p − y is {(p - y).detach()}")

# %% [markdown]
# `cross_entropy` takes the scores and does the same in one step. It also copes with scores whose
# exponentials are too large for a float.

# %%
logits, labels = tg.tensor([[2.0, 1.0, 0.0]], requires_grad=True), tg.tensor([2])  # a batch of one
(step,) = tg.Backprop(F.cross_entropy(logits, labels))
print(step, end="\n\n")

huge = tg.tensor([200.0, 100.0, 0.0])
written_out = -tg.log(huge.exp() / huge.exp().sum())[2]
together = F.cross_entropy(huge, tg.tensor(2))
print(f"for scores {huge.tolist()} the loss is {together} together, and {written_out} written out")

# %% [markdown]
# The steps cancel down to p − y, the predicted probabilities minus the true ones. Taken together,
# the two are quicker and never overflow, which is why a classifier ends at its raw scores.
# Open softmax_cross_entropy.png for the graph, and softmax_cross_entropy.html to step through it.
