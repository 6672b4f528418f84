"""The page that replays searches, driven in headless Chromium."""

import re

import networkx as nx
import pytest

import knightstour as kt
from browsing import (
    DESKTOP,
    LEGIBLE,
    PHONE,
    chromium,
    needs_chromium,
    scrolls_sideways,
    smallest_text,
)
from knightstour.app.pictures.subject import square_name

pytestmark = [needs_chromium, pytest.mark.thorough]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser, cli, tmp_path):
    """Opens the page of a trace, and sees that it is small, stands alone and raises no error."""
    page, path, requests, errors = browser.new_page(), tmp_path / "search.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def open_(problem, backends, screen=DESKTOP, seconds=600):
        kt.save(problem, file := tmp_path / "problem.json")
        run = cli("trace", file, "--backends", backends, "--time-limit", seconds, "-o", path)
        assert (run.status, path.stat().st_size < 2_000_000) == (0, True), run.err
        page.set_viewport_size(screen)
        page.goto(path.as_uri())
        page.wait_for_selector("#speed option", state="attached")
        return page

    yield open_
    page.close()
    assert (set(requests), errors) == ({path.as_uri()}, [])


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_keys_replay_two_searches_side_by_side(opened):
    problem = kt.Problem(kt.Board(5), start="a1")
    page, trace = opened(problem, "dfs,warnsdorff"), list(kt.trace(problem))
    backtracks = [at for at in range(1, len(trace)) if trace[at][0] <= trace[at - 1][0]]

    def is_at(*placements):
        plots = page.locator(".plot").all()
        assert tuple(int(plot.get_attribute("aria-valuenow")) for plot in plots) == placements
        step, square = trace[placements[0]]
        assert f"step {step} on {square_name(problem.board, square)}." in texts(page, ".here")[0]

    is_at(13, 24)
    assert texts(page, ".story")[0].startswith("Its costliest mistake is step 14 on b3, where the")
    for key, *placements in [
        *[("Home", 0, 0), ("ArrowRight", 1, 1), ("b", backtracks[0], 24), ("B", backtracks[1], 24)],
        *[("d", 287, 24), ("ArrowLeft", 286, 23), ("m", 13, 23), ("End", 287, 24)],
    ]:
        page.keyboard.press(key)
        is_at(*placements)
    page.focus(".plot")
    for key, placement in (("Home", 0), ("PageUp", 14), ("ArrowRight", 15)):
        page.keyboard.press(key)
        is_at(placement, 24)
    page.click(".plot")
    assert 140 < int(page.get_attribute(".plot", "aria-valuenow")) < 148
    page.select_option("#speed", "2500")
    page.click("#play")
    page.wait_for_function("byId('play').textContent === 'Play'")
    is_at(287, 24)


def test_a_phone_opens_a_long_search_at_its_early_mistake(opened):
    problem = kt.Problem(kt.Board(6), start="c6")
    page = opened(problem, "dfs,static,warnsdorff", PHONE)
    assert smallest_text(page) >= LEGIBLE
    assert not scrolls_sideways(page)
    story = texts(page, ".story")[0]
    assert "step 9 on b1, where the tour takes f1." in story
    assert "Undoing it takes 11,464,597 placements" in story
    assert "f1 could be entered but not left, and has the wrong colour" in texts(page, ".why")[0]
    begun = dict(enumerate(kt.solve(problem, backend="dfs").tour[:8], 1)) | {9: "b1"}
    assert kt.verify(problem, begun, partial=True).completion == "impossible"
    assert ["first 100,000" in remark for remark in texts(page, ".remarks")] == [True, False, False]
    page.click("#last")
    assert texts(page, ".here")[0].startswith("Placement 11,499,957: step 36")


def test_a_greedy_walk_opens_where_it_went_wrong(opened):
    problem = kt.Problem(kt.Board(8), start="f4")
    story = opened(problem, "greedy-order").text_content(".story")
    step = int(re.search(r"^It gave up: .* By step (\d+)", story)[1])
    walk = kt.solve(problem, backend="greedy-order").walk
    assert "d8, b7, c6, and a5 can no longer be reached" in story
    assert kt.verify(problem, walk[:step], partial=True).completion == "stuck"


# What the page says at each placement of its first search.
STEPPING = """() => {
    const text = (selector) => document.querySelector(selector).textContent;
    const said = [];
    byId("first").click();
    while (said.length < 400 && said.at(-1)?.[0] !== text(".here")) {
        const candidates = [...document.querySelectorAll("li")].map((li) => li.textContent);
        said.push([text(".here"), text(".why"), candidates]);
        byId("next").click();
    }
    return said;
}"""


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(4, 4), start="a1"),
        kt.Problem(kt.Board(3, 8), closed=True),
        kt.Problem(kt.Board(3, 7), start="a1", end="c1", forbidden=[("d1", "e3")]),
        kt.Problem(nx.gnp_random_graph(12, 0.3, seed=1, directed=True), end=3),
        kt.Problem(nx.gnp_random_graph(12, 0.3, seed=2, directed=True), closed=True),
    ],
    ids=repr,
)
def test_the_page_explains_each_choice_of_warnsdorffs_and_blames_no_good_walk(opened, problem):
    said, trace = (
        opened(problem, "warnsdorff").evaluate(STEPPING),
        list(kt.trace(problem, "warnsdorff")),
    )
    assert len(said) == min(400, len(trace)) > 10
    for (_, why, candidates), (step, _), (later, _) in zip(said, trace, trace[1:], strict=False):
        counts = [
            int(re.search(r"count (\d+)", text)[1]) for text in candidates if "not" not in text
        ]
        assert counts == sorted(counts)
        assert why.startswith("Given up") == (later <= step)
        assert "demands" not in why
        assert not (why and any("leads to the tour" in text for text in candidates))


def test_names_stay_text_and_a_search_with_no_time_has_a_page(opened):
    nodes = ["<!--", "<img src=x>", "</script><script>document.title = 'run'</script>"]
    page = opened(kt.Problem(nx.path_graph(nodes)), "greedy")
    assert (nodes[2] in page.text_content(".here"), page.locator("img").count()) == (True, 0)
    page = opened(kt.Problem(kt.Board(8)), "dfs", seconds=0)
    page.keyboard.press("b")
    assert "time limit" in page.text_content(".story")
