"""The page of `tfmill view`, in Chromium."""

import shutil
import time

import pytest
from conftest import EXAMPLE, REPOSITORY, command
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def view(browser, tmp_path):
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request))

    def show(model, *flags):
        assert command("view", model, *flags, "-o", tmp_path / "page.html").returncode == 0
        start = time.monotonic()
        page.goto((tmp_path / "page.html").as_uri())
        page.evaluate("new Promise(requestAnimationFrame)")
        page.seconds = time.monotonic() - start
        return page

    yield show
    page.close()
    assert not problems


def chain(folder, names):
    """Each op also takes the result of the third before it."""
    lines = ["func.func @main(%v0: tensor<2x8xf32>) -> tensor<2x8xf32> {"]
    for index, name in enumerate(names):
        operands, types = f"%v{index}, %v{max(index - 3, 0)}", "(tensor<2x8xf32>, tensor<2x8xf32>)"
        lines.append(
            f'%v{index + 1} = "tf.AddV2"({operands}) : {types} -> tensor<2x8xf32> loc("{name}")'
        )
    (folder / "chain.mlir").write_text(
        "\n".join([*lines, f"return %v{len(names)} : tensor<2x8xf32> }}"])
    )
    return folder / "chain.mlir"


def place_of(page, label):
    """Where the title of the box with this label is in the window."""
    return page.evaluate(
        """(label) => {
          let item;
          forEachItem(tree.root, (other) => other.label === label && (item ??= other));
          const [{ x, y }, box] = [centreOf(item), canvas.getBoundingClientRect()];
          const top = y - item.height / 2 + 12;
          return [box.x + camera.x + x * camera.scale, box.y + camera.y + top * camera.scale];
        }""",
        label,
    )


def test_a_click_shows_attributes_and_weights(view):
    page = view(EXAMPLE)
    page.mouse.click(*place_of(page, "conv"))
    details = page.inner_text("#panel")
    for text in ["tf.Conv2D", "SAME", "?×8×8×4", "3×3×3×4", "conv/kernel", "deviation"]:
        assert text in details


def test_scopes_fold_and_search_unfolds_them(view, tmp_path):
    page = view(chain(tmp_path, [f"block{index // 30}/add{index}" for index in range(90)]))
    is_open = "tree.root.children.filter((item) => item.isOpen).map((item) => item.label)"
    assert page.evaluate(is_open) == []
    for wanted in [["block0"], []]:
        page.mouse.dblclick(*place_of(page, "block0"))
        assert page.evaluate(is_open) == wanted
    page.fill("#search", "add77")
    page.press("#search", "Enter")
    assert page.evaluate(is_open) == ["block2"]
    assert "block2/add77" in page.inner_text("#panel")


def test_the_graph_pans_and_zooms(view):
    page = view(EXAMPLE)
    x, y = place_of(page, "conv")
    page.mouse.move(100, 300)
    page.mouse.down()
    page.mouse.move(150, 330)
    page.mouse.up()
    assert place_of(page, "conv") == pytest.approx([x + 50, y + 30])
    scale = page.evaluate("camera.scale")
    page.keyboard.press("+")
    assert page.evaluate("camera.scale") > scale


def test_a_loop_holds_its_functions(view):
    page = view(REPOSITORY / "tests/models/control_flow")
    assert page.evaluate("tree.items.find((item) => item.kind === 'tf.While').children.length") == 2
    assert "tick" in page.inner_text("#panel")


def test_each_colouring_has_a_legend(view, tmp_path):
    command("convert", EXAMPLE, "-o", tmp_path / "half.tflite", "--quantize", "float16")
    page = view(tmp_path / "half.tflite", "--against", EXAMPLE)
    assert page.input_value("#colour") == "error" and "LARGEST ERRORS" in page.inner_text("#panel")
    page.select_option("#colour", "weight size")
    assert " B" in page.inner_text("#legend")

    passes = ["-mill-mark-for-compilation", "-tf-simple-device-assignment"]
    command("opt", chain(tmp_path, "abcdef"), *passes, "-o", tmp_path / "placed.mlir")
    page = view(tmp_path / "placed.mlir")
    for colouring, entry in [("device", "cpu"), ("cluster", "cluster")]:
        page.select_option("#colour", colouring)
        assert entry in page.inner_text("#legend")


def test_names_stay_text(view, tmp_path):
    name = "<img src=x onerror=window.isFooled=1></script><b>"
    page = view(chain(tmp_path, [name, "__proto__/a", "__proto__/b"]))
    page.fill("#search", "img")
    page.press("#search", "Enter")
    assert name in page.inner_text("#panel")
    assert page.evaluate("[window.isFooled, document.querySelector('img, b')]") == [None, None]


def test_five_thousand_ops_open_within_two_seconds(view, tmp_path):
    page = view(chain(tmp_path, [f"add{index}" for index in range(5000)]))
    print(f"opened in {page.seconds:.2f} s")
    assert page.evaluate("tree.root.children.length") == 5002
    assert page.seconds < 2
