"""The player, the game and the sheet, driven in headless Chromium."""

import random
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
from knightstour.app.pictures.drawing import draw
from knightstour.app.pictures.pages import GAME_HONOURS
from knightstour.app.pictures.subject import square_name
from knightstour.model.demands import term
from knightstour.model.problem import demands, given_steps
from written import names, snake, solved

pytestmark = [needs_chromium, pytest.mark.thorough]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a tour's page, and sees that it loads nothing else and raises no error."""
    page = browser.new_page(has_touch=True)
    path, requests, errors = tmp_path / "tour.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def open_(tour, screen=DESKTOP, **options):
        page.set_viewport_size(screen)
        draw(tour, path, **options)
        page.clock.install()
        page.goto(path.as_uri())
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        return page

    yield open_
    page.close()
    assert (set(requests), errors) == ({path.as_uri()}, [])


def ends_of(page, line):
    """The ends of the line's strokes, as (x, y)."""
    pairs = re.findall(r"([\d.]+),([\d.]+)", page.get_attribute(line, "d"))
    return [(float(x), float(y)) for x, y in pairs]


def centres(page, circles):
    script = "all => all.map((each) => ['cx', 'cy'].map((axis) => +each.getAttribute(axis)))"
    return list(map(tuple, page.eval_on_selector_all(circles, script)))


def is_in_view(page, mark):
    box, view = page.locator(mark).first.bounding_box(), page.locator("#frame").bounding_box()
    return all(
        0 < box[axis] + box[side] / 2 - view[axis] < view[side]
        for axis, side in (("x", "width"), ("y", "height"))
    )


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
    page.focus("#next")
    page.keyboard.press("Space")
    is_at(6)
    page.focus("#slider")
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


def test_a_closed_tour_plays_its_closing_move_and_says_so(opened):
    tour = solved(6, 6, True)
    page = opened(tour)
    first, *_, last = centres(page, ".stops circle")
    page.click("#play")
    page.clock.run_for(35 * 250 + 100)
    assert page.text_content("#status").startswith("Step 36 of 36")
    assert ends_of(page, "#trail")[-1] == last
    page.clock.run_for(250)
    assert page.text_content("#status") == f"Back on {names(tour)[0]}: the tour is closed"
    assert ends_of(page, "#trail")[-2:] == [last, first]
    assert (centres(page, "#piece"), page.text_content("#play")) == ([first], "Play")


def test_the_keys_step_after_a_change_of_speed_and_going_back_confuses_nothing(opened):
    page = opened(solved(5, 5))
    page.focus("#speed")
    page.select_option("#speed", "20")
    for key, step in (("Home", 1), ("ArrowRight", 2), ("ArrowRight", 3), ("ArrowLeft", 2)):
        page.keyboard.press(key)
        assert page.text_content("#status").startswith(f"Step {step} of")
        assert page.input_value("#speed") == "20"
    page.fill("#slider", "7")
    page.goto("about:blank")
    page.go_back()
    assert page.text_content("#status").startswith(f"Step {page.input_value('#slider')} of")


@pytest.mark.slow
def test_a_large_board_plays_within_a_minute_and_its_piece_stands_out(opened):
    page = opened(snake(100, 100))
    assert 10 < 10_000 / int(page.input_value("#speed")) <= 60
    assert page.locator("#piece").bounding_box()["width"] > 20
    page.click("#zoom")
    page.fill("#slider", "9950")
    assert smallest_text(page) >= LEGIBLE
    assert is_in_view(page, "#piece")


@pytest.mark.parametrize("shape", [(8, 8), (3, 30)])
def test_a_phone_shows_legible_text_and_keeps_the_piece_in_view(opened, shape):
    page = opened(solved(*shape), PHONE, title="A caption that is longer than a phone is wide")
    assert smallest_text(page) >= LEGIBLE
    assert not scrolls_sideways(page)
    assert page.is_visible("#zoom") == (shape == (3, 30))
    for step in (1, 20, 45, 60):
        page.fill("#slider", str(step))
        assert is_in_view(page, "#piece")


