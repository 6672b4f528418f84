import json
import subprocess
import time

import pytest

from knightstour import read_comparison, read_problem, read_tours


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_each_run_is_shown_and_then_the_summary(cli):
    done = cli("compare", "3x4", "--all-starts", "--backends", "dfs,static")
    runs, summary = done.out.split("\n\n")
    assert runs.splitlines()[0].split() == [
        "problem",
        "start",
        "backend",
        "status",
        "time",
        "nodes",
    ]
    assert (done.status, len(runs.splitlines())) == (0, 25)
    assert summary.count("6 found, 6 impossible") == 2


def test_a_comparison_with_time_outs_is_done(cli):
    done = cli("compare", "8", "--backends", "dfs", "--time-limit", 0)
    assert (done.status, "timeout" in done.out) == (0, True)


def test_demands_apply_to_sizes_ranges_and_files(cli, folder):
    (folder / "ring.txt").write_text("...\n.#.\n...\n")
    words = ["3x9..3x10", "ring.txt", "--closed", "--backends", "dfs", "--seed", 5]
    rows = json.loads(cli("compare", *words, "--format", "json").out)
    assert [(row["problem"], row["status"], row["seed"]) for row in rows] == [
        ("3x9 closed", "impossible", 5),
        ("3x10 closed", "found", 5),
        ("ring.txt closed", "found", 5),
    ]


def test_files_are_written_by_their_suffixes(cli, folder):
    words = ["-o", "a.csv", "-o", "a.jsonl", "--plot", "time=a.svg"]
    done = cli("compare", "3x4", "--backends", "dfs", *words)
    assert (done.status, done.out) == (0, "")
    assert [(folder / f"a.{end}").read_text()[:5] for end in ("csv", "jsonl", "svg")] == [
        "forma",
        '{"for',
        "<?xml",
    ]


def test_a_contradiction_shows_the_rows_and_exits_with_4(cli, folder):
    (folder / "model.py").write_text(
        "from knightstour import Result\n"
        "def boast(problem, run): return Result('unknown', None, None, '', 0, 0, bound=99)"
    )
    done = cli("compare", "3x4", "--minimize", "turns", "--backends", "cpsat,model:boast")
    assert (done.status, len(done.out.splitlines())) == (4, 3)
    assert "contradict" in done.err


