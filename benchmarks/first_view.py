"""What it costs a reader to open a link to one result, in Chromium with nothing cached."""

import gzip
import mimetypes
import shutil
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import Error, sync_playwright

SLOW = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 93_750}
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Text that a stylesheet still holds back does not count as shown.
SHOWS = """text => [...document.querySelectorAll("link[rel=stylesheet]")].every(link => link.sheet)
  && !!document.body?.innerText.includes(text)"""


class View(NamedTuple):
    kilobytes: float  # of gzipped bodies
    requests: int
    seconds: float  # at 1.6 Mbit/s and 150 ms, until the end of the answer shows


def first_view(site, link, text, repeats):
    sent = []
    packed = cache(lambda path: gzip.compress(path.read_bytes(), 6) if path.is_file() else b"")

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            path = site / urlsplit(self.path).path.lstrip("/")
            sent.append(len(body := packed(path)))
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", mimetypes.guess_type(path)[0] or "text/plain")
            self.send_header("Content-Encoding", "gzip" if body else "identity")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, sync_playwright() as playwright:
        Thread(target=server.serve_forever, daemon=True).start()
        found = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=found, args=[ONLY_LOOPBACK])
        url, views = f"http://127.0.0.1:{server.server_port}/{link}", []
        for _ in range(repeats + 1):  # the first only fills the server's cache
            sent.clear()
            seconds = _seconds_until_shown(browser, url, text)
            views.append((sum(sent) / 1000, len(sent), seconds))
        server.shutdown()
    return View(*map(median, zip(*views[1:], strict=True)))


def _seconds_until_shown(browser, url, text):
    with browser.new_context() as context:
        tab = context.new_page()
        session = context.new_cdp_session(tab)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", SLOW)
        start = time.perf_counter()
        tab.goto(url, wait_until="commit")
        while not any(_shows(frame, text) for frame in tab.frames):
            tab.wait_for_timeout(10)
            if time.perf_counter() - start > 60:
                raise TimeoutError(f"the answer never showed at {url}")
        seconds = time.perf_counter() - start
        tab.wait_for_load_state("load")
        return seconds


def _shows(frame, text):
    try:
        return frame.evaluate(SHOWS, text)
    except Error:  # the frame has gone
        return False
