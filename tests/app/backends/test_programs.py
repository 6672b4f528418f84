"""Programs as back ends. Small shell scripts stand for them, as those start quickly."""

import re
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

import knightstour as kt
from knightstour.app.backends.users import UsersFault
from knightstour.app.cli.options import programs

PROBLEM = kt.Problem(kt.Board(3, 4), start="a3")
TOUR = "a3 c2 a1 b3 d2 b1 c3 d1 b2 d3 c1 a2"
PAIRS = list(kt.Tour(PROBLEM.board, TOUR.split()))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def solved(script, problem=PROBLEM, **settings):
    return kt.solve(problem, backend=kt.program(["sh", "-c", script], name="mine"), **settings)


def test_it_is_told_the_problem_and_no_shell_reads_the_command():
    line = """sh -c 'echo "$@" >told; cat >>told' - {rows}x{cols} {seed} '$HOME;' * {{row}}"""
    told = kt.program(line, input="{row} {col} {row1} {col1} {square}")
    kt.solve(PROBLEM.replace(start="c2"), backend=told, seed=7)
    assert Path("told").read_text() == "3x4 7 $HOME; * {row}\n1 2 2 3 c2"


@pytest.mark.parametrize("suffix", ["txt", "json"])
def test_a_file_states_the_problem(suffix):
    solved(f"cp {{file.{suffix}}} copy")
    assert kt.read_problem("copy") == PROBLEM


@pytest.mark.parametrize(
    ("script", "status", "reason"),
    [
        (f"echo {TOUR}; exit 10", "found", None),
        (r"printf '1 0 0 0\n\033[2J1 4 7 10\n8 11 2 5\n3 6 9 12'", "found", None),
        ("true", "unknown", "mine printed no tour"),
        ("echo 'No solution found'; exit 1", "unknown", "mine found no tour: 'No solution found'"),
        ("echo s UNKNOWN", "unknown", "mine printed no tour"),
        (f"echo a3 c2 a1 b2; echo; echo {TOUR}; echo; echo a3 c2 a1", "found", None),
        (f"printf 'Size (3-20): Start (0-3): '; echo '{PAIRS}'", "found", None),
    ],
)
def test_answers(script, status, reason):
    result = solved(script)
    assert (result.status, result.reason, result.backend) == (status, reason, "mine")


@pytest.mark.parametrize(
    ("script", "status", "reason"),
    [
        (f"echo {TOUR.replace('c1 a2', 'a2 c1')}; exit 9", "wrong", "d3 to step 11 on a2 is not"),
        ("echo Hello", "unreadable", "printed 'Hello', which cannot be read"),
        ("echo impossible", "wrong", "mine claims that there is no tour, but there is one"),
        ("echo 'Size (5-20): Start (0-4): No tour exists from (1, 2)'", "wrong", "claims that"),
        ("echo No tour found; echo KeyError >&2; exit 1", "crashed", "KeyError"),
        (r"printf '1 4 7 10\n8 11 2 5\n3 6 9 0\n'", "wrong", r"\(2,3\) is never visited"),
        ("yes", "unreadable", "printed too much"),
        ("echo a3 c2; kill -SEGV $$", "crashed", "Segmentation fault"),
        ("printf 'Oops\\n at Tour.java' >&2; exit 1", "crashed", r"exit status 1\): Oops$"),
    ],
)
def test_failures(script, status, reason):
    with pytest.raises(UsersFault, match=reason) as raised:
        solved(script)
    assert raised.value.status == status


@pytest.mark.parametrize(
    ("script", "problem"),
    [("{row}", kt.Board(3)), ("{rows}", kt.Box(2, 2, 2)), ("{file.cnf}", kt.Board(101))],
)
def test_what_it_cannot_be_told_is_refused(script, problem):
    with pytest.raises(UsersFault) as raised:
        solved(script, problem)
    assert raised.value.status == "unsupported"


@pytest.mark.parametrize(("last", "status"), [("wait", "unknown"), (f"echo {TOUR}", "found")])
def test_nothing_outlives_its_run(last, status):
    script = f"sleep 99 & echo $! >pids; (setsid sleep 99 & echo $! >>pids); {last}"
    assert solved(script, time_limit=0.5 if last == "wait" else 50).status == status
    assert [psutil.pid_exists(int(pid)) for pid in Path("pids").read_text().split()] == [False] * 2


@pytest.mark.slow
def test_a_program_ends_with_a_killed_command(program):
    words = ["compare", "5", "--program", "sh -c 'echo $$ >pipe; sleep 99'", "--time-limit", "inf"]
    subprocess.run(["mkfifo", "pipe"], check=True)
    with subprocess.Popen([program, *words]) as command:
        guest = psutil.Process(int(Path("pipe").read_text()))
        command.kill()
    guest.wait(30)


