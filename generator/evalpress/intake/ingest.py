"""From files to stored runs: read, identify, score, protect, add. A file goes in whole or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from evalpress.config import Config
from evalpress.errors import UserError, path_error
from evalpress.files.source import Source
from evalpress.formats.base import Ambiguous, Asker, Choice, NotResults
from evalpress.formats.registry import detect_format, format_named, is_companion, read_drafts
from evalpress.history import History
from evalpress.intake.identity import Identifier, flag_date
from evalpress.intake.media import describe_growth, load_media
from evalpress.intake.options import Options, with_answers
from evalpress.intake.plans import Plans
from evalpress.intake.private_labels import doubt_about_categories, restore_private_labels
from evalpress.intake.recognition import Arrival, Recogniser
from evalpress.intake.sources import Entry, find_files
from evalpress.intake.traces import Traces
from evalpress.intake.trimming import trim
from evalpress.intake.unidentified import identify_by_place
from evalpress.media.loading import MediaLoader
from evalpress.privacy import mask_text, protect
from evalpress.resources import ProjectDir
from evalpress.schema import Run
from evalpress.schema.base import first_error
from evalpress.schema.run import answers_hash
from evalpress.schema.settings import gather_prompt
from evalpress.scoring.meaning import assumptions
from evalpress.scoring.suite import find_suite

if TYPE_CHECKING:
    from evalpress.scoring.judging import Consult


@dataclass
class Receipt:
    """What became of one file."""

    path: Path
    format: str | None = None
    remarks: list[str] = field(default_factory=list)
    added: list[Run] = field(default_factory=list)  # in a dry run, those that would be
    already_stored: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    advice: str | None = None  # on a file that is already stored
    passed_over: str | None = None
    error: UserError | None = None


class Ingest:
    def __init__(
        self,
        project: ProjectDir,
        config: Config,
        flags: Options,
        dry_run: bool,
        ask: Asker | None = None,
        consult: "Consult | None" = None,
    ) -> None:
        flag_date(flags)  # a bad flag is one error, not one a file
        if flags.format:
            format_named(flags.format)
        self._project, self._config, self._flags, self._dry_run = project, config, flags, dry_run
        self._ask, self._consult = ask, consult
        self._history = History(project)
        self._plans = Plans(self._history)
        self._find_suite = cache(partial(find_suite, project))
        self._opened: set[Path] = set()  # as another file's companion
        self._batch: list[Path] = []
        self._traces = Traces(self._batch)

    def take(self, sources: Sequence[Path | Source]) -> Iterator[Receipt]:
        """A receipt for each file, as it is stored. Having none with results is an error."""
        paths = [source for source in sources if isinstance(source, Path)]
        in_memory = (self._take(s, named=True) for s in sources if isinstance(s, Source))
        found = False
        for receipt in chain(in_memory, self._take_files(paths)):
            found = found or not receipt.passed_over
            yield self._masked(receipt)
        if not found:
            raise UserError(
                "found no result files",
                file=", ".join(map(str, paths)),
                fix="In a folder, ingest reads .json, .jsonl, .csv, .tsv, .xlsx, .xml and .eval.",
            )

    def _masked(self, receipt: Receipt) -> Receipt:
        """Messages quote the file, and end up in public build logs."""

        def mask(text: object) -> str | None:
            return None if text is None else mask_text(str(text), self._config.privacy)

        receipt.remarks = [mask_text(remark, self._config.privacy) for remark in receipt.remarks]
        receipt.passed_over = mask(receipt.passed_over)
        if error := receipt.error:
            receipt.error = UserError(
                mask_text(error.cause, self._config.privacy),
                file=mask(error.file),
                place=mask(error.place),
                fix=mask(error.fix),
            )
        return receipt

    def _take_files(self, paths: Sequence[Path]) -> Iterator[Receipt]:
        """Sidecar files go last, since a result file may claim them."""
        waiting: list[Entry] = []
        troubled: set[Path] = set()
        entries = find_files(paths, self._project)
        self._batch = [entry.path for entry in entries]
        self._traces = Traces(self._batch)
        for entry in entries:
            if entry.path.resolve() in self._opened:
                continue
            source = Source(entry.path)
            if _may_be_sidecar(source):
                waiting.append(entry)
                continue
            receipt = self._take(source, entry.named)
            if receipt.error:
                troubled.add(entry.path.parent)
            yield receipt
        for path, named in waiting:
            # The summary of a broken file must not be stored in that file's place.
            if path.resolve() not in self._opened and (named or path.parent not in troubled):
                yield self._take(Source(path), named)

    def _take(self, source: Source, named: bool) -> Receipt:
        receipt = Receipt(source.path)
        try:
            loader = MediaLoader(source.path.parent, self._config.privacy)
            self._store(self._read(source, receipt), receipt, loader)
            if named and receipt.removed and not (receipt.added or receipt.already_stored):
                raise _was_removed(receipt.removed[0])
        except UserError as error:
            if isinstance(error, NotResults) and not named:
                receipt.passed_over = error.cause
            else:
                error.file = error.file or source.path
                receipt.error = error
        except ValidationError as error:
            cause, place = first_error(error)
            receipt.error = UserError(cause, file=source.path, place=place, fix="Fix that value.")
        except OSError as error:
            receipt.error = path_error(error, source.path)
        self._opened.update(other.path.resolve() for other in source.companions)
        return receipt

    def _read(self, source: Source, receipt: Receipt) -> list[Arrival]:
        """Return the file's runs, asking the user about each doubt if there is someone to ask."""
        answers: Choice = {}
        while True:
            try:
                return self._read_with(source, receipt, answers)
            except Ambiguous as doubt:
                answer = self._ask(source.path, doubt) if self._ask else None
                if answer is None:
                    raise
                answers |= answer

    def _read_with(self, source: Source, receipt: Receipt, answers: Choice) -> list[Arrival]:
        # Answers count as the config does, so that saving them leaves the source the same.
        config = with_answers(self._config.ingest, source.path, answers)
        options = self._flags.with_saved(config, source.path)
        reading = options.reading(config, source.path)
        reading.find_plans = partial(self._plans.find, source, options, reading)
        reading.batch = self._batch
        reading.scales = {n: m.scale for n, m in self._config.scoring.metrics.items() if m.scale}
        format = format_named(options.format) if options.format else detect_format(source)
        receipt.format, receipt.remarks = format.name, reading.remarks
        identifier = Identifier(source, options, reading, self._project)
        try:
            drafts = read_drafts(source, format, reading)
        except UserError:
            # An earlier version may have stored a file that is refused today.
            stored = self._history.listing().with_source(identifier.first_hash(self._flags))
            receipt.already_stored += [run.id for run in stored]
            if receipt.already_stored:
                return []
            raise
        if not drafts:
            why = reading.remarks[-1] if reading.remarks else "it holds no results"
            raise NotResults(why, fix="Name the file or folder that holds the results.")
        if format.name != "otel":
            reading.remarks += self._traces.add_to(drafts)
            self._opened.update(path.resolve() for path in self._traces.used)
        if self._is_stored_in_parts(identifier, receipt, is_chosen=bool(options.format)):
            return []
        arrivals = identifier.arrivals(drafts, self._flags)
        source.release()
        return arrivals

    def _is_stored_in_parts(
        self, identifier: Identifier, receipt: Receipt, is_chosen: bool
    ) -> bool:
        """Version 1.0 took each of an agent's files for a home-made run of its own."""
        hashes = identifier.hashes_of_parts(self._flags)
        if not hashes:
            return False
        recogniser = Recogniser(self._history)
        receipt.removed += recogniser.removed_parts(hashes + identifier.hashes_of_parts(Options()))
        if not is_chosen and (stored := recogniser.stored_parts(hashes)):
            receipt.already_stored += stored
            receipt.advice = (
                "that was as a home-made file, without its steps; "
                f"--format {receipt.format} stores it anew"
            )
        return bool(receipt.removed or receipt.already_stored)

    def _store(self, arrivals: list[Arrival], receipt: Receipt, loader: MediaLoader) -> None:
        if not arrivals:
            return
        recogniser = Recogniser(self._history)
        arrivals = recogniser.without_new_splits(arrivals)
        new = []
        by_hash = {arrival.run.source_hash: arrival for arrival in arrivals}
        for arrival in arrivals:
            run_id = recogniser.stored_source(arrival) or self._plans.stored_with_flags(arrival)
            if run_id:
                receipt.already_stored.append(run_id)
            elif run_id := recogniser.removed_source(arrival):
                receipt.removed.append(run_id)
            elif run := self._new_run(arrival, recogniser, receipt, loader):
                new.append(run)

        def is_same(run: Run, stored: Run) -> bool:
            return by_hash[run.source_hash].is_same(stored)

        receipt.remarks += describe_growth(new, loader.files, self._project.runs)
        receipt.added = new
        if new and not self._dry_run:
            receipt.added = self._history.add(new, loader.files, is_same)
        if self._dry_run:
            self._plans.remember(new)
        added = {run.id for run in receipt.added}
        # Another process may have stored some of them meanwhile.
        receipt.already_stored += [run.id for run in new if run.id not in added]

    def _new_run(
        self, arrival: Arrival, recogniser: Recogniser, receipt: Receipt, loader: MediaLoader
    ) -> Run | None:
        """Return the run ready to be stored, unless its answers came before in other bytes."""

        def is_known(run: Run) -> bool:
            if run_id := recogniser.stored_answers(arrival, run):
                receipt.already_stored.append(run_id)
            elif run_id := recogniser.removed_answers(arrival, run):
                receipt.removed.append(run_id)
            return run_id is not None

        run = arrival.run
        load_media(run, loader)
        if is_known(run):
            return None
        if run.origin and run.origin.file_hash:
            run.origin.answers_hash = run.origin.answers_hash or answers_hash(run.cases)
        identify_by_place(run, self._history)
        finished = self._finish(run, receipt.remarks)
        # Of a run that version 1.0 stored, only the masked answers are known.
        return None if is_known(finished) else finished

    def _finish(self, run: Run, remarks: list[str]) -> Run:
        said = restore_private_labels(run, self._history, self._config)
        # A run without cases is not scored, so no leak marker could hide its prompt.
        run = gather_prompt(run, keep_text=self._config.privacy.publish_prompt and bool(run.cases))
        if run.cases and (suite := self._find_suite(run.suite)):
            from evalpress.scoring.engine import score_run

            run = score_run(run, suite, self._project, self._config, self._consult)
            said.append(f"scored by {suite.path}")
        said += assumptions(run, self._config.scoring.metrics)
        renamed = self._config.suite(run.suite).renamed_cases
        run, report = protect(run, self._config.privacy, renamed=renamed)
        said += doubt_about_categories(run, self._config)
        trim(run, self._config.history)
        remarks += [line for line in (*said, *report.lines()) if line not in remarks]
        return run


def _may_be_sidecar(source: Source) -> bool:
    try:
        return is_companion(source)
    except (UserError, OSError):
        return False  # reading it reports the fault


def _was_removed(run_id: str) -> UserError:
    return UserError(
        f"its run {run_id} was removed, so it is not stored again",
        fix=f"To bring it back on purpose, delete {run_id}.removed.json from runs/ first.",
    )
