"""Other people's boards, and other solvers' instances and graphs."""

import networkx as nx
import pytest

import knightstour as kt

FRAME = kt.Board(4, holes=["a1", "a4", "d1", "d4"])
KITE = "1 2\n2 3\n3 4\n4 1\n2 4\n"
HCP = f"TYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n{KITE}-1\n"


@pytest.fixture
def problem(saved):
    return lambda content, hole_mark=None: kt.read_problem(saved(content), hole_mark=hole_mark)


@pytest.mark.parametrize("gap", ["", " "])
@pytest.mark.parametrize("start", list(FRAME))
def test_a_letter_marks_the_start(problem, start, gap):
    marks = dict.fromkeys(FRAME, "x") | {start: "s"}
    rows = (gap.join(marks.get((r, c), ".") for c in range(4)) for r in range(4))
    assert problem("\n".join(rows), ".") == kt.Problem(FRAME, start=start)


def test_blanks_as_holes(problem):
    assert problem(" oo\noooo\noooo\n oo\n", "") == kt.Problem(FRAME)
    puzzle = "  0 1\n0 0 0 0\n0 0 0 0\n  0 0\n"
    assert problem(puzzle, "") == kt.Problem(FRAME, clues={1: (0, 2)})
    with pytest.raises(ValueError, match="--hole-mark ''"):
        problem(puzzle)


@pytest.mark.parametrize("mark", "█■é·")
def test_one_rare_character_is_still_utf_8(problem, mark):
    assert problem(f". . .\n. . {mark}\n", mark).board.holes == {(1, 2)}


def test_a_table_from_a_web_page(problem):
    rows = ("".join(f"<td>{cell}</td>" for cell in row) for row in ("#..", "..2"))
    text = "<table>" + "".join(f"<tr>{row}</tr>" for row in rows)
    assert problem(text) == kt.Problem(kt.Board(2, 3, holes=[(0, 0)]), clues={2: (1, 2)})


def test_a_line_with_a_mark_is_a_title_only_apart_from_the_rows(problem):
    assert problem("A board\n.....\n.....\n\nA hole would be #\n").size == 10
    with pytest.raises(ValueError, match="line 3, 'A hole would be #', is no row"):
        problem(".....\n.....\nA hole would be #\n")


def test_the_first_line_is_read_whole(problem):
    with pytest.raises(ValueError, match="start= twice"):
        problem("knightstour 1 start=0,0 start=2,2\n...\n...\n...")
    puzzle = kt.Problem(kt.Board(2, 3, holes=[(0, 2)]), clues={2: (1, 0)})
    assert problem("knightstour 1 board=2x3\n..#\n2 . .") == puzzle


def test_an_asp_instance(problem):
    text = "% from 1\nsize(6). forbidden(1,6).\ngivenmove(2,1,4,2).\n"
    assert problem(text) == kt.Problem(kt.Board(6, holes=[(0, 5)]), required=[((1, 0), (3, 1))])


@pytest.mark.parametrize("keyword", ["FIXED_EDGES :", "FIXED_EDGES_SECTION"])
def test_fixed_edges_bind(problem, keyword):
    bound = problem(f"{HCP}{keyword}\n2 4\n-1\nEOF\n")
    assert kt.solve(bound, backend="dfs").status == "impossible"
    assert problem(f"COMMENT : no {keyword} 2 4, and DIMENSION : 9\n{HCP}") == problem(HCP)


@pytest.mark.parametrize(
    "text",
    [
        KITE,
        "from,to\n" + KITE.replace(" ", ","),
        "c a kite\np edge 4 5\n" + "".join(f"e {edge}\n" for edge in KITE.splitlines()),
    ],
)
def test_edge_lists(problem, text):
    graph = problem(text).graph
    assert nx.utils.graphs_equal(graph, nx.parse_edgelist(KITE.splitlines(), nodetype=int))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HCP.replace("HCP", "SOP"), "only HCP is read"),
        (f"{HCP}DEPOT_SECTION\n1\n-1\n", "'DEPOT_SECTION' is not read"),
        ("p edge 4 5\ne 1 2\ne 2 3\n", "promises 5 edges and has 2"),
        ("p edge 4 1\ne 1 2\nn 1 7\n", "line 3, 'n 1 7', is no edge"),
        ("p cnf 4 1\n1 2 0\n", "a graph has `p edge`"),
        ("size(6). start(1,1).", "'start/2' is not read"),
        ("size(6). forbidden(0,1).", "counted from 1"),
        ("n = 5;\nm = 25;\n", "found no board"),
        ("H,2,3\n1,?\n?,?\n?,6", "line 1 has a row of 3.*delete a line that is no row"),
        ("  1  0  0\n  0  4  0\n  .  0  0  8", "fill each row with . for a square and # a hole"),
        ("...\n...\n\n...\n...", "two grids"),
        (".....\n.....\n..... and so on", "may be meant as one"),
    ],
)
def test_what_could_change_the_problem_is_refused(problem, text, message):
    with pytest.raises(ValueError, match=message):
        problem(text)
