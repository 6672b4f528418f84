"""`verify` on certificates: true ones, changed ones, and files that only look like one."""

import io
import json
import sys
from pathlib import Path

import networkx as nx
import pytest

import knightstour as kt
from knightstour.app.certifying import write_certificate
from knightstour.app.formats import certificates
from knightstour.model.runtime.run import Run

EVERY_SQUARE = [[row, col] for row in range(3) for col in range(8)]
ODD_VALUES = [None, True, -1, 10**30, 1.5, "", "\x1b[0m\n", [], {}, [[]], [[[10**30, 0]]], [{}]]


def made(problem, path):
    write_certificate(problem, kt.solve(problem), path, Run())
    return json.loads(Path(path).read_text())


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return made(kt.Problem(kt.Board(3, 8), closed=True), "no.json")


@pytest.fixture
def verify(cli):
    def run(data, *words):
        Path("changed.json").write_text(json.dumps(data, sort_keys=True))
        return cli("verify", "changed.json", *words)

    return run


def test_one_that_holds(data, cli):
    ran = cli("verify", "no.json")
    assert ran.status == 0
    assert ran.out.startswith("no.json: valid: there is no tour of Board(3, 8) [closed], by ")
    report = json.loads(cli("verify", "no.json", "--format", "json").out)
    assert (report["valid"], report["fault"], report["problem"]) == (True, None, data["problem"])


def test_from_standard_input(data, cli, monkeypatch):
    for text in Path("no.json").read_bytes(), b"1 4 7 10\n12 9 2 5\n3 6 11 8\n":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text))))
        assert cli("verify", "-").status == 0


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("--board 3x8 --closed", 0),
        ("--closed", 0),
        ("--leaper 1,2", 0),
        ("--board 3x8", 1),
        ("--board 3x10 --closed", 1),
        ("--closed --hole a1", 1),
        ("--leaper 0,1", 1),
        ("--start a1", 1),
    ],
)
def test_it_must_answer_the_question(data, cli, words, status):
    ran = cli("verify", "no.json", *words.split())
    assert ran.status == status
    assert ("you asked about" in ran.out) == bool(status)


def test_one_with_more_demands_proves_too_little(data, cli):
    made(kt.Problem(kt.Board(6), closed=True, forbidden=[((0, 0), (1, 2))]), "no.json")
    assert cli("verify", "no.json").status == 0
    assert cli("verify", "no.json", "--closed").status == 1


@pytest.mark.parametrize(
    "change", [{"closed": False}, {"cols": 10}, {"cols": 6}, {"rows": 6}, {"leaper": [0, 1]}]
)
def test_a_changed_problem(data, verify, change):
    ran = verify(data | {"problem": data["problem"] | change})
    assert ran.status == 1
    assert ran.out.startswith("changed.json: invalid: the certificate for Board(")


@pytest.mark.parametrize(
    ("cut", "fault"),
    [
        ([], "cut 1 is false: it holds no square"),
        (EVERY_SQUARE, "cut 1 is false: it holds every square"),
        (EVERY_SQUARE + EVERY_SQUARE[:1], "cut 1 is false: it holds every square"),
        ([*EVERY_SQUARE[1:], [9, 9]], "in cut 1, the square [9, 9] is off the 3x8 board"),
        ([[0, 0]], "does not follow"),
    ],
)
def test_a_false_cut(data, verify, cut, fault):
    ran = verify(data | {"cuts": [cut] * len(data["cuts"])}, "--dimacs", "out")
    assert (ran.status, fault in ran.out) == (1, True)
    assert Path("out.cnf").exists() == (fault == "does not follow")


def test_a_missing_step(data, verify):
    proof = data["proof"]
    assert "never reaches the empty clause" in verify(data | {"proof": proof[:-1]}).out
    assert "line 1 of the proof, '0', does not follow" in verify(data | {"proof": ["0"]}).out
    needed = next(n for n in range(len(proof)) if verify(data | {"proof": proof[n:]}).status)
    assert verify(data | {"proof": proof[needed:]}).status == 1


def test_a_witness_for_another_board(data, verify):
    data = made(kt.Problem(kt.Board(4, 6), closed=True), "no.json")
    assert verify(data).status == 0
    assert "has a witness instead" in verify(data, "--dimacs", "out").err
    ran = verify(data | {"problem": data["problem"] | {"rows": 6}})
    assert (ran.status, "its witness, 'cut', is not confirmed" in ran.out) == (1, True)


@pytest.mark.parametrize("place", [kt.Board(3, 8), nx.petersen_graph()], ids=["board", "graph"])
def test_odd_values_get_one_line(data, verify, place):
    data = made(kt.Problem(place, closed=True), "no.json")
    bare = {key: data[key] for key in ("certificate", "format", "problem")}
    for odd in ODD_VALUES:
        changed = [data | {key: odd} for key in (*bare, "cuts", "proof", "witness")]
        changed += [data | {"steps": [odd]}, data | {"cuts": [[odd]]}, data | {"proof": [odd]}]
        changed += [bare | {"witness": {"kind": "cut", "squares": odd}}]
        changed += [bare | {"witness": {"kind": odd}}]
        for each in changed:
            ran = verify(each)
            assert ran.status in (1, 2), each
            assert (ran.out + ran.err)[:-1].isprintable(), each


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rows": 10**9}, "up to 1,000,000 squares"),
        ({"rows": 10**4}, "up to 40,000 squares"),
        ({"symmetry": "half"}, "cannot cover symmetry"),
    ],
)
def test_a_problem_past_the_limits(data, verify, change, words):
    ran = verify(data | {"problem": data["problem"] | change})
    assert (ran.status, words in ran.err) == (2, True)


def test_files_that_cannot_be_read(data, cli, monkeypatch):
    whole = Path("no.json").read_text()
    for text, words in [
        (whole[:-30], "the JSON is broken"),
        ('{"certificate": ' + "[" * 100_000, "nested too deeply"),
        ('{"certificate": ' + "9" * 9_999 + "}", "the JSON is broken"),
        (whole.replace('"format": 1', '"format": 99'), "upgrade"),
    ]:
        Path("bad.json").write_text(text)
        ran = cli("verify", "bad.json")
        assert (ran.status, words in ran.err) == (2, True)
    monkeypatch.setattr(certificates, "MOST_BYTES", 100)
    assert "a certificate is read up to" in cli("verify", "no.json").err


def test_dimacs_never_replaces_the_certificate(data, cli):
    Path("no.json").rename("no.drat")
    assert cli("verify", "no.drat", "--dimacs", "no").status == 2
    assert json.loads(Path("no.drat").read_text()) == data
