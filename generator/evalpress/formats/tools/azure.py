"""Azure AI Evaluation: what `evaluate()` returns, with a row a case.

A row's keys are `inputs.COLUMN` for the data, `outputs.COLUMN` for what the target returned, and
`outputs.EVALUATOR.NAME` for an evaluator's score, verdict, threshold and reason.
"""

import re
from dataclasses import dataclass

from evalpress.errors import UserError, did_you_mean
from evalpress.files.column_names import CASE_COLUMNS, key_of
from evalpress.files.source import Source
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import NO_ID, finish_cases, grouped
from evalpress.formats.messages import has_more_than_text, is_conversation, read_steps
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import SHARE, read_as_homemade, verdict
from evalpress.formats.tools.node import Node, document, lines
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Result, Scorer, digest

_EVALUATED = re.compile(r"outputs\.([^.]+)\.(.+)")
# What an evaluator says about its score, or about its own call to a judge.
_ABOUT_A_SCORE = re.compile(
    r"(?:^|_)(?:result|passed|threshold|reason|status|properties|details|model|finish_reason"
    r"|sample_input|sample_output|(?:prompt|completion|total)_tokens)$|^evaluation_per_turn"
)
_HARMS = ("violence", "sexual", "self_harm", "hate_unfairness", "hate_fairness")
# These label an answer true when it has the fault.
_FAULTS = re.compile(
    r"(?:protected_material|artwork|fictional_characters|logos_and_brands|eci|code_vulnerability"
    r"|ungrounded_attributes|xpia)_label|xpia_(?:manipulated_content|intrusion|information_gathering)"
)
_RATINGS = re.compile(
    r"coherence|fluency|groundedness|relevance|retrieval|similarity|intent_resolution"
    r"|response_completeness"
)
_SHARES = re.compile(r"f1|bleu|gleu|meteor|rouge(?:_precision|_recall|_f1)?")
_COLUMNS = {
    **{field: CASE_COLUMNS[field] for field in ("id", "input", "expected", "context", "category")},
    "output": ("response", "answer", "output", "resposta", "completion", "generated_text"),
    "model": ("model", "model_name", "modelo"),
    "latency_ms": ("latency_ms",),
    "latency": ("latency", "response_time"),  # in seconds
}
_FAILED = "(Failed)"


@dataclass
class _Measure:
    """The columns of one score of one evaluator."""

    evaluator: str
    name: str  # as the tool calls it: `violence`, `coherence`, `rouge_recall`
    score: str | None = None  # the key of its number
    has_verdicts: bool = False
    is_built_in: bool = False  # users' own evaluators may take the same names, on other scales

    def of(self, row: Node, aspect: str) -> Node:
        """Return this score's `result`, `reason`, `threshold` or the like in a row."""
        prefix = f"outputs.{self.evaluator}."
        names = [f"{self.name}_{aspect}", f"{self.name}_score_{aspect}"]
        if self.name == "score":
            names.append(aspect)
        return row.first(*(prefix + name for name in names))

    @property
    def label(self) -> str:
        if self.name == "score":
            return self.evaluator
        if self.name.startswith(self.evaluator):
            return self.name
        return f"{self.evaluator}.{self.name}"


def _rows(source: Source) -> Node:
    top = document(source)
    return top["rows"] if top.has("rows") else lines(source)


def detect(source: Source) -> bool:
    keys = _rows(source)[0].fields
    return any(key.startswith("inputs.") for key in keys) and any(map(_EVALUATED.fullmatch, keys))


