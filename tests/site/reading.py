"""Reading a built site as a test would: its text, its links and its bytes."""

import re
from contextlib import chdir, contextmanager
from functools import partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from tests.conftest import Workspace

INLINE = {"a", "b", "bdi", "code", "del", "em", "ins", "kbd", "mark", "strong"}


class Page(HTMLParser):
    """`text` is what a reader sees, on one line; `tags` are (name, attributes)."""

    def __init__(self, path):
        super().__init__()
        self.tags, self._parts = [], []
        self.html = Path(path).read_text("utf-8")
        self.feed(self.html)
        self.text = re.sub(r"\s+", " ", "".join(self._parts)).strip()

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.handle_endtag(tag)

    def handle_endtag(self, tag):
        self._parts.append("" if tag in INLINE else " ")

    def handle_data(self, data):
        self._parts.append(data)

    def values(self, tag, attribute):
        return [attrs[attribute] for name, attrs in self.tags if name == tag and attribute in attrs]


def page(url, site="public"):
    return Page(Path(site, url))


def run_page(run, name="index", site="public"):
    return page(f"{run.suite}/runs/{run.id}/{name}.html", site)


def contents(folder):
    folder = Path(folder)
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@contextmanager
def project(tmp_path_factory):
    """The `evalpress` fixture, for a site that several tests share."""
    root = tmp_path_factory.mktemp("project")
    with chdir(root):
        yield Workspace(root)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
