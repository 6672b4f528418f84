"""Seeded models with every kind of CP-SAT's constraints: we must answer as plain CP-SAT does."""

import random

import pytest
from ortools.sat.python import cp_model

import knightstour as kt


class Draw:
    """Random operands over a model's tour."""

    def __init__(self, model, seed):
        self.model, self.cp, self.rng = model, model.cp, random.Random(seed)
        self.size, self.squares = model.problem.size, list(model.problem.board)

    def number(self):
        return self.rng.randint(1, self.size)

    def steps(self, count=4):
        return list(map(self.model.step, self.rng.sample(self.squares, count)))

    def step(self):
        return self.steps(1)[0]

    def helper(self, most=None):
        return self.cp.new_int_var(0, most or self.size, "")

    def literal(self):
        move = self.rng.choice(list(self.model.problem.graph.edges))
        made = self.rng.choice(
            [
                lambda: self.model.at(move[0], self.number()),
                lambda: self.model.arc(*move),
                lambda: self.model.uses(*move),
                lambda: self.cp.new_bool_var(""),
            ]
        )()
        return self.rng.choice([made, ~made])

    def literals(self, count=4):
        return [self.literal() for _ in range(count)]

    def intervals(self):
        new = self.cp.new_optional_fixed_size_interval_var
        return [new(step, self.rng.randint(1, 7), self.literal(), "") for step in self.steps()]

    def arcs(self):
        return [(a, b, self.literal()) for a in range(3) for b in range(3) if a != b]

    def tuples(self):
        return [(self.number(), self.number()) for _ in range(60)]

    def changes(self):
        return self.rng.choices([-2, 1, 2], k=4)


KINDS = {
    "linear": lambda d: d.cp.add(d.step() - 2 * d.step() >= d.number() - d.size),
    "domain": lambda d: d.cp.add_linear_expression_in_domain(
        d.step(), cp_model.Domain.from_values([d.number() for _ in range(4)])
    ),
    "enforced": lambda d: d.cp.add(d.step() != d.helper(3)).only_enforce_if(d.literals(2)),
    "bool_or": lambda d: d.cp.add_bool_or(d.literals(2)),
    "bool_and": lambda d: d.cp.add_bool_and(d.literals(2)).only_enforce_if(d.literal()),
    "bool_xor": lambda d: d.cp.add_bool_xor(d.literals()),
    "at_most_one": lambda d: d.cp.add_at_most_one(d.literals()),
    "exactly_one": lambda d: d.cp.add_exactly_one(d.literals()),
    "int_div": lambda d: d.cp.add_division_equality(d.helper(2), d.step(), d.step() + 1),
    "int_mod": lambda d: d.cp.add_modulo_equality(d.helper(1), d.step(), 5),
    "int_prod": lambda d: d.cp.add_multiplication_equality(d.helper(60), d.steps(2)),
    "max": lambda d: d.cp.add_max_equality(d.helper(d.number()), d.steps(3)),
    "min": lambda d: d.cp.add_min_equality(d.step(), d.steps(3)),
    "abs": lambda d: d.cp.add_abs_equality(d.number(), d.step() - d.step()),
    "all_diff": lambda d: d.cp.add_all_different(s + k for k, s in enumerate(d.steps())),
    "element": lambda d: d.cp.add_element(
        d.step(), [d.step() for _ in range(d.size + 1)], d.helper()
    ),
    "circuit": lambda d: d.cp.add_circuit(d.arcs()),
    "routes": lambda d: d.cp.add_multiple_circuit(d.arcs()),
    "table": lambda d: d.cp.add_allowed_assignments(d.steps(2), d.tuples()),
    "forbidden": lambda d: d.cp.add_forbidden_assignments(d.steps(2), d.tuples()),
    "automaton": lambda d: d.cp.add_automaton(
        d.steps(), 0, [0], [(q, s, (q + s) % 3) for q in range(3) for s in range(d.size + 1)]
    ),
    "inverse": lambda d: d.cp.add_inverse(
        [d.step(), *(d.helper() for _ in range(3))], [d.helper() for _ in range(4)]
    ),
    "reservoir": lambda d: d.cp.add_reservoir_constraint(d.steps(), d.changes(), 0, 4),
    "active": lambda d: d.cp.add_reservoir_constraint_with_active(
        d.steps(), d.changes(), d.literals(), 0, 2
    ),
    "no_overlap": lambda d: d.cp.add_no_overlap(d.intervals()),
    "no_overlap_2d": lambda d: d.cp.add_no_overlap_2d(d.intervals(), d.intervals()),
    "cumulative": lambda d: d.cp.add_cumulative(d.intervals(), [1, 2, 1, 2], 2),
}
PROBLEMS = [
    kt.Problem(kt.Board(4, 5)),
    kt.Problem(kt.Board(5), start="a1"),
    kt.Problem(kt.Board(3, 10), closed=True),
    kt.Problem(kt.Board(4), length=9),
]


def with_plain_actives(cp):
    """Plain CP-SAT too may abort on a reservoir's negated literal, so it gets an equal variable."""
    twin = cp_model.CpModel()
    twin.proto.copy_from(cp.proto)
    for constraint in list(twin.proto.constraints):
        actives = constraint.reservoir.active_literals if constraint.has_reservoir() else []
        for k, index in enumerate(list(actives)):
            equal, given = twin.new_bool_var(""), max(index, ~index)
            twin.add(twin.get_bool_var_from_proto_index(given) == (equal if index >= 0 else ~equal))
            actives[k] = equal.index
    return twin


def agree(model, seed):
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    is_possible = solver.solve(with_plain_actives(model.cp)) == cp_model.OPTIMAL
    for backend in "cpsat", "auto":
        result = model.solve(backend=backend, seed=seed)
        assert result.status == ("found" if is_possible else "impossible")
        if is_possible and model.cp.has_objective():
            assert (result.objective, result.optimal) == (round(solver.objective_value), True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "seed",
    [
        0,
        *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 3)),
        *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 20)),
    ],
)
def test_every_kind_agrees_with_plain_cpsat(kind, seed):
    draw = Draw(model := kt.TourModel(PROBLEMS[seed % len(PROBLEMS)]), f"{kind} {seed}")
    for each in kind, *draw.rng.sample(list(KINDS), seed % 3):
        KINDS[each](draw)
    if seed % 2:
        model.cp.minimize(draw.step() - draw.step())
    agree(model, seed)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(k, marks=pytest.mark.slow) for k in range(1, 25))]
)
def test_an_element_of_steps_chosen_by_a_step(seed):
    KINDS["element"](Draw(model := kt.TourModel(kt.Board(5)), seed))
    agree(model, seed)


def test_a_reservoir_that_cannot_hold():
    model = kt.TourModel(kt.Board(4, 5))
    active = [model.at("e2", 19), ~model.at("a1", 17), ~model.at("c3", 18), model.at("b4", 8)]
    steps = list(map(model.step, ["b3", "e4", "c4", "d4"]))
    model.cp.add_reservoir_constraint_with_active(steps, [2, 2, 1, -2], active, 0, 2)
    assert [model.solve(backend=each).status for each in ("cpsat", "auto")] == ["impossible"] * 2
