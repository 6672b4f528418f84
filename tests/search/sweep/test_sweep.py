import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

import brute_force
import knightstour as kt
from knightstour.app.counting.listing import tour_batches
from knightstour.model.circuit import circuit_of
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import NONE, build_network, numbered_tour
from knightstour.model.quotient import trivial_quotient
from knightstour.model.runtime.run import Run
from knightstour.search.sweep import order, plan, shards, tables, unranking
from knightstour.search.sweep.burnside import terms_of
from knightstour.search.sweep.memory import Memory
from knightstour.search.sweep.patterns import count_ends
from knightstour.search.sweep.plan import Plan
from knightstour.search.sweep.tables import Resources
from knightstour.search.sweep.unranking import Unranker, sweep_for_tour
from published_counts import CYCLES, PATHS
from strategies import problems


def traced(problem, compiled=None, threads=1):
    run = Run(compiled=compiled)
    made = Plan(
        trivial_quotient(circuit_of(build_network(problem, run))), Resources(run, Memory(), threads)
    )
    return made, Unranker(made)


def every_path(problem, compiled=None):
    made, unranker = traced(problem, compiled)
    return made.circuit.tours(unranker.cycles(range(unranker.total))) if unranker.total else []


@pytest.fixture
def mirrored_orders(monkeypatch):
    """Small boards may prefer an order with no symmetry. Take the one that large boards take."""
    monkeypatch.setattr(order, "_LARGEST_FOR_GREED", 0)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(problem=problems(clues=False))
def test_the_ranks_give_each_tour_once(compiled, problem):
    drawn = [tuple(numbered_tour(problem, path)) for path in every_path(problem, compiled)]
    assert len(set(drawn)) == len(drawn) == brute_force.count(problem)
    assert set(drawn) <= set(brute_force.numbered_tours(problem))


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(6, 6), closed=True),
        kt.Problem(kt.Board(5, 5)),
        kt.Problem(kt.Board(4, 6), start=(0, 0)),
        kt.Problem(kt.Board(4, 7), start=(0, 2), end=(3, 2)),
        kt.Problem(kt.Board(3, 12), closed=True, required=[((0, 3), (2, 4))]),
        kt.Problem(kt.Board(3, 12), closed=True, forbidden=[((0, 7), (2, 8))]),
        kt.Problem(kt.Board(3, 11, holes=[(0, 0)]), closed=True),
        kt.Problem(kt.Board(4, 7, holes=[(0, 3), (3, 3)])),
    ],
    ids=repr,
)
@pytest.mark.usefixtures("mirrored_orders")
def test_merged_mirror_images_are_told_apart_again(problem):
    assert any(step.mirror for step in traced(problem)[0].steps)
    squares = np.array(list(problem.board), np.int32)[every_path(problem)]
    listed = np.concatenate(list(tour_batches(problem)))
    assert sorted(map(np.ndarray.tobytes, squares)) == sorted(map(np.ndarray.tobytes, listed))


@pytest.mark.usefixtures("mirrored_orders")
def test_many_small_batches_on_many_threads(monkeypatch):
    monkeypatch.setattr(tables, "BLOCK", 2000)
    assert traced(kt.Problem(kt.Board(6, 8), closed=True), threads=3)[1].total == CYCLES[6][8]


def tables_of(made, limbs):
    table = made.first_table()
    for turn in range(len(made.steps)):
        table = tables.next_table(made.layer(turn), table, made.resources, limbs)
        yield table


def test_the_two_kernels_agree_on_each_side_of_a_words_worth_of_ends():
    """Counts of two limbs are for the general kernel alone."""
    graph = nx.circulant_graph(27, [1, 2])
    nodes = np.argsort(np.arange(27) % 3, kind="stable").astype(np.int32)
    run = Run(compiled=True)
    quotient = trivial_quotient(circuit_of(build_network(kt.Problem(graph, closed=True), run)))
    made = Plan(quotient, Resources(run, Memory()), order.Order(nodes, np.full(27, NONE, np.int32)))
    ends = set()
    for turn, (one, two) in enumerate(zip(tables_of(made, 1), tables_of(made, 2), strict=True)):
        assert one.size.tolist() == two.size.tolist()
        ends.update(count_ends(made.layer(turn).targets, made.steps[turn].width).tolist())
    assert tables.final_count(one) == tables.final_count(two) > 0
    assert {14, 16} <= ends


@pytest.mark.parametrize("blocks", [2, 30])
def test_the_blocks_of_a_stage_are_built_apart(blocks):
    made, _ = traced(kt.Problem(kt.Board(6, 8), closed=True))
    whole, turn, lengths = [made.first_table(), *tables_of(made, 1)], 12, []
    while turn < 24:
        old, slots = whole[turn], made.steps[turn - 1].width
        words = shards.group_words(made.layer(turn).sources, slots, old.size, old.limbs)
        stage = shards.next_stage(map(made.layer, range(turn, len(made.steps))), old.size, blocks)
        built, sources = [], []
        for span in stage.spans:
            layers, used = shards.narrowed(stage, span)
            extract = shards.extract(used, words[used], old)
            built.append(shards.build_block(layers, 1, 1, extract))
            sources += used.tolist()
        turn += len(stage.layers)
        lengths.append(len(stage.layers))
        assert len(stage.layers) == 1 or len(sources) == len(set(sources))
        new = shards.joined(built)
        assert new.size.tolist() == whole[turn].size[stage.order].tolist()
        assert sorted(new.records) == sorted(whole[turn].records)
    assert max(lengths) > 1 or blocks > 2


