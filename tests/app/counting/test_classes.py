"""Symmetric, strictly open and magic tours, and their classes, in all three verbs."""

import random
from collections import Counter
from itertools import permutations, product

import pytest

import knightstour as kt
from brute_force import moves_of
from contract import COMBINATIONS, drawn, identities, solutions
from knightstour.model.network.arrays import build_network
from knightstour.search.sweep import order, patterns
from knightstour.search.sweep.burnside import terms_of

AIMS = ("minimize", "longest", "uncrossed")
COUNTABLE = [terms for terms in COMBINATIONS if not any(t.startswith(AIMS) for t in terms)]


def images_of_squares(problem):
    """By definition: the turns and mirrors that keep the squares and every demand."""
    board = problem.board
    if board is None:
        yield {node: node for node in problem.graph}
        return
    axes = range(len(board.sides))
    pinned = {problem.start, problem.end, *problem.clues.values(), *problem.via} - {None}
    optional = set(board if problem.optional is True else problem.optional)
    for moved, flips in product(permutations(axes), product((False, True), repeat=len(axes))):
        if tuple(board.sides[axis] for axis in moved) != board.sides:
            continue
        if moved != tuple(axes) and board.wrap not in (None, "torus"):
            continue
        if problem.symmetry in ("half", "quarter") and set(moved[-2:]) != set(axes[-2:]):
            continue
        image = {
            square: tuple(board.sides[a] - 1 - square[a] if flips[a] else square[a] for a in moved)
            for square in board
        }
        keeps_moves = all(
            set(map(frozenset, moves)) == {frozenset(map(image.get, move)) for move in moves}
            for moves in (problem.required, problem.forbidden)
        )
        keeps_moves &= set(problem.one_way) == {(image[a], image[b]) for a, b in problem.one_way}
        keeps_squares = set(image.values()) == set(board) and optional == set(
            map(image.get, optional)
        )
        if keeps_squares and keeps_moves and all(image[s] == s for s in pinned):
            yield image


def classes(problem, walks):
    def shape(walk):
        return frozenset(moves_of(walk, problem.closed) or walk)  # a lone square has no moves

    images = list(images_of_squares(problem))
    return [frozenset(shape([image[s] for s in walk]) for image in images) for walk in walks]


def check_classes(problem, truth):
    expected = set(classes(problem, truth))
    listed = classes(problem, kt.tours(problem, distinct=True))
    assert (len(listed), set(listed)) == (len(expected), expected)
    assert kt.count(problem, distinct=True) == len(expected)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in (1, 2, 3))])
def test_classes_agree_with_brute_force_for_pairs_of_demands(seed):
    for problem in (
        each for terms in COUNTABLE[:: 1 if seed else 3] for each in drawn(terms, seed)
    ):
        print(problem)
        check_classes(problem, solutions(problem))


SMALL_BOARDS = [
    kt.Board(1, 1),
    kt.Board(1, 2, leaper="wazir"),
    kt.Board(2, 2, leaper="king"),
    kt.Board(1, 5, leaper="wazir", wrap="cylinder"),
    kt.Board(2, 3, leaper="king"),
    kt.Board(3, 3, leaper="king", holes=[(1, 1)]),
    kt.Board(3, 3, leaper="wazir"),
    kt.Board(3, 3, leaper="wazir", wrap="torus"),
    kt.Board(3, 3, leaper="king", holes=[(0, 0), (2, 2)]),
    kt.Board(4, 4, leaper="wazir"),
    kt.Board(2, 4, wrap="klein", leaper="wazir"),
    kt.Board(3, 4),
    kt.Box(2, 2, 2, leaper="wazir"),
    kt.Box(2, 2, 2, leaper=[(0, 1), (1, 1)], holes=[(0, 0, 0), (1, 1, 1)]),
]


def random_problem(rng):
    board = rng.choice(SMALL_BOARDS)
    squares, moves = list(board), list(kt.Problem(board).graph.edges)
    demands = {
        **rng.choice([{}, {"closed": True}, {"strictly_open": True}]),
        "symmetry": rng.choice([None, "half", "quarter", "mirror", "mirror"]),
        "start": rng.choice(squares) if rng.random() < 0.2 else None,
        "end": rng.choice(squares) if rng.random() < 0.2 else None,
        "required": rng.sample(moves, 1) if moves and rng.random() < 0.2 else (),
        "forbidden": rng.sample(moves, 1) if moves and rng.random() < 0.2 else (),
    }
    try:
        return kt.Problem(board, **demands)
    except ValueError:  # the demands have no meaning together
        return random_problem(rng)