def test_a_phone_opens_a_wrong_tour_at_its_fault(opened):
    squares = list(solved(30, 30))
    squares[400], squares[500] = squares[500], squares[400]
    page = opened(kt.Tour(kt.Board(30), squares), PHONE)
    assert page.inner_text("p").startswith("invalid: step 400")
    assert smallest_text(page) >= LEGIBLE
    assert is_in_view(page, ".fault circle")


def test_the_counter_names_squares_as_the_axes_and_the_caption_do(opened, tmp_path):
    (tmp_path / "grid.txt").write_text("1 4 7 10\n8 11 5 2\n3 6 9 12\n")
    page = opened(*kt.read_tours(tmp_path / "grid.txt"))
    assert page.text_content("#status") == "Step 12 of 12: (2,3)"
    assert "(1,3)" in page.inner_text("p")
    assert all(map(str.isdigit, page.locator("svg text").all_text_contents()))


def test_a_move_across_a_seam_goes_to_a_pale_copy_of_its_square(opened):
    page = opened(kt.Tour(kt.Board(5, 5, wrap="torus"), [(0, 2), (1, 4), (2, 1)]))
    _, before, after = centres(page, ".stops circle")
    out, back = centres(page, ".ghosts circle")
    assert ends_of(page, "#move") == [before, out, back, after]
    assert page.locator(".ghosts text:not(.ahead)").all_text_contents() == ["3", "2"]
    page.click("#back")
    assert page.locator(".ghosts :not(.ahead)").count() == 0


def test_moves_between_layers_stay_visible(opened):
    page = opened(kt.Tour(kt.Box(2, 3, 3), [(0, 0, 0), (0, 1, 2), (1, 1, 0)]))
    stops = centres(page, ".stops circle")
    assert (ends_of(page, "#trail"), ends_of(page, "#move")) == (stops[:2], stops[1:])
    assert ends_of(page, "#climbed") == stops[1:]
    assert page.text_content("#status") == "Step 3 of 3: (1,1,0)"


def test_a_wrong_walk_that_closes_is_not_called_a_tour(opened):
    squares = list(solved(6, 6, True))
    squares[10], squares[20] = squares[20], squares[10]
    page = opened(kt.Tour(kt.Board(6), squares), problem=kt.Problem(kt.Board(6), closed=True))
    assert page.text_content("#status").startswith("Back on")
    assert "tour" not in page.title() + page.inner_text("body")


def test_a_phone_shows_both_halves_of_a_move_across_a_seam(opened):
    page = opened(kt.Tour(kt.Board(3, 8, wrap="mobius"), [(0, 7), (1, 1)]), PHONE)
    assert all(is_in_view(page, f".ghosts circle >> nth={half}") for half in (0, 1))
    assert smallest_text(page) >= LEGIBLE
    assert "upside down" in page.inner_text("p")
    for target in page.locator("button:visible, select, input").all():
        assert min(target.bounding_box()[side] for side in ("width", "height")) >= 44


def test_the_button_to_enlarge_follows_the_window(opened):
    page = opened(solved(3, 16))
    for screen, state in ((DESKTOP, "hidden"), (PHONE, "visible"), (DESKTOP, "hidden")):
        page.set_viewport_size(screen)
        page.wait_for_selector("#zoom", state=state, timeout=10_000)


PUZZLE = kt.Problem(kt.Board(3, 4), clues={4: "b3", 10: "d3"})
SOLUTION = "a3 c2 a1 b3 d2 b1 c3 a2 c1 d3 b2 d1"


def status(page):
    return page.get_attribute("#status", "class"), page.text_content("#status")


def tap(page, *squares):
    for square in squares:
        x, y = page.evaluate(
            """name => {
                const { x, y } = new DOMPoint(...points[names.indexOf(name)])
                    .matrixTransform(svg.getScreenCTM());
                return [x, y];
            }""",
            square,
        )
        page.touchscreen.tap(x, y)


