"""A script that uses the tools of a course. It runs on PyTorch and under the alias."""

import copy
import json
import sys
import warnings

import matplotlib.pyplot as plt
import torch
import torchinfo
import torchmetrics as tm
from torch import nn
from torch.utils.tensorboard.writer import SummaryWriter

warnings.simplefilter("error", getattr(torch, "MistakeWarning", BytesWarning))
torch.manual_seed(0)
results = {}


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.lstm = nn.Embedding(50, 8), nn.LSTM(8, 8, 2, batch_first=True)
        self.attend = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.blocks = nn.ModuleList([nn.Linear(8, 8), nn.LayerNorm(8)])
        self.scale = nn.Parameter(torch.ones(8))

    def forward(self, words):
        x = self.attend(self.lstm(self.embed(words))[0])
        for block in [*self.blocks, self.blocks[0]]:
            x = block(x)
        return x * self.scale


cnn = nn.Sequential(
    nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU()).requires_grad_(False),
    nn.MaxPool2d(2),
    nn.Flatten(),
    nn.LazyLinear(3),
)
columns = ["input_size", "output_size", "num_params", "kernel_size", "mult_adds", "trainable"]
options = {"col_names": columns, "row_settings": ["var_names"], "verbose": 0}
results["summaries"] = [
    str(torchinfo.summary(cnn, (32, 3, 32, 32), **options)),
    str(torchinfo.summary(Tagger(), input_data=torch.randint(50, (2, 5)), **options)),
    str(torchinfo.summary(Tagger(), verbose=0)),
]


def scored(name, metric, predictions, targets):
    """On each of two batches, and then on both."""
    values = [metric(*batch) for batch in zip(predictions.chunk(2), targets.chunk(2), strict=True)]
    results[name] = [(str(value.dtype), value.tolist()) for value in [*values, metric.compute()]]


torch.manual_seed(1)
for task, size, predictions, targets in [
    ("binary", {}, torch.rand(40), torch.randint(2, (40,))),
    ("multiclass", {"num_classes": 3}, torch.randn(40, 3), torch.randint(3, (40,))),
    ("multilabel", {"num_labels": 3}, torch.rand(40, 3), torch.randint(2, (40, 3))),
]:
    for kind in (tm.Accuracy, tm.Precision, tm.Recall, tm.F1Score, tm.AUROC, tm.AveragePrecision):
        scored(f"{task} {kind}", kind(task=task, average="macro", **size), predictions, targets)
    for kind in (tm.ConfusionMatrix, tm.MatthewsCorrCoef, tm.JaccardIndex):
        scored(f"{task} {kind}", kind(task=task, **size), predictions, targets)
for kind in (tm.MeanSquaredError, tm.MeanAbsoluteError, tm.R2Score, tm.SpearmanCorrCoef):
    scored(str(kind), kind(), torch.randn(40), torch.randn(40))
scored("in float64", tm.MeanSquaredError().set_dtype(torch.float64), torch.rand(4), torch.rand(4))
scored("in a half model", nn.Sequential(tm.R2Score()).half()[0], torch.rand(4), torch.rand(4))

X, y = torch.randn(30, 4), torch.randint(3, (30,))
model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 3))
sgd = torch.optim.SGD(model.parameters(), lr=0.5)
metrics = tm.MetricCollection(
    [tm.Accuracy("multiclass", num_classes=3), tm.classification.MulticlassF1Score(3)]
)
fresh = copy.deepcopy(metrics.to("cpu"))
with SummaryWriter(log_dir=sys.argv[1]) as writer:
    for step in range(5):
        sgd.zero_grad()
        scores = model(X)
        loss = nn.functional.cross_entropy(scores, y)
        metrics.update(scores, y)
        loss.backward()
        accuracy = metrics(scores.softmax(1), y)["MulticlassAccuracy"]
        sgd.step()
        writer.add_scalar("training loss", loss, step)
        writer.add_scalars("both", {"loss": loss, "accuracy": accuracy}, global_step=step)
        writer.close()  # the next value opens a new file, which must not replace this one
    writer.add_histogram("weights", model[0].weight, 4)
    writer.add_image("image", torch.rand(3, 6, 5))
    writer.add_images("batch", torch.rand(4, 1, 6, 5))
    writer.add_figure("figure", plt.plot(X[:, 0])[0].figure)
    writer.add_hparams({"lr": 0.5}, {"best": accuracy}, run_name="settings")
    writer.add_embedding(X, metadata=y.tolist(), label_img=torch.rand(30, 1, 4, 4))
    if torch.__name__ != "torch":
        writer.add_graph(model, X)

metrics.persistent(True), fresh.persistent(True)
fresh.load_state_dict(metrics.state_dict())
results["loaded"] = [(name, value.item()) for name, value in fresh.compute().items()]
print(json.dumps(results))