def test_the_processor_time_is_that_of_its_children():
    busy = "sh -c '(i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done); times >times'"
    (row,) = kt.compare("1x1", kt.program(busy))
    told = sum(map(float, re.findall(r"m([0-9.]+)s", Path("times").read_text())))
    assert 0 < told <= row.cpu_seconds < told + 0.1


def test_the_best_tour_that_it_printed_before_the_limit_counts():
    problem = kt.Problem(kt.Board(3, 4), longest=True)
    script = f"echo a3 c2 a1 b3 d2; echo; echo {TOUR}; sleep 99"
    assert solved(script, problem, time_limit=0.5).objective == 11


@pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")
def test_a_solver_gets_an_export():
    cadical = kt.program("cadical -q {file.cnf}")
    ends = [kt.solve(each, backend=cadical).status for each in (PROBLEM, kt.Board(4))]
    assert ends == ["found", "impossible"]


@pytest.mark.parametrize(
    ("line", "changed"),
    [("sh a.sh", "a.sh"), ("env -m a", "a.py"), ("env -cp bin Tour", "bin/Board.class")],
)
def test_the_checksum_follows_the_files_that_the_command_names(line, changed):
    Path("bin").mkdir()
    for name in ("a.sh", "a.py", "bin/Tour.class", "bin/Board.class"):
        Path(name).touch()
    before = kt.program(line).checksum()
    Path("rows.jsonl").touch()
    assert kt.program(line).checksum() == before != kt.program(line, input="1").checksum()
    Path(changed).write_text("new")
    assert kt.program(line).checksum() != before


def test_each_run_has_the_environment_of_its_moment(monkeypatch):
    for word, status in (("unknown", "unknown"), (TOUR, "found")):
        monkeypatch.setenv("ANSWER", word)
        assert solved("echo $ANSWER").status == status


def test_what_cannot_be_started_has_crashed():
    Path("text").write_text("no program")
    Path("text").chmod(0o755)
    with pytest.raises(UsersFault, match="could not be run: Exec format error"):
        kt.solve(PROBLEM, backend=kt.program("./text"))


def test_windows_is_refused_at_once(monkeypatch):
    program = kt.program
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        with pytest.raises(ValueError, match="needs a POSIX system"):
            program("true")


def test_a_star_names_a_program_for_each_match():
    for name in ("ada", "bo b"):
        Path(f"{name}.sh").touch()
    made = programs(["*=sh ./*.sh", "mine=sh a=b", "env A=1"], [r"{row}\n{col}"])
    assert [(each.name, each.words[1]) for each in made] == [
        ("ada", "./ada.sh"),
        ("bo b", "./bo b.sh"),
        ("mine", "a=b"),
        ("env", "A=1"),
    ]
    assert made[0].input == "{row}\n{col}\n"


def test_a_folder_without_its_program_still_has_a_line():
    for name in ("ada", "bob"):
        Path(name).mkdir()
    shutil.copy(shutil.which("echo"), "ada/tour")
    rows = kt.compare("1", programs(["*=./*/tour a1"], []))
    assert [(row.backend, row.status) for row in rows] == [("ada", "found"), ("bob", "crashed")]


def test_each_program_may_have_an_input_of_its_own():
    assert [each.input for each in programs(["cat", "sh"], ["1", "2"])] == ["1\n", "2\n"]
    with pytest.raises(ValueError, match="one for all"):
        programs(["cat", "sh", "env"], ["1", "2"])


def test_the_export_is_off_its_clock():
    (row,) = kt.compare("3x4", kt.program("true {file.cnf}"))
    assert (row.timings["building"], row.solver) == (0, "true '{file.cnf}'")


def test_the_last_board_of_a_long_log_is_the_answer():
    step = "1 -1 -1 -1\n-1 -1 2 -1\n3 -1 -1 -1\n"
    Path("log").write_text(step * 100_000 + "1 4 7 10\n8 11 2 5\n3 6 9 12\nDone in 3 ms\n")
    assert solved("cat log").status == "found"


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("./nothing", "cannot find"),
        ("mine=", "needs a command"),
        ("sh 'a", "no closing quotation"),
        ("sh {colums}", "no placeholder"),
        ("*=sh *.sh", "no file matches"),
    ],
)
def test_a_mistyped_command_is_refused_at_once(word, message):
    with pytest.raises(ValueError, match=message):
        programs([word], [])
