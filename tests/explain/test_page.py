"""The page, driven in headless Chromium."""

import shutil
from pathlib import Path

import pytest

import tinygrad_edu as tg
from tests.explain.helpers import AWKWARD_NAMES
from tinygrad_edu import nn, optim


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs pip install '.[browser]'")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens some HTML. The test fails on any console message, and on any request but that one."""
    page, path, trouble = browser.new_page(), tmp_path / "page.html", []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def open_page(html, width=1280):
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []


def neuron():
    x, w = tg.tensor(2.0), tg.tensor(-0.5, requires_grad=True)
    secret = "this line builds nothing"  # noqa: F841
    z = w * x + w
    loss = z / 3
    return loss, w, tg.Backprop(loss, optimizer=optim.SGD([w], lr=0.1))


def gradients_shown(page):
    return page.evaluate("""Object.fromEntries([...document.querySelectorAll('.node')].map(box => [
        box.querySelector('text')?.textContent.split(' =')[0],
        [...box.querySelectorAll('[font-style=italic]')].map(t => t.textContent).filter(Boolean)
    ]).filter(([_, cells]) => cells.length))""")


def test_stepping_forward_backward_and_through_the_update(show):
    _, w, walk = neuron()
    page = show(walk.html())
    titles = []
    for _ in range(7):
        page.click("#next")
        titles.append(page.inner_text("#title"))
    forward = ["v₁ = w · x", "z = v₁ + w", "loss = z / 3"]
    assert titles == [*forward, *forward[::-1], "SGD would update w"]
    assert page.inner_text("[data-row='new value']").split()[-1] == "-0.6" and w == -0.5
    page.click("#back")
    assert gradients_shown(page)["w"] == ["1"] and page.inner_text("mark") == "w * x"
    assert page.locator(".node.lit").text_content().split()[0] == "v₁"
    assert page.locator(".edge.lit").count() == 1
    page.keyboard.press("ArrowLeft")
    assert gradients_shown(page)["w"] == ["0.3333"]
    page.locator("#slider").fill("1")
    assert gradients_shown(page) == {} and page.locator(".node.ahead").count() == 2
    page.locator(".node", has_text="z = v₁").click()
    assert page.inner_text("#counter") == "Backward: step 2 of 3"


def test_a_lit_arrow_points_the_way_that_the_pass_goes(show):
    page = show(neuron()[2].html())
    head, line = page.locator(".edge.lit polygon:visible").first, page.locator(".edge.lit").first
    page.click("#forward")
    assert head.bounding_box()["x"] > line.bounding_box()["x"] + 10
    page.keyboard.press("End"), page.keyboard.press("ArrowLeft")
    assert page.locator(".edge.lit polygon:visible").count() == 1
    assert head.bounding_box()["x"] < line.bounding_box()["x"] + 10


def test_the_working_of_a_small_layer_needs_no_scrolling(show):
    model = tg.models.MLP(2, [3], 2)
    page = show(tg.Backprop(model(tg.randn(2, 2)).sum()).html())
    page.click("#backward"), page.click("#next")
    assert page.locator(".card").count() == 3
    assert page.locator("#step").evaluate("step => step.scrollHeight <= step.clientHeight")
    page.locator("summary").first.click()
    assert page.locator("[data-row='local (Jacobian)']").first.is_visible()


def test_play_moves_on_until_paused(show):
    page = show(neuron()[2].html())
    page.clock.install()
    page.click("#play")
    page.clock.run_for(3000)
    page.click("#play")
    page.clock.run_for(5000)
    assert page.inner_text("#counter") == "Forward: step 3 of 3"


def test_pan_and_zoom(show):
    page = show(neuron()[2].html())
    box = page.locator(".node").first
    start = box.bounding_box()
    page.keyboard.press("+")
    assert box.bounding_box()["width"] == pytest.approx(1.3 * start["width"], rel=0.02)
    page.keyboard.press("0")
    page.mouse.move(30, 200), page.mouse.down(), page.mouse.move(80, 200), page.mouse.up()
    assert box.bounding_box()["x"] == pytest.approx(start["x"] + 50, abs=1)
    page.mouse.wheel(0, 200)
    narrower = "width => document.querySelector('.node').getBoundingClientRect().width < width"
    page.wait_for_function(narrower, arg=start["width"] - 5)


def test_the_numbers_on_screen_are_those_of_backward(show):
    model = tg.models.MLP(2, [3], 2, activation=nn.Tanh)
    loss = nn.functional.cross_entropy(model(tg.randn(4, 2)), tg.tensor([0, 1, 1, 0]))
    page = show(tg.Backprop(loss).html())
    loss.backward()
    page.keyboard.press("End")
    shown = gradients_shown(page)
    for name, parameter in model.named_parameters():
        expected = parameter.grad.flatten().tolist()
        assert list(map(float, shown[name])) == pytest.approx(expected, rel=6e-3)
    cells = page.locator("[data-name='fc1.weight'] [data-row=total] td").all_inner_texts()
    assert list(map(float, cells)) == pytest.approx(
        model[0].weight.grad.flatten().tolist(), rel=6e-4
    )