def test_alternating_along_a_line_saves_states():
    run, problem = Run(), kt.Problem(kt.Board(5, 14), closed=True)
    quotient, states = trivial_quotient(circuit_of(build_network(problem, run))), []
    for choose in (order.plain_order, order.best_order):
        best = choose(quotient, run)
        made = Plan(quotient, Resources(run, Memory()), best)
        assert Unranker(made).total == CYCLES[5][14]
        states.append(made.states)
    assert states[1] < 0.8 * states[0]


def test_counts_get_more_limbs_both_ways(compiled):
    assert traced(kt.Problem(kt.Board(3, 46), closed=True), compiled)[1].total == CYCLES[3][46]


def test_frontiers_and_pairings_wider_than_a_word(compiled, monkeypatch):
    """A ring with a few chords, swept in a bad order, has dozens of ends at once."""
    graph = nx.cycle_graph(70)
    graph.add_edges_from([(0, 35), (1, 36), (10, 50), (11, 51), (20, 61), (21, 60), (4, 6), (5, 7)])
    nodes = np.random.default_rng(1).permutation(70).astype(np.int32)
    bad = order.Order(nodes, np.full(70, NONE, np.int32))
    monkeypatch.setattr(plan, "best_order", lambda *_: bad)
    problem = kt.Problem(graph, closed=True)
    assert max(step.width for step in traced(problem)[0].steps) > 25
    listed = np.concatenate(list(tour_batches(problem))).tolist()
    assert len(listed) > 4
    assert sorted(every_path(problem, compiled).tolist()) == sorted(listed)


def test_tables_that_cannot_be_kept_are_made_again(monkeypatch):
    problem = kt.Problem(kt.Board(3, 8))
    kept = every_path(problem)
    assert len(kept) == 2 * PATHS[3][8]
    for share in (0, 2000 / Memory().limit):
        monkeypatch.setattr(unranking, "_KEPT_SHARE", share)
        assert np.array_equal(every_path(problem), kept)


def test_a_table_that_outgrows_the_memory_stops_the_sweep(monkeypatch):
    monkeypatch.setattr(tables, "BLOCK", 1000)
    monkeypatch.setattr(Memory, "need", lambda *_: None)
    monkeypatch.setattr(Memory, "left", lambda _: 20_000)
    with pytest.raises(kt.LimitReached, match="memory limit"):
        traced(kt.Problem(kt.Board(5, 8), closed=True), threads=2)


def test_a_board_costs_the_same_either_way_round():
    wide, tall = (traced(kt.Problem(kt.Board(*s), closed=True))[0] for s in [(5, 14), (14, 5)])
    assert wide.states == tall.states


@given(problems(clues=False))
def test_finding_agrees_with_brute_force(problem):
    result = conclude(problem, sweep_for_tour(problem, Run()), "sweep", Run())
    assert result.status == ("found" if brute_force.has_tour(problem) else "impossible")


@pytest.mark.parametrize(
    ("problem", "status"),
    [
        (kt.Problem(kt.Board(3, 100), closed=True), "found"),
        (kt.Problem(kt.Board(4, 60)), "found"),
        (kt.Problem(kt.Board(4, 60), closed=True), "impossible"),
        (kt.Problem(kt.Board(4, 60), start=(1, 0)), "impossible"),
        (kt.Problem(kt.Board(61, 5), start=(0, 0), end=(30, 2)), "found"),
        (kt.Problem(kt.Board(20, 20)), "unknown"),
    ],
    ids=repr,
)
def test_finding_on_narrow_boards(problem, status):
    assert conclude(problem, sweep_for_tour(problem, Run()), "sweep", Run()).status == status


def test_a_beam_that_loses_every_tour_proves_nothing(monkeypatch):
    monkeypatch.setattr(unranking, "_BEAMS", (0,))
    assert sweep_for_tour(kt.Problem(kt.Board(3, 4)), Run()).status == "found"


def test_annealed_orders_of_a_quotient_differ_and_agree(monkeypatch):
    monkeypatch.setattr(order, "_TRIALS", 200)
    run, problem = Run(), kt.Problem(kt.Board(8, 8), closed=True, symmetry="half")
    [(_, quotient)] = terms_of(build_network(problem, run), False, run)
    first = order.best_order(quotient, run)
    first = first._replace(mirror=np.full_like(first.mirror, NONE))
    orders = [order.annealed(quotient, first, run, seed) for seed in (1, 2)]
    assert orders[0].nodes.tolist() != orders[1].nodes.tolist()
    for each in orders:
        made = Plan(quotient, Resources(run, Memory()), each)
        assert Unranker(made).total == 2_432_932
