"""SWE-bench: a summary, predictions, reports of tests and trajectories, joined by instance id.

No file names another, and two runs of one model look alike. So files are joined only where their
names and contents agree, and the receipt says which were.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import grouped
from evalpress.formats.tools.common import earliest, verdict
from evalpress.formats.tools.node import Node, document, lines, require_json
from evalpress.formats.tools.swe_trajectory import add_trajectory, is_trajectory, model_of, start_of
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Result, digest

_REPORT = "report.json"
_ENDINGS = (".traj.json", ".traj")
_PREDICTIONS = [f"{'*/' * depth}*pred*.json*" for depth in range(4)]
_REPORTS = [f"logs/*/{_REPORT}", f"logs/run_evaluation/*/*/*/{_REPORT}"]
_TESTS_NAMED = 10
# The harness's lists, then those of the leaderboard's `results/results.json`.
_SUBMITTED = ("submitted_ids", "resolved_ids", "unresolved_ids", "empty_patch_ids", "error_ids")
_LEADERBOARD = ("resolved", "generated", "no_generation", "no_logs")


@dataclass
class _Evaluation:
    """The files of one run."""

    summary: Node = field(default_factory=Node)
    model: str | None = None
    predictions: dict[str, Node] = field(default_factory=dict)
    reports: dict[str, Node] = field(default_factory=dict)
    trajectories: dict[str, Path] = field(default_factory=dict)


def _is_summary(top: Node) -> bool:
    is_leaderboard_entry = top["resolved"].is_list and top.has("no_generation", "no_logs")
    return is_leaderboard_entry or top.has("resolved_ids", "unresolved_ids")


def _predictions(source: Source) -> dict[str, Node]:
    """Return the predictions by instance id; nothing if the file holds something else."""
    top = document(source)
    rows = top.fields
    if not next(iter(rows.values()), Node()).has("model_patch"):
        # A table of the user's own may have these columns beside its verdicts.
        first = lines(source)[0]
        if not first.has("instance_id", "model_patch") or first.has("resolved"):
            return {}
        rows = {row["instance_id"].name or "": row for row in lines(source)}
    return {row["instance_id"].name or key: row for key, row in rows.items() if key}


def _reports(source: Source) -> dict[str, Node]:
    top = document(source)
    rows = {source.path.absolute().parent.name: top} if top.has("resolved") else top.fields
    is_report = next(iter(rows.values()), Node()).has("resolved", "patch_successfully_applied")
    return rows if is_report else {}


def is_companion(source: Source) -> bool:
    return is_trajectory(source) or bool(_predictions(source) or _reports(source))


def detect(source: Source) -> bool:
    return _is_summary(document(source)) or is_companion(source)


def read(source: Source, reading: Reading) -> list[Draft]:
    finder = _Finder(source, reading)
    if _is_summary(document(source)):
        found = finder.from_summary()
    elif _predictions(source):
        found = finder.from_predictions()
    elif _reports(source):
        found = finder.from_report()
    elif is_trajectory(source):
        found = finder.from_trajectory()
    else:
        raise source.json_fault or UserError("it is no SWE-bench file", fix="Leave --format out.")

    ids = _submitted(found.summary) | found.predictions.keys() | found.reports.keys()
    cases, starts, models = [], [], []
    for instance in sorted(ids or found.trajectories):
        cases.append(_result(instance, found))
        if file := finder.open(found.trajectories.get(instance)):
            top = document(file)
            add_trajectory(cases[-1], top)
            starts.append(start_of(top))
            models.append(model_of(top))
            reading.parts.append(file)
            if file is not source:
                file.release()
    draft = Draft(
        suite="swe-bench",
        model=found.model or next(filter(None, models), None),
        started_at=earliest(starts, reading),
        cases=cases,
    )
    if (total := found.summary["total_instances"].count or 0) > len(cases):
        draft.notices.append(phrase("formats.fewer_cases", found=len(cases), of=total))
    lists_only_resolved = found.summary.has("no_generation") and not found.summary["generated"]
    if lists_only_resolved and not found.predictions and not found.reports:
        raise UserError(
            "it lists the resolved instances, but not the unresolved ones",
            fix="Put all_preds.jsonl or logs/ beside its folder, as in the submission.",
        )
    reading.parts.append(source)
    if len(starts) not in (0, len(cases)):
        reading.remarks.append(f"found trajectories for {len(starts)} of {len(cases)} instances")
    return [draft] if cases else []


def _submitted(summary: Node) -> set[str]:
    return {instance for key in (*_SUBMITTED, *_LEADERBOARD) for instance in summary[key].texts}


def _resolved(summary: Node) -> list[str]:
    return (summary["resolved_ids"] or summary["resolved"]).texts


def _model_in(predictions: dict[str, Node]) -> str | None:
    return next(iter(predictions.values()), Node())["model_name_or_path"].name


def _as_file_name(model: str | None) -> str:
    return (model or "").replace("/", "__")


def _instance_of(path: Path) -> str | None:
    """Return the instance whose trajectory has this name, if it is one's."""
    name = path.name.removesuffix(".gz")
    return next((name.removesuffix(end) for end in _ENDINGS if name.endswith(end)), None)


