"""Whose runs these are and when they ran: from the flags, the file, its name, git, or a default."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property, partial
from pathlib import Path
from unicodedata import is_normalized, normalize

from evalpress.errors import UserError
from evalpress.files.dates import moment_in_name, to_moment, without_dates
from evalpress.files.model_names import model_in
from evalpress.files.source import Source
from evalpress.formats.base import Reading
from evalpress.intake import provenance
from evalpress.intake.options import Options
from evalpress.intake.recognition import Arrival
from evalpress.resources import ProjectDir
from evalpress.schema import Draft, Record, Result, Run, digest, make_run_id, slug

DEFAULT_MODEL = "default"

_FRESH = timedelta(days=1)


def flag_date(options: Options) -> datetime | None:
    if options.date is None:
        return None
    if moment := to_moment(options.date, options.date_order):
        return moment
    raise UserError(
        f"--date {options.date} is not a date",
        fix="Write it as 2026-05-21 or 2026-05-21T14:03:00Z.",
    )


def _compose(record: Record, *names: str) -> None:
    """macOS saves an accent apart from its letter, which must not make another case or series."""
    for name in names:
        if (text := getattr(record, name)) and not is_normalized("NFC", text):
            setattr(record, name, normalize("NFC", text))


def _unify_categories(cases: list[Result], say: Callable[[str], None]) -> None:
    """`FACTS` and `facts` are one category, under its most common spelling."""
    counts = Counter(case.category for case in cases if case.category)
    spellings: dict[str, str] = {}
    for name, _ in counts.most_common():
        chosen = spellings.setdefault(name.strip().casefold(), name)
        if chosen != name:
            say(f"took the category {name!r} for {chosen!r}")
    for case in cases:
        if case.category:
            case.category = spellings[case.category.strip().casefold()]


class Identifier:
    """Settles one file's drafts. What it assumes goes into the reading's remarks."""

    def __init__(
        self, source: Source, options: Options, reading: Reading, project: ProjectDir
    ) -> None:
        self._source, self._options, self._reading = source, options, reading
        self._path, self._project = source.path, project
        self._repository = cache(partial(provenance.repository, project.root))

    def arrivals(self, drafts: list[Draft], flags: Options) -> list[Arrival]:
        """Return the drafts as runs. `flags` are in their source hash, and the config is not."""
        self._apply_options(drafts)
        content, given = sorted(set(self._source.fingerprint())), flags.given()
        arrivals = []
        for index, draft in enumerate(drafts):
            is_undated = draft.started_at is None and self._named_date is None
            # The same answers from another deploy are another run.
            deploy = provenance.ci_commit() if is_undated else None
            if deploy and provenance.is_tracked(self._path):
                deploy = None
            plain_hash = self._reading.source_hash or digest(content, {}, deploy, index)
            source_hash = digest(content, given, deploy, index) if given else plain_hash
            if draft.origin and not self._reading.source_hash:
                draft.origin.file_hash = digest(content, index)[:16]
            is_logged, commit = len(drafts) > 1 and draft.started_at is not None, draft.commit
            in_folder, in_file_name = self._named_in_path(draft)
            arrivals.append(
                Arrival(
                    self._run(draft, source_hash),
                    plain_hash,
                    is_dated=not (is_undated or self._options.date),
                    is_logged=is_logged and not self._options.date,
                    commit=commit,
                    named_in_folder=in_folder,
                    named_in_file_name=in_file_name,
                )
            )
        return arrivals

    def first_hash(self, flags: Options) -> str:
        """Return the source hash of the file's first run, which needs no reading of it."""
        return digest(sorted(set(self._source.fingerprint())), flags.given(), None, 0)

    def hashes_of_parts(self, flags: Options) -> list[str]:
        """Return the source hashes that the run's files have if each is ingested alone."""
        hashes = []
        for part in self._reading.parts:
            for deploy in dict.fromkeys((None, provenance.ci_commit())):
                hashes.append(digest([part.own_hash], flags.given(), deploy, 0))
        return hashes

    def _named_in_path(self, draft: Draft) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the facts that the draft takes from its folder, and those from its file's name."""
        if self._reading.source_hash:  # runs that were stored apart stay apart
            return ("started_at", "model"), ()
        in_folder, in_file_name = [], []
        stem = stem_of(self._path)
        if draft.started_at is None and moment_in_name(stem, self._options.date_order):
            in_file_name.append("started_at")
        elif draft.started_at is None and self._named_date:
            in_folder.append("started_at")
        if not draft.model and model_in(without_dates(stem)):
            in_file_name.append("model")
        elif not draft.model and model_in(self._path.parent.name):
            in_folder.append("model")
        return tuple(in_folder), tuple(in_file_name)

    def _apply_options(self, drafts: list[Draft]) -> None:
        for name in ("suite", "model", "variant", "prompt_version", "dataset_version"):
            if value := getattr(self._options, name):
                self._rename(drafts, name, value)
        for draft in drafts:
            draft.started_at = flag_date(self._options) or draft.started_at
            draft.commit = self._options.commit or draft.commit
            draft.branch = self._options.branch or draft.branch

    def _rename(self, drafts: list[Draft], name: str, value: str) -> None:
        """One name for runs that the file tells apart would mix them into one series."""
        several = len({getattr(draft, name) for draft in drafts}) > 1
        for draft in drafts:
            own = getattr(draft, name)
            if not (several and own):
                setattr(draft, name, value)
            elif name == "suite":
                draft.suite = f"{value}-{own}"
        if several:
            outcome = "each keeps its own"
            if name == "suite":
                outcome = f"each name starts with {value!r}"
            self._say(f"the file has more than one {name.replace('_', ' ')}, so {outcome}")

    def _run(self, draft: Draft, source_hash: str) -> Run:
        model = draft.model or self._model()
        suite = draft.suite or self._suite(model)
        started_at = draft.started_at or self._date
        if draft.origin and model == DEFAULT_MODEL and not self._reading.source_hash:
            draft.origin.folder = self._run_folder(suite)
        has_commit = draft.commit or self._reading.source_hash
        if not has_commit and self._is_of_this_checkout(started_at):
            draft.commit, branch = self._provenance
            draft.branch = draft.branch or branch
            if draft.commit:
                on = f" on {draft.branch}" if draft.branch else ""
                self._say(f"assumed commit {draft.commit[:10]}{on} (--commit, --branch)")
        if not (draft.repository or self._reading.source_hash):
            draft.repository = self._repository(draft.commit)
        draft.suite, draft.model, draft.started_at = suite, model, started_at
        _compose(draft, "suite", "model", "variant")
        for case in draft.cases:
            _compose(case, "id", "name", "category", "input", "expected")
        _unify_categories(draft.cases, self._say)
        run_id = make_run_id(started_at, model, source_hash)
        return Run(**dict(draft), id=run_id, source_hash=source_hash)

    def _model(self) -> str:
        named = model_in(without_dates(stem_of(self._path))) or model_in(self._path.parent.name)
        why = "from the file's path" if named else "as the file names none"
        self._say(f"assumed model {named or DEFAULT_MODEL!r}, {why} (--model)")
        return named or DEFAULT_MODEL

    def _suite(self, model: str) -> str:
        named, root = None, self._project.root
        if self._path.exists():  # stdin and DataFrames are in no folder
            named = suite_from_path(self._path, root, model, self._reading.in_run_folder)
        why = "from the file's path" if named else "as the file names none"
        self._say(f"assumed suite {named or DEFAULT_SUITE!r}, {why} (--suite)")
        return named or DEFAULT_SUITE

    def _run_folder(self, suite: str) -> str | None:
        """Return the name of the file's folder, if that is what tells this run from the others."""
        path = self._path.resolve()
        name = path.parent.name
        if not path.exists() or name not in _folders(path, self._project.root.resolve())[:1]:
            return None
        words = re.findall(r"[^\W_]+", without_dates(_UUID.sub(" ", name)).lower())
        if all(_CONTAINER.fullmatch(word) for word in words) or slug(name) == slug(suite):
            return None
        if not self._reading.in_run_folder and _distinctive_words(name, None) == suite:
            return None
        self._say(f"named the run {name!r}, after its folder")
        return name

    @cached_property
    def _named_date(self) -> datetime | None:
        order = self._options.date_order
        in_file_name = moment_in_name(stem_of(self._path), order)
        return in_file_name or moment_in_name(self._path.parent.name, order)

    @cached_property
    def _committed(self) -> datetime | None:
        return provenance.git_date(self._path)

    @cached_property
    def _provenance(self) -> provenance.Provenance:
        return provenance.provenance(self._project.root)

    @cached_property
    def _date(self) -> datetime:
        if when := self._named_date:
            why = "from the file's path"
        elif when := self._committed:
            why = "when git last recorded the file"
        else:
            when, why = datetime.now(UTC), "which is now, as the file states none"
        self._say(f"assumed date {when:%Y-%m-%d %H:%M} UTC, {why} (--date)")
        return when

    def _is_of_this_checkout(self, started_at: datetime) -> bool:
        """An old or committed result was not made by the code that is checked out today."""
        is_fresh = provenance.ci_commit() or abs(datetime.now(UTC) - started_at) < _FRESH
        return bool(is_fresh) and self._committed is None

    def _say(self, remark: str) -> None:
        if remark not in self._reading.remarks:
            self._reading.remarks.append(remark)


