"""The pages in Chromium."""

import pytest

from tests.support import SAMPLES, read

BRIGHTNESS = "e => getComputedStyle(e).%s.match(/\\d+/g).slice(0, 3).reduce((a, b) => +a + +b) / 3"


@pytest.fixture(scope="module")
def browser(program, package):
    package("playwright")
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """Open a page from a file, which like the platforms sends no charset."""

    def open_page(text):
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": 340, "height": 700})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        assert len(requests) == 1
        assert page.locator("script, link, img, iframe, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        return page

    return open_page


@pytest.mark.parametrize(
    ("sample", "feedback", "verdict"),
    [
        ("full", "full", "Scored"),
        ("partial", "scores", "Scored"),
        ("full", "blind", "Valid submission"),
        ("broken", "scores", "Rejected"),
    ],
)
def test_a_narrow_page_in_light_dark_and_print(show, evaluate, sample, feedback, verdict):
    page = show(evaluate(read(SAMPLES / sample / "run"), phase=f"feedback: {feedback}").page)
    assert page.inner_text("body").startswith(verdict)
    for media, scheme, dark in (
        ("screen", "light", False),
        ("screen", "dark", True),
        ("print", "dark", False),
    ):
        page.emulate_media(media=media, color_scheme=scheme)
        paper, ink = (
            page.locator("body").evaluate(BRIGHTNESS % name) for name in ("backgroundColor", "color")
        )
        assert (ink - paper if dark else paper - ink) > 150


def test_charts_are_drawn_and_farsi_runs_right_to_left(show, evaluate):
    page = show(evaluate(read(SAMPLES / "full" / "run"), phase="feedback: full").page)
    assert page.locator("svg").count() == 2 + 15
    assert page.locator("svg").first.locator("circle").count() == 5 + 1
    cells = page.eval_on_selector_all(
        "bdi", "all => all.map(e => [e.textContent, getComputedStyle(e).direction])"
    )
    directions = {("\u0600" < text[0] < "\u06ff", direction) for text, direction in cells}
    assert directions == {(True, "rtl"), (False, "ltr")}
