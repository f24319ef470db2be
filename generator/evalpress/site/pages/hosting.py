"""What hosts and search engines read: headers, the 404 page, the sitemap."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from evalpress import urls
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job
from evalpress.site.render import PLAYER_POLICY

_MOST_IN_A_SITEMAP = 50_000


def jobs(site: Site) -> Iterator[Job]:
    yield Job("hosting", site.site_stamp(), partial(_files, site))


def _files(site: Site) -> Iterator[File]:
    settings = site.config.site
    yield site.render("404.html", urls.NOT_FOUND, suites=list(site.suites))
    root = urls.root_path(settings.base_url)
    yield site.render("headers.txt", "_headers", root=root, policy=PLAYER_POLICY)
    yield site.render("robots.txt", "robots.txt")
    yield File(".nojekyll", b"")
    if settings.base_url and not settings.noindex:  # a sitemap takes full addresses only
        addresses = islice(_addresses(site), _MOST_IN_A_SITEMAP)
        yield site.render("sitemap.xml", "sitemap.xml", addresses=addresses)


def _addresses(site: Site) -> Iterator[str]:
    """Results are left to be found through their runs."""
    yield from (
        urls.HOME,
        urls.LEADERBOARD,
        urls.METHOD,
        *(page.url for page in site.authored.pages),
    )
    for suite in site.suites:
        yield from (address(suite) for address in (urls.suite, urls.runs, urls.cases, urls.models))
    for timeline in site.suites.values():
        yield from (urls.run(summary.run) for summary in reversed(timeline.runs))
    for suite, timeline in site.suites.items():
        yield from (urls.case(suite, case) for case in timeline.cases)
