"""CP-SAT's parameters, by the question. docs/methods.md gives the reasons."""

import random
from collections.abc import Iterator
from itertools import count

from ...circuit import needs_steps
from ...network.arrays import Network
from ...problem import aim
from ...runtime import Run
from ...runtime.run import LARGEST_SEED
from ..solver import FIX_TO_HINT, Parameters

# Clause learning and nothing else: on a circuit, the rest costs more than it finds.
BARE: Parameters = {
    "linearization_level": 0,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "use_sat_inprocessing": False,
    "max_alldiff_domain_size": 1,  # keep all-different whole, so that it reasons on bounds
}
# The linear relaxation with all its cuts: for bounds, and for arguments that count.
LINEAR: Parameters = {"linearization_level": 2, "cp_model_probing_level": 0, "symmetry_level": 0}
# Cuts only slow the LP down where it is nearly tight, as for turns, or has steps in it.
UNCUT: Parameters = {**LINEAR, "cut_level": 0}
# Presolve makes one variable of those that a symmetry ties.
MERGED: Parameters = {**BARE, "cp_model_presolve": True}
# A hint is a solution to beat. To search near it first takes longer than all the rest.
_UNLED: Parameters = {"hint_conflict_limit": 0}
# Every row of the LP at once, and no pause before its optimum: that is mostly close to a tour.
WHOLE_LP: Parameters = {
    **_UNLED,
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
    "root_lp_iterations": 100_000,
}
# Where the LP is nearly tight, its fractions are the best guide to what to branch on.
LP_LED: Parameters = {**LINEAR, "search_branching": "LP_SEARCH"}
# One round of presolve removes what lies outside a window.
WINDOW: Parameters = {**MERGED, **_UNLED, "max_presolve_iterations": 1, "num_workers": 1}
# Without this the seed has next to no effect.
SHUFFLED: Parameters = {"preferred_variable_order": "IN_RANDOM_ORDER"}

# These say when a search is over. To search again after one of them would defeat it.
_ENDINGS = frozenset(
    {
        FIX_TO_HINT,
        "enumerate_all_solutions",
        "max_deterministic_time",
        "max_memory_in_mb",
        "max_num_deterministic_batches",
        "max_number_of_conflicts",
        "max_time_in_seconds",
        "stop_after_presolve",
        "stop_after_root_propagation",
    }
)


def parameters_for(network: Network) -> Parameters:
    """The best single choice."""
    problem = network.problem
    if problem.uncrossed:
        return BARE
    if problem.minimize == "turns":
        return UNCUT
    if aim(problem):
        return LINEAR
    return MERGED if problem.symmetry else BARE


def wants_one_search(run: Run) -> bool:
    """Whether the user's parameters rule out short searches in turn."""
    return any(run.parameters[name] is not False for name in _ENDINGS.intersection(run.parameters))


def attempts(network: Network, run: Run) -> Iterator[Parameters]:
    """Parameters to try in turn, until one says whether there is a tour.

    A run of clause learning is mostly very short and now and then endless, so short runs in fresh
    orders beat a long one. Between them the LP looks for a counting argument.
    """
    chosen = parameters_for(network)
    if needs_steps(network) or wants_one_search(run):
        yield {**chosen, **SHUFFLED}
        return
    seeds = random.Random(run.seed)
    for doubled in count():
        effort = (0.1 + network.size / 2000) * 2**doubled
        yield {
            **chosen,
            **SHUFFLED,
            "random_seed": seeds.randrange(LARGEST_SEED),
            "max_deterministic_time": effort,
        }
        yield {**LINEAR, "max_deterministic_time": effort / 2}
