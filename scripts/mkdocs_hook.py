"""What the manual needs beyond its theme."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "build" / "source" / "knightstour"


def on_startup(**_: object) -> None:
    """Lay the source out for mkdocstrings, which names a package after its folder."""
    shutil.rmtree(PACKAGE, ignore_errors=True)
    for part in ("model", "search", "app"):
        shutil.copytree(ROOT / part, PACKAGE / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "__init__.pyi"):
        shutil.copy(ROOT / name, PACKAGE)


def on_page_content(html: str, **_: object) -> str:
    """A tap on a picture opens it at its full size."""
    return re.sub(r'<img [^>]*src="([^"]+)"[^>]*>', r'<a href="\1">\g<0></a>', html)