DEFAULT_SUITE = "evals"

_GENERIC = re.compile(
    r"(results?|resultados?|outputs?|out|saidas?|evals?|evaluations?|avaliacao|avaliação|avaliacoes"
    r"|runs?|reports?|relatorios?|relatório|logs?|tests?|testes?|data|dados|metrics?|scores?|summary"
    r"|predictions|answers|responses|respostas|export|sheet|planilha|página|latest|final|full|all"
    r"|new|old|before|after|antes|depois|base|baseline|candidate|current|previous|first|second|day"
    r"|copy|cópia|of|de|version|versao|rev|build|artifacts?|tmp|temp|downloads?|desktop|documents"
    r"|json|jsonl|csv|tsv|xlsx|xml|junit|promptfoo|deepeval|ragas|inspect)\d*"
    r"|\d+|[a-z]|([a-z]\d+)+|(?=[a-f]*\d)[0-9a-f]{7,}"
)
# Folders that hold results, and say nothing of one run.
_CONTAINER = re.compile(
    r"results?|resultados?|outputs?|out|saidas?|evals?|evaluations?|avaliacao|avaliação|avaliacoes"
    r"|runs|reports?|relatorios?|logs?|tests?|testes?|data|dados|metrics?|scores?|exports?|build"
    r"|artifacts?|tmp|temp|downloads?|desktop|documents"
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MOST_FOLDERS = 3


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def suite_from_path(path: Path, root: Path, model: str | None, in_run_folder: bool) -> str | None:
    """The first of the file's name and its folders that says something.

    The project's own folder doesn't count: each machine checks it out under another name.
    """
    names = [stem_of(path), *_folders(path.resolve(), root.resolve())[in_run_folder:]]
    return next(filter(None, (_distinctive_words(name, model) for name in names)), None)


def _folders(path: Path, root: Path) -> list[str]:
    ours = {root, *root.parents, Path.home(), *Path.home().parents}
    return [folder.name for folder in path.parents[:_MOST_FOLDERS] if folder not in ours]


def _distinctive_words(name: str, model: str | None) -> str:
    name = without_dates(_UUID.sub(" ", name))
    for known in (model, model_in(name)):
        if known:
            name = re.sub(rf"(?i)(?<![^\W_]){re.escape(known)}(?![^\W_])", " ", name)
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return "-".join(word for word in words if not _GENERIC.fullmatch(word))
