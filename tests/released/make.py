"""Stores what users keep, as the installed release writes it.

    PYTHONPATH=tests/support python tests/released/make.py tests/released/COMMIT

Run it once for each release, with that release installed. Never make an old folder again.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import knightstour as kt
import stored
from knightstour.app.cli.main import main
from knightstour.search.sweep import tables
from outside_solvers import solve_outside


def interrupted_count(problem, name, words, more="state", **options):
    def progress(text):
        if words in text and more in text:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        kt.count(problem, checkpoint=f"{name}.checkpoint", progress=progress, **options)


def store_counts():
    for name, (problem, parts, words) in (stored.COUNTED | stored.WALKS_COUNTED).items():
        interrupted_count(problem, name, words, parts=parts)
    interrupted_count(stored.FOLDED, "folded", "step 9 ")
    with (
        patch.multiple(tables, BLOCK=1500, _SAMPLES=2),
        patch.object(tables._Builder, "_room", lambda _: 0),
    ):
        interrupted_count(stored.ON_DISK, "disk", "step 21 ", "on disk")


def store_exports():
    for format in stored.EXPORTS:
        kt.save(stored.EXPORTED, f"tour.{format}", format=format)
        solve_outside(format)
        Path("answer.txt").rename(f"{format}.answer")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    for name, problem in (stored.PROBLEMS | stored.LATER_PROBLEMS | stored.WALKS).items():
        kt.save(kt.solve(problem), f"{name}.json", problem=problem)
        kt.save(problem, f"{name}.txt")
    kt.compare(**stored.COMPARED, save="rows.jsonl")
    kt.compare(**stored.LATER_COMPARED, save="later-rows.jsonl")
    kt.compare(**stored.WALKS_COMPARED, save="walk-rows.jsonl")
    for name, words in stored.CERTIFIED.items():
        main(["solve", *words, "--certificate", f"{name}.certificate"])
    store_counts()
    store_exports()
    Path("interface.json").write_text(json.dumps(stored.interface()) + "\n")
