"""`Project`: every operation, as a method that returns data and never prints.

Each method imports its operation when called, so that a light one loads nothing heavy.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from datetime import date as Date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict, TypeGuard, TypeVar, Unpack

from evalpress import export
from evalpress.analysis.spending import compare_by
from evalpress.analysis.summary import Summary
from evalpress.analysis.usage import SPENDING
from evalpress.catalog import Catalog
from evalpress.config import Config, load_config
from evalpress.errors import UserError, did_you_mean, path_error
from evalpress.export import TableRow
from evalpress.phrases import say
from evalpress.resources import ProjectDir
from evalpress.views import Change, Comparison, Exported, Fields, GateResult, Ingested, Run
from evalpress.watcher import Watcher

if TYPE_CHECKING:
    from typing import TypeAlias

    import pandas as pd

    from evalpress.deploy.init import Initialised
    from evalpress.deploy.job import Outcome
    from evalpress.deploy.publishing import Destination, Host, Published
    from evalpress.deploy.remote_history import Synced
    from evalpress.formats.base import Asker
    from evalpress.intake.check import SuiteCheck
    from evalpress.intake.ingest import Receipt
    from evalpress.intake.removal import Removal
    from evalpress.intake.rescore import Rescored
    from evalpress.review.reading import SheetsRead
    from evalpress.review.sheet import Sheet
    from evalpress.scoring.judging import Consult, Request
    from evalpress.scoring.suite import Suite
    from evalpress.site.build import Report as BuildReport

    Data: TypeAlias = pd.DataFrame | Iterable[Mapping[str, Any]] | Mapping[str, Any] | IO[Any]

AnyPath = str | os.PathLike[str]
Returned = TypeVar("Returned")


class IngestOptions(TypedDict, total=False):
    """The flags of `evalpress ingest`."""

    suite: str | None
    model: str | None
    date: str | Date | None
    format: str | None
    map: Mapping[str, str]
    date_order: Literal["dmy", "mdy"] | None
    decimal: Literal["point", "comma"] | None
    variant: str | None
    commit: str | None
    branch: str | None
    prompt_version: str | None
    dataset_version: str | None


class RunOptions(TypedDict, total=False):
    """The flags of `evalpress run`."""

    target: str | None
    url: str | None
    models: str | Sequence[str]
    prompt_file: AnyPath | None
    prompt_version: str | None
    variant: str | None
    cases_url: str | None
    injection: int | None
    seed: int | None
    repeat: int
    only: str | Sequence[str]
    limit: int | None
    confirm: bool
    resume: bool
    concurrency: int | None
    timeout: float | None
    settings: Mapping[str, Any]
    commit: str | None
    branch: str | None


@contextmanager
def _reporting_paths() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise path_error(error) from None


class Project:
    """A folder with `runs/`, `suites/` and `evalpress.toml`, all of them optional.

    Every call reads the folder afresh, and bad input raises `UserError`. A run is given as a
    `Run`, an id, a unique prefix of one, a commit or `"latest"`.
    """

    def __init__(self, root: AnyPath | None = None, *, watcher: Watcher | None = None) -> None:
        """Without `root`, the project is whichever folder is current at each call."""
        self.root = Path() if root is None else Path(root).expanduser().absolute()
        self._dir = ProjectDir(self.root)
        self._watcher = watcher or Watcher()

    def __repr__(self) -> str:
        return f"Project({str(self.root)!r})"

    # Adding to the history

    def ingest(
        self, source: AnyPath | Sequence[AnyPath] | Data, **options: Unpack[IngestOptions]
    ) -> Ingested:
        """Store the runs of files, a folder, a stream, a DataFrame or dicts, and return them.

        A run that is already stored is returned, and not stored again. If a file is bad, the
        others are stored before its error is raised.
        """
        several = isinstance(source, list | tuple) and source and all(map(_is_path, source))
        sources: Any = source if several else [source]
        receipts = list(self.iter_ingest(*sources, dry_run=False, ask=None, **options))
        added: set[str] = set()
        known: set[str] = set()
        remarks: list[str] = []
        for receipt in receipts:
            if receipt.error:
                raise receipt.error
            added.update(run.id for run in receipt.added)
            known.update(receipt.already_stored)
            remarks += receipt.remarks
            remarks += [say(notice) for run in receipt.added for notice in run.notices]
        catalog = self._catalog()
        found = (s for s in catalog.summaries if s.id in added or s.id in known)
        newest = {catalog.timeline(summary).newest(summary) for summary in found}
        runs = (Run(catalog, summary) for summary in catalog.select() if summary in newest)
        return Ingested(runs, added, list(dict.fromkeys(remarks)))

    def iter_ingest(
        self,
        *sources: AnyPath | Data,
        dry_run: bool = False,
        ask: Asker | None = None,
        **options: Unpack[IngestOptions],
    ) -> Iterator[Receipt]:
        """Ingest one file at each step, and yield what became of it. A bad one has an `error`.

        `ask` is given a file that reads in more than one way, and returns one of its `choices`.
        """
        return self._iter_ingest(load_config(self._dir), sources, dry_run, ask, options)

    def _iter_ingest(
        self,
        config: Config,
        sources: Sequence[AnyPath | Data],
        dry_run: bool,
        ask: Asker | None,
        options: IngestOptions,
    ) -> Iterator[Receipt]:
        from evalpress.intake.ingest import Ingest
        from evalpress.intake.memory import source_of
        from evalpress.intake.options import Options

        ingest = Ingest(self._dir, config, Options.of(options), dry_run, ask, self._consult(config))
        return ingest.take([Path(s) if _is_path(s) else source_of(s) for s in sources])

    def run_suite(
        self, suite: str, *, judge: bool | None = None, **options: Unpack[RunOptions]
    ) -> list[Run]:
        """Ask a target the suite's cases, and return the stored runs, one for each model.

        By default they are also judged if the config has a `[judge]`.
        """
        return self._run_suite(self.config, suite, judge, options)

    def _run_suite(
        self, config: Config, suite: str, judge: bool | None, options: RunOptions
    ) -> list[Run]:
        from evalpress.runner.commands import run_suite
        from evalpress.runner.plan import Options

        given: dict[str, Any] = dict(options)
        for name in ("models", "only"):
            given[name] = _names(given.get(name, ()))
        if given.get("prompt_file"):
            given["prompt_file"] = Path(given["prompt_file"])
            if not given["prompt_file"].is_file():
                raise UserError("there is no such file", file=given["prompt_file"])
        for name in ("injection", "repeat", "limit", "concurrency", "timeout"):
            _require_positive(name, given.get(name))
        with_judge = config.judge is not None if judge is None else judge
        asking = run_suite(Options(suite, **given), with_judge, self._dir, config, self._watcher)
        stored = _wait_for(asking)
        catalog = self._catalog()
        return [Run(catalog, catalog.find(run.id, run.suite)) for run in stored]

    def check(self, *suites: AnyPath) -> list[SuiteCheck]:
        """Validate the config and the suites, and test each checker on its example answers."""
        checks = list(self.iter_check(*suites))
        for check in checks:
            if check.error:
                raise check.error
        return checks

    def iter_check(self, *suites: AnyPath) -> Iterator[SuiteCheck]:
        """Check one suite at each step. One that is not valid has an `error`."""
        from evalpress.intake.check import check_suites

        return check_suites([os.fspath(suite) for suite in suites], self._dir, self.config)

    def rescore(self, *names: Run | str, dry_run: bool = False) -> list[Fields]:
        """Apply today's suites to the named suites and runs, or all, as `rescore --json`."""
        return [Fields(done.record()) for done in self.iter_rescore(*names, dry_run=dry_run)]

    def iter_rescore(self, *names: Run | str, dry_run: bool = False) -> Iterator[Rescored]:
        """Score one run again at each step, and yield it before and after."""
        from evalpress.intake.rescore import rescore_runs

        catalog = self._catalog()

        def with_its_sheet(suite: Suite) -> Suite:
            if not suite.source:
                return suite
            from evalpress.runner.sheet import download_sheet

            return suite.with_sheet(_wait_for(download_sheet(suite.source, catalog.config.run)))

        chosen = [_id(name) for name in names]
        consult = self._consult(catalog.config, stop_if_down=True)
        return rescore_runs(
            catalog, chosen, with_its_sheet, self._watcher, dry_run=dry_run, consult=consult
        )

    def judge(
        self,
        *runs: Run | str,
        suite: str | None = None,
        url: str | None = None,
        model: str | None = None,
    ) -> list[Fields]:
        """Store a model's opinion of some runs, by default the latest, as `judge --json`."""
        from evalpress.runner.commands import judge_runs
        from evalpress.runner.judge import choose_judge

        config = self.config
        settings = choose_judge(config, url, model)
        names = [_id(run) for run in runs] if runs or suite else ["latest"]
        judged = _wait_for(judge_runs(settings, names, suite, self._dir, config, self._watcher))
        return [Fields(asdict(counts)) for counts in judged]

    def judge_known(
        self, suite: str, *, url: str | None = None, model: str | None = None
    ) -> Fields:
        """Test a judge on a suite's known answers, as `judge --known --json`. Nothing is stored."""
        from evalpress.runner.commands import judge_known
        from evalpress.runner.judge import choose_judge, known_answers_record

        config = self.config
        settings = choose_judge(config, url, model)
        answers = _wait_for(judge_known(settings, suite, self._dir, config, self._watcher))
        return Fields(known_answers_record(answers, settings.model))

    def agree(self, suite: str | None = None, *, metrics: str | Sequence[str] = ()) -> list[Fields]:
        """Measure and store how alike the models' answers are, as `agree --json`."""
        from evalpress.intake.agree import measure_agreement

        pairs = measure_agreement(self._catalog(), suite, _names(metrics), self._watcher)
        return [Fields(pair) for pair in pairs]

    def remove(self, run: Run | str, *, why: str | None = None, dry_run: bool = False) -> Removal:
        """Withdraw a run with all its revisions, and return their ids."""
        from evalpress.intake.removal import remove_run

        return remove_run(self._catalog(), _id(run), why, dry_run=dry_run)

    # Reading it

    @property
    def config(self) -> Config:
        """`evalpress.toml` as it is now."""
        if not self.root.is_dir():
            raise UserError(
                "there is no such folder", file=self.root, fix="Give the project's folder."
            )
        return load_config(self._dir)

    def runs(
        self, *, suite: str | None = None, model: str | None = None, revisions: bool = False
    ) -> list[Run]:
        """The stored runs, oldest first. With `revisions`, also those that were scored again."""
        catalog = self._catalog()
        chosen = catalog.select(suite=suite, model=model, revisions=revisions)
        return [Run(catalog, summary) for summary in chosen]

    def run(
        self, name: Run | str = "latest", *, suite: str | None = None, model: str | None = None
    ) -> Run:
        """One stored run. `suite` and `model` narrow what a commit or "latest" may mean."""
        catalog = self._catalog()
        return Run(catalog, catalog.find(_id(name), suite, model))

    def compare(
        self,
        a: Run | str,
        b: Run | str,
        *,
        metric: str | None = None,
        suite: str | None = None,
        model: str | None = None,
    ) -> Comparison:
        """Whether `b` is better than `a`, on the cases they share, by the headline or `metric`."""
        catalog = self._catalog()
        before, after = (catalog.find(_id(run), suite, model) for run in (a, b))
        if metric is not None and not (before.measure(metric) or after.measure(metric)):
            known = list(before.measures | after.measures)
            known += [key for key in SPENDING if before.measure(key) or after.measure(key)]
            raise UserError(
                f"neither run has a measure called {metric!r}",
                fix=did_you_mean(metric, known) or f"They have: {', '.join(known) or 'none'}.",
            )
        return Comparison(compare_by(before, after, metric), catalog.differences(before, after))

    def changes(self, *, suite: str | None = None, model: str | None = None) -> list[Change]:
        """The lasting shifts in scores, metrics, time and cost, by suite and oldest first."""
        catalog = self._catalog()
        runs = set(catalog.select(suite=suite, model=model))
        changes = []
        for name in sorted({run.run.suite for run in runs}):
            changes += [Change(catalog, s) for s in catalog.shifts(name) if s.run in runs]
        return changes

    def frame(
        self,
        *runs: Run | str,
        per: Literal["result", "run"] = "result",
        suite: str | None = None,
        model: str | None = None,
        revisions: bool = False,
    ) -> pd.DataFrame:
        """The named runs, or the whole history, with the columns of `export`."""
        return export.frame(self._rows(runs, per, suite, model, revisions))

    @_reporting_paths()
    def export(
        self,
        *runs: Run | str,
        out: AnyPath | None = None,
        format: Literal["csv", "jsonl", "eee"] | None = None,
        per: Literal["result", "run"] = "result",
        suite: str | None = None,
        model: str | None = None,
        revisions: bool = False,
    ) -> Exported:
        """The same rows as CSV or JSON Lines, also written to `out` if that is given.

        With `format="eee"`, the runs go into the folder `out`, in the Every Eval Ever schema.
        """
        path = _path(out)
        _require_one_of("format", format, (None, "csv", "jsonl", "eee"))
        if path and path.resolve().is_relative_to(self._dir.runs.resolve()):
            raise UserError(
                "runs/ is only for stored runs", file=path, fix="Write it somewhere else."
            )
        if format == "eee":
            from evalpress import every_eval_ever

            catalog = self._catalog()
            chosen = _chosen(catalog, runs, suite, model, revisions)
            written, warnings = every_eval_ever.write(catalog, chosen, path)
            return Exported(written, b"", tuple(warnings))
        if path and path.is_dir():
            raise UserError("is a folder", file=path, fix="Name a file, or use --format eee.")
        as_lines = (format or _export_format(path)) == "jsonl"
        rows = self._rows(runs, per, suite, model, revisions)
        data = export.table_bytes(rows, as_lines=as_lines, for_excel=path is not None)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return Exported(len(rows), data)

    # Deciding on runs

    def gate(
        self,
        run: Run | str | None = None,
        *,
        baseline: Run | str | None = None,
        suite: str | None = None,
        dry_run: bool = False,
    ) -> GateResult:
        """Decide whether a run, or each that is due, is a regression, and store the decision."""
        from evalpress.gate.gate import Gate
        from evalpress.gate.report import make_report

        catalog = self._catalog()
        name, pinned = (None if given is None else _id(given) for given in (run, baseline))
        rulings = Gate(catalog).rule(name, pinned, suite, dry_run=dry_run)
        return GateResult([make_report(ruling, catalog) for ruling in rulings])

    def accept(
        self, run: Run | str, *, why: str, by: str | None = None, cases: str | Sequence[str] = ()
    ) -> GateResult:
        """Let a failed run through, or only its `cases`, and return where it then stands."""
        from evalpress.gate.gate import Gate
        from evalpress.gate.report import make_report

        catalog = self._catalog()
        accepted = Gate(catalog).accept(_id(run), why, by, _names(cases))
        for summary in Gate(self._catalog()).still_failing():
            self._watcher.warn(f"{summary.id} still fails the gate.")
        return GateResult([make_report(accepted, catalog)])

    @_reporting_paths()
    def review(
        self,
        run: Run | str = "latest",
        *,
        out: AnyPath | None = None,
        sample: int | None = None,
        unreviewed: bool = False,
        force: bool = False,
        reviewer: str | None = None,
    ) -> Sheet:
        """A run's answers as a sheet for people to review, also written to `out` if given."""
        from evalpress.review.sheet import make_sheet

        _require_positive("sample", sample)
        catalog, path = self._catalog(), _path(out)
        return make_sheet(
            catalog, _id(run), path, sample, unreviewed=unreviewed, force=force, reviewer=reviewer
        )

    @_reporting_paths()
    def read_reviews(
        self,
        sheet: AnyPath,
        *more: AnyPath,
        run: Run | str | None = None,
        reviewer: str | None = None,
    ) -> SheetsRead:
        """Store the reviews of filled-in sheets. `reviewer` is who filled them in."""
        from evalpress.review.reading import read_sheets

        paths = [Path(path) for path in (sheet, *more)]
        return read_sheets(self._catalog(), paths, None if run is None else _id(run), reviewer)

    # Publishing

    def build(
        self,
        out: AnyPath | None = None,
        *,
        progress: Callable[[int, int], None] = lambda done, total: None,
        in_process: bool = False,
        base_url: str | None = None,
    ) -> BuildReport:
        """Build the site in `out`, by default the project's `public/`, and return its counts.

        `base_url` stands in where the config has none.

        `in_process` saves starting Python again. It is safe only in a program that has no
        threads, and whose main module can be imported without running it.
        """
        _ = self.config  # a wrong folder or config is refused at once
        from evalpress.history import History
        from evalpress.site.address import address_on_host

        with suppress(PermissionError):  # a read-only project is still built without them
            History(self._dir).finish_removals()
        if not any(self._dir.runs.glob("*/*.json")):
            from evalpress.deploy.problems import explain_empty_history

            if doubt := explain_empty_history(self._dir, self.config):
                self._watcher.warn(doubt)
        folder = _path(out) or self.root / "public"
        project = ProjectDir(self.root, base_url or address_on_host(self.root, folder))
        if in_process:
            from evalpress.site.build import build

            return build(project, folder, progress)
        from evalpress.site.build.isolated import build_in_subprocess

        return build_in_subprocess(project, folder, progress)

    @_reporting_paths()
    def init(
        self,
        *,
        host: Literal["netlify", "github-pages", "none"] | None = None,
        results: str | None = None,
        suite: str | None = None,
        install_from: str | None = None,
        into: str | None = None,
        history: Literal["branch", "main"] | None = None,
    ) -> Initialised:
        """Write a config, a starter suite and the deploy files. A file that is there is kept."""
        from evalpress.deploy.init import initialise

        _require_one_of("host", host, (None, "netlify", "github-pages", "none"))
        _require_one_of("history", history, (None, "branch", "main"))
        self.root.mkdir(parents=True, exist_ok=True)
        return initialise(
            self._dir,
            self.config,
            host=host,
            results=results,
            suite=suite,
            install_from=install_from,
            into=into,
            history=history,
        )

    def deploy_problems(self) -> list[str]:
        """What would break the project's deploy, each in a sentence."""
        from evalpress.deploy.problems import find_problems

        return find_problems(self._dir, self.config)

    @_reporting_paths()
    def ci(
        self,
        *,
        suites: str | Sequence[str] = (),
        url: str | None = None,
        deploys: Literal["github", "netlify"] | None = None,
        environment: str | None = None,
        results: str | None = None,
        branch: str | None = None,
        out: AnyPath | None = None,
        site: AnyPath | None = None,
        host: Host | None = None,
    ) -> Outcome:
        """Evaluate one deploy: ask it or ingest `results`, gate, record, build and report.

        A step that fails stops no later one that can do without it, and is in `errors`.
        """
        from evalpress.deploy.job import Job, Operations, Options

        if not self.root.is_dir():
            _ = self.config  # a wrong folder is refused at once, and a wrong config is reported
        _require_one_of("deploys", deploys, (None, "github", "netlify"))
        if sum(map(bool, (url, deploys, results))) > 1:
            raise UserError("--url, --deploys and --results don't go together", fix="Give one.")

        def ask(config: Config, suite: str, **options: Unpack[RunOptions]) -> list[str]:
            return [run.id for run in self._run_suite(config, suite, None, options)]

        def ingest(config: Config, path: Path) -> Iterator[Receipt]:
            return self._iter_ingest(config, [path], False, None, {})

        def build(folder: Path, address: str | None) -> None:
            report = self.build(folder, base_url=address)
            for warning in report.warnings:
                self._watcher.warn(warning)
            self._watcher.tell(f"Built {report.files:,} files ({report.rendered:,} rendered).")
            if report.room:
                self._watcher.tell(str(report.room))

        to = self._destination(out, site, host)
        options = Options(to, _names(suites), url, deploys, environment, results, branch)
        operations = Operations(ask, ingest, build)
        return Job(self._dir, options, operations, self._watcher).run()

    @_reporting_paths()
    def publish(
        self,
        *,
        out: AnyPath | None = None,
        site: AnyPath | None = None,
        host: Host | None = None,
        artifact: int | None = None,
    ) -> Published[BuildReport]:
        """Build the site from the remote's newest history, and hand it to `host`."""
        from evalpress.deploy.publishing import publish

        def build(folder: Path, address: str | None) -> BuildReport:
            return self.build(folder, base_url=address)

        to = self._destination(out, site, host)
        return publish(self._dir, self.config, to, artifact, build, self._watcher)

    @_reporting_paths()
    def pull(self) -> Synced:
        """Bring the history's own branch into `runs/`. What is only here stays."""
        from evalpress.deploy.remote_history import RemoteHistory

        return RemoteHistory(self._dir, self.config, self._watcher).pull()

    @_reporting_paths()
    def push(self, message: str = "Update the history") -> Synced:
        """Commit what is only in `runs/` to the history's own branch."""
        from evalpress.deploy.remote_history import RemoteHistory

        return RemoteHistory(self._dir, self.config, self._watcher).push(message)

    def _destination(
        self, out: AnyPath | None, site: AnyPath | None, host: Host | None
    ) -> Destination:
        from evalpress.deploy.publishing import Destination

        _require_one_of("host", host, (None, "github-pages", "netlify"))
        return Destination(_path(out) or self.root / "public", _path(site), host)

    def _consult(self, config: Config, *, stop_if_down: bool = False) -> Consult:
        """Return the function that asks the judge what a suite's checks need."""

        def ask(requests: Sequence[Request]) -> None:
            from evalpress.runner.consulting import consult

            _wait_for(
                consult(requests, self._dir, config, self._watcher, stop_if_down=stop_if_down)
            )

        return ask

    def _catalog(self) -> Catalog:
        return Catalog(self._dir, self.config)

    def _rows(
        self,
        runs: Sequence[Run | str],
        per: str,
        suite: str | None,
        model: str | None,
        revisions: bool,
    ) -> list[TableRow]:
        _require_one_of("per", per, ("result", "run"))
        catalog = self._catalog()
        chosen = _chosen(catalog, runs, suite, model, revisions)
        if per == "run":
            return [export.run_row(catalog, summary) for summary in chosen]
        return [row for summary in chosen for row in export.result_rows(catalog, summary)]


