"""The page, driven in headless Chromium."""

import os
import shutil

import networkx as nx
import pytest

import knightstour as kt
from knightstour.app.pictures.drawing import draw
from written import names, solved

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

pytestmark = pytest.mark.skipif(
    CHROMIUM is None and os.environ.get("CI") != "true", reason="no chromium on PATH"
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    assert CHROMIUM, "CI needs chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a tour's page, and sees that it loads nothing else and raises no error."""
    page, path, requests, errors = browser.new_page(), tmp_path / "tour.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def open_(tour, **options):
        draw(tour, path, **options)
        page.clock.install()
        page.goto(path.as_uri())
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        return page

    yield open_
    page.close()
    assert (requests, errors) == ([path.as_uri()], [])


def test_buttons_slider_and_keys(opened):
    tour = solved(5, 5)
    page = opened(tour)

    def is_at(step):
        assert page.text_content("#status") == f"Step {step} of 25: {names(tour)[step - 1]}"
        assert page.input_value("#slider") == str(step)
        assert page.locator(".numbers text:not(.ahead)").count() == step
        assert page.get_attribute("#trail", "d").count("L") == step - 1

    is_at(25)
    for button, step in (("first", 1), ("back", 1), ("next", 2), ("last", 25), ("back", 24)):
        page.click(f"#{button}")
        is_at(step)
    page.fill("#slider", "10")
    is_at(10)
    for key, step in (("ArrowRight", 11), ("ArrowLeft", 10), ("End", 25), ("Home", 1)):
        page.keyboard.press(key)
        is_at(step)
    page.click("#play")
    page.clock.run_for(1100)
    is_at(5)
    page.keyboard.press("Space")
    page.clock.run_for(2000)
    is_at(5)
    page.keyboard.press("Space")
    assert page.text_content("#play") == "Pause"
    page.clock.run_for(9000)
    is_at(25)
    assert page.text_content("#play") == "Play"


def test_names_stay_text(opened):
    nodes = ["<!--", "<img src=x>", "</script><script>document.title = 'run'</script>"]
    page = opened(kt.Tour(nx.path_graph(nodes), nodes), title="</title><script>$x")
    assert page.title() == "</title><script>$x"
    assert page.text_content("#status") == f"Step 3 of 3: {nodes[2]}"
    assert page.locator("script").count() == 2
