"""The manual as web pages: it builds, its search finds names, and it fits a phone."""

import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from browsing import DESKTOP, PHONE, chromium, needs_chromium, scrolls_sideways

CONFIGURATION = Path(__file__).parent.parent / "scripts" / "mkdocs.yml"

# What is typed, and how the address of the first result begins.
FIRST_RESULTS = {
    **{name: f"api/#knightstour.{name}" for name in ("solve", "mark", "Tour", "TourModel")},
    "kt.solve": "api/#knightstour.solve",
    "problem": "api/#knightstour.Problem",
    "add_walk": "api/#knightstour.TourModel.add_walk",
    "TourModel.solve()": "api/#knightstour.TourModel.solve",
    "model.step": "api/#knightstour.Walk.step",
    "export": "commands/#knightstour-export",
    "knightstour mark": "commands/#knightstour-mark",
    "--closed": "commands/#knightstour-solve",
    "--output": "commands/#knightstour-solve",
    "--submissions": "commands/#knightstour-mark",
    "add a rule": "modelling/",
    "largest board": "limits/",
}


@contextmanager
def served(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def search(page, words):
    """Type the words, and wait until the theme has shown its own results too."""
    page.fill(".md-search__input", "")
    page.press(".md-search__input", "Backspace")
    page.wait_for_selector(".md-search-result__link", state="detached")
    page.fill(".md-search__input", words)
    page.press(".md-search__input", "End")
    page.wait_for_selector(".md-search-result__list:last-child a")
    return page.locator(".md-search-result__link").first.get_attribute("href")


# One test, because each worker of pytest would build the site again for a fixture.
@needs_chromium
@pytest.mark.thorough
def test_the_site(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "-f", CONFIGURATION, "-d", tmp_path]
    subprocess.run([*build, "--no-strict"], check=True)  # broken links are for the strict build
    with served(tmp_path) as site, chromium() as browser:
        page = browser.new_page(viewport=DESKTOP)
        page.goto(site + "api/")
        assert "Seconds after which to give up" in page.inner_text("article")
        for words, address in FIRST_RESULTS.items():
            first = search(page, words).removeprefix(site)
            assert first == address if "#" in address else first.startswith(address), (words, first)

        search(page, "verify")
        page.press(".md-search__input", "Enter")
        page.wait_for_url(site + "api/#knightstour.verify")

        page.set_viewport_size(PHONE)
        page.route("**/search_index.json", lambda route: route.abort())  # slow to index each time
        for file in tmp_path.glob("**/index.html"):
            page.goto(site + file.relative_to(tmp_path).as_posix())
            assert not scrolls_sideways(page), file
