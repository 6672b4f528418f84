"""Fills in the templates of web pages, which are named by their path from this folder."""

from pathlib import Path

from ..model.values import printable


def rendered(template: str, **values: object) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).parent)
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.keep_trailing_newline = True
    pages.filters["printable"] = printable
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template(template).render(**values)
