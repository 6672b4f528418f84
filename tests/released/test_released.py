"""Files that the releases wrote open whole. They are evidence: never write them again."""

import json
import pickle
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import brute_force
import knightstour as kt
import stored
from published_counts import CYCLES
from stored import COUNTED, LATER_PROBLEMS, PROBLEMS

FIRST, SECOND = RELEASES = [Path(__file__).with_name(name) for name in ("fe03691", "467505c")]
STORED = [
    pytest.param(folder / name, problem, id=f"{folder.name}-{name}")
    for folder, problems in [(FIRST, PROBLEMS), (SECOND, PROBLEMS | LATER_PROBLEMS)]
    for name, problem in problems.items()
]
each_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)


@pytest.mark.parametrize(("stem", "problem"), STORED)
def test_problems_open_and_are_still_written_the_same(stem, problem, tmp_path):
    for suffix in (".json", ".txt"):
        assert kt.read_problem(stem.with_suffix(suffix)) == problem
    kt.save(problem, tmp_path / "again.txt")
    assert (tmp_path / "again.txt").read_text() == stem.with_suffix(".txt").read_text()


@pytest.mark.parametrize(("stem", "problem"), [s for s in STORED if "impossible" not in s.id])
def test_tours_open_and_are_still_written_the_same(stem, problem, tmp_path):
    [tour] = kt.read_tours(stem.with_suffix(".json"))
    assert tour.verdict
    assert tour.problem == problem
    kt.save(tour, tmp_path / "again.json")
    again = json.loads((tmp_path / "again.json").read_text())
    assert again.items() <= json.loads(stem.with_suffix(".json").read_text()).items()


@pytest.mark.parametrize(
    ("path", "compared", "runs"),
    [
        (FIRST / "rows.jsonl", stored.COMPARED, 24),
        (SECOND / "rows.jsonl", stored.COMPARED, 24),
        (SECOND / "later-rows.jsonl", stored.LATER_COMPARED, 12),
    ],
)
def test_saved_runs_are_not_made_again(path, compared, runs, tmp_path):
    rows = Path(shutil.copy(path, tmp_path))
    comparison = kt.compare(**compared, save=rows)
    assert rows.read_bytes() == path.read_bytes()
    assert len(comparison) == runs
    assert comparison.rows == kt.read_comparison(rows).rows


def resumed(folder, name, problem, tmp_path, **options):
    """The count from a copy of the checkpoint, and what it said."""
    for path in folder.glob(f"{name}.checkpoint*"):
        shutil.copy(path, tmp_path)
    checkpoint, said = tmp_path / f"{name}.checkpoint", []
    total = kt.count(problem, checkpoint=checkpoint, progress=said.append, **options)
    assert any("resuming after step" in text for text in said)
    return total, said


@each_release
@pytest.mark.parametrize("name", COUNTED)
def test_counts_resume(folder, name, tmp_path):
    problem, parts, _ = COUNTED[name]
    total, said = resumed(folder, name, problem, tmp_path, parts=parts)
    assert total == brute_force.count(problem) > 0
    assert (parts > 1) == any(text.startswith("resuming with 2 of the sums") for text in said)


def test_a_count_resumes_from_its_table_on_disk(tmp_path):
    assert list(SECOND.glob("disk.checkpoint.*.table"))
    assert resumed(SECOND, "disk", stored.ON_DISK, tmp_path)[0] == CYCLES[5][8]


def test_a_symmetric_count_resumes(tmp_path):
    assert resumed(SECOND, "folded", stored.FOLDED, tmp_path)[0] == 78


@pytest.mark.parametrize("name", stored.CERTIFIED)
def test_certificates_hold(name, cli):
    ran = cli("verify", SECOND / f"{name}.certificate")
    assert ran.status == 0
    assert "valid: there is no tour" in ran.out


@pytest.mark.parametrize("format", stored.EXPORTS)
def test_exports_open_and_their_answers_are_judged(format, cli):
    export, answer = SECOND / f"tour.{format}", SECOND / f"{format}.answer"
    assert kt.read_problem(export) == stored.EXPORTED
    assert cli("verify", export, answer).status == 0
    assert cli("verify", answer, "--board", "3x4", "--forbid", "a3-c2").status == 1


def loaded_and_fresh(path, make):
    loaded, fresh = pickle.loads(path.read_bytes()), make()
    assert {name: type(thing) for name, thing in loaded.items()} == {
        name: type(thing) for name, thing in fresh.items()
    }
    return loaded, fresh


@each_release
def test_pickles_load(folder):
    loaded, fresh = loaded_and_fresh(folder / "objects.pickle", stored.public_objects)
    for name in (*PROBLEMS, "board", "graph tour", "verdict"):
        assert loaded[name] == fresh[name]
        assert hash(loaded[name]) == hash(fresh[name])
    assert str(loaded["found"]) == str(fresh["found"])
    assert loaded["refuted"].witness == fresh["refuted"].witness
    assert kt.verify(kt.Board(24, 24), loaded["constructed"])
    assert loaded["contradiction"].comparison.rows == fresh["comparison"].rows
    assert loaded["comparison"].summary() == loaded["summaries"]


def test_later_pickles_load():
    loaded, fresh = loaded_and_fresh(SECOND / "later-objects.pickle", stored.later_objects)
    assert {name: loaded[name] for name in LATER_PROBLEMS} == LATER_PROBLEMS
    assert kt.verify(LATER_PROBLEMS["box"], loaded["box tour"])
    assert (loaded["best"].objective, loaded["best"].optimal) == (fresh["best"].objective, True)
    assert loaded["best"].statistics["searches"]
    assert str(loaded["uniqueness"]) == "several solutions"
    assert repr(loaded["measures"]) == repr(fresh["measures"])


def test_the_interface_has_only_grown():
    then, now = json.loads((SECOND / "interface.json").read_text()), stored.interface()
    for command, options in then["options"].items():
        assert set(options) <= set(now["options"][command])
    for name, old in then["names"].items():
        new = now["names"][name]
        assert set(old.get("members", ())) <= set(new.get("members", ())), name
        if "home" in old:  # pickles name it
            assert getattr(import_module(old["home"]), name) is getattr(kt, name)
        for method, arguments in old["calls"].items():
            check_call(arguments, new["calls"][method])


def check_call(old, new):
    """Each old argument keeps its place and its default, and each new one has a default."""
    positional = [argument for argument in old if argument[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert all(argument in new for argument in old)
    assert all(argument in old for argument in new if "_empty" in argument[2])
