"""TSPLIB's `.tsp` and `.atsp`, against distances worked out by hand and a published optimum."""

import pytest

import knightstour as kt


def read(tmp_path, text, name="a.tsp"):
    (tmp_path / name).write_text(text)
    return kt.read_problem(tmp_path / name)


def placed(kind, *points):
    rows = "".join(f"{node} {point}\n" for node, point in enumerate(points, 1))
    head = f"NAME : a\nTYPE : TSP\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE : {kind}\n"
    return f"{head}NODE_COORD_SECTION\n{rows}EOF\n"


def listed(layout, numbers, size=4, kind="TSP"):
    head = f"TYPE: {kind}\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
    return f"{head}EDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{numbers}\n"


@pytest.mark.parametrize(
    ("kind", "point", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),  # a half is rounded up
        ("EUC_2D", "1.0e+00 -2", 2),
        ("CEIL_2D", "1 2", 3),
        ("MAN_2D", "3 -4.4", 7),
        ("MAX_2D", "3 -4.6", 5),
        ("EUC_3D", "2 3 6", 7),
        ("MAN_3D", "2 3 6", 11),
        ("MAX_3D", "2 3 6", 6),
        ("ATT", "10 30", 10),
        ("ATT", "10 31", 11),
        ("GEO", "-1.30 0", 167),  # a degree and a half
    ],
)
def test_distances(tmp_path, kind, point, distance):
    origin = " ".join("0" for _ in point.split())
    assert read(tmp_path, placed(kind, origin, point)).graph.edges[1, 2]["weight"] == distance


@pytest.mark.parametrize(
    ("layouts", "numbers"),
    [
        ("FULL_MATRIX", "0 12 13 14\n12 0 23 24\n13 23 0 34\n14 24 34 0"),
        ("UPPER_ROW LOWER_COL", "12 13 14 23 24 34"),
        ("LOWER_ROW UPPER_COL", "12 13 23 14 24 34"),
        ("UPPER_DIAG_ROW LOWER_DIAG_COL", "0 12 13 14 0 23 24 0 34 0"),
        ("LOWER_DIAG_ROW UPPER_DIAG_COL", "0 12 0 13 23 0 14 24 34 0"),
    ],
)
def test_matrices(tmp_path, layouts, numbers):
    for layout in layouts.split():
        edges = read(tmp_path, listed(layout, numbers), "unnamed.txt").graph.edges(data="weight")
        assert [weight - 10 * a - b for a, b, weight in edges] == [0] * 6


def test_directions_and_fixed_edges(tmp_path):
    text = listed("FULL_MATRIX", "9999 5 0 5\n1 9999 5 5\n5 5 9999 1\n5 1 5 9999", kind="ATSP")
    result = kt.solve(read(tmp_path, text, "a.atsp"))
    assert (list(result.tour), result.objective) == ([1, 3, 4, 2], 3)
    assert kt.solve(read(tmp_path, text + "FIXED_EDGES_SECTION\n1 4\n-1\n")).objective == 16


def test_burma14_has_its_published_optimum(tmp_path):
    """3323, in Reinelt's TSPLIB."""
    north = "16.47 16.47 20.09 22.39 25.23 22.00 20.47 17.20 16.30 14.05 16.53 21.52 19.41 20.09"
    east = "96.10 94.44 92.54 93.37 97.24 96.05 97.02 96.29 97.38 98.12 97.38 95.59 97.13 94.55"
    points = map(" ".join, zip(north.split(), east.split(), strict=True))
    result = kt.solve(read(tmp_path, placed("GEO", *points)))
    assert (result.objective, result.optimal) == (3323, True)


THREE = placed("EUC_2D", "0 0", "1 1", "2 0")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (THREE.replace("EUC_2D", "XRAY1"), "XRAY1"),
        (THREE.replace(": TSP", ": CVRP"), "CVRP"),
        (THREE.replace("DIMENSION : 3\n", ""), "needs a DIMENSION"),
        (THREE.replace(": 3", ": 4"), "just 12 numbers"),
        (THREE.replace(": 3", ": 30000"), "up to 4,200,000 edges"),
        (THREE.replace("2 1 1", "2 1 x"), "just 9 numbers"),
        (THREE.replace("2 1 1", "2 1 nan"), "just 9 numbers"),
        (THREE.replace("2 1 1", "3 1 1"), "each node from 1 to 3"),
        (THREE.replace("EOF", "EDGE_DATA_SECTION\n1 2\n-1"), "is not read"),
        (THREE.replace("EOF", "EDGE_WEIGHT_SECTION\n1 2 3"), "must be EXPLICIT"),
        (listed("FULL_MATRIX", "0 1 2 0", size=2), "must be ATSP"),
        (listed("UPPER_ROW", "1 2 3 4 5"), "just 6 numbers"),
    ],
)
def test_refusals(tmp_path, text, complaint):
    with pytest.raises(ValueError, match=complaint):
        read(tmp_path, text)