def test_a_puzzle_is_played_to_its_end_by_touch(opened, tmp_path):
    page = opened(PUZZLE, PHONE)
    assert smallest_text(page) >= LEGIBLE
    assert not scrolls_sideways(page)
    assert status(page) == ("playing", "Step 4 is on b3. Step 5 can be on d2, a1, c1.")
    assert page.locator(".legal").count() == 3
    tap(page, "b2")
    assert status(page) == ("refused", "No: step 4 to 5: b3 to b2 is not a knight's move.")
    tap(page, "c1", "a2", "c3", "b1", "d2")
    assert status(page) == ("refused", "No: step 9 to 10: d2 to d3 is not a knight's move.")
    page.tap("#restart")
    tap(page, "b3", "a1", "c2", "a3")  # the second tap on a clue turns back
    page.reload()
    assert page.locator(".own").all_text_contents() == ["3", "2", "1"]
    tap(page, "d3", "b2", "d1", "c1", "a2", "c3", "b1", "d2")
    assert status(page) == ("done", "Done: a tour of 12 squares.")
    page.tap("#copy")
    (tmp_path / "work.txt").write_text(page.input_value("#work"))
    [tour] = kt.read_tours(tmp_path / "work.txt")
    assert (bool(tour.verdict), " ".join(names(tour))) == (True, SOLUTION)


def test_a_puzzle_is_played_to_its_end_by_keyboard_alone(opened):
    page = opened(PUZZLE)

    def press(button):
        while not page.locator(f"#{button}:focus").count():
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        while not page.locator("#typed:focus").count():
            page.keyboard.press("Shift+Tab")

    page.keyboard.press("Tab")
    page.keyboard.type("A1\nc2\na3\nb1\n")
    assert status(page)[0] == "stuck"
    press("undo")
    assert page.locator(".own").count() == 3
    press("hint")
    assert status(page)[1].startswith("Step 5 is not on a1 in the solution")
    press("erase")
    assert page.locator(".own").all_text_contents() == ["6", "7"]
    press("restart")
    press("hint")
    assert status(page)[1].startswith("Step 5 is on d2")
    page.keyboard.type("2,1\nc3\na2\nc1\nb2\nd1\n1=a3\nc2\na1\n")
    assert status(page)[0] == "done"


def numbers(page):
    return page.locator(".own").all_text_contents()


def test_a_second_tab_loses_no_work(browser, tmp_path):
    draw(PUZZLE, tmp_path / "play.html")
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        for tab in (first, second):
            tab.goto((tmp_path / "play.html").as_uri())
        first.type("#typed", "d2\nb1\n")
        second.wait_for_selector(".own >> nth=1")
        second.click("#counts")
        first.reload()
        assert numbers(first) == numbers(second) == ["5", "6"]


@pytest.mark.parametrize("button", ["#erase", "#restart"])
def test_undo_takes_back_the_last_change_after_a_reload(opened, button):
    page = opened(PUZZLE)
    page.type("#typed", "d2\nb1\nc3\nb1\n")
    page.click(button)
    assert "6" not in numbers(page)
    page.reload()
    page.click("#undo")
    assert numbers(page) == ["5", "6", "7"]


def test_a_copy_is_judged_against_the_clues(opened, cli, tmp_path):
    page, file = opened(PUZZLE), tmp_path / "work.txt"
    work = page.input_value("#work")
    file.write_text(work)
    assert "invalid: it is unfinished" in cli("verify", file).out
    assert "valid so far: 2 squares" in cli("verify", file, "--partial").out
    file.write_text(f"{work.splitlines()[0]}\na1 c2 a3 b1 d2 b3 c1 d3 b2 d1 c3 a2")
    assert "the clue says b3" in cli("verify", file).out


