import math
import re
import runpy
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import knightstour as kt
from knightstour.app.pictures.backdrops import HOLE
from knightstour.app.pictures.drawing import draw
from knightstour.app.pictures.scene import FAULT, MARGIN, START
from magic_tours import BEVERLEY
from written import snake, solved

UNIT = 56


def parts(svg, role, tag):
    root = ElementTree.fromstring(svg)
    return [
        part
        for group in root
        if group.get("class") == role
        for part in group.iter(f"{{http://www.w3.org/2000/svg}}{tag}")
    ]


def square_at(x, y):
    return (float(y) - MARGIN) // UNIT, (float(x) - MARGIN) // UNIT


def test_the_path_and_the_numbers_follow_the_tour():
    tour = solved(6, 6, True)
    svg = tour._repr_svg_()
    closing, path = (
        [square_at(*point) for point in re.findall(r"([\d.]+) ([\d.]+)", line.get("d"))]
        for line in parts(svg, "path", "path")
    )
    assert (path, closing) == (list(tour), [tour[-1], tour[0]])
    numbers = [(t.text, square_at(t.get("x"), t.get("y"))) for t in parts(svg, "numbers", "text")]
    assert numbers == [(str(step), square) for step, square in enumerate(tour, 1)]
    assert not parts(svg, "fault", "circle")


def test_a_fault_is_marked():
    svg = kt.Tour(kt.Board(3, 4), [(0, 0), (1, 2), (1, 3)])._repr_svg_()
    rings = [square_at(ring.get("cx"), ring.get("cy")) for ring in parts(svg, "fault", "circle")]
    assert rings == [(1, 2), (1, 3)]
    assert "invalid: step 2" in svg


def test_a_path_that_leaves_squares_out_is_not_called_wrong():
    svg = kt.Tour(kt.Board(3, 4), [(0, 0), (1, 2), (2, 0)])._repr_svg_()
    assert "3 of 12 squares" in svg
    assert not parts(svg, "fault", "circle")


def test_notebooks():
    problem = kt.Problem(kt.Board(3, 4), start="a3", forbidden=[("a1", "c2")])
    for thing in (problem.board, problem, kt.solve(problem.board, backend="dfs")):
        assert ElementTree.fromstring(thing._repr_svg_()).tag.endswith("svg")
    assert kt.Problem(nx.path_graph(5001))._repr_svg_() is None
    assert len(kt.Board(10**6)._repr_svg_()) < 100_000


def test_a_png_has_the_shapes_in_their_places(tmp_path):
    board = kt.Board(3, 4, holes=[(2, 3)])
    draw(kt.Tour(board, [(0, 0), (1, 2), (1, 0)]), tmp_path / "t.png", numbers=False)
    pixels = imread(tmp_path / "t.png")
    for (row, col), colour in (((0, 0), START), ((2, 3), HOLE), ((1, 1), FAULT)):
        y, x = (int(3 * (MARGIN + (at + 0.5) * UNIT)) for at in (row, col))
        assert pixels[y, x, :3] == pytest.approx(to_rgb(colour), abs=0.01)


def test_a_huge_tour_becomes_a_map_of_its_steps(tmp_path):
    tour = snake(1000, 1000)
    draw(tour, tmp_path / "t.png")
    assert "squares" not in vars(tour)
    brightness = imread(tmp_path / "t.png")[100:2000:200, 1000, :3] @ (0.3, 0.6, 0.1)
    assert (np.diff(brightness) > 0).all()
    with pytest.raises(ValueError, match="numbered on up to"):
        draw(tour, tmp_path / "t.png", numbers=True)


def test_names_stay_text(tmp_path):
    nodes = ["<script>", "a&b\x00", "$\\oops$ 騎士"]
    tour = kt.Tour(nx.path_graph(nodes), nodes)
    for name in ("t.svg", "t.png"):
        draw(tour, tmp_path / name, title="</title><b>")
    texts = {element.text for element in ElementTree.parse(tmp_path / "t.svg").iter()}
    assert {"<script>", "a&b\\x00", "$\\oops$ 騎士", "</title><b>"} <= texts


def test_a_result_without_a_tour_shows_its_reason(tmp_path):
    result = kt.solve(kt.Board(3), backend="dfs")
    with pytest.raises(ValueError, match="pass its problem"):
        draw(replace(result, problem=None), tmp_path / "t.svg")
    draw(result, tmp_path / "t.svg")
    assert "impossible" in (tmp_path / "t.svg").read_text()


def test_a_cut_shows_its_pieces():
    result = kt.solve(kt.Problem(kt.Board(4, 5), closed=True))
    pieces = {}
    for text in parts(result._repr_svg_(), "pieces", "text"):
        pieces.setdefault(text.text, set()).add(square_at(text.get("x"), text.get("y")))
    rest = result.problem.graph.subgraph(set(result.problem.board) - set(result.witness.squares))
    assert list(pieces.values()) == list(nx.connected_components(rest))
    assert len(pieces) > len(result.witness.squares)


@pytest.mark.parametrize(("demand", "stuck"), [("start", -1), ("end", 0)])
def test_a_walk_that_got_stuck_shows_its_dead_end(demand, stuck):
    result = kt.solve(kt.Problem(kt.Board(4), **{demand: "a1"}), backend="greedy")
    svg = result._repr_svg_()
    assert len(parts(svg, "numbers", "text")) == len(result.walk) > 1
    [ring] = parts(svg, "fault", "circle")
    assert square_at(ring.get("cx"), ring.get("cy")) == result.walk[stuck]


