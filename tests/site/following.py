"""Following a number on a built page to the results behind it."""

import html
import re
from pathlib import Path
from urllib.parse import urldefrag

from tests.site.reading import Page


def run_path(run, name="index"):
    return Path("public", run.suite, "runs", run.id, f"{name}.html")


def href(path, after, text):
    """Of the first link that reads `text`, once `after` has appeared on the page."""
    source = Page(path).html
    link = re.search(
        rf'<a href="([^"]*)"[^>]*>{re.escape(text)}</a>', source[source.index(after) :]
    )
    return html.unescape(link[1])


def behind(path, after, text):
    """The cases that the link shows, on however many pages."""
    address, anchor = urldefrag(href(path, after, text))
    if not anchor:
        return [Path(address).stem]
    found = []
    for listing in _pages(path.parent / address):
        part = Page(listing).html.partition(f'id="{anchor}"')[2].partition("</ul>")[0]
        found += [Path(link).stem for link in re.findall(r'href="([^"]*)"', part)]
    return found


def _pages(first):
    stem, number = re.fullmatch(r"(.*?)(?:\.(\d+))?", first.stem).groups("1")
    path = first
    while path.exists():
        yield path
        number = int(number) + 1
        path = first.with_name(f"{stem}.{number}.html")
