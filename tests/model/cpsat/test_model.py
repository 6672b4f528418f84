"""The circuit by itself, in a `CpModel` that is not its own."""

import pytest
from ortools.sat.python import cp_model

import knightstour as kt
from knightstour.model.cpsat.guard import Guard
from knightstour.model.cpsat.model import CircuitModel
from knightstour.model.cpsat.solver import run_solver
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.runtime.run import Run


def test_two_circuits_share_a_model():
    cp, run = cp_model.CpModel(), Run()
    cp.new_int_var(1, 1, "made before any arc")
    problems = [kt.Problem(kt.Board(3, 4), end="a1"), kt.Problem(kt.Board(3, 10), closed=True)]
    circuits = [CircuitModel(cp, build_network(problem, run), run) for problem in problems]
    values = run_solver(cp, run, {}).values
    for problem, circuit in zip(problems, circuits, strict=True):
        assert kt.verify(problem, numbered_tour(problem, circuit.path(values)))


@pytest.mark.parametrize(
    "add",
    [
        lambda cp, a, b, c: cp.add(a + 2 * b <= 1).only_enforce_if(~c),
        lambda cp, a, b, c: cp.add_bool_or([a, ~b, c]),
        lambda cp, a, b, c: cp.add_all_different([a, b + 1, c]),
        lambda cp, a, b, c: cp.add_max_equality(a, [b, c]),
        lambda cp, a, b, c: cp.add_element(a, [b, 1], c),
        lambda cp, a, b, c: cp.add_allowed_assignments([a, b, c], [(0, 1, 0)]),
        lambda cp, a, b, c: cp.add_inverse([a, b], [c, c]),
        lambda cp, a, b, c: cp.add_reservoir_constraint_with_active([a], [b], [~c], 0, 1),
        lambda cp, a, b, c: cp.new_interval_var(a, b, c, ""),
    ],
)
def test_the_guard_notes_the_variables_of_a_constraint(add):
    cp = Guard(cp_model.CpModel().proto)
    _, *named = (cp.new_bool_var(name) for name in "_abc")
    add(cp, *named)
    assert cp.ruled == {1, 2, 3}
