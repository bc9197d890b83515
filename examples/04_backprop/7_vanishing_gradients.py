# %% [markdown]
# # Why does a deep stack of sigmoids not learn?
#
# On its way back, the gradient is multiplied at every layer by the weights and by the activation's
# slope. A sigmoid's slope is at most ¼. A ReLU's is 1 wherever the unit is on.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

X, y = tg.datasets.digits()
X, y = tg.tensor(X / 16), tg.tensor(y)
criterion = nn.CrossEntropyLoss()

# %% [markdown]
# Both networks have six hidden layers, and start with weights scaled so that a ReLU layer keeps the
# size of its input (He initialisation). Measure each layer's gradient, and then train.

# %%
sizes, histories = {}, {}
for activation in ["sigmoid", "relu"]:
    model = tg.models.MLP(64, [32] * 6, 10, activation=activation)
    layers = [layer for layer in model if isinstance(layer, nn.Linear)]
    for layer in layers:
        nn.init.kaiming_normal_(layer.weight)

    loss = criterion(model(X), y)
    loss.backward()
    sizes[activation] = [layer.weight.grad.norm().item() for layer in layers]
    tg.draw(loss, model=model, flow=True).save(f"gradient_flow_{activation}.png")

    sgd = optim.SGD(model.parameters(), lr=0.05)
    options = dict(max_epochs=15, validation_split=0, seed=SEED, progress=False)
    histories[activation] = tg.Trainer(model, criterion, sgd, **options).fit(X, y)
    first, *_, last = sizes[activation]
    print(f"{activation:8} first layer's gradient / last layer's: {first / last:.2g}", end=", ")
    print(f"final loss {histories[activation].train_loss[-1]:.2f}")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for activation, colour in {"sigmoid": "#d55e00", "relu": "#0072b2"}.items():
    left.semilogy(range(1, 8), sizes[activation], "o-", color=colour, label=activation)
    right.plot(range(1, 16), histories[activation].train_loss, color=colour, label=activation)
left.set(xlabel="layer (1 is next to the input)", ylabel="size of the weights' gradient")
left.set_title("Each sigmoid shrinks the gradient")
right.set(xlabel="epoch", ylabel="training loss", title="So the sigmoid network does not learn")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# The gradient *vanishes*: the first layer gets a tiny share of what the last one gets, so it stays
# as random as it began. With ReLUs every layer gets a gradient of about the same size.
# gradient_flow_sigmoid.png and gradient_flow_relu.png show the same thing on the graphs.
