"""OpenCompass: `summary/summary_<time>.csv`, joined with `predictions/` and `results/`."""

import re
from pathlib import Path

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.tables import Row, read_table
from evalpress.files.values import is_missing, snake_case, to_number
from evalpress.formats.base import Format, Reading
from evalpress.formats.tools.common import merged, success_rate, suite_name, verdict
from evalpress.formats.tools.node import Node, document, require_json
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Message, Result, Scorer, digest

_HEADINGS = ("dataset", "version", "metric", "mode")
_NOT_MODELS = (*_HEADINGS, "total_count")
_OF_ANOTHER_TABLE = ("model", "score", "value")  # one with a row for each model
_DETAILS = ("predictions", "results")
_PERCENTAGE = re.compile(r"accuracy.*|acc|.*pass@\d+.*|rouge\w*|exact_match|f1|extract_rate")
_ROLES = {"HUMAN": "user", "BOT": "assistant", "SYSTEM": "system"}
_ROUNDING = 0.005 + 1e-9  # the summary has two decimals


def _is_summary(source: Source) -> bool:
    if source.documents or not (source.is_zip or "dataset" in source.text[:1000].lower()):
        return False
    try:
        columns = read_table(source).columns
    except UserError:
        return False
    names = {snake_case(name) for name in columns}
    return names >= set(_HEADINGS) and names.isdisjoint(_OF_ANOTHER_TABLE)


def _is_detail(source: Source) -> bool:
    """Whether this is `<run>/predictions/<model>/…` or the like, of a run that has a summary."""
    folders = source.path.absolute().parents
    if len(folders) < 3 or folders[1].name not in _DETAILS:
        return False
    return any(folders[2].glob("summary/summary_*.csv"))


def read(source: Source, reading: Reading) -> list[Draft]:
    if not _is_summary(source):
        reading.remarks.append("is read with OpenCompass' summary/summary_*.csv, and is not a run")
        return []
    table = read_table(source)
    headings = {
        name: snake_case(name) if snake_case(name) in _HEADINGS else name for name in table.columns
    }
    rows = []
    for number, cells in table.rows:
        row = Row(number, {headings[name]: cell for name, cell in cells.items()})
        if row.cells["metric"]:
            rows.append(row)
        else:
            reading.remarks.append(f"left out row {number}, which names no metric")
    drafts = []
    for model in table.columns:
        if snake_case(model) in _NOT_MODELS or model.startswith("Unnamed"):
            continue
        if all(_number(row.cells[model]) is None for row in rows):
            reading.remarks.append(f"left out {model!r}, which has no score")
            continue
        scored = [(row, score) for row in rows if (score := _score(row, model)) is not None]
        drafts.append(_draft(source, model, rows, scored))
        if not drafts[-1].cases and (source.path.absolute().parent.parent / "predictions").is_dir():
            reading.remarks.append(
                f"found no cases of {model!r}: no file in predictions/ is named as in the summary"
            )
    return drafts


def _score(row: Row, model: str) -> float | None:
    cell = row.cells[model]
    if is_missing(cell):
        return None
    score = _number(cell)
    if score is None:
        raise UserError(
            f"{str(cell)[:40]!r} is not a score", place=f"row {row.number}", fix="Export it again."
        )
    return score


def _number(cell: object) -> float | None:
    """Some summarizers add the counts: `82.00 (41/50)`."""
    return to_number(cell.partition(" (")[0] if isinstance(cell, str) else cell)


def _text(row: Row, column: str) -> str:
    return Node(row.cells[column]).name or "-"


def _draft(source: Source, model: str, rows: list[Row], scored: list[tuple[Row, float]]) -> Draft:
    # A group of data sets has no version, and its score is the mean of theirs.
    versions = {_text(row, "dataset"): _text(row, "version") for row in rows}
    datasets = [name for name, version in versions.items() if version != "-"]
    groups = [row for row, _ in scored if _text(row, "version") == "-"]
    datasets = datasets or list(dict.fromkeys(_text(row, "dataset") for row in groups))
    is_alone = len(datasets) == 1 and len({_text(row, "dataset") for row, _ in scored}) == 1
    draft = Draft(
        suite=suite_name(datasets),
        model=model,
        prompt_version=digest(sorted(versions[name] for name in datasets))[:8],
    )
    names = {}
    for row, score in scored:
        metric = _text(row, "metric")
        name = names[row.number] = metric if is_alone else f"{_text(row, 'dataset')}/{metric}"
        draft.metrics[name] = score
        draft.scorers[name] = Scorer(signature=f"opencompass|{metric}")
        if _PERCENTAGE.fullmatch(metric):
            draft.scorers[name].direction, draft.scorers[name].scale = "higher", (0, 100)
    done = {_text(row, "dataset") for row, _ in scored}
    if missing := [name for name in datasets if name not in done]:
        draft.partial = True
        draft.notices.append(phrase("formats.tasks_missing", names=", ".join(missing[:10])))

    by_dataset = {name: _cases(source, model, name, is_alone=is_alone) for name in datasets}
    draft.cases = [case for cases in by_dataset.values() for case in cases]
    leader, stated = scored[0]
    if len({_text(row, "dataset") for row in groups}) == 1 and not is_alone:
        draft.headline = names[groups[0].number]
    elif not _verdicts_lead(by_dataset, stated):
        draft.headline = names[leader.number]
    return draft


