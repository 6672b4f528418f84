"""The report, read in headless Chromium."""

import base64
import re

import pytest

from browsing import (
    DESKTOP,
    LEGIBLE,
    PHONE,
    chromium,
    needs_chromium,
    scrolls_sideways,
    smallest_text,
)
from knightstour import Comparison
from made_rows import row

pytestmark = [needs_chromium, pytest.mark.thorough]

NAMES = ["_$\\frac{$", '"><script>alert(1)</script>']
ROWS = [
    row(problem=NAMES[1], backend=name, start=(0, col), rows=1, cols=3, squares=3, nodes=10**col)
    for name in NAMES
    for col in range(3)
]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The open report, which must fetch nothing."""
    path, fetched = tmp_path_factory.mktemp("report") / "report.html", []
    Comparison(ROWS).write(path)
    with chromium() as browser:
        page = browser.new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(path.as_uri())
        page.click("summary")
        yield page
    assert {url for url in fetched if not url.startswith("data:")} == {path.as_uri()}


def test_it_stands_alone_and_shows_names_as_text(page):
    assert page.locator("details tbody tr:visible").count() == len(ROWS)
    assert set(NAMES) <= set(page.locator("td").all_inner_texts())
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 5


def test_it_opens_with_a_total_for_each_back_end(page):
    cells = page.locator("table").first.locator("td").all_inner_texts()
    names = [*NAMES, "virtual best"]
    assert cells == [cell for name in names for cell in (name, "3", "100%", "1.5 s", "3 found")]


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_tables_and_plots_are_legible(page, screen):
    page.set_viewport_size(screen)
    page.reload()
    assert smallest_text(page) >= LEGIBLE
    assert not scrolls_sideways(page)
    hidden = "(tables) => tables.map((table) => table.scrollWidth - table.clientWidth)"
    assert not any(page.eval_on_selector_all(".wide", hidden))
    for address, width in page.evaluate("[...document.images].map(i => [i.currentSrc, i.width])"):
        svg = base64.b64decode(address.partition(",")[2]).decode()
        points = float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        sizes = re.findall(r"scale\(([\d.]+) -\1\)", svg)  # matplotlib's letters are 100 high
        assert 100 * min(map(float, sizes)) * width / points >= LEGIBLE


def test_on_a_phone_each_figure_follows_its_heading(page):
    page.set_viewport_size(PHONE)
    cell = page.locator("td", has_text="1.5 s").first
    assert "total time" in cell.evaluate("(cell) => getComputedStyle(cell, '::before').content")


@pytest.mark.slow
def test_the_first_screen_tells_who_found_and_who_proved_the_best(page, tmp_path):
    ends = {"quick": (129, False), "good": (78, False), "sure": (78, True)}
    rows = [row(backend=b, aim="turns", objective=v, optimal=o) for b, (v, o) in ends.items()]
    Comparison(rows).write(tmp_path / "best.html")
    phone = page.context.browser.new_page(viewport=PHONE)
    phone.goto((tmp_path / "best.html").as_uri())
    assert phone.title() == "Knight's tours: 3 back ends on 5x5"
    table = phone.locator("table").first
    assert table.locator("td").all_inner_texts() == ["5x5", "78 turns", "good, sure", "sure"]
    box = table.bounding_box()
    assert box["y"] + box["height"] < PHONE["height"]
