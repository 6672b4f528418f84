from itertools import combinations, count

import pytest
from pysat.solvers import Cadical195

from knightstour.model.encodings.sat import exactly


@pytest.mark.parametrize("total", [0, 1, 2])
@pytest.mark.parametrize("size", [1, 2, 3, 8, 9, 13])
def test_a_sum_has_one_model_for_each_choice(size, total):
    literals = list(range(1, size + 1))
    with Cadical195() as solver:
        for clause in exactly(total, literals, count(size + 1)):
            solver.add_clause(clause)
        chosen = [tuple(n for n in model[:size] if n > 0) for model in solver.enum_models()]
    assert sorted(chosen) == list(combinations(literals, total))