def _verdicts_lead(by_dataset: dict[str, list[Result]], stated: float) -> bool:
    """Whether every case has a verdict and, for one data set, they give the summary's score."""
    for cases in by_dataset.values():
        if not cases or any(case.status == "unscored" for case in cases):
            return False
    first, *others = by_dataset.values()
    return bool(others) or abs(100 * (success_rate(first) or 0) - stated) <= _ROUNDING


def _cases(source: Source, model: str, dataset: str, *, is_alone: bool) -> list[Result]:
    predictions = _predictions(source, model, dataset)
    details = _read_detail(source, "results", model, dataset)["details"]
    graded = list(details) or [one for key, one in details.fields.items() if key.isdecimal()]
    if predictions and graded and len(predictions) % len(graded):
        graded = []  # they are not of the same cases
    count = len(graded) or len(predictions)
    results = []
    for position in range(max(len(predictions), count)):
        # With several tries, the predictions list the whole data set once for each.
        attempt, number = divmod(position, count)
        prediction = predictions[position] if predictions else Node()
        result = _result(prediction, graded[number] if graded else Node(), attempt)
        result.id = f"{number}" if is_alone else f"{dataset}/{number}"
        result.category = None if is_alone else dataset
        results.append(result)
    return merged(results)


def _predictions(source: Source, model: str, dataset: str) -> list[Node]:
    """A large data set is answered in parts: `NAME_0.json`, `NAME_1.json` and so on."""
    parts = [_read_detail(source, "predictions", model, dataset)]
    if not parts[0]:
        while part := _read_detail(source, "predictions", model, f"{dataset}_{len(parts) - 1}"):
            parts.append(part)
    found = []
    for part in parts:
        found += [part[key] for key in sorted(part.fields, key=lambda key: (len(key), key))]
    return found


def _read_detail(source: Source, kind: str, model: str, name: str) -> Node:
    folder = source.path.absolute().parent
    inside = Path(kind, model, f"{name}.json")
    if folder.name != "summary" or inside.parts[0] != kind or ".." in inside.parts:
        return Node()
    return document(require_json(source.companion(folder.parent / inside)))


def _result(prediction: Node, detail: Node, attempt: int) -> Result:
    def graded(*keys: str) -> Node:
        """Newer releases list each value of a detail once for each try."""
        found = next((detail[key] for key in keys if detail.has(key)), Node())
        return found[attempt] if detail.has("example_abbr") else found

    result = Result(id="?")
    prompt = prediction["origin_prompt"] or graded("prompt")
    if prompt[0].has("role"):
        *result.messages, last = map(_message, prompt)
        result.input = last.content
    else:
        result.input = prompt.text
    expected = prediction["gold"] or graded("references", "answer", "refr")
    result.expected = "\n".join(expected.texts) or None
    extracted = graded("predictions", "pred")
    written = graded("origin_prediction")
    if prediction.has("prediction"):
        written = prediction["prediction"]
    if written.value is None or written.has():  # an object is not the text of an answer
        written = extracted
    result.output = written.text
    passed = graded("correct", "is_correct", "cascade_correct").flag
    result.status = verdict(passed)
    if passed is not None:
        is_excerpt = extracted.text not in (None, result.output)
        message = phrase("formats.extracted", answer=extracted.text) if is_excerpt else None
        result.checks = [Check(label="correct", passed=passed, message=message)]
    return result


def _message(turn: Node) -> Message:
    role = turn["role"].name or "user"
    return Message(
        role=_ROLES.get(role, role), content=(turn["prompt"] or turn["content"]).text or ""
    )


FORMAT = Format(
    "opencompass",
    detect=lambda source: _is_summary(source) or _is_detail(source),
    read=read,
    is_companion=_is_detail,
)
