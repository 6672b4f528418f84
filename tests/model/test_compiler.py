"""The kernel cache: it follows every change, and the answer never depends on it."""

import errno
import importlib
import itertools
import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core import caching

from knightstour.model.runtime import kernels, numba_internals
from knightstour.model.runtime.cache_key import checksum
from knightstour.model.runtime.run import Run

CONSTANTS = """
from typing import NamedTuple
import numpy as np
DIRECT, HELPED, DOTTED, DEFAULT, UNUSED = 1, 2, 3, 4, 5
PAIR = (6, 7)
TABLE = np.arange(2000)
class State(NamedTuple):
    first: int
    second: int
def helper(number, more=DEFAULT):
    return number + more + HELPED * 10
"""
KERNEL = """
import their_constants as constants
from their_constants import DIRECT, PAIR, TABLE, helper
def kernel(state, budget):
    return DIRECT + constants.DOTTED + PAIR[1] + TABLE[1000] + helper(state.first)
"""
ANSWER = 1 + 3 + 7 + 1000 + (100 + 4 + 20)
CHANGES = [
    ("= 1, 2, 3, 4", "= 9, 2, 3, 4", 8),
    ("= 1, 2, 3, 4", "= 1, 9, 3, 4", 70),
    ("= 1, 2, 3, 4", "= 1, 2, 9, 4", 6),
    ("= 1, 2, 3, 4", "= 1, 2, 3, 9", 5),
    ("(6, 7)", "(7, 6)", -1),
    ("np.arange(2000)", "np.arange(2000); TABLE[1000] = 0", -1000),
    ("* 10", "* 20", 20),
    ("first: int\n    second: int", "second: int\n    first: int", 0),
]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports the kernel afresh, as a new process would, and returns it with its arguments."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "their_kernel.py").write_text(KERNEL)

    def forget():
        for name in ("their_constants", "their_kernel"):
            sys.modules.pop(name, None)

    def loaded(constants=CONSTANTS):
        (tmp_path / "their_constants.py").write_text(constants)
        forget()
        importlib.invalidate_caches()
        module = importlib.import_module("their_kernel")
        return module.kernel, module.constants.State(first=100, second=200)

    yield loaded
    forget()


def outcome(kernel, state):
    """The kernel's answer, and whether it had to be compiled."""
    said = []
    answer = kernels.drive(kernel, state, run=Run(compiled=True, progress=said.append))
    return answer, bool(said)


@pytest.mark.parametrize(("old", "new", "_"), CHANGES)
def test_the_checksum_follows_whatever_the_kernel_uses(load, old, new, _):
    def summed(constants):
        kernel, state = load(constants)
        return checksum(kernel, (state,), {})

    assert summed(CONSTANTS) == summed(CONSTANTS.replace("4, 5", "4, 9"))
    assert summed(CONSTANTS) != summed(CONSTANTS.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "gain"),
    [CHANGES[0], *(pytest.param(*change, marks=pytest.mark.slow) for change in CHANGES[1:])],
)
def test_a_change_in_another_file_compiles_the_kernel_anew(load, old, new, gain):
    assert outcome(*load()) == (ANSWER, True)
    assert outcome(*load()) == (ANSWER, False)
    assert outcome(*load(CONSTANTS.replace(old, new))) == (ANSWER + gain, True)


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_a_damaged_cache_is_made_anew(load, tmp_path):
    outcome(*load())
    for suffix, damage in itertools.product(("nbc", "nbi"), (lambda _: b"", flipped)):
        (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert outcome(*load())[0] == ANSWER
        assert outcome(*load()) == (ANSWER, False)


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [
        (caching._CacheLocator, "ensure_cache_path", errno.EROFS),
        (caching.IndexDataCacheFile, "_open_for_write", errno.ENOSPC),
    ],
    ids=["read-only", "full disk"],
)
def test_a_cache_that_cannot_be_written_is_done_without(load, owner, method, code, monkeypatch):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(owner, method, refuse)
    assert outcome(*load()) == outcome(*load()) == (ANSWER, True)


@pytest.mark.parametrize("change", ["a class is gone", "a method has changed"])
def test_the_public_cache_serves_when_numbas_internals_change(load, change, monkeypatch):
    if change == "a class is gone":
        monkeypatch.delitem(sys.modules, numba_internals.__name__)
        monkeypatch.delattr(caching, "CompileResultCacheImpl")
    else:
        monkeypatch.setattr(numba_internals._DispensableCache, "load_overload", lambda self: None)
    assert outcome(*load()) == (ANSWER, True)
    assert outcome(*load()) == (ANSWER, False)


def test_with_numba_switched_off_narrow_integers_still_widen(monkeypatch):
    def kernel(numbers, budget):
        return numbers[0] * numbers[0]

    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    assert outcome(kernel, np.array([100_000], np.int32)) == (10**10, False)


@pytest.mark.thorough
def test_a_cached_kernel_runs_without_what_only_the_compiler_needs():
    script = (
        "import sys, knightstour as kt;"
        "print(kt.count(kt.Board(6, 6)), 'numba' in sys.modules, 'numba.np.linalg' in sys.modules)"
    )
    for _ in range(2):  # the first may have to fill the cache
        said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.split() == ["6637920", "True", "False"]
