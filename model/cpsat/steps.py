"""Step numbers on the circuit, for clues and for the modeller's own constraints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .circuit import Circuit, watched

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar


def step_variables(circuit: Circuit) -> list[IntVar]:
    """For each node its step from 1, or 0 if a longest walk leaves it out."""
    cp, network, begins = circuit.cp, circuit.network, circuit.begins
    longest = network.problem.longest
    steps = [cp.new_int_var(0 if longest else 1, network.size, "") for _ in range(network.size)]
    for node, step in watched(enumerate(steps), circuit.run):
        cp.add(step == 1).only_enforce_if(begins[node])
        cp.add(step != 1).only_enforce_if(~begins[node])
        if longest:
            cp.add(step == 0).only_enforce_if(~circuit.visits(node))
        for head in network.moves_of(node).tolist():
            onward = circuit.arc(node, head), ~begins[head]
            cp.add(steps[head] == step + 1).only_enforce_if(onward)
    return steps
