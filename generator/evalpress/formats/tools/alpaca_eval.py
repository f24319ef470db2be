"""AlpacaEval: `annotations.json`, where a judge compares a model's answers with a baseline's."""

import re

from evalpress.files.source import Source
from evalpress.files.tables import read_table
from evalpress.files.values import mean, snake_case
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import NO_ID, check_figure, finish_cases, grouped
from evalpress.formats.tools.common import SHARE, read_as_homemade
from evalpress.formats.tools.node import Node, lines
from evalpress.phrases import phrase
from evalpress.schema import Draft, Judgment, Result, Scorer, Totals

_SUITE, _WIN_RATE, _CONTROLLED = "alpaca-eval", "win_rate", "length_controlled_winrate"
_ANNOTATIONS = "annotations.json"
_OUTPUTS = ("model_outputs.json", "reference_outputs.json")
_BOARD_HEADING = re.compile(r"n.wins.base", re.IGNORECASE)
_MODEL_COLUMN = re.compile(r"unnamed_\d+|name|model|generator")
_NOT_MODELS = ("total", "mean", "average", "media")
_TIE = 0  # how early releases wrote a preference of 1.5


def _is_annotations(source: Source) -> bool:
    return lines(source)[0].has("instruction", "output_1", "output_2", "preference")


def _leaderboard(source: Source | None) -> dict[str | None, Node]:
    """Return a leaderboard's rows by model; none for any other file."""
    if not source or source.is_zip or not _BOARD_HEADING.search(source.text[:1000]):
        return {}
    if source.documents or source.json_fault:
        return {}
    board: dict[str | None, Node] = {}
    for row in read_table(source).rows:
        cells = Node({snake_case(name): cell for name, cell in row.cells.items()})
        names = [cell for key, cell in cells.fields.items() if _MODEL_COLUMN.fullmatch(key)]
        model = next((name.name for name in names if name and name.number is None), None)
        # A row of totals or units that someone added has no model, or an impossible rate.
        rate = cells[_WIN_RATE].amount
        if model and rate is not None and rate <= 100 and snake_case(model) not in _NOT_MODELS:
            board[model] = cells
    return board


def _is_judged_outputs(source: Source) -> bool:
    """Whether these are answers that the annotations beside or below them repeat."""
    if source.name not in _OUTPUTS:
        return False
    folder = source.path.parent
    return (folder / _ANNOTATIONS).is_file() or any(folder.glob(f"*/{_ANNOTATIONS}"))


def _is_companion(source: Source) -> bool:
    return _is_judged_outputs(source) or bool(_leaderboard(source))


def read(source: Source, reading: Reading) -> list[Draft]:
    if _is_judged_outputs(source):
        reading.remarks.append(f"holds answers, not a run; they are read from {_ANNOTATIONS}")
        return []
    if reading.mapping not in ({}, {"output": "output_2"}):
        return read_as_homemade(source, reading)
    if board := _leaderboard(source):
        if left_out := len(read_table(source).rows) - len(board):
            reading.remarks.append(f"left out {left_out} row(s) with no model or no win rate")
        return [_totals_only(model, row) for model, row in board.items()]
    rows = lines(source).rows("annotation")
    drafts = [_draft(found) for found in grouped(rows, _match).values()]
    if source.name == _ANNOTATIONS and len(drafts) == 1:
        board = _leaderboard(source.companion(source.path.with_name("leaderboard.csv")))
        _add_reported(drafts[0], board.get(drafts[0].model, Node()))
        if board:  # it gains a row with every model that is evaluated
            source.excerpts = [drafts[0].metrics]
    return drafts


def _match(row: Node) -> tuple[str | None, str | None, str | None]:
    """Return the model, the baseline and the judge."""
    model = row["generator_2"] or row["generator"]
    return model.name, row["generator_1"].name, row["annotator"].name


def _draft(rows: list[Node]) -> Draft:
    """Win rates against different baselines can't be compared, so each has its own suite."""
    model, baseline, judge = _match(rows[0])
    cases = finish_cases(_result(row, judge) for row in rows)
    scorer = Scorer(
        signature="|".join(filter(None, [_SUITE, judge, baseline])),
        direction="higher",
        scale=SHARE,
        definition=phrase("formats.against_baseline", baseline=baseline or "output_1"),
    )
    draft = Draft(
        suite=f"{_SUITE}-vs-{baseline}" if baseline else _SUITE,
        model=model,
        judge_model=judge,
        headline=_WIN_RATE,
        cases=cases,
        scorers={_WIN_RATE: scorer},
        metadata={"baseline": baseline} if baseline else {},
    )
    if missing := sum(_WIN_RATE not in case.metrics for case in cases):
        draft.notices.append(phrase("formats.unjudged", missing=missing, of=len(cases)))
    return draft


def _result(row: Node, judge: str | None) -> Result:
    """A preference goes from 1, for the baseline, to 2. The time and price are the judge's."""
    result = Result(
        id=NO_ID,
        category=row["dataset"].name,
        input=row["instruction"].text,
        output=row["output_2"].text,
        metadata={"baseline_output": row["output_1"].text},
    )
    preference = 1.5 if row["preference"].number == _TIE else row["preference"].number
    if preference is not None and 1 <= preference <= 2:
        result.metrics[_WIN_RATE] = preference - 1
    else:
        result.metric_errors[_WIN_RATE] = row["preference"].name or "null"
    if reason := row["raw_completion"]["concise_explanation"].text:
        result.judge = Judgment(model=judge, reason=reason)
    return result


def _add_reported(draft: Draft, row: Node) -> None:
    """A leaderboard's rates are percentages."""
    if (controlled := row[_CONTROLLED].number) is not None:
        draft.metrics[_CONTROLLED] = controlled / 100
        draft.scorers[_CONTROLLED] = Scorer(
            direction="higher", scale=SHARE, definition=phrase("formats.length_controlled")
        )
    stated, counted = row[_WIN_RATE].number, mean(c.metrics.get(_WIN_RATE) for c in draft.cases)
    if stated is not None and counted is not None:
        check_figure(draft, _WIN_RATE, stated, 100 * counted)


def _totals_only(model: str | None, row: Node) -> Draft:
    rate = row[_WIN_RATE].number or 0
    draft = Draft(
        model=model,
        headline=_WIN_RATE,
        metrics={_WIN_RATE: rate / 100},
        scorers={
            _WIN_RATE: Scorer(
                direction="higher", scale=SHARE, definition=phrase("formats.win_rate")
            )
        },
        totals=Totals(cases=row["n_total"].count),
    )
    _add_reported(draft, row)
    return draft


FORMAT = Format(
    "alpaca-eval",
    detect=lambda source: _is_annotations(source) or _is_companion(source),
    read=read,
    is_companion=_is_companion,
    uses_map=True,
)
