"""What users' programs may rely on. Add to these lists; never change or drop what is in them."""

import inspect
import operator
import re

import pytest

import knightstour as kt
import stored
from knightstour.app.engines import BACKENDS

SIGNATURES = """
compare(problems, backends=('dfs', 'warnsdorff', 'cpsat'), *, seeds=1, all_starts=False,
    random_starts=False, random_holes=None, time_limit=10.0, threads=1, workers=None,
    executor=None, save=None, parameters=None, log=False, progress=None, instances=None,
    memory_limit=None, keep=None)
count(problem, *, distinct=False, time_limit=None, workers=None, memory_limit=None,
    checkpoint=None, executor=None, parts=None, progress=None)
draw(thing, path, *, problem=None, numbers=None, title='')
mark(problems, submissions, run, *, build=None, input='', no_tour=(), all_starts=False,
    time_limit=10.0, output=(), keep=None, progress=None)
measure(tour, board=None)
program(command, *, input='', name=None)
puzzle(problem, *, gap=None, seed=0, time_limit=None, workers=None, progress=None)
read_comparison(path)
read_problem(path, *, hole_mark=None, format=None, directed=None, weight=None)
read_tours(path, *, board=None, read_as=None, hole_mark=None)
sample(problem, number=1, *, seed=0, time_limit=None, workers=None, memory_limit=None,
    progress=None)
save(thing, path, *, problem=None, format=None)
solve(problem, *, backend='auto', time_limit=None, seed=0, workers=None, parameters=None,
    log=False, on_tour=None, progress=None)
tour_batches(problem, *, distinct=False, backend='auto', time_limit=None, seed=0, progress=None)
tours(problem, *, distinct=False, backend='auto', time_limit=None, seed=0, progress=None)
trace(problem, backend='dfs', seed=0)
unique(problem, *, time_limit=None, seed=0, workers=None, parameters=None, log=False,
    progress=None)
verify(problem, tour, *, partial=False, time_limit=10.0)
Board(rows, cols=None, *, holes=(), leaper=(1, 2), wrap=None)
Box(*sides, holes=(), leaper=(1, 2))
Problem(board, *, start=None, end=None, closed=False, clues=None, required=(), forbidden=(),
    symmetry=None, minimize=None, longest=False, uncrossed=False, strictly_open=False, magic=False,
    one_way=(), optional=(), length=None, via=(), weight=None)
Problem.replace(**changes)
Tour(board, squares)
Tour.canonical(*, closed=None)
TourModel(problem)
TourModel.arc(a, b)
TourModel.uses(a, b)
TourModel.step(square)
TourModel.at(square, step)
TourModel.add_walk(problem)
TourModel.partition()
TourModel.minimize(objective, *later)
TourModel.maximize(objective, *later)
TourModel.rule(name, *, penalty=None)
TourModel.hint(tour)
TourModel.visits(square)
TourModel.measure(name)
TourModel.copy()
TourModel.solve(*, backend='cpsat', without=(), time_limit=None, seed=0, workers=None,
    parameters=None, log=False, on_tour=None, progress=None)
TourModel.value(expression)
Comparison(rows)
Comparison.summary()
Comparison.contradictions()
Comparison.versus(a, b)
Comparison.to_dataframe()
Comparison.write(path, *, format=None)
Comparison.plot(kind, path=None)
"""

ATTRIBUTES = """
Board rows cols holes leaper size wrap sides
Problem board graph size start end closed clues required forbidden symmetry minimize longest
    uncrossed strictly_open magic one_way optional length via
Tour board squares closed moves index
Result status tour reason backend seconds nodes objective bound optimal witness statistics
    conflict problem backtracks walk
    tours problems broken objectives others partitioned
Status FOUND IMPOSSIBLE UNKNOWN
Verdict valid fault is_tour closed squares step objective wrong_moves visited completion reason
Witness kind squares
TourModel cp walks
Walk arc uses step at visits measure
Contradiction
LimitReached
Run seed workers deadline nodes remaining check report phase
ReadTour problem verdict read_as inferred line
Row problem start seed backend status seconds nodes reason aim objective bound optimal engine source
    squares rows cols holes fingerprint time_limit threads timings environment solved
    parameters statistics layers cpu_seconds trace gap cut_short date solver memory_limit
    peak_memory tour_hash
Summary problem backend runs statuses success median_seconds worst_seconds median_nodes worst_nodes
    best_objective start proved par2 bound median_cpu_seconds success_interval median_interval
Statistic value at_least
Measures closed turns crossings angles symmetry row_sum column_sum
Uniqueness solutions result second
"""

PROBLEM_OPTIONS = """
--board-format --closed --clue --directed --end --forbid --hole --hole-mark --leaper --length
--magic --one-way --optional --output --require --start --strictly-open --symmetry --via --wrap -o
--undirected --weight
"""
AIMS = "--longest --minimize --uncrossed"
OPTIONS = f"""
solve {AIMS} --all-starts --backend --certificate --format --log --parameter --program
    --program-input --seed --time-limit --unique --workers
verify {AIMS} --board --dimacs --format --partial --read-as --time-limit
compare {AIMS} --all-starts --backend --backends --format --log --parameter --plot --program
    --program-input --random-holes --random-starts --save --scheduler --seed --seeds --threads
    --time-limit --workers --instances --keep --memory-limit
mark --all-starts --build --input --keep --no-tour --run --submissions --time-limit
list --backend --distinct --format --limit --seed --time-limit
count --all-starts --checkpoint --distinct --memory-limit --no-checkpoint --parts --scheduler
    --time-limit --workers
sample --format --memory-limit --number --seed --time-limit --workers
puzzle --format --gap --number --seed --time-limit --workers
draw {AIMS} --board --format --no-numbers --numbers --read-as --title --tour
trace --backends --seed --time-limit
export {AIMS} --format
"""


def entries(text):
    return [" ".join(entry.split()) for entry in re.split(r"\n(?! )", text.strip())]


def test_nothing_is_exported_that_is_not_pinned():
    pinned = {re.match(r"\w+", entry)[0] for entry in entries(SIGNATURES) + entries(ATTRIBUTES)}
    assert set(kt.__all__) == pinned <= set(dir(kt))


@pytest.mark.parametrize("entry", entries(SIGNATURES))
def test_signatures(entry):
    name = entry.partition("(")[0]
    parameters = inspect.signature(operator.attrgetter(name)(kt)).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    assert f"{name}{inspect.Signature(bare)}" == entry


@pytest.mark.parametrize("entry", entries(ATTRIBUTES))
def test_attributes(entry):
    name, *attributes = entry.split()
    kind = getattr(kt, name)
    assert set(attributes) <= {
        *dir(kind),
        *(name for base in kind.__mro__ for name in inspect.get_annotations(base)),
    }


def test_commands_and_their_options():
    pinned = {name: own for name, *own in map(str.split, entries(OPTIONS))}
    expected = {name: sorted(own + PROBLEM_OPTIONS.split()) for name, own in pinned.items()}
    assert stored.interface()["options"] == expected


def test_back_ends():
    ties = ["", "-order", "-random", "-pohl"]
    assert set(BACKENDS) == {
        *["auto", "cpsat", "cpsat-textbook", "cpsat-hinted", "dfs", "static", "join", "construct"],
        *["cpsat-steps", "cpsat-mtz", "sat", "mip", "asp"],
        *["fit", "sweep", "decomposition", "magic", "proof"],
        *["costs", "annealing", "rim", "pairs", "uncrossed"],
        *(name + suffix for name in ("warnsdorff", "greedy") for suffix in ties),
    }