def _chosen(
    catalog: Catalog,
    runs: Sequence[Run | str],
    suite: str | None,
    model: str | None,
    revisions: bool,
) -> list[Summary]:
    """The runs to export: those that are named, or else all, of this suite and model."""
    named = {catalog.find(_id(run)) for run in runs}
    chosen = catalog.select(suite=suite, model=model, revisions=revisions or bool(named))
    if named:
        chosen = [summary for summary in chosen if summary in named]
    return chosen


def _id(run: object) -> str:
    if isinstance(run, Run):
        return run.id
    if isinstance(run, str):
        return run
    raise UserError(
        f"a value of type {type(run).__name__} names no run",
        fix="Give one run, its id or 'latest'. `ingest` and `runs` return a list of runs.",
    )


def _is_path(value: object) -> TypeGuard[AnyPath]:
    return isinstance(value, str | os.PathLike)


def _path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _require_one_of(name: str, value: str | None, choices: Sequence[str | None]) -> None:
    if value not in choices:
        listed = ", ".join(repr(choice) for choice in choices if choice)
        raise UserError(f"{name} can't be {value!r}", fix=f"Use one of {listed}.")


def _require_positive(name: str, number: float | None) -> None:
    if number is not None and number <= 0:
        raise UserError(f"{name} can't be {number}", fix="Give a number above 0.")


def _export_format(out: Path | None) -> str:
    """CSV under another format's name would open as a damaged file."""
    ending = out.suffix.lower() if out else ""
    if ending in (".xlsx", ".xls", ".ods", ".tsv", ".json", ".parquet"):
        fix = "End the name in .csv, which spreadsheets open, or in .jsonl."
        raise UserError(f"export doesn't write {ending} files", file=out, fix=fix)
    return "jsonl" if ending in (".jsonl", ".ndjson") else "csv"


def _wait_for(work: Coroutine[Any, Any, Returned]) -> Returned:
    """Run a coroutine to its end, in a thread if this one already has a loop, as a notebook's."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    running = None
    with suppress(RuntimeError):
        running = asyncio.get_running_loop()
    if running is None:
        return asyncio.run(work)
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with closing(loop), ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)  # or it would go on asking, and paying
            raise
