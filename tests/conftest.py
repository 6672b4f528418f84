import gc
import signal
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from knightstour.app.cli.main import main

gc.set_threshold(100_000)  # the libraries leave millions of objects for each collection to visit

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capfd):
    """Run a command in this process: `cli("solve", "8x8")` has `status`, `out` and `err`."""

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def program():
    """The installed command, for tests that need a process of their own."""
    return str(Path(sysconfig.get_path("scripts"), "knightstour"))


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def compiled(request):
    """For `Run(compiled=...)`: every kernel is tested both ways."""
    return request.param


@pytest.fixture(autouse=True)
def _ctrl_c_raises():
    """Hypothesis leaves a callback that swallows it, and a plain `CpSolver` makes it fatal."""
    gc.callbacks.clear()
    signal.signal(signal.SIGINT, signal.default_int_handler)