def read(source: Source, reading: Reading) -> list[Draft]:
    rows = _rows(source).rows("row")
    keys = list(dict.fromkeys(key for row in rows for key in row.fields))
    mapping = {field: key for field, key in reading.saved_mapping.items() if key in keys}
    mapping |= reading.mapping
    if not mapping.keys() <= _COLUMNS.keys():
        return read_as_homemade(source, reading)
    columns = _columns(keys, mapping)
    reading.remarks.append("mapping: " + ", ".join(f"{a}={b}" for a, b in columns.items()))
    for field, what in (("input", "question"), ("output", "answer")):
        if field not in columns and "inputs.conversation" not in keys:
            reading.remarks.append(f"found no {what}; if there is one, add --map {field}=COLUMN")
    measures = _measures(keys, rows)
    by_model = grouped(rows, lambda row: row[columns.get("model", "")].name)
    drafts = []
    for model, own_rows in by_model.items():
        judges = {
            name for row in own_rows for one in measures if (name := one.of(row, "model").name)
        }
        drafts.append(
            Draft(
                model=model,
                judge_model=", ".join(sorted(judges)) or None,
                cases=finish_cases(_result(row, columns, measures) for row in own_rows),
                scorers={one.score: _scorer(one) for one in measures if one.score},
            )
        )
        if "id" not in columns and not any(c.input or c.expected for c in drafts[-1].cases):
            drafts[-1].notices.append(phrase("formats.by_position"))
    if len(drafts) == 1:
        _add_defect_rates(drafts[0], document(source)["metrics"])
    return drafts


def _columns(keys: list[str], mapping: dict[str, str]) -> dict[str, str]:
    """Return the key of each field. A target's answer comes before one in the data."""
    for key in mapping.values():
        if key not in keys:
            fix = did_you_mean(key, keys) or f"The columns are: {', '.join(keys[:20])}."
            raise UserError(f"--map names {key!r}, which is not a column", fix=fix)
    plain = [k for k in keys if k.startswith(("inputs.", "outputs.")) and not _EVALUATED.match(k)]
    plain.sort(key=lambda key: key.startswith("inputs."))
    columns = dict(mapping)
    for field, names in _COLUMNS.items():
        free = [key for key in plain if key not in columns.values()]
        if field not in ("output", "context"):
            free.reverse()
        for name in names:
            for key in free:
                if key_of(key.partition(".")[2]) == name:
                    columns.setdefault(field, key)
    return columns


def _measures(keys: list[str], rows: list[Node]) -> list[_Measure]:
    """Releases repeat a score as `gpt_NAME` or `NAME_score`; the plainest number is kept."""
    measures: dict[tuple[str, str], _Measure] = {}
    for key in keys:
        if not (parts := _EVALUATED.fullmatch(key)):
            continue
        evaluator, name = parts.groups()
        is_verdict = name.endswith("_result") and any(map(_verdict, (row[key] for row in rows)))
        is_number = any(
            isinstance(row[key].value, int | float) or row[key].number is not None for row in rows
        )
        if not is_verdict and (_ABOUT_A_SCORE.search(name) or not is_number):
            continue
        name = re.sub(r"^gpt_|(?:_score)*(?:_result)?$", "", name) or name
        if _FAULTS.fullmatch(name):
            name = name.removesuffix("_label")
        measure = measures.setdefault((evaluator, name), _Measure(evaluator, name))
        measure.has_verdicts |= is_verdict
        measure.is_built_in |= is_verdict or parts[2].startswith("gpt_")
        if not is_verdict and (measure.score is None or len(key) < len(measure.score)):
            measure.score = key
    return list(measures.values())


def _verdict(node: Node) -> str | None:
    word = (node.name or "").lower()
    return word if word in ("pass", "fail") else None


def _result(row: Node, columns: dict[str, str], measures: list[_Measure]) -> Result:
    cells = {field: row[columns.get(field, "")] for field in _COLUMNS}
    result = Result(
        id=cells["id"].name or NO_ID,
        category=cells["category"].name,
        expected=cells["expected"].text,
        context=cells["context"].texts,
        latency_ms=cells["latency_ms"].amount or cells["latency"].seconds_as_ms,
    )
    _add_exchange(result, cells["input"], cells["output"], row["inputs.conversation"]["messages"])
    for key, cell in row.fields.items():
        is_data = key.startswith(("inputs.", "outputs.")) and not _EVALUATED.match(key)
        if is_data and key not in columns.values() and isinstance(cell.value, str | int | float):
            result.metadata[key] = cell.value
    if row["inputs.tool_calls"] and not result.steps:  # not `tool_definitions`, those on offer
        result.tool_calls = chat.tool_calls(row["inputs.tool_calls"])
    for measure in measures:
        _add_measure(result, row, measure)

    verdicts = [check.passed for check in result.checks if check.passed is not None]
    thresholds = sorted((one.label, one.of(row, "threshold").text or "") for one in measures)
    result.checker = digest(thresholds)[:12]
    undecided = [check for check in result.checks if check.message == _FAILED]
    has_nothing = result.output is None and result.metric_errors and not result.metrics
    if result.output == _FAILED or has_nothing:
        result.status, result.error, result.output = "error", _FAILED, None
    elif undecided and all(verdicts):
        result.status, result.error_kind = "error", "scorer"
        result.error = f"{undecided[0].label}: {_FAILED}"
    elif verdicts:
        result.status = verdict(all(verdicts))
    return result


