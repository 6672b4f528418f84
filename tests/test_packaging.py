import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.thorough

ROOT = Path(__file__).parent.parent
FOLDERS = ["model", "search", "app"]
SOURCE = [
    path.relative_to(ROOT)
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]


def test_the_wheel_is_whole_and_works_beside_a_users_own_modules(tmp_path):
    copy, site, home = tmp_path / "copy", tmp_path / "site", tmp_path / "home"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info"))
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=copy, check=True, capture_output=True)
    with zipfile.ZipFile(next(copy.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if "dist-info" not in name}
        wheel.extractall(site)
    expected = ["__init__.py", "__init__.pyi", "py.typed", *(path.as_posix() for path in SOURCE)]
    assert packed == {f"knightstour/{name}" for name in expected}

    home.mkdir()
    for name in FOLDERS:
        (home / f"{name}.py").write_text("MINE = True")
    script = """if True:
        import app, model, search, knightstour as kt
        assert app.MINE and model.MINE and search.MINE
        print(kt.__file__, *(kt.solve(kt.Board(6), backend=b).status for b in ("auto", "cpsat")))
    """
    environment = {**os.environ, "PYTHONPATH": str(site)}
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=home, env=environment, text=True
    )
    assert said.split() == [str(site / "knightstour" / "__init__.py"), "found", "found"]


@pytest.mark.slow
def test_the_sdist_holds_the_source_and_no_tests_that_could_not_run(tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info"))
    build = "from setuptools import build_meta; build_meta.build_sdist('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=copy, check=True, capture_output=True)
    with tarfile.open(next(copy.glob("dist/*.tar.gz"))) as sdist:
        packed = {name.partition("/")[2] for name in sdist.getnames()}
    assert packed >= {path.as_posix() for path in SOURCE}
    assert not [name for name in packed if name.startswith("tests")]