@pytest.mark.parametrize(
    ("seed", "problems"), [(0, 15), pytest.param(1, 300, marks=pytest.mark.slow)]
)
def test_every_verb_agrees_with_brute_force_on_boards_with_many_symmetries(seed, problems):
    rng = random.Random(seed)
    for problem in (random_problem(rng) for _ in range(problems)):
        print(problem)
        truth = solutions(problem)
        expected, listed = set(identities(problem, truth)), identities(problem, kt.tours(problem))
        assert (len(listed), set(listed)) == (len(expected), expected)
        assert kt.count(problem) == kt.count(problem, parts=2) == len(expected)
        sample = identities(problem, kt.sample(problem, 10))
        assert len(sample) == 10 * bool(truth)
        assert set(sample) <= expected
        check_classes(problem, truth)


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(4, leaper="king"), closed=True, symmetry="mirror"),
        kt.Problem(kt.Board(6, 7), closed=True, symmetry="half"),
        kt.Problem(kt.Board(3, 3, leaper="king"), strictly_open=True),
    ],
    ids=repr,
)
def test_samples_are_uniform_across_quotients_and_rejections(problem):
    every = list(kt.tours(problem))
    tally, freedom = Counter(kt.sample(problem, 10 * len(every), seed=1)), len(every) - 1
    assert tally.keys() <= set(every)
    chi_squared = sum((tally[tour] - 10) ** 2 / 10 for tour in every)
    assert abs(chi_squared - freedom) < 3.5 * (2 * freedom) ** 0.5


def test_the_list_has_one_tour_for_each_canonical_form():
    problem = kt.Problem(kt.Board(6), closed=True)
    forms = [tour.canonical() for tour in kt.tours(problem, distinct=True)]
    assert len(forms) == len(set(forms)) == 1245  # mayhematics.com/t/6a.htm
    assert {tour.canonical() for tour in kt.sample(problem, 100)} <= set(forms)


def test_a_search_in_order_lists_classes_too():
    assert len(list(kt.tours(kt.Board(3, 7), distinct=True, backend="dfs"))) == 14  # OEIS A169777


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "board",
    [
        kt.Board(2, 4, leaper="king", wrap="cylinder"),
        kt.Board(3, 3, wrap="klein", holes=[(1, 1)]),  # no reverse of a magic tour is magic
    ],
    ids=repr,
)
def test_magic_tours_are_all_the_numberings_that_are_magic(board, closed):
    problem = kt.Problem(board, closed=closed, magic=True)
    truth = solutions(problem)
    assert truth or closed
    assert sorted(map(tuple, kt.tours(problem))) == sorted(truth)
    check_classes(problem, truth)


def test_a_tour_model_is_counted_and_listed():
    model = kt.TourModel(kt.Board(3, 4))
    model.cp.add(model.step((0, 0)) == 1)
    expected = set(kt.tours(kt.Problem(kt.Board(3, 4), start=(0, 0))))
    assert kt.count(model) == len(expected) == sum(map(len, kt.tour_batches(model)))
    assert set(kt.tours(model)) == expected
    for verb, options in [
        (kt.count, {"parts": 2}),
        (kt.tours, {"distinct": True}),
        (kt.sample, {}),
    ]:
        with pytest.raises(ValueError, match="cannot honour"):
            verb(model, **options)


def test_an_order_whose_frontier_is_too_wide_is_passed_over(monkeypatch):
    """On three rows, the order with the fewest states leaves half a row on the frontier."""
    problem = kt.Problem(kt.Board(3, 30), closed=True, symmetry="half")
    expected = kt.count(problem)
    for module in (order, patterns):
        monkeypatch.setattr(module, "WIDEST", 12)
    assert kt.count(problem) == expected > 0


@pytest.mark.slow
def test_long_boards_of_three_rows_have_classes():
    problem = kt.Problem(kt.Board(3, 300), closed=True)
    half, mirror = (kt.count(problem.replace(symmetry=name)) for name in ("half", "mirror"))
    assert half > 0
    assert 4 * kt.count(problem, distinct=True) == kt.count(problem) + half + mirror


@pytest.mark.parametrize(("looks", "place"), [(20, "symmetries_of"), (400, "generated")])
def test_the_clock_is_read_while_a_large_group_is_worked_out(looks, place, monkeypatch):
    box, looks = kt.Box(2, 2, 2, 2, leaper="wazir"), iter(range(looks))  # with 384 symmetries

    def check(_):
        if next(looks, None) is None:
            raise kt.LimitReached("the time is up")

    network = build_network(kt.Problem(box), kt.Run(), from_geometry=True)
    monkeypatch.setattr(kt.Run, "check", check)
    with pytest.raises(kt.LimitReached) as stop:
        terms_of(network, True, kt.Run())
    assert stop.traceback[-2].name == place


@pytest.mark.parametrize(
    "demands",
    [
        {"required": [((0, 0), (1, 2)), ((9, 9), (10, 11))], "forbidden": [((0, 2), (1, 4))]},
        {"start": (5, 5), "end": (6, 7)},
    ],
)
def test_given_moves_leave_a_symmetric_tour_to_its_quotient(demands, monkeypatch):
    monkeypatch.setattr("knightstour.model.cpsat.backends.Formulation", None)  # the whole board's
    problem = kt.Problem(kt.Board(22), closed=True, symmetry="half", **demands)
    assert kt.solve(problem, backend="cpsat").status == "found"
