"""Score, time and cost side by side."""

from collections.abc import Iterator

from generator.site import urls
from generator.site.authored import AuthoredPage
from generator.site.context import Site
from generator.site.jobs import File, Job


def jobs(site: Site) -> Iterator[Job]:
    def make() -> Iterator[File]:
        text = "# intervals\n# noise\n# ranks\n# errors\n# calibration\n# judge\n# gate\n# cost"
        suites = [u for s in site.suites for u in (urls.models(s), urls.suite(s, "compare.html"))]
        for url in (urls.METHOD, *suites):
            yield site.render("page.html", url, page=AuthoredPage(url, "Models", text))

    yield Job("models", site.site_stamp(), make)
