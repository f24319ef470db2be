import re
import subprocess
import sys

import httpx

from tests.conftest import lend_templates
from tests.support import make_run, store


def test_serve_previews_on_loopback_and_rebuilds_on_change(evalpress):
    evalpress.write("evalpress.toml", '[site]\nbase_url = "https://example.org/evals/"')
    lend_templates(evalpress.root)
    command = [sys.executable, "-m", "evalpress", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:

        def wait_for(pattern):
            return next(found for line in server.stderr if (found := re.search(pattern, line)))

        try:
            address = wait_for(r"http://127\.0\.0\.1:\d+/")[0]
            with httpx.Client(base_url=address, trust_env=False) as reader:
                assert "no runs yet" in reader.get("/").text
                evalpress.write("site_src/about.md", "[broken](nowhere.html)")
                wait_for("broken links")
                assert "no runs yet" in reader.get("/").text
                store(make_run("UU"))
                evalpress.write("site_src/about.md", "Mended.")
                wait_for("Built")
                assert "2 cases" in reader.get("/evals/chat/").text
                missing = reader.get("/nowhere.html")
                assert (missing.status_code, "no page here" in missing.text) == (404, True)
        finally:
            server.terminate()
