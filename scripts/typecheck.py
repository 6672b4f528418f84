"""Run strict mypy on the source, whatever the checkout's folder is called."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    # mypy names a package after its folder, so the root is linked under the right name.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "knightstour").symlink_to(ROOT, target_is_directory=True)
        Path(folder, "scripts").symlink_to(ROOT / "scripts", target_is_directory=True)
        source = [f"knightstour/{part}" for part in ("__init__.pyi", "model", "search", "app")]
        settings = [
            f"--config-file={ROOT / 'pyproject.toml'}",
            f"--cache-dir={ROOT / '.mypy_cache'}",
        ]
        command = [sys.executable, "-m", "mypy", *settings, *source, "scripts"]
        return subprocess.run(command, cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
