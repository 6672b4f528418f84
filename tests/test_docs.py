"""Runs the examples of the README, the docs pages and the docstrings.

`python` blocks are a script and `pycon` blocks doctests. In `console` blocks each `$ ` line is run,
and any output shown is compared, with `...` for anything. The exit status must be 1 where
that output says "impossible" or "invalid", and else 0. `sh` blocks are too long to run here.
The command and the scripts run in this process, which spares each of them the imports.
A `python` block that begins with a comment such as `# mine.py` is saved as that file, and not run.
"""

import doctest
import importlib
import inspect
import io
import os
import re
import runpy
import shlex
import subprocess
import sys
import sysconfig
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pytest

import knightstour as kt
from knightstour.app.cli.main import main
from knightstour.app.engines import AUTO, BACKENDS, IMPROVERS
from knightstour.model.board import PIECES
from knightstour.model.demands import DEMANDS
from knightstour.model.problem import honours

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
SHELL_SIGNS = re.compile(r"[<>;&|$*`]")


def run_console(block):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", example, maxsplit=1)
        status, printed = run_pipeline(command.replace("\\\n", ""))
        says_no = re.search(r"^(.*: )?(impossible|invalid): ", shown, re.MULTILINE)
        assert status == (1 if says_no else 0), (command, printed)
        assert "Traceback" not in printed, (command, printed)
        if shown.strip():
            parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert re.fullmatch(".*".join(parts), " ".join(printed.split())), printed


def run_pipeline(line):
    """The exit status, and what a terminal would show."""
    commands, piped = line.split(" | "), b""
    with Path("terminal").open("w+", buffering=1, encoding="utf-8") as terminal:
        for command in commands[:-1]:
            with Path("pipe").open("w", encoding="utf-8") as pipe:
                run_command(command, piped, pipe, terminal)
            piped = Path("pipe").read_bytes()
        status = run_command(commands[-1], piped, terminal, terminal)
        terminal.seek(0)
        return status, terminal.read()


def run_command(command, piped, out, err):
    plain = command.removesuffix(" 2>/dev/null")
    if SHELL_SIGNS.search(plain) or not plain.startswith(("knightstour ", "python scripts/")):
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        streams = {"input": piped, "stdout": out, "stderr": err}
        env = {**os.environ, "PATH": path}
        return subprocess.run(["bash", "-c", command], **streams, env=env, timeout=300).returncode
    program, *words = shlex.split(plain)
    with (
        patch.multiple(
            sys, stdin=io.TextIOWrapper(io.BufferedReader(io.BytesIO(piped))), argv=words
        ),
        redirect_stdout(out),
        redirect_stderr(err if plain == command else io.StringIO()),
    ):
        if program == "knightstour":
            return main(words)
        runpy.run_path(words[0], run_name="__main__")
        return 0


@pytest.mark.parametrize(
    "page",
    [PAGES[0], *(pytest.param(page, marks=pytest.mark.thorough) for page in PAGES[1:])],
    ids=lambda page: page.name,
)
def test_the_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    names = {"__name__": "page"}
    text = page.read_text(encoding="utf-8")
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        if kind == "python" and (file := re.match(r"# (\w+\.py)\n", block)):
            Path(file[1]).write_text(block, encoding="utf-8")
        elif kind == "python":
            exec(compile(block, page.name, "exec"), names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, page.name, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif kind == "console":
            run_console(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("package", PACKAGES[1:])
def test_the_docstrings_examples_run(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ROOT.joinpath(*package.split(".")[1:]).glob("[!_]*.py"):
        module = importlib.import_module(f"{package}.{file.stem}")
        public = {name: getattr(kt, name) for name in kt.__all__ if not hasattr(module, name)}
        assert not doctest.testmod(module, extraglobs=public, optionflags=FLAGS).failed, file


def page_text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def names_in(text):
    return re.findall(r"`([\w-]+)`", text)


# A problem for each demand that is no flag.
EXAMPLES = {
    "start": {"start": "a1"},
    "end": {"end": "a1"},
    "clues": {"clues": {5: "a1"}},
    **{name: {name: [("a1", "b3")]} for name in ("required", "forbidden", "one_way")},
    "symmetry": {"symmetry": "half"},
    "minimize": {"minimize": "turns"},
    "uncrossed": {"longest": True, "uncrossed": True},
    "length": {"length": 5},
    "via": {"via": ["a1", "c3"]},
}


def test_the_table_of_who_honours_what_is_true():
    section = page_text("problems.md").partition("## Which back end honours what")[2]
    head, _, *rows = (line.split("|")[1:-1] for line in section.splitlines() if "|" in line)
    table = {
        (backend, demand): cell.strip() == "yes"
        for demands, *cells in rows
        for backends, cell in zip(head[1:], cells, strict=True)
        for backend, demand in product(names_in(backends), names_in(demands))
    }
    for (name, backend), demand in product(BACKENDS.items(), DEMANDS):
        family = name if (name, demand) in table else name.partition("-")[0]
        if family not in {attempt.backend for attempt in IMPROVERS} | {"magic"}:
            problem = kt.Problem(kt.Board(6), **EXAMPLES.get(demand, {demand: True}))
            assert table[family, demand] == honours(backend.honours, problem), (name, demand)


@pytest.mark.parametrize(("heading", "attempts"), [("Attempt", AUTO), ("Improver", IMPROVERS)])
def test_the_order_of_auto_is_the_one_in_the_code(heading, attempts):
    table = page_text("engines.md").partition(f"| {heading} |")[2].partition("\n\n")[0]
    rows = [line.split("|")[1:3] for line in table.splitlines()[2:]]
    assert [(name.strip(), when.strip()) for name, when in rows] == [
        (f"`{attempt.backend}`", attempt.when.__doc__ if attempt.when else "It takes the problem")
        for attempt in attempts
    ]


def test_every_piece_and_back_end_is_documented():
    assert set(PIECES) <= set(names_in(page_text("problems.md")))
    families = {re.sub("-(order|random|pohl)", "", name) for name in BACKENDS}
    assert families <= set(names_in(page_text("engines.md")))


def api_entries():
    """Each entry's name, the file that it links to, and its text."""
    return re.findall(r"^- \[`(\w+)`\]\((\S+)\)(.*\n(?: .*\n)*)", page_text("api.md"), re.MULTILINE)


def test_every_public_name_has_an_entry_with_an_example():
    names = [name for name, *_ in api_entries()]
    assert sorted(names) == sorted(kt.__all__)
    assert [name for name in names if ">>>" not in getattr(kt, name).__doc__] == []


def test_each_entry_links_to_its_docstring():
    for name, link, _ in api_entries():
        module = getattr(kt, name).__module__.removeprefix("knightstour.")
        assert link == f"../{module.replace('.', '/')}.py"


def test_each_entry_names_its_methods_and_nothing_that_it_lacks():
    for name, _, text in api_entries():
        thing, named = getattr(kt, name), set(names_in(text))
        bases = getattr(thing, "__mro__", ())
        fields = [field for base in bases for field in inspect.get_annotations(base)]
        assert named <= {*dir(thing), *fields}, name
        if name in ("TourModel", "Result", "Tour", "Comparison"):
            methods = dict(inspect.getmembers(thing, inspect.isfunction))
            assert {method for method in methods if method[0] != "_"} <= named, name


def test_every_argument_of_a_public_function_is_explained():
    for name in kt.__all__:
        if inspect.isfunction(function := getattr(kt, name)):
            explained = re.findall(r"^ +\**(\w+):", function.__doc__, re.MULTILINE)
            assert set(inspect.signature(function).parameters) <= set(explained), name
