"""The build: read the history, render what changed, check the links, and only then publish."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from filelock import FileLock

from evalpress.analysis.leaderboard import unknown_names
from evalpress.analysis.summary import Summary
from evalpress.catalog import Catalog
from evalpress.errors import UserError
from evalpress.resources import ProjectDir
from evalpress.schema import Result, Run, digest
from evalpress.site.build.caps import Room, host_warnings, room_left
from evalpress.site.build.ledger import (
    JobRecord,
    Ledger,
    Links,
    load_ledger,
    refuse_broken,
    save_ledger,
)
from evalpress.site.build.notes import misnamed_notes
from evalpress.site.build.output import Output
from evalpress.site.build.pruning import prune_cache
from evalpress.site.build.workers import cores, in_parallel, keep_numpy_to_one_thread
from evalpress.site.context import Site
from evalpress.site.jobs import Job
from evalpress.site.pages import all_jobs, page_modules


@dataclass(frozen=True)
class Report:
    runs: int
    files: int
    size: int
    rendered: int  # files whose job ran; the rest were known to be current
    warnings: list[str]
    room: Room | None = None  # where the host has a cap on a whole site


def build(
    project: ProjectDir,
    out: Path,
    progress: Callable[[int, int], None] = lambda done, of: None,
) -> Report:
    """Build the site into `out`. If that fails, the last site stays whole."""
    output = Output(project, out)
    output.refuse_to_overlap()
    with FileLock(project.cache("locks") / "build"):
        catalog = Catalog(project)
        catalog.fill_cache(in_parallel)
        plan = _Plan(catalog, output)

        ledger_path = project.cache("builds") / digest(output.name)[:16]
        earlier = load_ledger(ledger_path)
        kept = {name: record for name, record in earlier.items() if plan.is_current(name, record)}
        due = [job for name, job in plan.jobs.items() if name not in kept]

        with output.staging():
            fresh: Ledger = {}
            _plans[project, out] = plan
            try:
                for done in in_parallel(_render, [(project, out, b) for b in _batches(due)]):
                    fresh.update(done)
                    progress(len(fresh), len(due))
            finally:
                del _plans[project, out]

            ledger = kept | fresh
            files = _distinct_files(ledger)
            _check_links(files, earlier, kept, fresh)
            output.publish(files)
        save_ledger(ledger_path, ledger)
        prune_cache(project)

    return Report(
        runs=sum(len(timeline.runs) for timeline in catalog.suites.values()),
        files=len(files),
        size=sum(record.size for record in ledger.values()),
        rendered=sum(len(record.files) for record in fresh.values()),
        warnings=[
            *unknown_names(catalog.suites, catalog.config.leaderboard),
            *misnamed_notes(catalog),
            *host_warnings(catalog.config.site.host, files, ledger),
        ],
        room=room_left(plan.site, plan.jobs, ledger),
    )


def preload() -> None:
    """Import and prepare what a build needs. It reads nothing of the project."""
    page_modules()
    keep_numpy_to_one_thread()
    import_module("evalpress.analysis.change_points")
    for record in (Run, Result):
        record.model_rebuild()


class _Plan:
    """Every job of the site, by name."""

    def __init__(self, catalog: Catalog, output: Output) -> None:
        self.site = Site(catalog)
        self.output = output
        self.jobs = {job.name: job for job in all_jobs(self.site)}
        self._last_run: Summary | None = None

    def is_current(self, name: str, record: JobRecord) -> bool:
        """Whether what an earlier build made for this job can stay."""
        if name not in self.jobs or record.key != self._key(self.jobs[name]):
            return False
        return record.is_untouched(self.output)

    def render(self, name: str) -> JobRecord:
        """Run a job and stage its files."""
        if (run := self.jobs[name].run) and run is not self._last_run:
            self._last_run = run
            self.site.catalog.release_outcomes()  # a run's own pages need only a few others
        links, stats = Links(), []
        for file in self.site.files_of(self.jobs[name]):
            stats.append((file.path, self.output.stage(file)))
            if file.path.endswith(".html"):
                links.read(file.path, file.data)
        return JobRecord.of(self._key(self.jobs[name]), stats, links)

    def _key(self, job: Job) -> str:
        return digest(self.site.fingerprint, job.inputs)


# Forked workers find the plan here; spawned ones make their own, from the warm cache.
_plans: dict[tuple[ProjectDir, Path], _Plan] = {}


def _render(task: tuple[ProjectDir, Path, list[str]]) -> Ledger:
    project, out, names = task
    if (project, out) not in _plans:
        _plans[project, out] = _Plan(Catalog(project), Output(project, out))
    return {name: _plans[project, out].render(name) for name in names}


def _batches(jobs: list[Job]) -> Iterator[list[str]]:
    """The names of the jobs, in the groups that one worker takes at a time."""
    # Neighbouring jobs share texts, so they go together. Smaller groups at the end even the load.
    names = [job.name for job in jobs]
    start = 0
    while start < len(names):
        size = 1 + (len(names) - start) // (8 * cores())
        yield names[start : start + size]
        start += size


def _distinct_files(ledger: Ledger) -> list[str]:
    files = [path for record in ledger.values() for path in record.files]
    if len(set(files)) < len(files):
        raise UserError(
            f"two pages have the address {Counter(files).most_common(1)[0][0]}",
            fix="Rename the file of that name in site_src/.",
        )
    return files


def _check_links(files: list[str], earlier: Ledger, kept: Ledger, fresh: Ledger) -> None:
    offered = set(files)
    for record in (kept | fresh).values():
        offered.update(record.anchors)
    gone: set[str] = set()
    for name in earlier.keys() - kept.keys():
        gone.update({*earlier[name].files, *earlier[name].anchors} - offered)
    # Kept pages were checked when they were made, and stay right unless an address has gone.
    suspects = list(fresh.values())
    if any("#" not in address for address in gone):
        suspects += kept.values()
    elif gone:
        suspects += [record for record in kept.values() if gone.intersection(record.linked_anchors)]
    refuse_broken(link for record in suspects for link in record.broken_links(offered))
