"""Ragas: the table of `evaluate(...).to_pandas()`, saved as CSV, XLSX, JSON or JSON Lines."""

import ast
import re
import warnings
from contextlib import suppress

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.tables import read_table
from evalpress.files.values import is_missing
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import NO_ID, finish_cases
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import metric_names, scale_of
from evalpress.formats.tools.node import Node, document, lines
from evalpress.schema import Draft, Result, Scorer

# Each field's name today, then before 0.2.
_INPUT, _OUTPUT = ("user_input", "question"), ("response", "answer")
_EXPECTED = ("reference", "ground_truth", "ground_truths")
_CONTEXT = ("retrieved_contexts", "contexts")
_OTHER = re.compile(
    r"Unnamed: \d+|index|(reference|retrieved)_\w+|multi_responses|rubrics"
    r"|persona_name|query_style|query_length|synthesizer_name"
)
_METRIC = re.compile(
    r"faithful|relevan|context_(precision|recall|entity|utilization)|answer_(correct|similar|accur)"
    r"|semantic_similarity|factual_correctness|noise_sensitivity|^nv_|groundedness|rubrics_?score"
    r"|specific_rubrics|topic_adherence|(tool_call|goal)_accuracy|(bleu|rouge|chrf|summary)_score"
    r"|string_(similarity|present)|sql_\w*equivalence|data_compare_score|instance_rubrics"
)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_TEXTS = re.compile(rf"\[\s*+(?:(?:{_QUOTED.pattern})[\s,]*+)*+\]", re.DOTALL)


def _rows(source: Source) -> list[Node]:
    if source.documents:
        return _transposed(document(source)) or list(lines(source))
    return [Node(row.cells) for row in read_table(source).rows]


def _transposed(top: Node) -> list[Node]:
    """pandas' `to_json()` and `to_dict()` write a table column by column."""
    columns = {name: [*cells.fields.values(), *cells] for name, cells in top.fields.items()}
    if len({len(cells) for cells in columns.values()}) != 1:
        return []
    rows = zip(*columns.values(), strict=True)
    return [Node({name: c.value for name, c in zip(columns, row, strict=True)}) for row in rows]


def _metric_columns(row: Node) -> list[str]:
    texts = (*_INPUT, *_OUTPUT, *_EXPECTED, *_CONTEXT)
    return [name for name in row.fields if name not in texts and not _OTHER.fullmatch(name)]


def detect(source: Source) -> bool:
    """A table with columns of its own (an id, a model, a verdict) is read as a home-made one."""
    if not (source.is_zip or "user_input" in source.text or "contexts" in source.text):
        return False
    try:
        rows = _rows(source)
    except UserError:
        return False
    if not rows or not (rows[0].has("user_input") or rows[0].has("question", "contexts")):
        return False
    columns = _metric_columns(rows[0])
    others = [name for name in columns if not _METRIC.search(name)]
    cells = (row[name] for row in rows for name in others if not is_missing(row[name].value))
    own = {"id", "passed", "ok", "success", "score", "cost"} & {name.lower() for name in others}
    return len(others) < len(columns) and not own and all(c.share is not None for c in cells)


def read(source: Source, reading: Reading) -> list[Draft]:
    rows = Node([row.value for row in _rows(source)]).rows("row")
    results = [_result(row) for row in rows]
    # Means or units that someone added in a spreadsheet are no case.
    whole = [one for one in results if one.output or one.expected or one.context] or results
    if left_out := len(results) - len(whole):
        reading.remarks.append(f"left out {left_out} row(s) with no response, reference or context")
    cases = finish_cases(whole)
    return [
        Draft(cases=cases, scorers={name: _scorer(name, cases) for name in metric_names(cases)})
    ]


def _scorer(name: str, cases: list[Result]) -> Scorer:
    """A critic that the user wrote may look for a virtue or a fault, so it has no direction."""
    scorer = Scorer(signature=f"ragas|{name}", scale=scale_of(name, cases))
    if name.startswith("noise_sensitivity"):
        scorer.direction = "lower"
    elif _METRIC.search(name):
        scorer.direction = "higher"
    return scorer


def _result(row: Node) -> Result:
    expected = _listed(row["ground_truths"]) if row["ground_truths"] else row.first(*_EXPECTED)
    result = Result(
        id=NO_ID,
        input=row.first(*_INPUT).text,
        output=row.first(*_OUTPUT).text,
        expected="\n".join(expected.texts) or None,
        context=_listed(row.first(*_CONTEXT)).texts,
        metrics=Node(row.pick(*_metric_columns(row))).numbers,
    )
    for name in _metric_columns(row):
        if name not in result.metrics:  # what Ragas writes when its judge fails
            result.metric_errors[name] = row[name].name or "NaN"
    if (conversation := _listed(row["user_input"]))[0].has("content"):
        chat.add_conversation(result, conversation)
    return result


def _listed(cell: Node) -> Node:
    """pandas writes a list as Python prints it, and an array without the commas."""
    text = cell.value.strip() if isinstance(cell.value, str) else ""
    if not text.startswith("["):
        return cell
    with (
        suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")  # about unknown escapes
        if _TEXTS.fullmatch(text):
            return Node([ast.literal_eval(quoted) for quoted in _QUOTED.findall(text)])
        if text.startswith("[{"):
            return Node(ast.literal_eval(text))
    return cell


FORMAT = Format("ragas", detect, read)
