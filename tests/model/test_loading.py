"""Ctrl-C is never lost in a library's loading or a kernel's compiling, which drop exceptions."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numba
import pytest
from numba.core import event

from knightstour.model.runtime import DONE, Run, drive, load

# As Cython's modules do, with a bare `except` round a part of their set-up.
DEAF_MODULE = """
import contextlib, signal
with contextlib.suppress(BaseException):
    signal.raise_signal({})
IS_WHOLE = True
"""
DEAF_IMPORT = """
import contextlib, signal, sys
from knightstour.app.cli.main import main

class Deaf:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            with contextlib.suppress(BaseException):
                signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Deaf())
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def deaf(tmp_path, monkeypatch, request):
    """The name of a module that gets a signal as it loads."""
    number = getattr(request, "param", signal.SIGINT)
    (tmp_path / "deaf_module.py").write_text(DEAF_MODULE.format(int(number)))
    monkeypatch.syspath_prepend(tmp_path)
    before = signal.signal(number, signal.default_int_handler)
    yield "deaf_module"
    signal.signal(number, before)
    sys.modules.pop("deaf_module", None)


@pytest.mark.parametrize("deaf", [signal.SIGINT, signal.SIGTERM], indirect=True)
@pytest.mark.parametrize("loader", [load, Run().load])
def test_a_signal_waits_until_the_module_is_whole(deaf, loader):
    with pytest.raises(KeyboardInterrupt):
        loader(deaf)
    assert sys.modules[deaf].IS_WHOLE
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_programs_own_handler_hears_the_signal_once_and_stays(deaf):
    heard = []

    def handler(number, _):
        heard.append(number)

    signal.signal(signal.SIGINT, handler)
    assert load(f"{deaf}:IS_WHOLE")
    assert heard == [signal.SIGINT]
    assert signal.getsignal(signal.SIGINT) is handler


def test_an_ignored_signal_stays_ignored(deaf):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    assert load(deaf).IS_WHOLE
    assert signal.getsignal(signal.SIGINT) is signal.SIG_IGN


def test_any_thread_may_load(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(load, "colorsys:rgb_to_hsv").result()(1, 0, 0) == (0, 1, 1)


def test_a_missing_part_of_a_package_is_an_import_error():
    with pytest.raises(ImportError, match="no_such_part"):
        load("json.no_such_part")


def test_ctrl_c_in_llvm_ends_the_compiling_early_and_the_kernel_works_after(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    presses = [signal.SIGINT]

    def kernel(budget):
        return DONE

    class Deaf(event.Listener):
        def on_start(self, _):
            if presses:
                with suppress(BaseException):
                    signal.raise_signal(presses.pop())

        def on_end(self, _):
            pass

    with event.install_listener("numba:llvm_lock", Deaf()), pytest.raises(KeyboardInterrupt):
        drive(kernel, run=Run(compiled=True))
    assert not list(tmp_path.rglob("*.nbc"))
    assert drive(kernel, run=Run(compiled=True)) == DONE
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("library", "words"),
    [
        ("numba", "solve 200x200 --backend warnsdorff"),
        ("pandas", "solve 6x6 --backend cpsat"),
        ("numpy.random", "solve 8x8 --magic"),
        ("numpy.random", "compare 6x6 --random-holes 2 --backends warnsdorff"),
        ("scipy", "compare 5x5 --backends warnsdorff,dfs"),
        ("scipy", "solve triangle.mtx"),
        ("bs4", "solve triangle.mtx"),
    ],
)
def test_a_command_ends_on_ctrl_c_in_any_library_that_it_loads(tmp_path, library, words):
    matrix = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n3 1\n3 2\n"
    (tmp_path / "triangle.mtx").write_text(matrix)
    command = [sys.executable, "-c", DEAF_IMPORT, library, *words.split()]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=90)
    assert ran.returncode == 130
    assert "Traceback" not in ran.stderr
