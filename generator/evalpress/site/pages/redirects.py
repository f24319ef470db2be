"""Addresses with no page of their own: `latest/`, renamed cases and removed runs."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from evalpress import urls
from evalpress.analysis.outcome import current_name
from evalpress.analysis.timeline import Timeline
from evalpress.schema import slug
from evalpress.schema.tombstone import Tombstone
from evalpress.site.components.badge import withdrawn_badge
from evalpress.site.components.standing import standing
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job


def jobs(site: Site) -> Iterator[Job]:
    for suite, timeline in site.suites.items():
        yield Job(f"forwards {suite}", site.suite_stamp(suite), partial(_forwards, site, timeline))
    yield from _withdrawn_jobs(site)


def _forwards(site: Site, timeline: Timeline) -> Iterator[File]:
    suite, newest = timeline.suite, standing(site, timeline).newest
    forwards = {urls.latest(suite): urls.run(newest.run)}
    cases = {case: case for case in timeline.cases}
    old_names = _old_names(site, timeline, cases)
    for name, case in (cases | old_names).items():
        run = newest if case in newest.outcomes else timeline.runs_with(case)[-1]
        forwards[urls.latest(suite, slug(name))] = site.result_url(run, run.outcomes[case])
    forwards |= {urls.case(suite, old): urls.case(suite, new) for old, new in old_names.items()}
    for url, target in forwards.items():
        yield site.render("forward.html", url, target=target)


def _old_names(site: Site, timeline: Timeline, cases: dict[str, str]) -> dict[str, str]:
    renamed = site.config.suite(timeline.suite).renamed_cases
    return {
        old: new
        for old in renamed
        if old not in cases and (new := current_name(old, renamed)) in cases
    }


def _withdrawn_jobs(site: Site) -> Iterator[Job]:
    suites: dict[str, list[Tombstone]] = {}
    for tombstone in site.tombstones:
        suites.setdefault(tombstone.suite, []).append(tombstone)
        inputs = tombstone.model_dump_json(), tombstone.suite in site.suites
        yield Job(
            f"withdrawn {tombstone.suite}/{tombstone.id}", inputs, partial(_run, site, tombstone)
        )
    for suite, tombstones in suites.items():
        inputs_of_suite = (
            site.suite_stamp(suite),
            [tombstone.model_dump_json() for tombstone in tombstones],
        )
        yield Job(f"orphans {suite}", inputs_of_suite, partial(_orphans, site, suite, tombstones))


def _run(site: Site, tombstone: Tombstone) -> Iterator[File]:
    address = partial(urls.run_file, tombstone.suite, tombstone.id)
    groups = urls.group_count(tombstone.suite, tombstone.started_at, site.config)
    anchors: dict[str, list[str]] = {"index.html": []}
    for case in tombstone.case_slugs:
        page, _, anchor = urls.result_name(case, groups).partition("#")
        anchors.setdefault(page, [])
        if anchor:
            anchors[page].append(anchor)
    for page, ids in anchors.items():
        yield _page(site, address(page), tombstone, ids)
    for topic in get_args(urls.Topic):
        yield _page(site, urls.listed(tombstone.suite, tombstone.id, topic), tombstone)
    yield withdrawn_badge(site, tombstone.suite, tombstone.id)
    yield File(address("run.json"), b'{"withdrawn": true}\n')
    yield File(address("run.csv"), b"withdrawn\r\ntrue\r\n")


def _orphans(site: Site, suite: str, tombstones: list[Tombstone]) -> Iterator[File]:
    """The pages of cases, and of a whole suite, that only removed runs had."""
    alive = _living_cases(site, suite)
    last = {
        case: tombstone
        for tombstone in tombstones
        for case in tombstone.case_slugs
        if case not in alive
    }
    for case, tombstone in last.items():
        yield _page(site, urls.suite(suite, f"cases/{case}.html"), tombstone)
        yield _page(site, urls.latest(suite, case), tombstone)
    if suite not in site.suites:
        overviews = (urls.suite, urls.runs, urls.cases, urls.models, urls.compare, urls.feedback)
        for address in (*overviews, urls.shifts, urls.latest):
            yield _page(site, address(suite), tombstones[-1])


def _living_cases(site: Site, suite: str) -> set[str]:
    """Return the slugs of the cases that some run still has, and of their old names."""
    if suite not in site.suites:
        return set()
    timeline = site.suites[suite]
    cases = {case: case for case in timeline.cases}
    return {slug(name) for name in cases | _old_names(site, timeline, cases)}


def _page(site: Site, url: str, tombstone: Tombstone, anchors: list[str] | None = None) -> File:
    suite = tombstone.suite if tombstone.suite in site.suites else None
    return site.render("withdrawn.html", url, suite=suite, stone=tombstone, anchors=anchors or [])
