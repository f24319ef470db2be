"""Checking that every internal link and anchor leads somewhere."""

import html
import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from generator.errors import UserError

# Users' text can't pass for an attribute, since its quotes are escaped.
_LINK = re.compile(rb' (?:xlink:href|href|src)="([^"]*)"')
_ANCHOR = re.compile(rb' id="([^"]*)"')
_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|/")
_MOST_SHOWN = 20


class Links:
    """What the pages of one job offer and what they link to."""

    def __init__(self) -> None:
        self.anchors: list[str] = []
        self.targets: dict[str, str] = {}  # each with the first page that links to it
        self._seen: dict[str, set[bytes]] = {}

    def read(self, path: str, page: bytes) -> None:
        anchors = {anchor.decode() for anchor in _ANCHOR.findall(page)}
        self.anchors += [f"{path}#{anchor}" for anchor in anchors if anchor != "main"]
        folder = path.rpartition("/")[0]
        seen = self._seen.setdefault(folder, set())
        for raw in set(_LINK.findall(page)) - seen:
            link = raw.decode()
            if link.startswith("#"):
                if link[1:] not in anchors:
                    self.targets[path + link] = path
            else:
                seen.add(raw)
                if target := _resolve(folder, link):
                    self.targets.setdefault(target, path)


def _resolve(folder: str, link: str) -> str | None:
    """None for a link that leaves the site."""
    if _EXTERNAL.match(link):
        return None
    address, _, anchor = unquote(html.unescape(link)).partition("#")
    if not (address := address.partition("?")[0]):
        return None
    target = posixpath.normpath(f"{folder or '.'}/{address}" + "index.html" * address.endswith("/"))
    if target.startswith("../"):
        return None
    return f"{target}#{anchor}" if anchor and anchor != "main" else target


def check(links: Iterable[tuple[str, str]], offered: set[str]) -> None:
    """Report every broken link at once."""
    broken = sorted({(page, target) for target, page in links if target not in offered})
    if broken:
        lines = [f"\n  {page} links to {target}" for page, target in broken[:_MOST_SHOWN]]
        more = f"\n  and {len(broken) - _MOST_SHOWN} more" if len(broken) > _MOST_SHOWN else ""
        raise UserError(
            f"broken links, so the last site was left as it is:{''.join(lines)}{more}",
            fix="Mend your notes, pages or templates; their links start at the site's root.",
        )