@pytest.mark.parametrize(
    "words",
    [
        "8x",
        "5 --backends nothing",
        "5 --backends nothing:walk",
        "5 --start a1 --all-starts",
        "5 --seeds 99999999999",
        "5 -o rows.xyz",
        "5 -o nowhere/rows.csv",
        "5 -o rows.jsonl",
        "5 --plot time",
        "5 --plot pie=a.png",
        "5 --plot time=a.bmp",
        "5 --plot nodes-map=a.png",
        "5 --plot anytime=a.png",
        "5 --random-holes 4..2",
        "5 --random-holes 0..4:0",
        "5 --random-holes 0..30",
        "5 --random-holes 1.5",
        "5 --length 24 --random-holes 2",
        "5 --program ./nothing",
        "5 --program-input 3",
        "5 --instances 3",
        "5 --memory-limit lots",
        "5 --program true --parameter a=1",
    ],
)
def test_bad_input_is_one_line_before_any_run(cli, folder, words):
    done = cli("compare", "--save", "rows.jsonl", *words.split())
    assert (done.status, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert not list(folder.iterdir())


@pytest.mark.thorough
def test_a_killed_comparison_resumes_to_the_same_rows(cli, program, folder):
    words = ["compare", "5", "--all-starts", "--seeds", "60", "--backends", "greedy-random"]
    killed = folder / "killed.jsonl"
    killed.touch()
    with subprocess.Popen([program, *words, "--save", killed]) as command:
        while killed.stat().st_size < 50_000 and command.poll() is None:
            time.sleep(0.005)
        command.kill()
    assert 0 < len(read_comparison(killed)) < 1500
    assert cli(*words, "--save", killed).status == cli(*words, "--save", "alone.jsonl").status == 0
    assert read_comparison(killed).rows == read_comparison("alone.jsonl").rows


def test_a_box_is_compared_saved_and_resumed(cli, folder):
    words = ["2x3x4", "--start", "1,2,3", "--backends", "dfs", "--save", "rows", "-o", "rows.csv"]
    assert "2x3x4 from 1,2,3" in cli("compare", *words).err
    assert cli("compare", *words).status == 0
    (row,) = read_comparison("rows")
    assert (row.start, row.sides, row.status) == ((1, 2, 3), (2, 3, 4), "found")
    assert len((folder / "rows").read_text().splitlines()) == 1


def test_a_seam_and_a_piece_make_another_problem(cli):
    for words in ([], ["--wrap", "torus"], ["--leaper", "0,1", "--leaper", "1,1"]):
        cli("compare", "4", "--closed", "--backends", "warnsdorff", "--save", "rows", *words)
    comparison = read_comparison("rows")
    assert [(row.problem, row.status) for row in comparison] == [
        ("4x4 closed", "impossible"),
        ("4x4 torus closed", "found"),
        ("4x4 king closed", "found"),
    ]
    assert not comparison.contradictions()


def test_a_table_of_text_is_printed_beside_files_of_other_forms(cli, folder):
    words = ["compare", "3x4", "--backends", "dfs", "--format"]
    done = cli(*words, "totals", "-o", "a.tex", "-o", "a.csv")
    assert done.out.startswith("backend")
    assert (folder / "a.csv").read_text().startswith("format,problem")
    assert "begin{tabular}" in (folder / "a.tex").read_text()
    assert cli(*words, "json", "-o", "a.csv").out == ""
    assert json.loads((folder / "a.csv").read_text())


def test_a_colleague_reruns_kept_instances_and_reports_from_the_rows(cli, folder):
    (folder / "path.edges").write_text("a b\nb c\n")
    drawn = ["--random-holes", "0..2:2", "--random-starts", "--instances", 3, "--seeds", 2]
    cli("compare", "3x4", *drawn, "--backends", "dfs", "--program", "echo Hi", "--keep", "kept")
    cli("compare", "path.edges", "--all-starts", "--backends", "dfs", "--keep", "kept")
    theirs = [row for row in read_comparison("kept/rows.jsonl") if row.backend == "dfs"]
    tours = [read_tours(path)[0] for path in folder.glob("kept/runs/*.json")]
    assert sum(bool(tour.verdict) for tour in tours) == sum(r.status == "found" for r in theirs) > 0
    assert {path.read_text() for path in folder.glob("kept/runs/*.out")} == {"Hi\n"}
    assert all(map(read_problem, folder.glob("kept/*.json")))

    assert cli("compare", "kept", "--backends", "dfs", "--seeds", 2, "--save", "ours").status == 0
    assert set(theirs) <= set(read_comparison("ours"))
    assert {row.problem for row in theirs} == {row.problem for row in read_comparison("ours")}
    done = cli("compare", "kept/rows.jsonl", "ours", "-o", "a.tex", "--plot", "scatter=a.svg")
    assert (done.status, "echo" in (folder / "a.tex").read_text()) == (0, True)
    for words in (["--seeds", 2], ["--closed"], ["--format", "jsonl", "-o", "ours"]):
        assert cli("compare", "ours", *words).status == 2
    instance = next(folder.glob("kept/*.json"))
    for path in ("kept/rows.jsonl", instance):
        assert cli("compare", "kept", "--keep", "kept", "-o", path).status == 2
    instance.write_bytes(instance.read_bytes()[:80])
    assert f"{instance.name}: the JSON is broken" in cli("compare", "kept").err


def test_a_folder_is_its_problem_files_and_namesakes_stay_apart(cli, folder):
    for name, graph in (("s1", "Bw"), ("s2", "Bo")):
        (folder / name).mkdir()
        (folder / name / "g.g6").write_text(graph)
        (folder / name / "README").write_text("Our graphs")
        cli("compare", folder / name, "--closed", "--backends", "dfs", "--save", "rows")
    ends = [(each.problem, each.statuses) for each in read_comparison("rows").summary()]
    assert ends == [("g.g6 closed", {"found": 1}), ("g.g6 closed #2", {"impossible": 1})]


def test_a_file_of_many_graphs_is_many_problems(cli, folder):
    (folder / "two.g6").write_text("Bw\nBo\n")  # a triangle and a path
    done = cli("compare", "two.g6", "--closed", "--backends", "dfs", "--format", "json")
    assert [(row["problem"], row["status"]) for row in json.loads(done.out)] == [
        ("two.g6 #1 closed", "found"),
        ("two.g6 #2 closed", "impossible"),
    ]


def test_only_a_changed_program_runs_again(cli, folder):
    scripts = {"ada": "echo a1", "bob": "echo Hi", "cy": "kill -9 $$"}
    for name, script in scripts.items():
        (folder / f"{name}.sh").write_text(script)
    words = ["compare", "1x1", "--program", "*=sh *.sh", "--save", "rows"]
    assert cli(*words).status == 0
    assert [row.status for row in read_comparison("rows")] == ["found", "unreadable", "crashed"]
    (folder / "cy.sh").write_text("echo a1")
    cli(*words)
    (again,) = map(json.loads, (folder / "rows").read_text().splitlines()[3:])
    assert (again["backend"], again["status"]) == ("cy", "found")
