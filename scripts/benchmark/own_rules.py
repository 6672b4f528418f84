"""Tasks that modellers bring, for `TourModel` and for the raw model that they would write instead.

Every tour is closed and starts in the top left corner. A task is a function of a model and the
side of its board, so both models get the same rules.
"""

import random
from collections.abc import Callable
from functools import cached_property, partial
from itertools import combinations, pairwise, product
from statistics import median
from time import perf_counter
from typing import Any

from measuring import Contender, Measure

import knightstour as kt

Square = tuple[int, int]
Task = Callable[[Any, int], None]

CORNER = (0, 0)
SEEDS = 5


class RawModel:
    """`add_circuit`, an integer for each square that each arc raises by one, and no parameters."""

    def __init__(self, problem: kt.Problem) -> None:
        from ortools.sat.python import cp_model  # at the top it would add to every row's memory

        self.problem, self.cp, self.solver = problem, cp_model.CpModel(), cp_model.CpSolver()
        pairs = [(a, b) for a in problem.graph for b in problem.graph[a]]
        pairs += [(a, a) for a in problem.graph if problem.optional and a != CORNER]
        self.arcs = {pair: self.cp.new_bool_var("") for pair in pairs}
        number = {square: k for k, square in enumerate(problem.graph)}
        self.cp.add_circuit([(number[a], number[b], arc) for (a, b), arc in self.arcs.items()])

    @cached_property
    def steps(self) -> dict[Square, Any]:
        steps = {a: self.cp.new_int_var(1, self.problem.size, "") for a in self.problem.graph}
        self.cp.add(steps[CORNER] == 1)
        for (a, b), arc in self.arcs.items():
            if b not in (a, CORNER):
                self.cp.add(steps[b] == steps[a] + 1).only_enforce_if(arc)
        return steps

    def step(self, square: Square) -> Any:
        return self.steps[square]

    def at(self, square: Square, step: int) -> Any:
        literal = self.cp.new_bool_var("")
        self.cp.add(self.step(square) == step).only_enforce_if(literal)
        self.cp.add(self.step(square) != step).only_enforce_if(~literal)
        return literal

    def arc(self, a: Square, b: Square) -> Any:
        return self.arcs[a, b]

    def uses(self, a: Square, b: Square) -> Any:
        return self.arcs[a, b] + self.arcs[b, a]

    def visits(self, square: Square) -> Any:
        return 1 if square == CORNER else ~self.arcs[square, square]


def scattered(side: int, number: int) -> list[Square]:
    return random.Random(side + number).sample(list(product(range(side), range(side)))[1:], number)


def in_order(number: int, model: Any, side: int) -> None:
    for earlier, later in pairwise(scattered(side, number)):
        model.cp.add(model.step(earlier) < model.step(later))


def windows(number: int, model: Any, side: int) -> None:
    """Each square within a tenth of the board's size of a given step."""
    for k, square in enumerate(scattered(side, number), 1):
        middle, slack = k * side**2 // (number + 1), side**2 // 10
        model.cp.add_linear_constraint(model.step(square), middle - slack, middle + slack)


def sum_and_difference(model: Any, side: int) -> None:
    a, b, c, d = map(model.step, [(1, 4), (side - 2, 3), (4, side - 2), (side - 3, side - 3)])
    model.cp.add(a + b == side**2)
    model.cp.add(c - d == 2 * side)


def figured(model: Any, side: int) -> None:
    """Step 1, and every eighth step after it, lie on the long diagonal."""
    for k in range(1, side):
        model.cp.add_bool_or([model.at((k, k), step) for step in range(9, side**2, 8)])


def blocks(region: Callable[[Square, int], object], crossings: int, model: Any, side: int) -> None:
    moves = model.problem.graph.edges
    between = [model.uses(a, b) for a, b in moves if region(a, side) != region(b, side)]
    model.cp.add(sum(between) == crossings)


def quadrant(square: Square, side: int) -> object:
    return 2 * square[0] // side, 2 * square[1] // side


