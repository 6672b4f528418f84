"""Every `--help` fits a terminal, leads with what is common, and has examples that work."""

import re
import shlex
from glob import glob
from pathlib import Path

import click
import pytest

import knightstour as kt
from knightstour.app.cli.main import COMMANDS, knightstour
from knightstour.app.engines import BACKENDS

HELPS = ["--help", *(f"{name} --help" for name in COMMANDS)]


@pytest.fixture
def shown(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return lambda words: cli(*words.split()).out


@pytest.fixture
def _files_of_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("answers", "class/ada"):
        Path(folder).mkdir(parents=True)
    result = kt.solve(kt.Problem(kt.Board(8), closed=True))
    kt.save(result, "tour.txt")
    kt.save(result, "answers/ada.txt")
    Path("class/ada/tour.py").write_text("print('No tour')\n")
    Path("class/ada/Makefile").write_text("tour:\n\tln -s /bin/true tour\n")


def examples_in(text):
    return re.findall(r"^ +knightstour (.*)", text.replace("\\\n", ""), re.MULTILINE)


@pytest.mark.thorough
@pytest.mark.usefixtures("_files_of_the_examples")
@pytest.mark.parametrize("words", HELPS)
def test_the_examples_run(cli, shown, words):
    examples = examples_in(shown(words))
    assert len(examples) >= 2
    for example in examples:
        typed = []
        for word in shlex.split(example):
            is_pattern = "*" in word and f"'{word}'" not in example
            typed += glob(word) if is_pattern else [word]  # noqa: PTH207
        ran = cli(*typed)
        assert ran.status == 0, (example, ran.err)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_stands_in_one_group(shown, name):
    text = shown(f"{name} -h")
    parameters = knightstour.get_command(None, name).params
    options = [each for each in parameters if isinstance(each, click.Option)]
    flags = [each.opts[0] for each in options]
    assert sorted(re.findall(r"^  (-[\w-]+)", text, re.MULTILINE)) == sorted([*flags, "-h"])
    assert all(re.fullmatch(r"[A-Z,=-]*", each.metavar or "") for each in options)
    assert re.findall(r"^(\w.*):$", text, re.MULTILINE)[:2] == ["Examples", "Common options"]
    assert [example.split()[0] for example in examples_in(text)] == [name, name]


@pytest.mark.parametrize("name", COMMANDS)
def test_what_few_need_comes_late(shown, name):
    early, title, _ = shown(f"{name} --help").partition("Other boards and pieces:")
    assert title
    assert re.findall(r"magic|Dask|torus|4x4x4", early) == []


@pytest.mark.parametrize("words", HELPS)
def test_lines_fit_and_names_stay_whole(shown, words):
    lines = shown(words).splitlines()
    assert [line for line in lines if len(line) >= 80 or re.search(r"[\w-]-$", line)] == []


def test_the_three_uses_come_first(shown):
    verbs = [example.split()[0] for example in examples_in(shown(""))]
    assert verbs == ["solve", "compare", "verify", "mark"] == list(COMMANDS)[:4]


def test_solve_names_every_back_end(shown):
    assert set(BACKENDS) <= set(re.findall(r"[\w-]+", shown("solve --help")))
