"""Putting a suite together from its files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evalpress.errors import did_you_mean
from evalpress.files.case_ids import derive_ids
from evalpress.files.source import Source
from evalpress.files.values import snake_case
from evalpress.scoring.suite.cases import Case, inherit, make_case, read_keys, validate
from evalpress.scoring.suite.finding import suite_files
from evalpress.scoring.suite.keys import CaseKeys, SuiteKeys
from evalpress.scoring.suite.reading import Entry, read_file, read_sheet


@dataclass(frozen=True)
class Suite:
    name: str
    entry: Entry
    keys: SuiteKeys
    cases: list[Case]
    # For a result that matches no case: what holds for its category, or (None) for any.
    general: dict[str | None, Case]
    root: Path

    @property
    def path(self) -> Path | None:
        return self.entry.file

    @property
    def strict(self) -> bool:
        return self.keys.strict

    @property
    def source(self) -> str | None:
        return self.keys.source

    @property
    def dataset_version(self) -> str | None:
        return self.keys.dataset_version

    @property
    def all_cases(self) -> list[Case]:
        """The defaults of each category, then the listed cases."""
        return [*self.general.values(), *self.cases]

    @property
    def leak_markers(self) -> list[str]:
        """Those of every case: the prompt is the same for all."""
        markers = []
        for case in self.all_cases:
            for rule in case.rules("leak_markers"):
                markers += rule.value
        return list(dict.fromkeys(markers))

    def with_sheet(self, data: bytes) -> "Suite":
        """Return the suite with the cases of a downloaded sheet added to its own."""
        return _with_cases(self, read_sheet(Source(Path("the downloaded sheet"), data)))


def load_suite(name: str, paths: Sequence[Path], root: Path) -> Suite:
    """The first path may give the settings. The others give only cases."""
    first, *others = paths
    if first.is_dir():
        return assemble(name, Entry({}, first), suite_files(first, "**/*"), root)
    settings, entries = read_file(Source(first))
    return assemble(name, settings or Entry({}, first), others, root, entries)


def assemble(
    name: str, entry: Entry, files: Sequence[Path], root: Path, more: Sequence[Entry] = ()
) -> Suite:
    keys = validate(SuiteKeys, entry, root)
    paths = {path.resolve(): path for path in (*files, *_named_files(keys, entry))}
    paths.pop(entry.file.resolve() if entry.file else Path(), None)
    entries = [*entry.items("cases"), *more]
    for path in paths.values():
        entries += _cases_in(Source(path))
    general = {
        category: make_case("", inherit(CaseKeys(category=category), keys), entry)
        for category in (None, *keys.categories)
    }
    suite = _with_cases(Suite(name, entry, keys, [], general, root), entries)
    if not keys.source:
        _check_categories(suite)
    return suite


def _named_files(keys: SuiteKeys, entry: Entry) -> Iterator[Path]:
    folder = entry.file.parent if entry.file else Path()
    for number, name in enumerate(keys.cases_from):
        path = folder / name
        if path.is_dir():
            found = suite_files(path, "**/*")
        else:
            found = [path] if path.is_file() else suite_files(path.parent, path.name)
        if not found:
            fix = "Give a file or a folder of cases, by its path from this file's folder."
            raise entry.fault(f"cases_from: found no {name!r}", fix, ["cases_from", number])
        yield from found


def _cases_in(source: Source) -> list[Entry]:
    settings, entries = read_file(source)
    if settings is None:
        return entries
    for key in settings.data:
        if key != "cases" or not isinstance(settings.data[key], list):
            fix = "Settings go in the suite's own YAML file, and this one holds a list of cases."
            raise settings.fault(f"{key!r} means nothing in a file of cases", fix, [key])
    return settings.items("cases")


def _with_cases(suite: Suite, entries: Sequence[Entry]) -> Suite:
    read = [read_keys(entry, suite.keys, suite.root) for entry in entries]
    derived = iter(derive_ids([_texts(keys) for keys in read if not keys.id]))
    cases = {case.id: case for case in suite.cases}
    for keys, entry in zip(read, entries, strict=True):
        if not (keys.id or keys.input or keys.turns):
            raise entry.fault("this case has no id and no input", "Give it one, or both.")
        case = make_case(keys.id or next(derived), keys, entry)
        if earlier := cases.get(case.id):
            _refuse_duplicate(case, earlier)
        cases[case.id] = case
    lists_cases = bool(cases or suite.source)
    general = {
        name: replace(case, is_known=not lists_cases) for name, case in suite.general.items()
    }
    return replace(suite, cases=list(cases.values()), general=general)


def _texts(keys: CaseKeys) -> tuple[str | None, str | None]:
    return keys.input or "\n\n".join(turn.input or "" for turn in keys.turns), keys.expected


def _refuse_duplicate(case: Case, earlier: Case) -> None:
    first = earlier.entry.place_of(["id"])
    where = f"on {first}" if earlier.entry.file == case.entry.file else f"in {earlier.entry.file}"
    raise case.entry.fault(
        f"the id {case.id!r} is already used {where}", "Give each case its own id.", ["id"]
    )


def _check_categories(suite: Suite) -> None:
    """A misspelt category would leave its cases unchecked."""
    used = {case.category for case in suite.cases if case.category}
    strays = sorted(name for name in used if suite.keys.category(name) is None)
    taken = set(map(snake_case, used))
    for name in suite.keys.categories:
        if snake_case(name) not in taken and (hint := did_you_mean(name, strays)):
            raise suite.entry.fault(
                f"no case is in the category {name!r}", hint, ["categories", name]
            )
