import base64
import json
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import knightstour as kt
from knightstour.app.counting import checkpoints
from knightstour.app.counting.checkpoints import Checkpoint
from knightstour.app.counting.count import count
from published_counts import BERGHOLTIAN, CYCLES, EULERIAN

RELEASED = Path(__file__).parents[2] / "released"
PROBLEM = kt.Problem(kt.Board(5, 8), closed=True)


def interrupt(path, at="step 20 ", problem=PROBLEM, **options):
    def progress(line):
        if at in line and "state" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        count(problem, checkpoint=path, progress=progress, **options)
    return path.read_bytes()


def resumed(path, problem=PROBLEM, **options):
    lines = []
    return count(problem, checkpoint=path, progress=lines.append, **options), "\n".join(lines)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "count.checkpoint"


def test_resumes_where_it_was_interrupted(path):
    interrupt(path)
    total, said = resumed(path)
    assert total == CYCLES[5][8]
    assert "resuming after step 19" in said
    assert re.search(r"step (\d+) of 40: [\d,]+ state", said)[1] == "20"
    assert not path.exists()


def test_resumes_with_wide_counts(path):
    problem = kt.Problem(kt.Board(5, 30), closed=True)
    interrupt(path, "step 130 ", problem)
    assert resumed(path, problem)[0] == CYCLES[5][30]


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_parts_go_on_in_the_order_that_they_began_in(path, monkeypatch, executor):
    """Another order would split the tours in another way."""

    def earlier_version(self, *arguments):
        begin(self, *arguments)
        self.order = "plain"

    begin = Checkpoint.__init__
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "__init__", earlier_version)
        interrupt(path, "sum 2 of 4: step 30 ", parts=4)
    interrupt(path, "sum 3 of 4: step 30 ", parts=4)
    assert resumed(path, parts=4, executor=executor)[0] == CYCLES[5][8]


def test_an_earlier_version_is_saved_again_as_the_current_one(path):
    shutil.copytree(RELEASED / "467505c", path.parent, dirs_exist_ok=True)
    path = path.with_name("disk.checkpoint")
    assert path.read_bytes().startswith(b"knightstour checkpoint 2\n")
    assert interrupt(path, "step 30 ").startswith(b"knightstour checkpoint 4\n")
    total, said = resumed(path)
    assert total == CYCLES[5][8]
    assert "resuming after step 29" in said


def test_finished_parts_are_not_counted_again(path):
    interrupt(path, "sum 3 of 4: step 30 ", parts=4)
    total, said = resumed(path, parts=4)
    assert total == CYCLES[5][8]
    assert "sum 2 of 4" not in said
    assert "resuming after step 29" in said


def test_finished_sweeps_of_a_distinct_count_are_not_repeated(path):
    problem = kt.Problem(kt.Board(6, 6), closed=True)
    interrupt(path, "sweep 3 of 3: step 10 ", problem, distinct=True)
    with pytest.raises(ValueError, match="belongs to another count"):
        count(problem, checkpoint=path)
    total, said = resumed(path, problem, distinct=True)
    assert total == 1245
    assert "sweep 1 of" not in said
    assert "resuming after step 9" in said


def test_the_parts_of_a_symmetric_count_by_listing_are_not_mixed_with_those_of_a_sweep(path):
    problem = kt.Problem(kt.Board(6, 7), closed=True, symmetry="half")
    interrupt(path, "step 10 ", problem, parts=2)
    about = {"count": checkpoints.count_in(path), "sums": {"1": "0x0"}}
    with path.open("wb") as stream:
        stream.write(b"knightstour checkpoint 1\n")
        np.savez(stream, about=json.dumps(about))
    assert resumed(path, problem, parts=2)[0] == EULERIAN[6][7] + BERGHOLTIAN[6][7]