@pytest.mark.parametrize(
    "answer, verdict",
    [
        ("1/3", "Right"),
        (" 0.333", "Right"),
        ("0,3333", "Right"),
        ("0.33", "Not quite"),
        ("−1/3", "Not quite"),
    ],
)
def test_practice_by_keyboard_alone(show, answer, verdict):
    page = show(neuron()[2].html())
    while page.evaluate("document.activeElement.id") != "practice":
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert "0.333" not in page.inner_text("body") and "z" not in gradients_shown(page)
    while not page.evaluate("document.activeElement.matches('.answers input')"):
        page.keyboard.press("Tab")
    page.keyboard.type("x\n")
    assert "Type a number" in page.inner_text(".verdict") and "0.333" not in page.inner_text("body")
    page.keyboard.press("Backspace")
    page.keyboard.type(f"{answer}\n")
    assert verdict in page.inner_text(".verdict")
    assert page.locator(".card mfrac").first.text_content() == "∂loss∂loss3"
    assert gradients_shown(page)["z"] == ["0.3333"]


def test_a_large_network_makes_a_small_page_that_fits_a_phone(show):
    model = tg.models.MLP(784, [256], 10)
    loss = nn.functional.cross_entropy(model(tg.randn(64, 784)), tg.randint(0, 10, (64,)))
    html = tg.Backprop(loss).html(optim.Adam(model.parameters()))
    assert len(html.encode()) < 2_000_000
    page = show(html, width=360)
    for _ in range(int(page.get_attribute("#slider", "max"))):
        page.keyboard.press("ArrowRight")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("canvas").count() > 0


def test_the_page_holds_only_the_lines_that_built_the_graph():
    html = neuron()[2].html()
    assert "z = w * x + w" in html and "test_page.py" in html
    assert "builds nothing" not in html and str(Path(__file__).parent) not in html


def test_names_stay_text(show):
    leaves = {name: tg.tensor(1.0, requires_grad=True) for name in AWKWARD_NAMES}
    loss = tg.stack(list(leaves.values())).sum()
    page = show(tg.Backprop(loss, names=leaves | {"</title><i>": loss}).html())
    page.keyboard.press("End")
    assert set(AWKWARD_NAMES) <= set(gradients_shown(page))
    assert page.locator("b, i").count() == 0 and page.title() == "Backprop of </title><i>"


def test_a_notebook_shows_drawings_and_several_pages(show):
    nbclient = pytest.importorskip("nbclient", reason="needs pip install '.[browser]'")
    from nbformat import v4

    cells = [
        "import tinygrad_edu as tg\nw = tg.tensor(3.0, requires_grad=True)\nloss = w * w\nloss",
        "tg.draw(loss)",
        "tg.Backprop(loss)",
        "other = loss.sin()\ntg.Backprop(other)",
    ]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.NotebookClient(notebook, timeout=120).execute()
    _, drawing, *walks = (cell.outputs[-1].data for cell in notebook.cells)
    assert "loss = w · w" in drawing["image/svg+xml"]
    page = show("".join(walk["text/html"] for walk in walks))
    first, second = (page.frame_locator("iframe").nth(i) for i in range(2))
    second.locator("#backward").click()
    assert second.locator("#title").inner_text() == "other = sin(loss)"
    assert second.locator("mark").inner_text() == "loss.sin()"
    assert first.locator("#title").inner_text() == "What loss is computed from"


OVERFLOWING = """[...document.querySelectorAll('.node, .cluster')].flatMap(group => {
    const outline = group.querySelector('path, polygon')?.getBBox();
    return [...group.querySelectorAll('text')].filter(text => {
        const label = text.getBBox();
        return outline && label.x + label.width > outline.x + outline.width;
    }).map(text => text.textContent);
})"""


def test_no_label_overflows_its_box_in_another_font(show):
    loss = nn.LSTM(2, 2)(tg.randn(2, 1, 2))[0].sum()
    loss.backward()
    drawing = tg.draw(loss)
    assert "," not in drawing.digraph.node_attr["fontname"]  # the Mac takes a list as one name

    def overflowing(style):
        return show(f"<meta charset=utf-8><style>text {{{style}}}</style>{drawing.svg}").evaluate(
            OVERFLOWING
        )

    for font in "DejaVu Sans", "Verdana", "Arial", "sans-serif", "serif":
        assert overflowing(f"font-family: {font}") == []
    assert overflowing("font-size: 30px")


def test_a_transpose_stands_at_the_corner_of_its_own_matrix(show):
    page = show(tg.Backprop(nn.Linear(2, 2)(tg.ones(6, 2)).sum()).html())
    page.keyboard.press("End")
    gaps = page.evaluate("""[...document.querySelectorAll('table + .power')].map(sign =>
        sign.getBoundingClientRect().top - sign.previousSibling.getBoundingClientRect().top)""")
    assert gaps and all(abs(gap) < 2 for gap in gaps)
