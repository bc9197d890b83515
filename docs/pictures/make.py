"""Make the manual's pictures again: `python docs/pictures/make.py`. It needs chromium."""

import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

FOLDER = Path(__file__).parent
LARGEST = (1600, 900)  # pixels


def neuron():
    x = tg.tensor(2.0)
    w = tg.tensor(-0.5, requires_grad=True)
    b = tg.tensor(0.3, requires_grad=True)
    z = w * x + b
    a = z.sigmoid()
    loss = (a - 1) ** 2
    loss.backward()
    tg.draw(loss).save(FOLDER / "neuron.png")
    return tg.Backprop(loss, optimizer=optim.SGD([w, b], lr=0.1))


def page(walk):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1000, "height": 600}, device_scale_factor=1.5)
        tab.set_content(walk.html())
        tab.click("#backward")
        tab.click("#next", click_count=2)
        tab.screenshot(path=FOLDER / "page.png", animations="disabled")


def mlp():
    model = tg.models.MLP(2, [3], 2, activation=nn.Tanh)
    X, y = tg.randn(2, 2), tg.tensor([0, 1])
    logits = model(X)
    loss = F.cross_entropy(logits, y)
    loss.backward()
    tg.draw(loss).save(FOLDER / "mlp.png")


def loop():
    W, U = (0.3 * tg.randn(8, 8)).requires_grad_(), tg.randn(3, 8, requires_grad=True)
    xs, h = tg.randn(30, 3), tg.zeros(8)
    for x in xs:
        h = tg.tanh(h @ W + x @ U)
    loss = h.sum()
    loss.backward()
    tg.draw(loss, names={x: "x"}).save(FOLDER / "loop.png")


def flow():
    model = tg.models.MLP(4, [8] * 5, 1, activation=nn.Sigmoid)
    X, y = tg.randn(1, 4), tg.ones(1, 1)
    loss = F.mse_loss(model(X), y)
    tg.draw(loss, flow=True).save(FOLDER / "flow.png")


def shrink(path):
    picture = Image.open(path).convert("RGB")
    picture.thumbnail(LARGEST, Image.Resampling.LANCZOS)
    picture.quantize(256, Image.Quantize.MEDIANCUT, kmeans=1).save(path, optimize=True)


if __name__ == "__main__":
    page(neuron())
    for picture in (mlp, loop, flow):
        tg.manual_seed(0)
        picture()
    for path in FOLDER.glob("*.png"):
        shrink(path)
