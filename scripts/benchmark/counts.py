"""Classes, symmetric counts, a census, walks, and counts on disk and on a cluster."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from time import perf_counter

import peers
import psutil
from measuring import Contender, Measure, process
from walks import whirling

import knightstour as kt
from knightstour.app.executor import cores
from knightstour.model.network.arrays import build_network
from knightstour.search.sweep.burnside import terms_of
from knightstour.search.sweep.memory import Memory
from knightstour.search.sweep.order import annealed, best_order, candidates, cost
from knightstour.search.sweep.plan import Plan
from knightstour.search.sweep.tables import AnyTable, Disk, Resources, final_count


def _warm_up() -> None:
    kt.count(kt.Problem(kt.Board(6, 8), closed=True), distinct=True)


def _count(words: str) -> Contender:
    return partial(process, f"knightstour count {words}", 1, "knightstour count 6x8 --closed")


def census() -> Measure:
    for batch in kt.tour_batches(kt.Problem(kt.Board(6, 6), closed=True)):  # loads the kernels
        kt.measure(batch)
    began, tally = perf_counter(), Counter[tuple[int, int]]()
    for batch in kt.tour_batches(kt.Problem(kt.Board(6, 7), closed=True)):
        measures = kt.measure(batch)
        assert measures.turns is not None  # the board is flat
        assert measures.crossings is not None
        tally.update(zip(measures.turns.tolist(), measures.crossings.tolist(), strict=True))
    return perf_counter() - began, f"{tally.total():,} tours"


def swept(problem: kt.Problem, other_order: bool = False) -> Measure:
    """A count with its states. The other order is annealed from another seed."""
    _warm_up()
    began, run, total, plans = perf_counter(), kt.Run(), 0, []
    for weight, quotient in terms_of(build_network(problem, run), False, run):
        order = usual = best_order(quotient, run)
        if other_order:
            first = min(candidates(quotient, run), key=partial(cost, quotient))
            order = annealed(quotient, first, run, seed=1)
            if (order.nodes == usual.nodes).all():
                raise RuntimeError("the two orders are the same")
        plan = Plan(quotient, Resources(run, Memory(), cores(None), Disk()), order)
        table: AnyTable = plan.first_table()
        for turn in range(len(plan.steps)):
            table = plan.advance(turn, table)
        total += weight * final_count(table)
        plans.append((plan.states, plan.most_states))
    states, most = sum(states for states, _ in plans), max(most for _, most in plans)
    return perf_counter() - began, f"{total:,}; {states:,} states, {most:,} in the widest step"


def timed(counter: Callable[[kt.Problem], int], problem: kt.Problem) -> Measure:
    """After a small count has loaded whatever the counter needs."""
    counter(kt.Problem(kt.Board(5, 10), closed=True))
    began = perf_counter()
    total = counter(problem)
    return perf_counter() - began, f"{total:,}"


def _ours(problem: kt.Problem) -> dict[str, Contender]:
    return {"knightstour": partial(timed, partial(kt.count, workers=1), problem)}


def _against_graphillion(problem: kt.Problem) -> dict[str, Contender]:
    return _ours(problem) | {"Graphillion": partial(timed, peers.graphillion, problem)}


def _cycles(rows: int, cols: int) -> kt.Problem:
    return kt.Problem(kt.Board(rows, cols), closed=True, optional=True)


def _corner_paths(side: int, piece: str) -> kt.Problem:
    board = kt.Board(side, leaper=piece)
    return kt.Problem(board, start=(0, 0), end=(side - 1, side - 1), optional=True)


def counted_whirling(side: int) -> Measure:
    return timed(partial(kt.count, workers=1), whirling(side))


def _processor_seconds() -> float:
    own = psutil.Process()
    return float(sum(sum(each.cpu_times()[:2]) for each in (own, *own.children(recursive=True))))


def on_cluster(problem: kt.Problem, workers: int = 2) -> Measure:
    """The work is the processor time of all processes, against that of one thread by itself."""
    from distributed import Client, LocalCluster

    _warm_up()
    before = _processor_seconds()
    total = kt.count(problem, workers=1)
    alone = _processor_seconds() - before
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=workers,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(_warm_up)
        began, before = perf_counter(), _processor_seconds()
        if kt.count(problem, executor=client.get_executor()) != total:
            raise RuntimeError("the cluster's count differs")
        work = (_processor_seconds() - before) / alone
        return perf_counter() - began, f"{total:,}; {work:.2f} times the processor time"


GROUP: dict[str, dict[str, Contender]] = {
    "Symmetric closed tours": {
        f"{size}, {symmetry}": _count(f"{size} --closed --symmetry {symmetry}")
        for size, symmetry in [
            *((size, name) for size in ("6x15", "14x7", "10x9") for name in ("half", "mirror")),
            ("10x10", "quarter"),
        ]
    },
    "Turns and crossings of all closed 6x7 tours": {"knightstour": census},
    "Open 7x8": {
        "in memory": _count("7x8"),
        "`--memory-limit 500MB`": _count("7x8 --memory-limit 500MB"),
    },
}
WALKS_GROUP: dict[str, dict[str, Contender]] = {
    "Knight's cycles of 5x10": _against_graphillion(_cycles(5, 10)),
    "Those of 20 squares": _ours(_cycles(5, 10).replace(length=20)),
    "Knight's cycles of 6x6": _ours(_cycles(6, 6)),
    "King's paths between opposite corners of 8x8": _against_graphillion(_corner_paths(8, "king")),
    "The same, 9x9": _ours(_corner_paths(9, "king")),
    "The same, a wazir on 12x12": _against_graphillion(_corner_paths(12, "wazir")),
    "Whirling tours of 8x8": {"knightstour": partial(counted_whirling, 8)},
    "Whirling tours of 10x10": {"knightstour": partial(counted_whirling, 10)},
}
LONG_GROUP: dict[str, dict[str, Contender]] = {
    "Closed 8x8": {
        "knightstour": _count("8x8 --closed"),
        "`--distinct`": _count("8x8 --closed --distinct"),
    },
    "Open 7x8 on two Dask workers": {
        "knightstour": partial(on_cluster, kt.Problem(kt.Board(7, 8)))
    },
    "Closed 8x10": {"knightstour": _count("8x10 --closed")},
}
_HALF_TURN = kt.Problem(kt.Board(10), closed=True, symmetry="half")
HALF_TURN_GROUP: dict[str, dict[str, Contender]] = {
    "Closed 10x10, half turn": {
        "the usual order": partial(swept, _HALF_TURN),
        "another order": partial(swept, _HALF_TURN, other_order=True),
    }
}
