"""Teach a pretrained ResNet-18 new classes, and see which pixels its answers rest on.

    tinygrad-edu run examples/fine_tune_resnet.py [FOLDER]

FOLDER has a folder of images for each class. Without it, the script paints some shapes. The first
run downloads the weights (45 MB). It writes resnet.png and pixels.png.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, random_split
from torchvision import datasets, models

import tinygrad_edu as tg

# The same numbers as `models.resnet18(weights="DEFAULT")` would get from PyTorch's own server.
WEIGHTS = "https://huggingface.co/timm/resnet18.tv_in1k/resolve/main/model.safetensors"
FILE_NAME = "resnet18.tv_in1k-694f673d.safetensors"  # it ends in the start of the file's SHA-256

# The distance of each corner from the middle of a shape
SHAPES = {"disc": [0.8] * 40, "star": [1, 0.45] * 5, "triangle": [1] * 3}


def paint_shapes(folder, count):
    """Each shape has a random colour, size, place and angle, on a mottled background."""
    random = np.random.default_rng(0)
    for name, radii in SHAPES.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            mottle = Image.fromarray(random.integers(40, 140, (12, 12, 3), np.uint8))
            image = mottle.resize((256, 256), Image.Resampling.BICUBIC)
            turns = np.arange(len(radii)) / len(radii) + random.random()
            corners = random.uniform(35, 50) * np.array(radii) * np.exp(2j * np.pi * turns)
            corners += complex(*random.uniform(65, 190, 2))
            colour = tuple(random.integers(130, 256, 3).tolist())
            ImageDraw.Draw(image).polygon([(z.real, z.imag) for z in corners], colour)
            image.save(folder / name / f"{number}.png")


@torch.no_grad()
def features_of(body, data):
    """The body is frozen, so each image goes through it once, and not once in each epoch."""
    batches = [(body(images).mean((2, 3)), labels) for images, labels in DataLoader(data, 8)]
    return [torch.cat(column) for column in zip(*batches, strict=True)]


def explain(body, head, image):
    """The prediction, and two maps of what it rests on. Both come from one backward pass."""
    image = image[None].requires_grad_()
    maps = body(image)  # [1, 512, 7, 7]: where in the image each feature is found
    maps.retain_grad()
    scores = head(maps.mean((2, 3)))[0]
    (scores.max() - scores.mean()).backward()  # by how much the chosen class leads
    # The gradient says how much each pixel could change that lead.
    pixels = image.grad[0].abs().amax(0)
    # Grad-CAM (Selvaraju et al., 2017) adds the maps up, each weighted by its mean gradient.
    regions = (maps.grad.mean((2, 3), keepdim=True) * maps).sum(1, keepdim=True).relu()
    regions = F.interpolate(regions, image.shape[2:], mode="bilinear")[0, 0]
    return scores.detach().softmax(0), pixels, regions.detach()


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("folder", nargs="?", type=Path, help="a folder of images for each class")
parser.add_argument("--count", type=int, default=40, help="how many of each shape to paint")
arguments = parser.parse_args()
torch.manual_seed(0)

folder = arguments.folder or Path(f"shapes_{arguments.count}")
if arguments.folder is None:
    paint_shapes(folder, arguments.count)
prepare = models.ResNet18_Weights.DEFAULT.transforms()
data = datasets.ImageFolder(folder, prepare)
train, test = random_split(data, [0.7, 0.3])

# Keep all that the network has learned, and give it a new last layer: the head.
model = models.resnet18()
model.load_state_dict(
    torch.hub.load_state_dict_from_url(WEIGHTS, file_name=FILE_NAME, check_hash=True)
)
model.fc = nn.Linear(model.fc.in_features, len(data.classes))
tg.draw(model, data[0][0][None], depth=1).save("resnet.png")

body = nn.Sequential(*list(model.children())[:-2])  # all but the averaging and the head
body.requires_grad_(False)
body.eval()  # batch norm keeps the statistics of ImageNet

features, labels = features_of(body, train)
optimizer = torch.optim.Adam(model.fc.parameters(), lr=0.003)
for epoch in range(1, 201):
    optimizer.zero_grad()
    loss = F.cross_entropy(model.fc(features), labels)
    loss.backward()
    optimizer.step()
    if epoch % 50 == 0:
        print(f"epoch {epoch}: loss {loss.item():.4f}")

features, labels = features_of(body, test)
right = (model.fc(features).argmax(1) == labels).sum().item()
print(f"Right on {right} of {len(test)} new images, after training on {len(train)}.")

# One new image of each class, for up to four classes
shown = [labels.tolist().index(label) for label in labels.unique().tolist()[:4]]
mean, std = torch.tensor(prepare.mean), torch.tensor(prepare.std)
figure, axes = plt.subplots(
    3, len(shown), figsize=(2.6 * len(shown) + 0.4, 8), squeeze=False, layout="constrained"
)
for (top, middle, bottom), index in zip(axes.T, shown, strict=True):
    image, label = test[index]
    probabilities, pixels, regions = explain(body, model.fc, image)
    picture = (image.permute(1, 2, 0) * std + mean).clamp(0, 1)
    answer = f"{data.classes[probabilities.argmax()]}, {probabilities.max():.0%}"
    top.set_title(f"{data.classes[label]}\npredicted: {answer}")
    top.imshow(picture)
    middle.imshow(pixels, cmap="inferno", vmax=pixels.quantile(0.999).item())
    bottom.imshow(picture.mean(2), cmap="gray")
    bottom.imshow(regions, cmap="inferno", alpha=0.6)
for row, title in zip(axes, ["Image", "Gradient of each pixel", "Grad-CAM"], strict=True):
    row[0].set_ylabel(title)
plt.setp(axes, xticks=[], yticks=[])
figure.savefig("pixels.png")
print("Wrote resnet.png and pixels.png.")
