"""A second and third way to make each mistake. The first is in docs/mistakes.md."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import tinygrad_edu as tg
from tests.mistakes.programs import run, version

CASES = [
    ("no zero_grad", "adam.step()", "`0.weight`", """
      model = nn.Sequential(nn.Linear(4, 2), nn.Linear(2, 1))
      adam = optim.Adam(model.parameters())
      for _ in range(5):
    -     model[1].zero_grad()
    +     model.zero_grad(set_to_none=False)
          mse(model(X)).backward()
          nn.utils.clip_grad_norm_(model.parameters(), 0.01)
          adam.step()
    """),
    ("no zero_grad", "w -= 0.1 * w.grad", "by hand", """
      w = tg.zeros(4, 1, requires_grad=True)
      for _ in range(5):
          ((X @ w - y) ** 2).mean().backward()
          with tg.no_grad():
              w -= 0.1 * w.grad
    +     w.grad.data.zero_()
    """),
    ("no zero_grad", "w.data = w.data - 0.1 * w.grad", "by hand", """
      w = tg.tensor(3.0, requires_grad=True)
      for _ in range(5):
          (w * w).backward()
          w.data = w.data - 0.1 * w.grad
    +     w.grad = None
    """),
    ("zero_grad too late", "sgd.step()", "cleared between", """
      w = tg.ones(2, requires_grad=True)
      sgd = optim.SGD([w], lr=0.1)
      (w * w).sum().backward()
    - w.grad.zero_()
      sgd.step()
    """),
    ("no backward", "sgd.step()", "brackets", """
      w = tg.ones(2, requires_grad=True)
      sgd = optim.SGD([w], lr=0.1)
      for _ in range(3):
          sgd.zero_grad()
          loss = (w * w).sum()
    -     loss.backward
    +     loss.backward()
          sgd.step()
    """),
    ("no step", "mse(model(X)).backward()", "never stepped", """
      model = nn.Linear(4, 1)
      sgd = optim.SGD(model.parameters(), lr=0.1)
      for _ in range(120):
          mse(model(X)).backward()
    +     sgd.step(), sgd.zero_grad()
    """),
    ("softmax twice", "", "raw scores", """
    - model = nn.Sequential(nn.Linear(4, 3), nn.Softmax(1))
    + model = nn.Sequential(nn.Linear(4, 3), nn.LogSoftmax(1))
      train(model, lambda out: nn.CrossEntropyLoss(tg.ones(3), label_smoothing=0.1)(out, labels))
    """),
    ("softmax twice", "out = out.softmax(1)", "log_softmax", """
      out = nn.Linear(4, 3)(X)
    - out = out.softmax(1)
      F.nll_loss(out.log_softmax(1), labels).backward()
    """),
    ("sigmoid twice", "out = tg.sigmoid(out)", "0.73", """
      out = nn.Linear(4, 1)(X)
    - out = tg.sigmoid(out)
      loss = nn.BCEWithLogitsLoss(pos_weight=tg.tensor(2.0))
      loss(out.squeeze(1), (labels > 0).float()).backward()
    """),
    ("not log-probabilities", "F.nll_loss(p, labels, tg.ones(3)).backward()", "in place of", """
      p = F.softmax(X @ tg.randn(4, 3, requires_grad=True), dim=1)
    + p = p.log()
      F.nll_loss(p, labels, tg.ones(3)).backward()
    """),
    ("softmax over the batch", "p = scores.softmax(0)", "dim=1", """
      scores = nn.Linear(4, 3)(X)
    - p = scores.softmax(0)
    + p = scores.softmax(-1)
      F.nll_loss((p + 1e-8).log(), labels).backward()
    """),
    ("softmax of one", "F.cross_entropy(out, labels * 0).backward()", "always 1", """
    - out = nn.Linear(4, 1)(X)
    + out = nn.Linear(4, 2)(X)
      F.cross_entropy(out, labels * 0).backward()
    """),
    ("broadcast in a loss", "error = target - X @ w", "[20, 20]", """
      w, target = tg.zeros(4, 1, requires_grad=True), y.flatten()
    + target = target[:, None]
      error = target - X @ w
      (error * error / 2).mean().backward()
    """),
    ("broadcast in a loss", "F.smooth_l1_loss(out, y).backward()", "[20]", """
      out = nn.Linear(4, 1)(X)
    - out = out.squeeze()
      F.smooth_l1_loss(out, y).backward()
    """),
    ("broadcast in a loss", "loss = -(t * p.log() + (1 - t) * (1 - p).log()).mean()", "[20, 1]", """
      p, t = nn.Linear(4, 1)(X).sigmoid(), (labels > 0).float()
    + p = p[:, 0]
      loss = -(t * p.log() + (1 - t) * (1 - p).log()).mean()
      loss.backward()
    """),
    ("plain container", "", "nn.ModuleDict", """
      class Net(nn.Module):
          def __init__(self):
              super().__init__()
              self.body, heads = nn.Linear(4, 2), {"price": nn.Linear(2, 1)}
    -         self.heads = heads
    +         self.heads = nn.ModuleDict(heads)
          def forward(self, x):
              return self.heads["price"](self.body(x))
      model = nn.Sequential(Net())
      tg.Trainer(model, F.mse_loss, optim.Adam(model.parameters()), max_epochs=2, validation_split=0, progress=False).fit(X, y)
    """),
    ("made in forward", "self.head = nn.Linear(x.shape[1], 1)", "__init__", """
      class Net(nn.Linear):
          def forward(self, x):
    -         self.head = nn.Linear(x.shape[1], 1)
              return self.head(super().forward(x))
      model = Net(4, 4)
    + model.head = nn.Linear(4, 1)
      train(model, mse)
    """),
    ("other parameters", "", "`2.weight`", """
      model = nn.Sequential(nn.Linear(4, 3), nn.ReLU(), nn.Linear(3, 9))
    - adam = optim.Adam(model.parameters())
      model[2] = nn.Linear(3, 1)
    + adam = optim.Adam(model.parameters())
      train(model, mse, adam)
    """),
    ("other parameters", "", "another model", """
      def loss(out):
          out.argmax()
          return mse(out)
      model = nn.Linear(4, 1)
      sgd = optim.SGD(model.parameters(), lr=0.1)
      train(model, loss, sgd, steps=20)
      model = nn.Linear(4, 1)
    + sgd = optim.SGD(model.parameters(), lr=0.1)
      train(model, loss, sgd, steps=3)
    """),
    ("other parameters", "", "another model", """
      first, second = nn.Linear(4, 1), nn.Linear(4, 1)
      sgd1, sgd2 = (optim.SGD(model.parameters(), lr=0.1) for model in (first, second))
    - train(second, mse, sgd1)
    + train(second, mse, sgd2)
    """),
    ("softmax twice", "out = out.softmax(-1)", "raw scores", """
      out = nn.Linear(4, 3)(X.view(4, 5, 4))
    - out = out.softmax(-1)
      F.cross_entropy(out.permute(0, 2, 1), labels.view(4, 5)).backward()
    """),
    ("softmax over the batch", "p = score.softmax(0)", "use sigmoid", """
      score = nn.Linear(4, 1)(X)
    - p = score.softmax(0)
    + p = score.sigmoid()
      F.binary_cross_entropy(p, (y > 0).float()).backward()
    """),
    ("graph cut", "h = h.detach()", "`.detach()`", """
      body, head = nn.Linear(4, 2), nn.Linear(2, 1)
      def model(x):
          h = body(x)
    -     h = h.detach()
          return head(h.relu())
      train(model, mse, optim.SGD([*body.parameters(), *head.parameters()], lr=0.1))
    """),
    ("training in eval mode", "mse(model(X)).backward()", "drops nothing", """
      earlier = [tg.models.MLP(4, [2], 1).eval() for _ in range(9)]
      [model(X) for model in earlier]
      model = tg.models.MLP(4, [8], 1, dropout=0.5)
      sgd = optim.SGD(model.parameters(), lr=0.1)
    - model.eval()
      mse(model(X)).backward()
      sgd.step()
    """),
    ("not finite", "loss = w**2", "lower the learning rate", """
    - w = tg.tensor(1e20, requires_grad=True)
    + w = tg.tensor(1.0, requires_grad=True)
      loss = w**2
      loss.backward()
    """),
    *[
        ("graph cut", f"h = {cut}", how, f"""
          class Net(nn.Module):
              def __init__(self):
                  super().__init__()
                  self.first, self.last = nn.Linear(4, 1), nn.Linear(1, 1)
              def forward(self, x):
                  h = self.first(x)
        -         h = {cut}
                  return self.last(h)
          train(Net(), mse)
        """)
        for cut, how in [
            ("h.data", "`.data`"),
            ("tg.tensor([[v.item()] for v in h])", "`.item()`"),
            ("tg.from_numpy(np.tanh(h.detach().numpy()))", "`first.weight`"),
            ("h.argmax(1, keepdim=True).float()", "`argmax`"),
            ("(h > 0).float()", "`first.bias`"),
        ]
    ],
    ("graph cut", "return tg.tensor(mse(out).item(), requires_grad=True)", "`weight`", """
      def loss(out):
    -     return tg.tensor(mse(out).item(), requires_grad=True)
    +     return mse(out)
      train(nn.Linear(4, 1), loss)
    """),
    ("evaluation in training mode", "scores = model(X)", "batch norm (`1`)", """
      model = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3))
      train(model, cross_entropy)
    + model.eval()
      with tg.inference_mode():
          scores = model(X)
      _, predicted = tg.max(scores.data, 1)
      (predicted == labels).sum().item()
    """),
    *[
        ("evaluation in training mode", "out = model(X)", "dropout (`drop1`)", f"""
          model = tg.models.MLP(4, [8], 3, dropout=0.5)
        + model.eval()
          with tg.no_grad():
              out = model(X)
              {score}
        """)
        for score in [
            "out.exp().topk(1, dim=1).indices == labels.view(20, 1)",
            "F.smooth_l1_loss(out, X[:, :3])",
            "nn.CrossEntropyLoss(tg.ones(3), label_smoothing=0.1)(out, labels)",
        ]
    ],
    ("training in eval mode", "loss = mse(model(X))", "batch norm", """
      model = nn.Sequential(nn.Linear(4, 1), nn.BatchNorm1d(1))
      sgd = optim.SGD(model.parameters(), lr=0.1)
      for epoch in range(3):
    +     model.train()
          for batch in range(5):
              sgd.zero_grad()
              loss = mse(model(X))
              loss.backward()
              sgd.step()
          model.eval()
    """),
    ("training in eval mode", "loss = mse(model(X)[0])", "drops nothing", """
      class Net(nn.Sequential):
          def forward(self, x):
              return super().forward(x), {}
      model = Net(nn.Dropout(), nn.Linear(4, 1))
      sgd = optim.SGD(model.parameters(), lr=0.1)
      scores = [mse(model.eval()(X)[0]).item() for _ in range(12)]
    + model.train()
      loss = mse(model(X)[0])
      score = mse(model.eval()(X)[0])
      loss.backward()
      mse(nn.Linear(4, 1)(X)).backward()
      sgd.step()
    """),
    *[
        ("softmax over the batch", "", "dim=1", f"""
          x = nn.Linear(4, 4)(X)
        - F.nll_loss({scores}.log_softmax(0), labels).backward()
        + F.nll_loss({scores}.log_softmax(1), labels).backward()
        """)
        for scores in [
            "nn.Linear(4, 20)(x)",
            "nn.Linear(4, 20).requires_grad_(False)(x)",
            "F.linear(x, tg.randn(20, 4, requires_grad=True))",
            "F.linear(x, x[:3])",
        ]
    ],
    *[
        ("nothing loaded", "model.load_state_dict(saved, strict=False)", words, f"""
          model = tg.models.MLP(4, [8], 1)
          saved = model.state_dict()
        - {slip}
        + del saved["fc1.bias"]
          model.load_state_dict(saved, strict=False)
        """)
        for slip, words in [
            ("saved = {f'a.b.{k}': v for k, v in saved.items()}", "removeprefix('a.b.')"),
            ("model = nn.ModuleDict({'head': nn.Linear(1, 1), 'body': model})", "('body').load"),
            ("saved = {'epoch': 3, 7: {}, 'model': saved}", "saved['model']"),
            ("saved = {}", "is empty"),
            ("model = nn.ReLU()", "no parameters"),
            ("saved = nn.Sequential(nn.Linear(4, 8)).state_dict()", "'0.weight', and the model's"),
        ]
    ],
    ("losses kept", "loss.backward()", "history.append(loss.item())", """
      model, history = nn.Linear(4, 1), []
      for _ in range(8):
          loss = mse(model(X))
          loss.backward()
    -     history.append(loss)
    +     history.append(loss.detach())
    """),
    ("losses kept", "total = total + loss * 20", "`total`", """
      def epoch(model):
          total = tg.tensor(0.0)
          for _ in range(8):
              loss = mse(model(X))
              (loss / 8).backward()
    -         total = total + loss * 20
    +         total = total + loss.item() * 20
      epoch(nn.Linear(4, 1))
    """),
    ("not finite", "log_p = p.log()", "`log` of 0", """
      p = tg.tensor([0.0, 1.0], requires_grad=True)
    + p = p + 1e-8
      log_p = p.log()
      (-(p * log_p).sum()).backward()
    """),
    ("not finite", "length = (w * w).sum().sqrt()", "derivative of `sqrt` of 0", """
    - w = tg.zeros(2, requires_grad=True)
    + w = tg.ones(2, requires_grad=True)
      length = (w * w).sum().sqrt()
      length.backward()
    """),
    ("not finite", "out = model(data)", "index [7, 2]", """
      model, data = nn.Sequential(nn.Linear(4, 2000), nn.ReLU(), nn.Linear(2000, 1)), X.clone()
    - data[7, 2] = np.nan
      out = model(data)
      mse(out).backward()
    """),
    ("explosion", "sgd.step()", "scale the inputs", """
      area, price = map(tg.tensor, tg.datasets.house_prices())
    + area = area / 2000
      w = tg.zeros(1, requires_grad=True)
      sgd = optim.SGD([w], lr=1e-6)
      for _ in range(8):
          sgd.zero_grad()
          F.mse_loss(area @ w, price).backward()
          sgd.step()
    """),
    ("equal weights", "out = (X @ W1).tanh() @ W2", "All 5 units", """
    - W1 = tg.zeros(4, 5, requires_grad=True)
    + W1 = tg.randn(4, 5, requires_grad=True)
      W2 = tg.full((5, 1), 0.5, requires_grad=True)
      adam = optim.Adam([W1, W2])
      for _ in range(5):
          adam.zero_grad()
          out = (X @ W1).tanh() @ W2
          mse(out).backward()
          adam.step()
    """),
]  # fmt: skip


@pytest.mark.parametrize("kind, line, words, diff", CASES, ids=[case[0] for case in CASES])
def test_the_mistake_is_caught_once_and_its_twin_is_quiet(kind, line, words, diff):
    ((found_kind, found_line, message),) = run(version(diff, "-"))
    assert found_kind == kind and words in message
    assert found_line == line or not line
    assert run(version(diff, "+")) == []


def nan_of(value):
    tg.tensor(value, requires_grad=True).sqrt().backward()


@pytest.mark.parametrize("action, count", [("default", 1), ("always", 3), ("ignore", 0)])
def test_pythons_filters_decide_how_often_it_shows(action, count):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(action, tg.MistakeWarning)
        for value in (-1.0, -2.0, -50.0):
            nan_of(value)
    assert len(caught) == count and all(w.filename == __file__ for w in caught)


def test_one_switch_turns_them_off():
    with tg.check_mistakes(False):
        assert [run(version(case[3], "-")) for case in CASES] == [[]] * len(CASES)
    with pytest.raises(tg.MistakeWarning, match="`sqrt` of -50"):
        nan_of(-50.0)


def test_threads_do_not_disturb_each_others_checks():
    def train(seed):
        w = tg.ones(3, requires_grad=True)
        sgd = tg.optim.SGD([w], lr=1e-3)
        try:
            for _ in range(300):
                if seed % 2:
                    sgd.zero_grad()
                (w * w).sum().backward()
                sgd.step()
        except tg.MistakeWarning as warning:
            return warning.kind

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(train, range(6))) == ["no zero_grad", None] * 3


def test_optimizers_made_long_before_they_are_used():
    diff = """
      class Net(nn.Module):
          def __init__(self):
              super().__init__()
    -         self.hidden = [nn.Linear(4, 4)]
    +         self.hidden = nn.ModuleList([nn.Linear(4, 4)])
              self.out = nn.Linear(4, 1)

          def forward(self, x):
              return self.out(self.hidden[0](x))

      first, second = nn.Linear(4, 1), Net()
      sgd = optim.SGD(second.parameters(), lr=0.1)
      train(first, mse, steps=10)
      train(second, mse, sgd)
    """
    assert run(version(diff, "+")) == []
    assert [kind for kind, _, _ in run(version(diff, "-"))] == ["plain container"]