def _run_folder(trajectory: Path) -> Path:
    folder = trajectory.parent
    return folder.parent if folder.name == _instance_of(trajectory) else folder


class _Finder:
    """Looks for a run's other files below the one that is read, and among those being ingested."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self._source, self._reading = source, reading
        self._folder = source.path.parent
        self._found = _Evaluation()

    def open(self, path: Path | None) -> Source | None:
        if path is None:
            return None
        return (
            self._source
            if path == self._source.path
            else require_json(self._source.companion(path))
        )

    def from_summary(self) -> _Evaluation:
        """The harness names its summary `MODEL.RUN_ID.json`, and either name may hold dots."""
        found, name = self._found, Path(self._source.name).stem
        found.summary = document(self._source)
        if name == "results":  # it lies in the run's own folder
            if self._folder.absolute().name == "results":
                self._folder /= ".."
            self._take_predictions(self._only(self._all_predictions(_PREDICTIONS[:1], ())))
            self._take_reports(self._report_folders(()).get(self._folder / "logs", []))
            self._take_trajectories(self._folder)
            return found

        def is_of_model(model: str) -> bool:
            return bool(model) and name.startswith(f"{model}.")

        folders = self._report_folders(self._reading.batch)
        folders = {path: files for path, files in folders.items() if is_of_model(path.name)}
        own = [path for path in folders if name == f"{path.name}.{path.parent.name}"]
        # Reports under another run id are this run's if they agree and have no summary themselves.
        spare = [path for path in folders if not self._has_summary(path)]
        folder = self._only(own or [path for path in spare if self._agrees(folders[path])])
        if folder:
            self._take_reports(folders[folder])
            self._reading.remarks.append(f"read the tests' reports in {folder}")

        fitting = []
        for path in self._all_predictions(_PREDICTIONS, self._reading.batch):
            rows = _predictions(Source(path))
            model = _as_file_name(_model_in(rows))
            if is_of_model(model) and rows.keys() == _submitted(found.summary):
                is_tested = _were_tested(rows, folder)
                is_named = any(name[len(model) + 1 :] in (p, Path(p).stem) for p in path.parts)
                is_alone = sum(p.name.startswith(f"{model}.") for p in self._folder.iterdir()) == 1
                if is_tested or (is_tested is None and (is_named or is_alone)):
                    fitting.append((not is_named, path))
        best = min((rank for rank, _ in fitting), default=None)
        self._take_predictions(self._only([path for rank, path in fitting if rank == best]))
        if found.model is None and "." in name:
            found.model = (folder.name if folder else name.rpartition(".")[0]).replace("__", "/")
        return found

    def from_predictions(self) -> _Evaluation:
        self._take_predictions(self._source.path)
        rows, model = self._found.predictions, _as_file_name(self._found.model)
        folders = self._report_folders(self._reading.batch)
        fitting = []
        for path in folders:
            is_its_own = path.name == model or path == self._folder / "logs"
            if is_its_own and not self._has_summary(path) and _were_tested(rows, path) is not False:
                fitting.append(path)
        if folder := self._only(fitting):
            self._take_reports(folders[folder])
            self._reading.remarks.append(f"read the tests' reports in {folder}")
        return self._found

    def from_report(self) -> _Evaluation:
        folder = self._folder.parent
        given = [path for path in self._reading.batch if path.name == _REPORT]
        self._take_reports([self._source.path, *(p for p in given if p.parent.parent == folder)])
        fitting = []
        for path in self._all_predictions((), self._reading.batch):
            rows = _predictions(Source(path))
            is_of_model = _as_file_name(_model_in(rows)) == folder.name
            is_tested = _were_tested(rows, folder)
            if (is_of_model or path.parent == folder.parent) and is_tested is not False:
                fitting.append(path)
        self._take_predictions(self._only(fitting))
        place = self._source.path.absolute().parents
        if self._found.model is None and len(place) > 3 and place[3].name == "run_evaluation":
            self._found.model = place[1].name.replace("__", "/")
        return self._found

    def from_trajectory(self) -> _Evaluation:
        own = self._source.path
        folder = _run_folder(own)
        beside = [path for path in self._reading.batch if path.parent in (folder, folder.parent)]
        if predictions := self._only(self._all_predictions((), beside)):
            self._take_predictions(predictions)
            if own.resolve() in (path.resolve() for path in self._found.trajectories.values()):
                return self._found
            self._found = _Evaluation()
            self._source.companions.clear()
        for path in self._reading.batch:
            if (instance := _instance_of(path)) and _run_folder(path) == folder:
                self._found.trajectories[instance] = path
        if own not in self._found.trajectories.values():
            instance = document(self._source)["instance_id"].name or _instance_of(own) or own.stem
            self._found.trajectories = {instance: own}
        return self._found

    def _paths(self, patterns: Iterable[str], given: Iterable[Path]) -> list[Path]:
        below = [path for pattern in patterns for path in sorted(self._folder.glob(pattern))]
        return list({path.resolve(): path for path in (*given, *below)}.values())

    def _all_predictions(self, patterns: Iterable[str], given: Iterable[Path]) -> list[Path]:
        found = []
        for path in self._paths(patterns, (path for path in given if "pred" in path.name)):
            with suppress(UserError, OSError):  # it may be anything
                if _predictions(Source(path)):
                    found.append(path)
        return found

    def _report_folders(self, given: Iterable[Path]) -> dict[Path, list[Path]]:
        paths = self._paths(_REPORTS, (path for path in given if path.name == _REPORT))
        return grouped(paths, lambda path: path.parent.parent)

    def _has_summary(self, folder: Path) -> bool:
        name = f"{folder.name}.{folder.parent.name}.json"
        return (self._folder / name).is_file() or any(p.name == name for p in self._reading.batch)

    def _agrees(self, paths: Iterable[Path]) -> bool:
        summary = self._found.summary
        resolved, submitted = _resolved(summary), _submitted(summary)
        for path in paths:
            for instance, report in _reports(Source(path)).items():
                if instance not in submitted or report["resolved"].flag != (instance in resolved):
                    return False
        return True

    def _only(self, paths: list[Path]) -> Path | None:
        if len(paths) > 1:
            self._reading.remarks.append(
                f"both {paths[0]} and {paths[1]} could belong to it, so neither was read"
            )
        return paths[0] if len(paths) == 1 else None

    def _take_predictions(self, path: Path | None) -> None:
        if file := self.open(path):
            self._found.predictions = _predictions(file)
            self._found.model = _model_in(self._found.predictions)
            self._take_trajectories(file.path.parent)
            if file is not self._source:
                self._reading.remarks.append(f"read the patches in {path}")

    def _take_reports(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if file := self.open(path):
                self._found.reports |= _reports(file)

    def _take_trajectories(self, folder: Path) -> None:
        for pattern in ("*.traj*", "*/*.traj*", "trajs/*/*.traj*"):
            for path in sorted(folder.glob(pattern)):
                instance = _instance_of(path)
                if instance and _run_folder(path) in (folder, folder / "trajs"):
                    self._found.trajectories[instance] = path


def _were_tested(predictions: dict[str, Node], reports: Path | None) -> bool | None:
    """Return whether these patches are the ones that the harness kept; None if it kept none."""
    if reports is None:
        return None
    same = []
    for path in reports.glob("*/patch.diff"):
        patch = predictions.get(path.parent.name, Node())["model_patch"].text or ""
        same.append(path.read_text("utf-8", errors="replace").split() == patch.split())
    return all(same) if same else None


def _repository(instance: str) -> str | None:
    """Return `django/django` for `django__django-11099`."""
    repository, _, number = instance.rpartition("-")
    if "__" in repository and number.isdecimal():
        return repository.replace("__", "/")
    return None


def _result(instance: str, found: _Evaluation) -> Result:
    summary, report = found.summary, found.reports.get(instance, Node())

    result = Result(
        id=instance,
        name=instance,
        category=_repository(instance),
        output=found.predictions.get(instance, Node())["model_patch"].text,
        # The text is known only from a trajectory, within that agent's prompt.
        case_hash=digest(instance)[:12],
    )
    is_empty = instance in (summary["empty_patch_ids"] or summary["no_generation"]).texts
    is_empty = is_empty or (instance in found.predictions and not result.output)
    if instance in summary["infra_failure_ids"].texts:
        result.status, result.error = "error", summary["failure_reasons"][instance].text or "error"
    elif instance in (summary["error_ids"] or summary["no_logs"]).texts:
        result.status, result.error = "error", "The harness could not apply or test the patch."
    elif summary:
        result.status = verdict(instance in _resolved(summary))
    elif report:
        result.status = verdict(report["resolved"].flag)
    elif found.reports and is_empty:
        result.status = "fail"
    elif found.reports:
        result.status, result.error = "error", "The harness left no report of this patch."

    if is_empty and result.status == "fail":
        result.checks.append(Check(label=phrase("formats.has_patch"), passed=False))
    elif report["patch_successfully_applied"].flag is False:
        result.checks.append(Check(label=phrase("formats.patch_applies"), passed=False))
    for group in ("FAIL_TO_PASS", "PASS_TO_PASS"):
        tests = report["tests_status"][group]
        failed, passed = tests["failure"].texts, tests["success"].texts
        if failed:
            names = ", ".join(failed[:_TESTS_NAMED]) + (", …" if failed[_TESTS_NAMED:] else "")
            said = phrase(
                "formats.tests_failed", failed=len(failed), of=len(failed + passed), names=names
            )
            result.checks.append(Check(label=group, passed=False, message=said))
        elif passed:
            said = phrase("formats.tests_passed", passed=len(passed))
            result.checks.append(Check(label=group, passed=True, message=said))
    return result


FORMAT = Format("swe-bench", detect, read, is_companion)