def test_a_leapers_name_is_not_taken_for_a_square():
    svg = kt.Tour(kt.Board(5, leaper=(1, 4)), ["a1", "a2"])._repr_svg_()
    words = " ".join(re.findall(">([^<]+)</text>", svg))
    assert "on a1 to step 2 on a2 is not a (1,4) leaper" in words


@pytest.mark.parametrize("visits", [2, 3, 4])
def test_the_numbers_of_a_square_that_is_visited_again_do_not_overlap(visits):
    svg = kt.Tour(kt.Board(3, 4), [(0, 0), (1, 2)] * visits)._repr_svg_()
    discs = parts(svg, "stops", "circle")
    centres = [(float(disc.get("cx")), float(disc.get("cy"))) for disc in discs]
    assert [square_at(*centre) for centre in centres] == [(0, 0), (1, 2)] * visits
    assert min(math.dist(*pair) for pair in combinations(centres, 2)) > 1.98 * float(
        discs[0].get("r")
    )
    [ring] = parts(svg, "fault", "circle")
    middle = float(ring.get("cx")), float(ring.get("cy"))
    assert float(ring.get("r")) > math.dist(middle, centres[0]) + float(discs[0].get("r"))


def test_a_graphs_fault_and_witness_are_drawn(tmp_path):
    star = nx.star_graph(3)
    kt.draw(kt.Tour(star, [1, 2, 0, 3]), tmp_path / "fault.svg")
    kt.draw(kt.solve(star), tmp_path / "witness.svg", problem=star)
    assert "invalid" in (tmp_path / "fault.svg").read_text()
    assert "impossible" in (tmp_path / "witness.svg").read_text()


def title_of(thing, tmp_path, **options):
    draw(thing, tmp_path / "t.svg", **options)
    picture = ElementTree.parse(tmp_path / "t.svg").getroot()
    assert picture[0].text in " ".join(text.text for text in picture.iterfind(".//{*}text"))
    return picture[0].text


def test_the_caption_claims_a_proof_only_for_the_results_own_problem(tmp_path):
    problem = kt.Problem(kt.Board(2, 3, leaper="king"), closed=True, start="a1", minimize="turns")
    tour = kt.Tour(problem.board, ["a1", "b1", "c1", "c2", "b2", "a2"])
    result = kt.Result("found", tour, None, "mine", 0, 0, 4, 4, True, problem=problem)
    what = "A closed king's tour of the 2x3 board: from a1. 4 turns,"
    assert title_of(result, tmp_path) == f"{what} proved to be the fewest"
    unproved = replace(result, bound=3, optimal=False)
    assert title_of(unproved, tmp_path) == f"{what} not proved to be the fewest: the bound is 3"
    assert title_of(tour, tmp_path, problem=problem) == f"{what} not proved here to be the fewest"
    assert "not proved here" in title_of(result, tmp_path, problem=problem.replace(start=None))
    assert title_of(result, tmp_path, problem=problem.replace(start="b1", minimize=None)) == (
        "A king's tour of the 2x3 board. Demanded: from b1, closed"
    )


def test_a_magic_tour_shows_its_sums(tmp_path):
    tour = kt.Tour(kt.Board(8), BEVERLEY)
    assert title_of(tour, tmp_path).endswith("board: magic. Rows sum to 260, columns to 260")
    assert [text.text for text in parts(tour._repr_svg_(), "sums", "text")] == 16 * ["260"]
    assert not parts(solved(8, 8)._repr_svg_(), "sums", "text")


def arrows(svg, role):
    """For each arrowhead, the square of its tip and the signs of its direction."""
    heads = [line for path in parts(svg, role, "path") for line in path.get("d").split("M")]
    for head in (line.split("L") for line in heads if line.count("L") == 2):
        left, tip, right = (np.array(point.split(), float) for point in head)
        yield square_at(*tip), tuple(np.sign(2 * tip - left - right)[::-1])


def test_one_way_moves_and_optional_and_via_squares_can_be_seen():
    one_way = [((0, 0), (1, 2)), ((2, 2), (0, 1))]
    problem = kt.Problem(kt.Board(3, 4), one_way=one_way, optional=["d1"], via=["c2", "a1"])
    svg = problem._repr_svg_()
    assert list(arrows(svg, "one-way")) == [((1, 2), (1, 1)), ((0, 1), (-1, -1))]
    [grey] = parts(svg, "optional", "circle")
    assert square_at(grey.get("cx"), grey.get("cy")) == (2, 3)
    marks = {t.text: square_at(t.get("x"), t.get("y")) for t in parts(svg, "via", "text")}
    assert marks == {"A": (1, 2), "B": (2, 0)}
    tour = kt.Tour(problem.board, [(0, 0), (1, 2), (2, 0)])
    result = kt.Result("found", tour, None, "mine", 0, 0, problem=problem.replace(optional=True))
    assert list(arrows(result._repr_svg_(), "arrows")) == [((1, 2), (1, 1))]


def test_a_directed_graph_shows_its_arcs():
    svg = kt.Problem(nx.DiGraph([((0, 0), (1, 1)), ((0, 2), (1, 1))]))._repr_svg_()
    assert [direction for _, direction in arrows(svg, "one-way")] == [(1, 1), (1, -1)]


def test_the_whirling_tour_goes_round_anticlockwise(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tour = runpy.run_path(Path(__file__).parents[3] / "scripts/whirling_tour.py")["result"].tour
    around = np.array([complex(col - 3.5, 3.5 - row) for row, col in tour])
    assert (np.angle(np.roll(around, -1) / around) > 0).all()
    assert len(list(arrows(Path("whirling.svg").read_text(), "arrows"))) == 64
