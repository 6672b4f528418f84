import pytest
from hypothesis import given

import knightstour as kt
from brute_force import has_tour
from strategies import problems

BOTH = pytest.mark.parametrize("backend", ["cpsat", "cpsat-textbook"])


@BOTH
@given(problem=problems())
def test_agrees_with_brute_force(backend, problem):
    result = kt.solve(problem, backend=backend)
    assert result.status == ("found" if has_tour(problem) else "impossible")
