"""The pages in Chromium."""

import pytest

from tests.support import DEMO, SAMPLES, lines, noisy_files, read, topic_sentences, write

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


@pytest.mark.slow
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
    assert page.locator("svg[role=img]").count() == 15
    assert page.locator("tr svg circle").count() == 15 + 2
    cells = page.eval_on_selector_all(
        "bdi", "all => all.map(e => [e.textContent, getComputedStyle(e).direction])"
    )
    directions = {("\u0600" < text[0] < "\u06ff", direction) for text, direction in cells}
    assert directions == {(True, "rtl"), (False, "ltr")}


def test_the_results_page_fits_and_keeps_names_as_text(show, cli, tmp_path):
    names = ["<b>", "a_very_long_team_name_" * 4, "plain"]
    for seed, name in enumerate(names):
        write(tmp_path / "runs" / name, noisy_files(["en"], seed=seed))
    cli("rank", "runs", "--ref", DEMO, "--out", "results")
    page = show((tmp_path / "results" / "index.html").read_text(encoding="utf-8"))
    assert set(names) <= set(page.locator("td").all_inner_texts())
    assert page.locator("#en tbody").first.locator("svg circle").count() == len(names)


def test_the_change_report_fits(show, cli, tmp_path):
    write(
        tmp_path / "texts", {f"{year}.txt": lines(topic_sentences(600, year)) for year in range(1990, 1997)}
    )
    cli("change", "report", "texts", "--html", "change.html")
    page = show((tmp_path / "change.html").read_text(encoding="utf-8"))
    assert page.locator("svg").first.locator("circle").count() >= 2 * 6
