"""Everything that a page may read."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import jinja2
import pydantic
from markupsafe import Markup

from evalpress import urls
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.catalog import Catalog
from evalpress.history.media import stored_path
from evalpress.i18n import load_language
from evalpress.resources import hash_files, source_hash
from evalpress.schema import Side, digest, slug
from evalpress.site.assets import Assets
from evalpress.site.authored import Authored
from evalpress.site.charts.svg import Chart, draw, standalone
from evalpress.site.jobs import File, Job
from evalpress.site.render import Renderer

AnySide = TypeVar("AnySide", bound=Side)


class Site:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        project = self.project = catalog.project
        self.config = catalog.config
        self.language = load_language(project, self.config.site.language)
        code = self._code = _code_version()
        self.history = self.catalog.history
        self.suites = self.catalog.suites
        self.tombstones = self.catalog.tombstones
        self.assets = Assets(project, self.config.site, self.language)
        self.authored = Authored(project)
        looks = hash_files(f for name in ("templates", "site_src") for f in project.layers(name))
        self.media = media_names(catalog.summaries)  # no other stored file reaches the site
        self.missing_media = {n for n in self.media if not stored_path(project.runs, n).is_file()}
        settings = self.config.model_dump_json()
        self.fingerprint = digest(
            code, looks, settings, self.assets.logo, sorted(self.missing_media)
        )
        self._downloads: list[File] = []
        self._suite_stamps: dict[str, str] = {}
        self._places: dict[Summary, tuple[str, int | None]] = {}

    def render(self, template: str, url: str, **context: object) -> File:
        """A page. `suite` (a name) and `section` in the context choose its navigation."""
        return File(url, self._renderer.render(template, url, context))

    def chart(self, chart: Chart) -> Markup:
        return draw(chart, self.language)

    def download(self, chart: Chart, url: str, heading: str, legend: Iterable[str] = ()) -> Markup:
        """Add the chart to the current job's files, and return a link for a page in its folder."""
        self._downloads.append(File(url, standalone(chart, self.language, heading, legend)))
        link = Markup('<p class="download"><a download href="{}">{}</a></p>')
        text = self.language.gettext("Download as SVG")
        return link.format(url.rpartition("/")[2], text)

    def files_of(self, job: Job) -> Iterator[File]:
        """Run a job, and yield its pages and then the files of their charts."""
        self._downloads = []
        yield from job.make()
        yield from self._downloads

    def timeline(self, summary: Summary) -> Timeline:
        return self.suites[summary.run.suite]

    def side(self, summary: Summary, kind: type[AnySide]) -> AnySide | None:
        """A file beside the run, or beside a run that it supersedes."""
        return self.catalog.side(summary, kind)

    def result_url(self, summary: Summary, outcome: Outcome) -> str:
        if (place := self._places.get(summary)) is None:
            run = summary.run
            groups = urls.group_count(run.suite, run.started_at, self.config)
            place = self._places[summary] = urls.run_file(run.suite, run.id, ""), groups
        return place[0] + _result_name(outcome.stored_id, place[1])

    def stamps(self, *summaries: Summary | None) -> list[str]:
        """A job's inputs, if it reads these runs and the files beside them."""
        return [self.catalog.stamp(summary) for summary in summaries if summary]

    def suite_stamp(self, suite: str) -> str:
        """A job's inputs, if it reads a whole suite."""
        if suite not in self._suite_stamps:
            runs = self.suites[suite].by_id.values() if suite in self.suites else ()
            removed = [stone.id for stone in self.tombstones if slug(stone.suite) == slug(suite)]
            self._suite_stamps[suite] = digest(self.stamps(*runs), removed)
        return self._suite_stamps[suite]

    def site_stamp(self) -> list[str]:
        """A job's inputs, if it reads every suite."""
        return [self.suite_stamp(suite) for suite in self.suites]

    @cached_property
    def _renderer(self) -> Renderer:
        parts = self.project, self.config, self.language, self.assets, self.authored
        return Renderer(*parts, self._code)


@lru_cache(maxsize=4096)
def _result_name(stored_id: str, groups: int | None) -> str:
    return urls.result_name(slug(stored_id), groups)


def media_names(runs: Iterable[Summary]) -> set[str]:
    """Return the stored files that these runs use."""
    names: set[str] = set()
    for summary in runs:
        if summary.has_media:
            for outcome in summary.outcomes.values():
                names.update(outcome.media)
    return names


def _code_version() -> str:
    """The source itself, since a checkout changes without a new version number."""
    # These two are imported only if a page needs them, and each states its version in that file.
    lazy = (find_spec(name) for name in ("markdown_it", "babel"))
    texts = [Path(spec.origin).read_bytes() for spec in lazy if spec and spec.origin]
    source = source_hash()
    return digest(jinja2.__version__, pydantic.VERSION, texts, source)
