"""`sample`: tours drawn exactly uniformly, each independently of the others."""

import random
from contextlib import suppress
from functools import partial
from itertools import pairwise

import numpy as np

from ...model.checker.batch import BatchChecker
from ...model.network import NONE, Ints
from ...model.network.arrays import Network, build_network
from ...model.problem import Problem, ProblemLike, as_problem
from ...model.proofs.ladder import Ladder, Rung
from ...model.quotient import NoQuotient
from ...model.runtime.run import Progress, Run, watched
from ...model.tour import Tour
from ...model.values import whole_number
from ...search.listing import walks
from ...search.sweep.burnside import can_sweep
from ...search.sweep.disk import Disk
from ...search.sweep.memory import Memory
from ...search.sweep.tables import Resources
from ...search.sweep.unranking import Draw, Sampler
from ..executor import cores
from .checkpoints import Checkpoint
from .count import LARGEST, Job, memory_bytes
from .listing import Listing, admit_every_tour, is_tour_model

MOST_STEPS = 50_000_000  # of all the tours of one sample
_SPARE_DRAWS = 50


def sample(
    problem: ProblemLike,
    number: int = 1,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    workers: int | None = None,
    memory_limit: int | str | None = None,
    progress: Progress | None = None,
) -> list[Tour]:
    """Draw `number` tours, with replacement: each tour that `tours` yields is equally likely.

    It costs about as much as `count`, so ask for all the tours in one call.

    Args:
        problem: A `Problem`, a board or a networkx graph, with no objective.
        number: How many tours to draw, up to 50 million steps in all.
        seed: It alone fixes the result.
        time_limit: Seconds.
        workers: Threads; by default one a core.
        memory_limit: Bytes, or text such as `"4GB"`; by default most of what is free. Larger
            tables go to the temporary folder.
        progress: Called now and then with a line of text.

    Returns:
        The tours, each one checked; none if the problem has no tour.

    Raises:
        ValueError: If the problem or an option cannot be honoured.
        LimitReached: If time, memory or disk runs out.

    Examples:
        >>> [tour.closed for tour in sample(Problem(Board(6, 6), closed=True), 3)]
        [True, True, True]
    """
    if is_tour_model(problem):
        raise ValueError("sample cannot honour a TourModel: draw from the list of its tours")
    run = Run(seed=seed, workers=workers, time_limit=time_limit, progress=progress)
    checker, batches = sampled_paths(as_problem(problem), number, memory_limit, run)
    return [checker.tour(path) for paths in batches for path in paths]


def sampled_paths(
    problem: Problem, number: int, memory_limit: int | str | None, run: Run
) -> tuple[BatchChecker, list[Ints]]:
    """The sample as checked rows of node numbers, in order. A batch's rows have one length."""
    admit_every_tour(problem, LARGEST)
    number = whole_number(number, "the number of tours", 0, MOST_STEPS // problem.size)
    limit, chance = memory_bytes(memory_limit), random.Random(run.seed)
    network, paths = build_network(problem, run), None
    if not number or Ladder(problem, run, network).climb(Rung.SURVEY):
        paths = np.empty((0, problem.size), np.int32)
    elif can_sweep(network) and not walks.are_short(network):
        with suppress(NoQuotient):
            resources = Resources(run, Memory(limit), cores(run.workers), Disk())
            paths = _from_sweep(network, number, chance, resources)
    if paths is None:
        paths = _from_listing(problem, partial(_ranks, chance, number), run)
    checker, lengths = BatchChecker(problem, run), (paths != NONE).sum(axis=1)
    firsts = np.flatnonzero(np.diff(lengths, prepend=0)).tolist()
    batches = (paths[low:high, : lengths[low]] for low, high in pairwise([*firsts, len(paths)]))
    return checker, [checker.check(batch, "sample") for batch in watched(batches, run)]


def _ranks(chance: random.Random, number: int, total: int) -> list[int]:
    return [chance.randrange(total) for _ in range(number)]


def _from_sweep(network: Network, number: int, chance: random.Random, resources: Resources) -> Ints:
    """Where draws can be rejected, more are made than are needed: each round sweeps anew."""
    sampler, most = Sampler(network, resources), MOST_STEPS // network.size
    draws = 2 * number + _SPARE_DRAWS if sampler.rejects else number
    paths = sampler.draw(partial(_ranks, chance, min(draws, most)))
    if not len(paths):
        run, job = resources.run, Job(network.problem)
        if not (sampler.rejects and job.sum(run, resources.memory, Checkpoint(run.report))):
            return paths
    while len(paths) < number:
        draws *= 4
        paths = np.concatenate([paths, sampler.draw(partial(_ranks, chance, min(draws, most)))])
    return paths[:number]


def _from_listing(problem: Problem, draw: Draw, run: Run) -> Ints:
    """List the tours once to count them, and again to pick those that were drawn."""
    listing = Listing(problem, "auto", run)
    total = sum(map(len, listing))
    if not total:
        return np.empty((0, problem.size), np.int32)
    ranks = np.array(draw(total))
    by_rank = np.argsort(ranks)
    ranks, drawn, passed = ranks[by_rank], np.full((len(ranks), problem.size), NONE, np.int32), 0
    for paths in listing:
        low, high = np.searchsorted(ranks, [passed, passed + len(paths)])
        drawn[by_rank[low:high], : paths.shape[1]] = paths[ranks[low:high] - passed]
        passed += len(paths)
    return drawn
