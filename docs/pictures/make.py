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


def convolution():
    model = nn.Sequential(nn.Conv2d(1, 2, 2, bias=False), nn.BatchNorm2d(2), nn.MaxPool2d(2))
    x = tg.randn(1, 1, 3, 3)
    loss = model(x).sum()
    loss.backward()
    tg.draw(loss).save(FOLDER / "convolution.png")


def recurrent():
    lstm, x = nn.LSTM(2, 1, bias=False), tg.randn(2, 2)
    loss = lstm(x)[1][0].sum()
    loss.backward()
    tg.draw(loss).save(FOLDER / "recurrent.png")


def attention():
    layer, x = nn.MultiheadAttention(4, 2, bias=False, batch_first=True), 2 * tg.randn(1, 3, 4)
    tg.draw(layer, x, x, x, labels=["the", "cat", "sat"]).save(FOLDER / "attention.png")


def neurons():
    model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
    x, y = tg.tensor([[1.0, -2.0]]), tg.ones(1, 1)
    loss = F.mse_loss(model(x), y)
    tg.draw(loss, view="neurons").save(FOLDER / "neurons.png")


def layers():
    features = nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5), nn.ReLU()
    model = nn.Sequential(*features, nn.MaxPool2d(2), nn.Flatten(), nn.Linear(256, 10))
    tg.draw(model, tg.rand(1, 1, 28, 28), view="layers").save(FOLDER / "layers.png")


def shrink(path):
    picture = Image.open(path).convert("RGB")
    picture.thumbnail(LARGEST, Image.Resampling.LANCZOS)
    picture.quantize(256, Image.Quantize.MEDIANCUT, kmeans=1).save(path, optimize=True)


if __name__ == "__main__":
    page(neuron())
    for picture in (mlp, loop, flow, convolution, recurrent, attention, neurons, layers):
        tg.manual_seed(0)
        picture()
    for path in FOLDER.glob("*.png"):
        shrink(path)
