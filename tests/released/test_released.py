"""Files that the releases wrote open whole. They are evidence: never write them again."""

import json
import shutil
from pathlib import Path

import pytest

import knightstour as kt
import stored
from contract import identities, solutions
from published_counts import CYCLES
from stored import COUNTED, LATER_PROBLEMS, PROBLEMS, WALKS, WALKS_COUNTED

RELEASES = [Path(__file__).with_name(name) for name in ("fe03691", "467505c", "a31b787")]


def added_by(*tables):
    """Each release has the entries that it added, and those of the releases before it."""
    return [
        pytest.param(folder / name, entry, id=f"{folder.name}-{name}")
        for number, folder in enumerate(RELEASES)
        for table in tables[: number + 1]
        for name, entry in table.items()
    ]


STORED = added_by(PROBLEMS, LATER_PROBLEMS, WALKS)
later_releases = pytest.mark.parametrize("folder", RELEASES[1:], ids=lambda folder: folder.name)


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
    ("path", "entry"),
    added_by(
        {"rows.jsonl": (stored.COMPARED, 24)},
        {"later-rows.jsonl": (stored.LATER_COMPARED, 12)},
        {"walk-rows.jsonl": (stored.WALKS_COMPARED, 10)},
    ),
)
def test_saved_rows_open_and_stay_beside_those_of_this_version(path, entry, tmp_path):
    compared, runs = entry
    rows = Path(shutil.copy(path, tmp_path))
    comparison = kt.compare(**compared, time_limit=0, save=rows)
    assert rows.read_bytes().startswith(path.read_bytes())
    old = kt.read_comparison(path).rows
    assert [row.key for row in old] == [row.key for row in comparison]
    assert all(row.solved or row.status == "unsupported" for row in old)
    both = kt.read_comparison(rows).rows
    assert both[runs:] == comparison.rows
    assert all("@" in row.backend for row in both[:runs])


def resumed(folder, name, problem, tmp_path, **options):
    """The count from a copy of the checkpoint, and what it said."""
    for path in folder.glob(f"{name}.checkpoint*"):
        shutil.copy(path, tmp_path)
    checkpoint, said = tmp_path / f"{name}.checkpoint", []
    total = kt.count(problem, checkpoint=checkpoint, progress=said.append, **options)
    assert any("resuming after step" in text for text in said)
    return total, said


@pytest.mark.parametrize(("stem", "entry"), added_by(COUNTED, {}, WALKS_COUNTED))
def test_counts_resume(stem, entry, tmp_path):
    problem, parts, _ = entry
    total, said = resumed(stem.parent, stem.name, problem, tmp_path, parts=parts)
    assert total == len(set(identities(problem, solutions(problem)))) > 0
    assert (parts > 1) == any(f"resuming with {parts - 1} of the sums" in text for text in said)


@later_releases
def test_a_count_resumes_from_its_table_on_disk(folder, tmp_path):
    assert list(folder.glob("disk.checkpoint.*.table"))
    assert resumed(folder, "disk", stored.ON_DISK, tmp_path)[0] == CYCLES[5][8]


@later_releases
def test_a_symmetric_count_resumes(folder, tmp_path):
    assert resumed(folder, "folded", stored.FOLDED, tmp_path)[0] == 78


@pytest.mark.parametrize("name", stored.CERTIFIED)
@later_releases
def test_certificates_hold(folder, name, cli):
    ran = cli("verify", folder / f"{name}.certificate")
    assert ran.status == 0
    assert "valid: there is no tour" in ran.out


@pytest.mark.parametrize("format", stored.EXPORTS)
@later_releases
def test_exports_open_and_their_answers_are_judged(folder, format, cli):
    export, answer = folder / f"tour.{format}", folder / f"{format}.answer"
    assert kt.read_problem(export) == stored.EXPORTED
    assert cli("verify", export, answer).status == 0
    assert cli("verify", answer, "--board", "3x4", "--forbid", "a3-c2").status == 1


@later_releases
def test_the_interface_has_only_grown(folder):
    then, now = json.loads((folder / "interface.json").read_text()), stored.interface()
    for command, options in then["options"].items():
        assert set(options) <= set(now["options"][command])
    for name, old in then["names"].items():
        new = now["names"][name]
        assert set(old.get("members", ())) <= set(new.get("members", ())), name
        for method, arguments in old["calls"].items():
            check_call(arguments, new["calls"][method])


def check_call(old, new):
    """Each old argument keeps its place and its default, and each new one has a default."""
    old = [argument for argument in old if not argument[0].startswith("_")]
    positional = [argument for argument in old if argument[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    changed = [["directed", "KEYWORD_ONLY", "False"]]  # with a step in the changelog
    assert all(argument in new + changed for argument in old)
    assert all(argument in old for argument in new if "_empty" in argument[2])
