"""Whatever the bytes, a reader answers or raises a ValueError."""

from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knightstour as kt
from knightstour.app.cli.verify_command import Report
from knightstour.app.formats import text
from knightstour.app.formats.graph_files import hcp_text
from knightstour.app.formats.problems import problem_text, read_problem
from knightstour.app.formats.recognition.readings import LAYOUTS
from knightstour.app.formats.tour_writers import TOUR_FORMATS, tour_text
from knightstour.app.formats.tours import read_tours
from knightstour.app.pictures.drawing import picture_bytes
from written import GRIDS, LISTS, solved

pytestmark = pytest.mark.thorough

TOUR = solved(3, 4)
PROBLEM = kt.Problem(TOUR.board, start=TOUR[0], required=[TOUR[:2]])
PATH = kt.Problem(nx.path_graph(4), end=3)
SEEDS = [
    *(write(TOUR) for write in (GRIDS | LISTS).values()),
    *("".join(tour_text(PROBLEM, TOUR, format)) for format in TOUR_FORMATS * 3),
    *["".join(tour_text(PATH, kt.Tour(PATH.graph, range(4)), "json"))] * 4,
    *[problem_text(PROBLEM), "".join(hcp_text(PATH))] * 4,
]
BITS = st.sampled_from(
    [*'01279 \n\t,;|.#x-+[](){}:="aN²٣é', "-1", "1e9", "9" * 30, "null", "true", "a1", "\n\n", "[]"]
)
BOARDS = [None, None, TOUR.board, kt.Board(3, 4, holes=[(0, 0)]), PATH, nx.path_graph("abc")]


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(SEEDS) | st.lists(BITS, max_size=30).map("".join))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(content)))
        cut = draw(st.sampled_from([0, 1, 1, 2, 9, 999]))
        content = content[:at] + draw(BITS | st.just("")) + content[at + cut :]
    return content


def exercise(path, board=None, read_as=None):
    with suppress(ValueError):
        read_problem(path)
    try:
        tours = read_tours(path, board=board, read_as=read_as)
    except ValueError as error:
        message = str(error)
    else:
        for tour in tours:
            assert next(Report(1).tour_reports("file", [tour])).text.startswith("file: ")
            picture_bytes(tour, "svg")
        return
    assert not any(word in message for word in ("array", "argmax", "int()", "unpack", "max("))


@settings(max_examples=400)
@given(
    content=damaged() | st.binary(max_size=40),
    board=st.sampled_from(BOARDS),
    read_as=st.none() | st.sampled_from(LAYOUTS),
)
def test_damaged_files(saved, content, board, read_as):
    exercise(saved(content), board, read_as)


@pytest.mark.parametrize(
    "bit",
    [
        *" \n\t,|-([{1a#",
        "1 ",
        "a1",
        "1,",
        "(1,",
        "[]",
        "1.",
        "{x",
        "{\n",
        "1\n",
        "ab:",
        "1,1 ",
        " #",
    ],
)
def test_long_runs_take_no_quadratic_time(saved, bit):
    for content in (bit * 8_000 + "?", '"problem"\n' + bit * 8_000):
        exercise(saved(content))


@pytest.mark.parametrize("opening", ["", '{"problem": ', '{"problem": {"nodes": '])
def test_deep_nesting_is_refused(read, opening):
    with pytest.raises(ValueError, match="nested"):
        read(opening + "[" * 100_000 + "]" * 100_000)


def test_oversized_files_are_refused(read, monkeypatch):
    with pytest.raises(ValueError, match="lines"):
        read("1\n" * (text.MOST_LINES + 1))
    monkeypatch.setattr(text, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match="MB"):
        read("1 " * 51)
