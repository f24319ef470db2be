"""How the numbers are made, in plain words."""

from collections.abc import Iterator

from generator.site import urls
from generator.site.context import Site
from generator.site.jobs import Job


def jobs(site: Site) -> Iterator[Job]:
    yield Job("method", None, lambda: [site.render("method.html", urls.METHOD, section="method")])