@pytest.mark.parametrize("board", [kt.Board(3, 4, holes=["d1"]), kt.Box(2, 3, 4)], ids=repr)
def test_a_copy_with_gaps_reads_back(opened, cli, tmp_path, board):
    page = opened(board)
    page.type("#typed", f"5={square_name(board, min(board))}\n")
    (tmp_path / "work.txt").write_text(page.input_value("#work"))
    assert "valid so far: 1 square" in cli("verify", tmp_path / "work.txt", "--partial").out


def test_stuck_says_where_and_why(opened):
    page = opened(PUZZLE)
    page.type("#typed", "12=b2\n")
    where, _, why = status(page)[1].partition(", but ")
    assert where == "Stuck: step 11 must be a move away from step 10 on d3 and step 12 on b2"
    assert (why.startswith("no square is."), page.locator(".dead").count()) == (True, 2)
    page = opened(kt.Board(3, 4))
    page.type("#typed", "b3\nc1\nd3\nb2\nd1\nc3\na2\n")
    assert "on a2, but c3 is step 6 already; c1 is step 2 already." in status(page)[1]


def test_a_double_click_puts_down_one_number_and_only_its_square_answers(opened):
    page = opened(kt.Problem(kt.Board(6), closed=True))
    page.dblclick("svg", position={"x": DESKTOP["width"] / 2 + 20, "y": 200})
    assert "Step 2 can be on" in status(page)[1]
    highlight = "getComputedStyle(svg).webkitTapHighlightColor"
    assert page.evaluate(highlight) == "rgba(0, 0, 0, 0)"


def test_a_board_with_no_tour_has_a_page_with_the_reason(opened):
    page = opened(kt.Problem(kt.Board(4, 30), closed=True), PHONE)
    assert page.inner_text("p").startswith("impossible: squares of the two outer rows")
    assert smallest_text(page) >= LEGIBLE
    assert not scrolls_sideways(page)
    page.press("#zoom", "Enter")
    assert page.text_content("#zoom") == "Enlarge"
    page = opened(kt.solve(kt.Board(4), backend="dfs"))
    page.keyboard.press("ArrowLeft")
    assert page.text_content("#status").startswith("Step 14 of 15")


def test_warnsdorffs_counts(opened):
    problem = kt.Problem(kt.Board(5, 6, holes=["c3"], wrap="cylinder"))
    page, walk = opened(problem), [(0, 0), (1, 4)]
    tap(page, "a5", "e4")
    assert not page.is_visible("#hint")
    page.click("#counts")
    free = problem.graph.subgraph(set(problem.board) - set(walk))
    counts = [free.degree[square] for square in sorted(problem.graph[walk[-1]]) if square in free]
    assert page.locator(".count").all_text_contents() == list(map(str, counts))


def test_the_game_keeps_names_as_text(opened):
    nodes = ["<!--", "1=2", "</script><img src=x>"]
    page = opened(nx.path_graph(nodes))
    page.type("#typed", "".join(f"{node}\n" for node in nodes))
    assert (status(page)[0], page.input_value("#work").splitlines()) == ("done", nodes)