def test_a_file_that_is_cut_short_or_altered_is_not_trusted(path):
    whole = interrupt(path)
    cuts = [whole[:length] for length in (0, 10, 25, 200, len(whole) // 2, len(whole) - 1)]
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in [*cuts, flipped]:
        path.write_bytes(damaged)
        total, said = resumed(path)
        assert total == CYCLES[5][8]
        assert "is damaged" in said


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (PROBLEM.replace(closed=False), {}),
        (PROBLEM.replace(start="a1"), {}),
        (PROBLEM.replace(required=[("c3", "e4")]), {}),
        (PROBLEM.replace(forbidden=[("c3", "e4")]), {}),
        (PROBLEM, {"parts": 2}),
    ],
)
def test_another_counts_file_is_refused_and_kept(path, problem, options):
    whole = interrupt(path)
    with pytest.raises(ValueError, match="belongs to another count"):
        count(problem, checkpoint=path, **options)
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"my thesis\n", "is no checkpoint"), (b"knightstour checkpoint 5\n", "newer")],
)
def test_other_files_are_refused_and_kept(path, content, words):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=words):
        count(PROBLEM, checkpoint=path)
    assert path.read_bytes() == content


def test_a_count_goes_on_when_it_cannot_save(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(checkpoints, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "atomic_file", full)
    total, said = resumed(path)
    assert total == CYCLES[5][8]
    assert said.count("No space left") == 1


def test_version_1_is_read(path):
    path.write_bytes(base64.b64decode(VERSION_1))
    saved = Checkpoint(print, path, checkpoints.Count("name"))
    turn, table = saved.resume("plan")
    assert (saved.sums, turn, table.limbs) == ({0: 2**70}, 3, 1)
    assert [array.tolist() for array in table[:3]] == [[0], [1], [1, 5]]


@pytest.mark.slow
def test_resumes_after_a_kill(path, program):
    command = [program, "count", "6x19", "--closed", "--workers", "1", "--checkpoint", path]
    with subprocess.Popen(command) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    again = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True)
    assert "resuming after step" in again.stderr
    assert int(again.stdout) == CYCLES[6][19]


VERSION_1 = """
a25pZ2h0c3RvdXIgY2hlY2twb2ludCAxClBLAwQtAAAACAAAACEAXNcljP//////////CQAUAGFib3V0Lm5weQEAEAAoAgAA
AAAAAK8AAAAAAAAAm+wX6hsQychQxlCtnpJanFykbqWgbhNqaGCmrqOgnpZfVFKUmBefX5SSCpJxS8wpTgWKF2ckFqQC+Rqa
Ogq1ChQArmoGBgYlIE4G4nwgLgXiPCAugYpbAbEClA0STwTiXCBOhYrpIMkXQ/XnQtnI+mH2GGAxFyRWAcQmUDalGGRmLRa3
lUPdDcIFONwHEs+B+jMPi1uxyaPbU4LDDmM0tSBzMqHhlYQlzAyh/gBhAFBLAwQtAAAACAAAACEAoJq+kv//////////CQAU
AHN0YXJ0Lm5weQEAEACIAAAAAAAAAEcAAAAAAAAAm+wX6hsQychQxlCtnpJanFykbqWgbpNpoa6joJ6WX1RSlJgXn1+UkgoS
d0vMKU4FihdnJBakAvkahjqaOgq1ChQALgYoAABQSwMELQAAAAgAAAAhAKEYEk///////////wgAFABzaXplLm5weQEAEACE
AAAAAAAAAEgAAAAAAAAAm+wX6hsQychQxlCtnpJanFykbqWgbpNpoq6joJ6WX1RSlJgXn1+UkgoSd0vMKU4FihdnJBakAvka
hjqaOgq1ChQALkYGBgYAUEsDBC0AAAAIAAAAIQAV9dnj//////////8LABQAcmVjb3Jkcy5ucHkBABAAkAAAAAAAAABKAAAA
AAAAAJvsF+obEMnIUMZQrZ6SWpxcpG6loG6TaaGuo6Cell9UUpSYF59flJIKEndLzClOBYoXZyQWpAL5GkY6mjoKtQoUAC5G
BghghdIAUEsBAi0DLQAAAAgAAAAhAFzXJYyvAAAAKAIAAAkAAAAAAAAAAAAAAIABGQAAAGFib3V0Lm5weVBLAQItAy0AAAAI
AAAAIQCgmr6SRwAAAIgAAAAJAAAAAAAAAAAAAACAAQMBAABzdGFydC5ucHlQSwECLQMtAAAACAAAACEAoRgST0gAAACEAAAA
CAAAAAAAAAAAAAAAgAGFAQAAc2l6ZS5ucHlQSwECLQMtAAAACAAAACEAFfXZ40oAAACQAAAACwAAAAAAAAAAAAAAgAEHAgAA
cmVjb3Jkcy5ucHlQSwUGAAAAAAQABADdAAAAjgIAAAAA
"""