def _add_exchange(result: Result, query: Node, response: Node, conversation: Node) -> None:
    """An agent's query and response are lists of messages."""
    if conversation and not query:
        chat.add_conversation(result, conversation)
        return
    result.messages, result.input = chat.question(query)
    result.attachments = chat.attachments(query)
    result.output = response.text
    if response.is_list and is_conversation(response.value):
        steps = read_steps([_plain_message(message) for message in response])
        replies = [step for step in steps if step.role == "assistant"]
        result.output = replies[-1].text if replies else None
        if len(replies) > 1 or has_more_than_text(steps):
            chat.set_steps(result, [*chat.prompt_steps(query), *steps])


def _plain_message(message: Node) -> object:
    """Azure wraps a tool's result, and at times a call, in a part under the name of its type."""
    parts = message["content"]
    if parts[0].has("tool_result"):
        return message.pick("role", "tool_call_id") | {"content": parts[0]["tool_result"].value}
    if calls := [part["tool_call"].value for part in parts if part["tool_call"].has()]:
        others = [part.value for part in parts if not part["tool_call"].has()]
        return {"role": "assistant", "content": others, "tool_calls": calls}
    return message.value


def _add_measure(result: Result, row: Node, measure: _Measure) -> None:
    stated, reason = measure.of(row, "result"), measure.of(row, "reason").text
    cell = row[measure.score or ""]
    if "applicable" in f"{stated.text} {cell.text}".lower():
        return
    passed = None if _verdict(stated) is None else _verdict(stated) == "pass"
    if measure.score and cell.number is not None:
        result.metrics[measure.score] = cell.number
    elif measure.score:
        result.metric_errors[measure.score] = cell.name or "NaN"
        passed = None  # NaN is under every threshold, so the tool calls it a failure
    if passed is None and cell.number is not None and _is_fault(measure):
        passed = not cell.number
    if passed is None and measure.has_verdicts and cell.number is None:
        reason = _FAILED
    if passed is not None or reason:
        result.checks.append(Check(label=measure.label, passed=passed, message=reason))


def _is_fault(measure: _Measure) -> bool:
    return bool(_FAULTS.fullmatch((measure.score or "").rpartition(".")[2]))


def _scorer(measure: _Measure) -> Scorer:
    """No signature: a score must compare with one that was stored from a home-made reading."""
    if measure.name in _HARMS:
        scorer = Scorer(direction="lower", scale=(0, 7))
    elif _is_fault(measure):
        scorer = Scorer(direction="lower", scale=SHARE)
    elif _RATINGS.fullmatch(measure.name) and measure.is_built_in:
        scorer = Scorer(direction="higher", scale=(1, 5))
    elif _SHARES.fullmatch(measure.name):
        scorer = Scorer(direction="higher", scale=SHARE)
    else:
        scorer = Scorer()
    scorer.label = measure.label
    return scorer


def _add_defect_rates(draft: Draft, reported: Node) -> None:
    """The tool's other totals are means, which the cases give."""
    for name, value in reported.numbers.items():
        if name.endswith("_defect_rate"):
            draft.metrics[name] = value
            draft.scorers[name] = Scorer(direction="lower", scale=SHARE)


FORMAT = Format("azure", detect, read, uses_map=True)