def band(square: Square, side: int) -> object:
    return 3 * square[0] // side


def lower_half_at_once(model: Any, side: int) -> None:
    for square in product(range(side // 2, side), range(side)):
        model.cp.add_linear_constraint(model.step(square), side**2 // 4 + 1, 3 * side**2 // 4)


def without_angle(dot_product: int, model: Any, side: int) -> None:
    graph = model.problem.graph
    for at in graph:
        for a, b in combinations(graph[at], 2):
            if sum((x - z) * (y - z) for x, y, z in zip(a, b, at, strict=True)) == dot_product:
                model.cp.add(model.uses(at, a) + model.uses(at, b) <= 1)


def circular_order(model: Any, side: int) -> None:
    in_order(4, model, side)
    first, *_, last = scattered(side, 4)
    model.cp.add(model.step(last) < model.step(first))


def wrong_colour(model: Any, side: int) -> None:
    model.cp.add(model.step((2, 3)) == model.step((5, 5)) + 2 * side)


def too_far(model: Any, side: int) -> None:
    apart = model.step((0, side - 1)) - model.step((side - 1, 0))
    model.cp.add_linear_constraint(apart, -side // 2, side // 2)


def corners_apart(model: Any, side: int) -> None:
    corners = [(0, side - 1), (side - 1, side - 1), (side - 1, 0)]
    for earlier, later in pairwise([CORNER, *corners]):
        model.cp.add(model.step(later) - model.step(earlier) >= side**2 // 5)


def opposite_squares(model: Any, side: int) -> None:
    for row, col in scattered(side, 3):
        opposite = side - 1 - row, side - 1 - col
        model.cp.add(model.step(opposite) - model.step((row, col)) == side**2 // 2)


def crowded(model: Any, side: int) -> None:
    for square in product(range(3), repeat=2):
        model.cp.add(model.step(square) <= 10)


def costs(model: Any, side: int) -> None:
    rng, graph = random.Random(side), model.problem.graph
    model.cp.minimize(sum(rng.randrange(100) * model.arc(a, b) for a in graph for b in graph[a]))


def prizes(moves: int, model: Any, side: int) -> None:
    rng, visits = random.Random(side), list(map(model.visits, model.problem.graph))
    model.cp.add(sum(visits) <= moves)
    model.cp.maximize(sum(rng.randrange(100) * visit for visit in visits))


def soonest(number: int, model: Any, side: int) -> None:
    model.cp.minimize(sum(map(model.step, scattered(side, number))))


def costs_in_order(model: Any, side: int) -> None:
    costs(model, side)
    in_order(3, model, side)


def move_costs(model: Any, side: int) -> None:
    rng, moves = random.Random(side), model.problem.graph.edges
    model.cp.minimize(sum(rng.randint(1, 100) * model.uses(a, b) for a, b in moves))


def latency(model: Any, side: int) -> None:
    rng, squares = random.Random(side), model.problem.graph
    model.cp.minimize(sum(rng.randint(1, 20) * model.step(square) for square in squares))


def centre_early(model: Any, side: int) -> None:
    """As many of the central squares as can be within the first three tenths of the tour."""
    middle, early = range(side // 4, side - side // 4), []
    for square in product(middle, middle):
        early.append(model.cp.new_bool_var(""))
        model.cp.add(model.step(square) <= 3 * side**2 // 10).only_enforce_if(early[-1])
    model.cp.maximize(sum(early))


def costs_without_right_angles(model: Any, side: int) -> None:
    move_costs(model, side)
    without_angle(0, model, side)


def costs_in_windows(model: Any, side: int) -> None:
    costs(model, side)
    windows(5, model, side)


def few_crossovers(model: Any, side: int) -> None:
    moves = [(a, b) for a, b in model.problem.graph.edges if quadrant(a, side) != quadrant(b, side)]
    model.cp.minimize(sum(model.uses(a, b) for a, b in moves))


def corners_far_apart(model: Any, side: int) -> None:
    gap = model.cp.new_int_var(0, side**2, "")
    for a, b in pairwise([CORNER, (side - 1, side - 1), (0, side - 1), (side - 1, 0)]):
        model.cp.add(model.step(b) - model.step(a) >= gap)
    model.cp.maximize(gap)


def latest(model: Any, side: int) -> None:
    last = model.cp.new_int_var(1, side**2, "")
    model.cp.add_max_equality(last, list(map(model.step, scattered(side, 8))))
    model.cp.minimize(last)


TUNED: list[tuple[str, int, Task]] = [
    ("one square before another", 16, partial(in_order, 2)),
    ("one square before another", 30, partial(in_order, 2)),
    ("six squares in order", 12, partial(in_order, 6)),
    ("six squares in order", 20, partial(in_order, 6)),
    ("five time windows", 16, partial(windows, 5)),
    ("a sum and a difference of steps", 10, sum_and_difference),
    ("every eighth step on the diagonal", 8, figured),
    ("four moves between the quadrants", 12, partial(blocks, quadrant, 4)),
    ("the lower half in the middle of the tour", 10, lower_half_at_once),
    ("no right angle", 14, partial(without_angle, 0)),
    ("no tour: a circular order", 12, circular_order),
    ("no tour: a difference of the wrong parity", 10, wrong_colour),
    ("no tour: far corners at near steps", 16, too_far),
    ("a cost on each arc", 12, costs),
    ("a cost on each arc, and three squares in order", 8, costs_in_order),
    ("a cost on each arc", 20, costs),
    ("prizes within 21 moves", 8, partial(prizes, 21)),
    ("four squares as soon as can be", 8, partial(soonest, 4)),
]
# The design was not tuned on these.
UNTUNED: list[tuple[str, int, Task]] = [
    ("four squares in order", 24, partial(in_order, 4)),
    ("three time windows", 12, partial(windows, 3)),
    ("the corners a fifth of the tour apart", 14, corners_apart),
    ("three pairs of opposite squares half a tour apart", 8, opposite_squares),
    ("four moves between three bands", 18, partial(blocks, band, 4)),
    ("never straight on", 20, partial(without_angle, -5)),
    ("no tour: nine squares in the first ten steps", 10, crowded),
    ("prizes within 30 moves", 10, partial(prizes, 30)),
    ("six squares as soon as can be", 12, partial(soonest, 6)),
]


def attempt(side: int, task: Task, is_raw: bool, seed: int) -> Measure:
    """The time to build and solve. A time-out counts at its limit."""
    may_leave_out = getattr(task, "func", None) is prizes
    problem = cornered(side)
    began = perf_counter()
    model = (RawModel if is_raw else kt.TourModel)(
        problem.replace(optional=True) if may_leave_out else problem
    )
    task(model, side)
    limit = 10 if model.cp.has_objective() else 5
    left = limit - (perf_counter() - began)
    value: float | None
    is_proved: bool | None
    if isinstance(model, RawModel):
        settings = model.solver.parameters
        settings.num_workers, settings.random_seed, settings.max_time_in_seconds = 1, seed, left
        name = model.solver.status_name(model.solver.solve(model.cp))
        answer = {"INFEASIBLE": "impossible", "UNKNOWN": "unknown"}.get(name, "found")
        value, is_proved = model.solver.objective_value, name == "OPTIMAL"
    else:
        result = model.solve(seed=seed, workers=1, time_limit=left)
        answer, value, is_proved = result.status, result.objective, result.optimal
    if answer == "found" and model.cp.has_objective():
        answer = f"{value:g} proved" if is_proved else f"{value:g}"
    return min(limit, perf_counter() - began), answer


def timed(side: int, task: Task, is_raw: bool) -> Measure:
    attempt(6, partial(in_order, 2), is_raw, 0)
    times, answers = zip(*(attempt(side, task, is_raw, seed) for seed in range(SEEDS)), strict=True)
    return median(times), f"{', '.join(sorted(set(answers)))}; worst: {max(times):.3g} s"


def few_squares(side: int, seed: int) -> kt.TourModel:
    """Three to eight squares under orders, windows or linear rules, on one of four problems."""
    rng, size, board = random.Random(seed), side**2, kt.Board(side)
    model = kt.TourModel(
        kt.Problem(board, closed=seed % 2 == 0, start=CORNER if seed % 4 < 2 else None)
    )
    squares = rng.sample(list(board)[1:], rng.randint(3, 8))
    steps = a, b, c, *_ = list(map(model.step, squares))
    if seed % 3 == 0:
        for earlier, later in pairwise(steps):
            model.cp.add(earlier < later)
    elif seed % 3 == 1:
        for step in steps:
            middle = rng.randint(size // 10, size - size // 10)
            model.cp.add_linear_constraint(step, middle - size // 50, middle + size // 50)
    else:
        model.cp.add(a + b <= c)
        model.cp.add(sum(steps) >= size * len(steps) // 2)
        model.cp.add(a - b == size // 10 * 2 + sum(squares[0] + squares[1]) % 2)
    return model


def proposed(side: int, limit: float, cases: int = 20) -> Measure:
    few_squares(side, cases).solve(backend="auto", time_limit=limit)
    times, solved = [], 0
    for seed in range(cases):
        began = perf_counter()
        result = few_squares(side, seed).solve(backend="auto", seed=seed, time_limit=limit)
        times.append(perf_counter() - began)
        solved += result.tour is not None and times[-1] <= limit
    return median(times), f"{solved} of {cases} within {limit:g} s; worst: {max(times):.3g} s"


def cornered(side: int) -> kt.Problem:
    return kt.Problem(kt.Board(side), closed=True, start=CORNER)


def over_seeds(attempt: Callable[[int], bool]) -> Measure:
    """The median time of an attempt, which says whether it met its target."""
    attempt(SEEDS)  # loads the libraries and the kernels
    times, met = [], 0
    for seed in range(SEEDS):
        began = perf_counter()
        met += attempt(seed)
        times.append(perf_counter() - began)
    return median(times), f"{met} of {SEEDS}; worst: {max(times):.3g} s"


def near_the_bound(task: Task, seed: int) -> bool:
    def stop_within_two_percent(news: Any) -> None:
        if getattr(news, "bound", None) and news.value <= 1.02 * news.bound:
            raise KeyboardInterrupt

    task(model := kt.TourModel(cornered(30)), 30)
    result: Any = model.solve(seed=seed, time_limit=10, progress=stop_within_two_percent)
    return bool(result.bound and result.objective <= 1.02 * result.bound)


def regions() -> list[list[Square]]:
    """Seven of nine or ten squares each, which wind through the chessboard."""
    squares = product(range(8), range(8))
    winding = sorted(squares, key=lambda s: (s[0] // 3, s[1] * (-1) ** (s[0] // 3), s[0]))
    return [[s for at, s in enumerate(winding) if at * 7 // 64 == k] for k in range(7)]


def region_sums(backend: str, seed: int) -> bool:
    model = kt.TourModel(kt.Problem(kt.Board(8), length=28))
    for region in regions():
        model.cp.add(sum(map(model.step, region)) == 58)
    return bool(model.solve(backend=backend, seed=seed, time_limit=3).tour)


def raw_region_sums(seed: int) -> bool:
    """With a literal for each square at each step, and no circuit."""
    from ortools.sat.python import cp_model

    cp, graph, steps = cp_model.CpModel(), kt.Problem(kt.Board(8)).graph, range(1, 29)
    at = {place: cp.new_bool_var("") for place in product(graph, steps)}
    for step in steps:
        cp.add_exactly_one(at[square, step] for square in graph)
    for square in graph:
        cp.add_at_most_one(at[square, step] for step in steps)
        for step in steps[:-1]:
            cp.add_bool_or([~at[square, step], *(at[to, step + 1] for to in graph[square])])
    for region in regions():
        cp.add(sum(step * at[square, step] for square in region for step in steps) == 58)
    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers, settings.random_seed, settings.max_time_in_seconds = 1, seed, 3
    return bool(solver.solve(cp) == cp_model.OPTIMAL)


def row_sums(seed: int) -> bool:
    model = kt.TourModel(kt.Board(8))
    for row in range(8):
        model.cp.add(sum(model.step((row, col)) for col in range(8)) == 260)
    return bool(model.solve(backend="auto", seed=seed, time_limit=10).tour)


def raced(side: int, task: Task, is_raw: bool, marks: tuple[int, ...] = (2, 10, 30)) -> Measure:
    """The best value at each mark, in seconds, of one run. Building counts."""
    from ortools.sat.python import cp_model

    problem = cornered(side).replace(optional=getattr(task, "func", None) is prizes)
    began, found = perf_counter(), []
    task(model := (RawModel if is_raw else kt.TourModel)(problem), side)
    left = marks[-1] - (perf_counter() - began)

    def note(value: float | None) -> None:
        found.append((perf_counter() - began, f"{value:g}"))

    class Noting(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            note(self.objective_value)

    if isinstance(model, RawModel):
        model.solver.parameters.num_workers, model.solver.parameters.max_time_in_seconds = 1, left
        model.solver.solve(model.cp, Noting())
    else:
        model.solve(time_limit=left, on_tour=lambda result: note(result.objective))
    best = (["none", *(value for at, value in found if at <= mark)][-1] for mark in marks)
    return perf_counter() - began, ", ".join(best)


def rows(tasks: list[tuple[str, int, Task]]) -> dict[str, dict[str, Contender]]:
    return {
        f"{side}x{side}: {name}": {
            "`TourModel`": partial(timed, side, task, is_raw=False),
            "raw": partial(timed, side, task, is_raw=True),
        }
        for name, side, task in tasks
    }


GROUP: dict[str, dict[str, Contender]] = rows(TUNED) | {
    f"{side}x{side}: up to eight squares under rules": {
        '`backend="auto"`': partial(proposed, side, limit)
    }
    for side, limit in [(50, 2), (100, 10)]
}
UNTUNED_GROUP = rows(UNTUNED)

WINDOWS_GROUP: dict[str, dict[str, Contender]] = {
    "30x30 by CP-SAT alone, within 2% of the bound in 10 s": {
        "a cost on each arc": partial(over_seeds, partial(near_the_bound, costs)),
        "a cost on each move": partial(over_seeds, partial(near_the_bound, move_costs)),
    },
    "8x8: a walk of 28 squares with one sum in seven regions, in 3 s": {
        '`backend="auto"`': partial(over_seeds, partial(region_sums, "auto")),
        "`TourModel`": partial(over_seeds, partial(region_sums, "cpsat")),
        "raw": partial(over_seeds, raw_region_sums),
    },
    "8x8: one sum in every row, in 10 s": {'`backend="auto"`': partial(over_seeds, row_sums)},
}
RACES: list[tuple[str, int, Task]] = [
    ("a cost on each arc", 30, costs),
    ("a cost on each move", 30, move_costs),
    ("the least sum of weight times step", 10, latency),
    ("most of the centre early", 12, centre_early),
    ("a cost on each arc, and three squares in order", 14, costs_in_order),
    ("a cost on each move, and no right angle", 16, costs_without_right_angles),
    ("a cost on each arc, and five time windows", 12, costs_in_windows),
    ("untuned: prizes within 80 moves", 16, partial(prizes, 80)),
    ("untuned: ten squares as soon as can be", 16, partial(soonest, 10)),
    ("the fewest moves between the quadrants", 16, few_crossovers),
    ("untuned: the corners as far apart as can be", 12, corners_far_apart),
    ("untuned: the last of eight squares as soon as can be", 14, latest),
]
RACES_GROUP: dict[str, dict[str, Contender]] = {
    f"{side}x{side}, at 2, 10 and 30 s: {name}": {
        "`TourModel`": partial(raced, side, task, is_raw=False),
        "raw": partial(raced, side, task, is_raw=True),
    }
    for name, side, task in RACES
}