KING = kt.Board(3, 3, leaper="king")
GAMES = [
    kt.Problem(kt.Board(3, 4, wrap="mobius", holes=["b2"])),
    kt.Problem(KING, optional=["a1", "b2", "c3"], via=["c1", "b2"], required=[("a2", "a3")]),
    *(
        pytest.param(problem, marks=pytest.mark.slow)
        for problem in [
            kt.Problem(kt.Board(3, 4, wrap="klein"), closed=True, one_way=[("a1", "d1")]),
            kt.Problem(kt.Board(4, 4, wrap="torus")),
            kt.Problem(kt.Board(3, 5, wrap="cylinder"), strictly_open=True),
            kt.Problem(kt.Box(2, 2, 3, leaper="wazir"), end=(0, 0, 0)),
            kt.Problem(KING, start="a1", clues={5: "c2"}, forbidden=[("a1", "b2")]),
            kt.Problem(KING, closed=True, via=["a1", "c3", "a3"], required=[("a1", "b2")]),
            kt.Problem(KING, closed=True, optional=True, required=[("a1", "b2")]),
            kt.Problem(KING, optional=True, end="b2", symmetry="mirror"),
            kt.Problem(KING, length=5, optional=list(KING)[2:], strictly_open=True),
            kt.Problem(KING, length=4, closed=True, symmetry="quarter"),
            kt.Problem(KING, symmetry="half"),
            kt.Problem(kt.Board(2, 4, leaper="king"), magic=True),
            kt.Problem(nx.gnp_random_graph(6, 0.7, seed=1, directed=True), closed=True),
        ]
    ),
]
# Types each walk, and returns how the game ends, at which step, and what can be copied out.
TYPING = """walks => walks.map((walk) => {
    byId("restart").click();
    let step = 0;
    for (const name of walk) {
        if (names[clues.get(++step)] === name) continue;
        byId("typed").value = `${step}=${name}`;
        byId("typed").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        if (byId("status").className === "refused") break;
    }
    return [byId("status").className, step, byId("work").value];
})"""


def random_walk(problem, begun, chance):
    """It goes on from the squares begun, and now and then stops or jumps."""
    graph, walk = problem.graph.to_undirected(), list(begun) or [chance.choice(list(problem.graph))]
    while (free := [to for to in graph[walk[-1]] if to not in walk]) and chance.random() > 0.05:
        walk.append(chance.choice(free if chance.random() > 0.05 else list(graph)))
    return walk


@pytest.mark.parametrize("problem", GAMES, ids=repr)
def test_the_games_verdicts_agree_with_verify(opened, problem, tmp_path):
    chance = random.Random(0)
    walks = [list(kt.solve(problem, seed=seed).tour) for seed in range(2)]
    walks += [walk[::-1] for walk in walks] + [walk[1:] + walk[:1] for walk in walks]
    for _ in range(40):
        walks.append(random_walk(problem, chance.choice(walks)[: chance.randrange(8)], chance))
    walks = [walk for walk in walks if len(walk) >= max(given_steps(problem), default=0)]
    place = problem.board or problem.graph
    named = [[square_name(problem.board, node) for node in walk] for walk in walks]
    endings = opened(problem).evaluate(TYPING, named)
    assert {"done", "refused"} <= {word for word, *_ in endings}
    for walk, (word, step, work) in zip(walks, endings, strict=True):
        verdict = kt.verify(problem, walk)
        assert (word == "done") == bool(verdict), (walk, word, verdict)
        if problem == kt.Problem(place):
            assert (step if word == "refused" else None) == verdict.step
            is_stuck = len(walk) < problem.size and set(problem.graph[walk[-1]]) <= set(walk)
            assert word == "refused" or (word == "stuck") == is_stuck
        if verdict:
            (tmp_path / "work.txt").write_text(work)
            [read] = kt.read_tours(tmp_path / "work.txt", board=None if problem.board else problem)
            assert (list(read), bool(read.verdict)) == (walk, True)


def test_those_games_have_every_demand_that_the_page_takes():
    problems = [game.values[0] if hasattr(game, "values") else game for game in GAMES]
    tried = {term(*made) for problem in problems for made in demands(problem).items()}
    assert tried >= GAME_HONOURS


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_sheet_prints_a_section_to_a_page(browser, cli, tmp_path, paper):
    cli("puzzle", "5x6", "--closed", "--gap", 3, "--number", 10, "-o", tmp_path / "sheet.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "sheet.html").as_uri())
        assert page.locator("h1").all_text_contents() == ["Puzzles", "Puzzles", "Answers"]
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3
        number = page.locator("figcaption").nth(3).bounding_box()
        above, own = (page.locator(".board").nth(at).bounding_box() for at in (0, 3))
        gap = own["y"] - number["y"] - number["height"]
        assert -4 < gap < 4 < 25 < number["y"] - above["y"] - above["height"]
