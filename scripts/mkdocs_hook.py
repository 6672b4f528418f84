"""What the manual needs beyond its theme."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from knightstour.app.cli.main import COMMANDS, knightstour

ROOT = Path(__file__).resolve().parent.parent
SOURCE = TemporaryDirectory(prefix="knightstour-")

# Front matter, kept here because the repository's viewer would show it. Pages that mention
# everything rank lower, and a tag is a word that readers use and the page's headings do not.
RANKED_LOW = {"search": {"boost": 0.1}}
SEARCH_HINTS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(["api", "commands", "benchmarks", "architecture"], RANKED_LOW),
    "certificates": {"tags": ["certificate"]},
    "limits": {"tags": ["largest board", "biggest size"]},
}

API_ENTRY = re.compile(r"^- \[`(\w+)`\]\(\.\./\S+\.py\).*\n(?: .*\n)*", re.MULTILINE)
LINK_OUT = re.compile(r"\[([^]]+)\]\(\.\./[^)]+\)")


@event_priority(100)  # before mkdocstrings reads its settings
def on_config(config: MkDocsConfig) -> None:
    """Lay the source out for mkdocstrings, which names a package after its folder."""
    package = Path(SOURCE.name, "knightstour")
    shutil.rmtree(package, ignore_errors=True)
    for part in ("model", "search", "app"):
        shutil.copytree(ROOT / part, package / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "__init__.pyi"):
        shutil.copy(ROOT / name, package)
    config.plugins["mkdocstrings"].config["handlers"]["python"]["paths"] = [SOURCE.name]


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add a page with the help of every command, so that the search knows every option."""
    text = "# Commands\n\nThis is what `--help` prints.\n"
    root = click.Context(knightstour, info_name="knightstour", terminal_width=78)
    for name in COMMANDS:
        command = knightstour.get_command(root, name)
        assert command
        summary = command.get_short_help_str(80)
        shown = click.Context(command, root, name).get_help()
        text += f"\n## knightstour {name}\n\n{summary}\n\n```text\n{shown}\n```\n"
    files.append(File.generated(config, "commands.md", content=text))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """The site has no source files, so an entry of the API shows its docstring instead."""
    page.meta.update(SEARCH_HINTS.get(page.file.name, {}))
    return LINK_OUT.sub(r"\1", API_ENTRY.sub(r"::: knightstour.\1\n\n", markdown))


def on_page_content(html: str, **_: object) -> str:
    """A tap on a picture opens it at its full size."""
    return re.sub(r'<img [^>]*src="([^"]+)"[^>]*>', r'<a href="\1">\g<0></a>', html)
