"""Every guess about which column is which. What stays ambiguous stops, with the choices."""

import re
from collections.abc import Hashable, Iterable
from statistics import median

from evalpress.files.case_ids import is_throwaway
from evalpress.files.column_names import key_of
from evalpress.files.dates import date_order, to_moment
from evalpress.files.model_names import are_systems
from evalpress.files.values import DecimalMark, decimal_mark, reads_both_ways, to_number, to_text
from evalpress.formats.base import Ambiguous
from evalpress.formats.homemade import names, totals, values, verdicts
from evalpress.formats.homemade.mapping import Mapping
from evalpress.formats.homemade.names import CASE_FIELDS, RUN_FIELDS, RUN_KEYS
from evalpress.formats.homemade.table import Column, Table, combination
from evalpress.schema.plan import Plan
from evalpress.scoring.meaning import direction_of, is_quality

_NAMES = RUN_FIELDS | CASE_FIELDS
_USAGE = ("latency", "input_tokens", "output_tokens", "total_tokens", "cost")
_NEVER_METADATA = (*values.TEXTS, "passed", "status", "error", "score", "name", "attachments")
_JUDGES_GROUPS = ("evaluation", "eval", "avaliacao", "grade", "grading")
_WEAK_RIVALS = ("label", "target", "references", "correct", "correta")
_SURE_EXPECTED = set(CASE_FIELDS["expected"]) - {*_WEAK_RIVALS, *names.LABELS}
_PREDICTED = re.compile(r"(?:pred|predicted|prediction|generated)(_.+)?")
_ABOUT_A_GUESS = re.compile(r"_(prob\w*|conf\w*|time|id|idx|index|correct|count|error|at|on)$")
# Of several columns whose names hint at a field.
_LIKELIEST = {
    "input": re.compile(r"(^|_)(original|user|test)_"),
    "expected": re.compile(r"(^|_)(answer|response|output|resposta|respuesta|1)$"),
    "output": re.compile(r"(^|_)(final|model|llm|ai|chat|chatbot|bot|assistant|generated)(_|$)"),
}
_REASON = re.compile(r"(.+?)_(?:reason|reasoning|explanation|detail|motivo|justificativa)")
_IDENTIFIER = re.compile(r"(^|_)(id|timestamp|at|date|data|cpf|cep|phone|telefone|code|codigo)$")


def infer(mapping: Mapping) -> Plan:
    """Return the plan for a table, guessing only what the user and the earlier plan leave open."""
    _match_predictions(mapping)
    match_names(mapping)
    _match_hints(mapping)
    if totals.holds_totals(mapping):
        return totals.infer_totals(mapping)
    _release_experiment_label(mapping)
    _release_unstable_ids(mapping)
    tell_runs_apart(mapping)
    _qualify_the_ids(mapping)
    verdicts.settle_status(mapping)
    verdicts.find_verdict(mapping)
    _sort_the_rest(mapping)
    plan = finish_plan(mapping)
    find_reasons(plan, mapping.table)
    return plan


def _match_predictions(mapping: Mapping) -> None:
    """Beside `predicted_price`, the right answer is `actual_price`, or else plain `price`."""
    spare = {column.key: column for column in mapping.spare()}
    guesses = [match for key in spare if (match := _PREDICTED.fullmatch(key))]
    guesses = [match for match in guesses if not _ABOUT_A_GUESS.search(match[0])]
    is_open = all(map(mapping.is_open, names.SIDES))
    if len(guesses) != 1 or not is_open or not spare.keys().isdisjoint(_SURE_EXPECTED):
        return
    what = guesses[0][1] or ""
    plain = what.lstrip("_") if guesses[0][0].startswith("pred") else ""  # `text` may be the input
    for key in (f"actual{what}", f"true{what}", f"real{what}", plain):
        if key and key in spare and key not in names.ANSWER and not spare[key].holds(dict):
            mapping.claim("expected", spare[key])
            if what and spare.keys().isdisjoint(names.ANSWERED - {key}):
                mapping.claim("output", spare[guesses[0][0]])
            return


def match_names(mapping: Mapping) -> None:
    """Give each field the column that has one of its usual names, and holds what it should."""
    for column in list(mapping.rest.values()):
        is_unnamed = column.key.startswith("unnamed_") or not column.key
        if is_unnamed and len(column.numbers) == len(column.present):
            del mapping.rest[column.name]  # the index that pandas and R write
    for name in _NAMES:
        _claim_by_name(mapping, name, mapping.spare())
    _place_the_answer(mapping)


def _claim_by_name(mapping: Mapping, name: str, columns: Iterable[Column]) -> None:
    if not mapping.is_open(name):
        return
    ranks = {}
    for column in columns:
        key = column.key
        if name == "latency" and key not in _NAMES[name]:
            key = names.split_unit(key)[0]
        # A wrong value under `passed` is an error; under another name, it is another thing.
        if key in _NAMES[name] and (column.name == name == "passed" or _fits(name, column)):
            ranks[column] = (column.group is not None, _NAMES[name].index(key), column.name)
    found = sorted(ranks, key=ranks.__getitem__)
    if not found:
        return
    best, *others = [column for column in found if column.values] or found[:1]
    for other in others:
        if best.values.keys().isdisjoint(other.values) and name != "latency":
            parts = [mapping.table.column(part) or best for part in best.sources or (best.name,)]
            best = combination("or", [*parts, other])  # rows that spell the field differently
        elif name == "input" and len(best.present) * 2 < len(other.present):
            best = other  # an `instruction` beside an `input` that is seldom needed
        elif name == "output" and best.key != name and _is_taken_from(best, other, anywhere=True):
            best = other  # the full reply, beside the choice that was taken from it
        elif name == "output" and _is_taken_from(other, best, anywhere=True):
            continue
        elif (
            name == "output"
            and best.key != name
            and (chosen := _with_expected_classes(mapping, [best, other]))
        ):
            best = chosen
        elif name in ("expected", "output") and best.key != name and _are_rivals(best, other):
            raise _ambiguity(mapping, name, best, other)
    mapping.claim(name, best)


def _fits(name: str, column: Column) -> bool:
    if column.group in names.METRIC_GROUPS and name not in _USAGE:
        return False
    if column.group in names.METADATA_GROUPS and name in _NEVER_METADATA:
        return False
    if column.group in _JUDGES_GROUPS and name in ("model", "output", "input", *_USAGE):
        return False
    if name == "expected" and column.key in CASE_FIELDS["passed"]:
        is_mark = values.fits("passed", column.present) or values.fits("score", column.present)
        return column.holds(str) and not is_mark
    if name == "expected" and column.key in names.MAYBE_VERDICTS:
        return not column.is_yes_or_no
    if name == "date" and column.key != "time" and column.is_numeric():
        return all(map(to_moment, column.present))  # a spreadsheet's count of days
    if name == "model" and column.present:
        if column.holds(dict) or column.holds(list):
            return False
        # No model's name has five words, but its answers do.
        return median(len(str(value).split()) for value in column.present) < 5
    return values.fits(name, column.present)


def _with_expected_classes(mapping: Mapping, answers: list[Column]) -> Column | None:
    """Return the one among several answers that holds the expected classes, if only one does."""
    expected = mapping.fields.get("expected")
    if expected is None or any(column.is_prose() for column in answers):
        return None
    classes = set(expected.labels().values())
    alike = [column for column in answers if classes & set(column.labels().values())]
    return alike[0] if len(alike) == 1 else None


def _are_rivals(best: Column, other: Column) -> bool:
    is_weak = other.key in _WEAK_RIVALS or other.group != best.group
    return not is_weak and best.values != other.values and other.holds(str)


def _ambiguity(mapping: Mapping, name: str, one: Column, other: Column) -> Ambiguous:
    choices = [{name: one.name}, {name: other.name}]
    what = "the expected answer"
    if name == "output":
        choices.append({"models": f"{one.name},{other.name}"})
        what = "the model's answer, or each one model's"
    cause = f"both {one.name!r} and {other.name!r} could be {what}"
    return Ambiguous(cause, choices, mapping.table.samples())


def _is_taken_from(
    short: Column, full: Column, rows: Iterable[int] | None = None, anywhere: bool = False
) -> bool:
    """Return whether one column holds the choice with which the other's replies open or end.

    Four rows in five are enough, since a script fails to find the choice in some.
    """
    choices, replies = short.labels(), full.labels()
    shared = [
        row for row in (choices if rows is None else rows) if row in choices and row in replies
    ]
    taken = 0
    for row in shared:
        if len(choices[row]) > values.LONGEST_LABEL:
            continue
        word = re.escape(choices[row].strip("()*. "))
        pattern = rf"(?<!\w){word}(?!\w)" if anywhere else rf"(?<!\w){word}\W*$|^\W*{word}[).:\n]"
        taken += len(replies[row]) > len(choices[row]) and bool(re.search(pattern, replies[row]))
    return bool(shared) and taken >= len(shared) * 0.8


def _place_the_answer(mapping: Mapping) -> None:
    """`answer` is the model's, unless another column is; then it is usually the expected one."""
    found = (c for c in mapping.spare() if c.key in names.ANSWER and _fits("output", c))
    if (answer := next(found, None)) is None:
        return
    if len(hinted := _hinted(mapping, "expected")) == 1 and mapping.is_open("expected"):
        mapping.claim("expected", hinted[0])
    output = mapping.guessed("output")
    if output and not output.values and answer.values and not mapping.is_open("expected"):
        mapping.release("output")
    if mapping.is_open("output"):
        rivals = [column for column in _hinted(mapping, "output") if column is not answer]
        if rivals and mapping.is_open("expected"):
            cause = f"{answer.name!r} could be the model's answer or, if {rivals[0].name!r} is, "
            choices = [{"expected": answer.name, "output": rivals[0].name}, {"output": answer.name}]
            raise Ambiguous(f"{cause}the expected one", choices, mapping.table.samples())
        mapping.claim("output", answer)
    elif output and output.values and output.values.keys().isdisjoint(answer.values):
        mapping.claim("output", combination("or", [output, answer]))  # other rows' word for it
    elif output := mapping.fields.get("output"):
        _place_beside_the_output(mapping, answer, output)
    elif mapping.is_open("expected"):
        mapping.claim("expected", answer)


def _place_beside_the_output(mapping: Mapping, answer: Column, output: Column) -> None:
    """A text that agrees with the model's answer even where that is wrong is the model's too."""
    wrong = verdicts.wrong_rows(mapping, output)
    full_reply = {"output": answer.name}
    if mapping.is_open("expected"):
        full_reply["expected"] = ""
    given, other = output.labels(), answer.labels()
    is_copy = all(given.get(row) == other.get(row) for row in given)
    if _is_taken_from(output, answer, wrong) and _is_taken_from(output, answer):
        if mapping.guessed("output"):
            mapping.release("output")
            mapping.claim("output", answer)
            said = (
                f"{answer.name!r} is the full reply, and {output.name!r} the choice taken from it"
            )
            mapping.assume(said, {"output": output.name})
    elif wrong and (
        is_copy or (_is_taken_from(answer, output, wrong) and _is_taken_from(answer, output))
    ):
        if mapping.is_open("expected"):
            said = f"{answer.name!r} is the model's too, as it agrees with its wrong answers"
            mapping.assume(said, {"expected": answer.name})
    elif mapping.is_open("expected"):
        mapping.claim("expected", answer)
        if not wrong and _is_taken_from(output, answer):
            mapping.assume(
                f"{answer.name!r} is the expected answer, not the full reply", full_reply
            )


def _match_hints(mapping: Mapping) -> None:
    """Find the question and the two answers where names only hint at them."""
    _pair_the_sides(mapping)
    for name in names.HINTS:
        found = _hinted(mapping, name) if mapping.is_open(name) else []
        if len(found) > 1:
            likely = [column for column in found if _LIKELIEST[name].search(column.key)]
            if len(likely) == 1:
                mapping.claim(name, likely[0])
                other = next(column for column in found if column not in likely)
                mapping.assume(f"{likely[0].name!r} is the {name}", {name: other.name})
            elif name == "output":
                raise _ambiguity(mapping, name, *found[:2])
        elif found:
            mapping.claim(name, found[0])
            if found[0].key in names.VAGUE_OUTPUT:
                mapping.assume(f"{found[0].name!r} is the answer", {"output": ""})
    _match_by_neighbours(mapping)
    for column in mapping.spare():
        is_checks = column.key in names.METRIC_GROUPS and _has_verdicts(column)
        if is_checks and mapping.is_open("checks"):
            mapping.claim("checks", column)
        is_inline = column.holds(str) and all(v.startswith("data:image/") for v in column.present)
        if is_inline and mapping.is_open("attachments"):
            mapping.claim("attachments", column)


def _has_verdicts(column: Column) -> bool:
    """Return whether it is like `[{"name": "recall", "score": 0.5, "success": false}]`."""
    items = [item for value in column.present for item in value] if column.holds(list) else []
    usual = CASE_FIELDS["passed"]
    return bool(items) and all(isinstance(item, dict) and item.keys() & usual for item in items)


def _hinted(mapping: Mapping, name: str) -> list[Column]:
    """Return the columns of text whose names only suggest the field."""
    found = []
    for column in mapping.spare():
        hint = next((field for field, words in names.HINTS.items() if words.search(column.key)), "")
        if hint != name and not (name == "output" and column.key in names.VAGUE_OUTPUT):
            continue
        if names.ABOUT_A_TEXT.search(column.key) or not _fits(name, column):
            continue
        is_vague = hint != name and "input" not in mapping.fields
        if is_vague and column.key in names.VAGUE_INPUT and verdicts.reads_like_questions(column):
            continue
        is_text = column.holds(str) and not column.is_numeric()
        is_sum = name == "expected" and column.key.endswith("_answer") and column.is_numeric()
        if (is_text or is_sum) and not column.is_yes_or_no:
            found.append(column)
    return found


def _pair_the_sides(mapping: Mapping) -> None:
    """`gt_severity` and `actual_severity`, with any other such pairs, make one object a side."""
    if not all(map(mapping.is_open, names.SIDES)):
        return
    right, given = (
        {names.aspect(side, column.key) or "": column for column in mapping.spare()}
        for side in names.SIDES
    )
    shared = sorted((right.keys() & given.keys()) - {""})
    amounts = sum(direction_of(aspect) == "none" for aspect in shared)
    if not shared or amounts * 2 > len(shared) > 2:
        return  # these are mostly counts and lengths, which only describe the two answers
    for side, columns in (("expected", right), ("output", given)):
        parts = [columns[aspect] for aspect in shared]
        mapping.claim(side, combination("+", parts) if len(parts) > 1 else parts[0])


def _match_by_neighbours(mapping: Mapping) -> None:
    """Claim names that mean a field only beside another: `text` by `prediction`, `a` by `q`."""

    def claim(name: str, *keys: str | None) -> None:
        spare = {column.key: column for column in mapping.spare()}
        for key in keys:
            if key and key in spare and mapping.is_open(name):
                mapping.claim(name, spare[key])

    if (asked := mapping.fields.get("input")) and asked.key == "q":
        claim("output", "a")
    if expected := mapping.fields.get("expected"):
        claim("output", names.aspect("expected", expected.key))  # `intent` by `gold_intent`
        claim("output", *(c.key for c in mapping.spare() if c.child_keys & expected.child_keys))
    asking = [c for c in mapping.spare() if c.holds(str) and verdicts.reads_like_questions(c)]
    if len(asking) == 1 and asking[0].key in names.VAGUE_INPUT:
        claim("input", asking[0].key)
    claim("input", *(c.key for c in mapping.spare() if c.key in names.TASKS and _has_sentences(c)))
    if mapping.is_open("output"):
        predicted = _predicted_columns(mapping)
        if len(predicted) > 1 and "expected" in mapping.fields:
            raise _ambiguity(mapping, "output", *predicted[:2])
        if len(predicted) == 1:
            claim("output", predicted[0].key)
    if (output := mapping.fields.get("output")) is None:
        return
    claim("input", *names.VAGUE_INPUT)
    if output.is_yes_or_no:
        claim("expected", "label")
    if output.key in ("pred", "prediction", "hypothesis"):
        claim("expected", "ref")
    if output.key in ("prediccion", "predicao"):
        claim("expected", "etiqueta")
    classes = set(output.labels().values())
    for column in mapping.spare():  # `expected_type` describes a text, unless answers are types
        if not names.aspect("expected", column.key) or column.is_yes_or_no or column.is_numeric():
            continue
        if classes & set(column.labels().values()):
            claim("expected", column.key)
    if mapping.is_open("expected") and (right := _agreeing(mapping, output)):
        mapping.claim("expected", right)
        if mapping.fields.get("category") is right:
            del mapping.fields["category"]
        mapping.assume(f"{right.name!r} is the expected answer", {"expected": ""})

    _match_question_by_position(mapping, output)


def _predicted_columns(mapping: Mapping) -> list[Column]:
    """Return those like `predicted_caption`. A numeric one must hold the expected classes."""
    found = []
    for column in mapping.spare():
        is_about = names.ABOUT_A_TEXT.search(column.key) or _ABOUT_A_GUESS.search(column.key)
        if is_about or not names.aspect("output", column.key):
            continue
        is_text = column.holds(str) and not column.is_numeric()
        if is_text or _with_expected_classes(mapping, [column]):
            found.append(column)
    return found


def _match_question_by_position(mapping: Mapping, output: Column) -> None:
    """One unexplained text before the answer, different in each row, can only be the question."""
    order = list(mapping.table.columns)
    before = order[: order.index(output.name)] if output.name in order else []
    texts = [c for c in mapping.spare() if c.name in before and c.is_prose()]
    texts = [c for c in texts if not names.ABOUT_A_TEXT.search(c.key)]
    is_open = mapping.is_open("input") and not {"name", "messages", "turns"} & mapping.fields.keys()
    models = mapping.fields["model"].distinct if "model" in mapping.fields else 1
    if is_open and len(texts) == 1 and texts[0].distinct * models == len(mapping.table.rows) > 1:
        mapping.claim("input", texts[0])
        mapping.assume(f"{texts[0].name!r} is the question", {"input": ""})


def _has_sentences(column: Column) -> bool:
    return column.holds(str) and median(len(text.split()) for text in column.present) > 3


def _agreeing(mapping: Mapping, output: Column) -> Column | None:
    """Return the one column whose classes a classifier's answers match often, but not always."""
    given, found = output.labels(), []
    for column in filter(None, (*mapping.spare(), mapping.guessed("category"))):
        is_answer = names.HINTS["output"].search(column.key) or names.aspect("output", column.key)
        if not (is_answer or column.is_yes_or_no or column.is_numeric()):
            same = sum(given.get(row) == label for row, label in column.labels().items())
            if column.distinct * 2 <= len(given) and len(given) / 2 < same < len(given):
                found.append(column)
    return found[0] if len(found) == 1 else None


def _release_experiment_label(mapping: Mapping) -> None:
    """A `label` that no reply mentions names the row's experiment, and is not its answer."""
    label, output = mapping.guessed("expected"), mapping.fields.get("output")
    if label and output and label.key == "label" and _has_sentences(output):
        replies = output.labels()
        is_said = any(name in replies.get(row, "") for row, name in label.labels().items())
        if are_systems(label.labels().values()) and not is_said and not label.is_prose():
            mapping.release("expected")


def _release_unstable_ids(mapping: Mapping) -> None:
    """Ids that only number the rows would change between runs, so the input names each case."""
    if (asked := mapping.fields.get("input")) is None:
        return
    for name in ("id", "name"):
        column = mapping.guessed(name)
        if column and column.present and all(is_throwaway(str(v)) for v in column.present):
            mapping.release(name)
            said = f"{column.name!r} names positions or executions, so cases go by their input"
            mapping.assume(said, {"id": column.name})
    ids = mapping.guessed("id")
    if ids and asked.distinct * 2 <= ids.distinct == len(mapping.table.rows):
        for column in mapping.spare():
            is_setup = column.key in (*names.TUNED, *names.SYSTEMS, *names.SETUPS)
            if is_setup and column.distinct * asked.distinct == ids.distinct:
                mapping.release("id")
                said = f"{ids.name!r} numbers the rows, as each {column.name!r} has every question"
                mapping.assume(said, {"id": ids.name})
                return


def _keys(mapping: Mapping, *fields: str) -> list[tuple[Hashable, ...]]:
    """Return, for each row, what names its case and what it has in these fields."""
    naming = names.naming_fields(mapping.fields)
    columns = [mapping.fields[name] for name in (*naming, *fields) if name in mapping.fields]
    rows = range(len(mapping.table.rows))
    return [tuple(to_text(column.values.get(row)) for column in columns) for row in rows]


def tell_runs_apart(mapping: Mapping) -> None:
    """A column that varies makes several runs or tries only where the same cases come up again."""
    rows = len(mapping.table.rows)
    is_named = bool(names.naming_fields(mapping.fields))
    if is_named and len(set(_keys(mapping, "repeat", *RUN_KEYS))) < rows:
        for name in ("repeat", "run", "variant", "prompt_version"):  # which may not have varied yet
            _claim_by_name(mapping, name, list(mapping.rest.values()))
    if is_named:
        _release_false_run_keys(mapping)
        _find_the_setup(mapping)
    repeat = mapping.guessed("repeat")
    if repeat and repeat.key != "repeat" and len(set(_keys(mapping, *RUN_KEYS))) == rows:
        mapping.release("repeat")  # no case comes twice, so `attempt` is just another number


def _release_false_run_keys(mapping: Mapping) -> None:
    """Take back the guess that a column names runs, where it varies within one run."""
    rows = len(mapping.table.rows)
    repeats = len(set(_keys(mapping, "repeat"))) < rows
    for name in RUN_KEYS:
        column = mapping.guessed(name)
        if column is None or column.distinct < 2:
            continue
        if name == "model":
            if not repeats and "model" in mapping.table.head and mapping.is_open("answered_by"):
                mapping.claim("answered_by", mapping.fields.pop("model"))
        elif name == "suite":
            if not repeats and column.key != "suite":
                mapping.release(name)
        elif not repeats or (name == "run" and column.distinct == rows):
            mapping.release(name)
        elif name == "run" and mapping.is_open("repeat") and "date" not in mapping.fields:
            are_small = all(to_number(value) in range(100) for value in column.present)
            if are_small:  # runs 1, 2 and 3 of one day are tries
                mapping.claim("repeat", mapping.fields.pop("run"))


def _find_the_setup(mapping: Mapping) -> None:
    """Where every case comes up again and again, look for the column that says what differs."""
    keys = _keys(mapping, "repeat", *RUN_KEYS)
    if len(set(keys)) > len(keys) * 0.75:  # a few questions asked twice are no second run
        return
    category = mapping.guessed("category")
    columns = [*mapping.rest.values(), *([category] if category else [])]
    candidates = [c for c in columns if c.key in (*names.SYSTEMS, *names.SETUPS, "label")]
    if tuned := [c for c in columns if c.key in names.TUNED and c.distinct > 1]:
        candidates.append(combination("+", tuned) if len(tuned) > 1 else tuned[0])
    for column in candidates:
        if column.distinct > len(keys) / 2 and column.key != "group":
            continue  # each setup has at least two cases
        told_apart = {(key, to_text(column.values.get(row))) for row, key in enumerate(keys)}
        name = "settings" if column.is_numeric() or column.sources else "variant"
        if column.key in names.SYSTEMS and "model" not in mapping.table.head:
            name = "model" if mapping.is_open("model") else name
        is_open = name == "model" or (mapping.is_open("variant") and mapping.is_open("settings"))
        if is_open and len(told_apart) > len(keys) * names.NEARLY_ALL:
            mapping.claim(name, mapping.fields.pop("category") if column is category else column)
            return


def _qualify_the_ids(mapping: Mapping) -> None:
    """Each category may number its cases from 1."""
    naming, category = names.naming_fields(mapping.fields), mapping.fields.get("category")
    if category is None or naming not in (("id",), ("name",)):
        return
    own, others = mapping.fields[naming[0]], ("repeat", "date", *RUN_KEYS)
    without, within = (len(set(_keys(mapping, *others, *more))) for more in ((), ("category",)))
    if without < within == len(mapping.table.rows) == len(own.values) == len(category.values):
        mapping.fields["id"] = combination("/", [category, own])
        said = f"{own.name!r} repeats across categories, so each id starts with its own"
        mapping.reading.remarks.append(said)


def _sort_the_rest(mapping: Mapping) -> None:
    """Numbers are metrics, a few words are dimensions, and what is left is metadata."""
    for name, spelling in (mapping.earlier or Plan()).fields.items():
        is_kept = "." in name and mapping.is_open(name) and spelling in mapping.known
        if is_kept and (column := mapping.table.column(spelling)):
            mapping.claim(name, column)
    for column in mapping.spare():
        inner = column.name.partition(".")[2]
        if column.group == "dimensions":
            mapping.claim(f"dimensions.{inner}", column)
        elif column.group in names.METADATA_GROUPS:
            if column.key in names.DIMENSIONS:
                mapping.claim(f"dimensions.{inner}", column)
        elif column.group in names.METRIC_GROUPS and _has_scores(column):
            mapping.claim(f"metrics.{inner}", column)
        elif column.group in names.METRIC_GROUPS and _holds_classes(column):
            mapping.claim(f"dimensions.{inner}", column)
        elif column.key in names.METRIC_GROUPS and any(map(_has_scores, _under(mapping, column))):
            mapping.rest.pop(column.name)  # its metrics have columns of their own
        elif column.key in names.DIMENSIONS and values.fits("name", column.present):
            mapping.claim(f"dimensions.{column.path[-1]}", column)
        elif _is_measure(column):
            mapping.claim(f"metrics.{column.name}", column)
        elif is_quality(column.name) and _holds_classes(column):
            mapping.claim(f"dimensions.{column.name}", column)  # `tone`: polite, rude
        else:
            for child in column.children:
                if is_quality(child.path[-1]) and _has_scores(child) and not child.holds(str):
                    mapping.fields[f"metrics.{child.name}"] = child


def _under(mapping: Mapping, column: Column) -> list[Column]:
    return [other for other in mapping.table.columns.values() if other.path[:-1] == column.path]


def _has_scores(column: Column) -> bool:
    if column.holds(str) and not column.numbers:
        return _holds_score_words(column)
    return any(values.metric(value) is not None for value in column.present) or _all_failed(column)


def _holds_score_words(column: Column) -> bool:
    words = [value for value in column.present if not values.scorer_failure(value)]
    return bool(words) and all(values.metric(word) is not None for word in words)


def _all_failed(column: Column) -> bool:
    return bool(column.values) and all(map(values.scorer_failure, column.values.values()))


def _holds_classes(column: Column) -> bool:
    is_text = column.holds(str) and not names.ABOUT_A_TEXT.search(column.key)
    return is_text and all(len(value.split()) <= 2 for value in column.present)


def _is_measure(column: Column) -> bool:
    if column.key in names.SETTINGS or _IDENTIFIER.search(column.key):
        return False
    if column.is_yes_or_no:
        return True
    if any(isinstance(value, str) and re.fullmatch(r"0\d+", value) for value in column.present):
        return False  # a code, such as 007
    if is_quality(column.name):  # its name makes it a score even if the judge mostly failed
        if _all_failed(column) or (column.holds(str) and _holds_score_words(column)):
            return True
        return len(column.numbers) * 5 >= len(column.present) > 0
    return len(column.numbers) >= len(column.present) * 0.8 > 0


def find_reasons(plan: Plan, table: Table) -> None:
    """Take `tone_reason`, or the `reason` beside a `score`, as a metric's explanation."""
    metrics = [name.removeprefix("metrics.") for name in plan.fields if name.startswith("metrics.")]
    stems = {key_of(name).removesuffix("_score"): name for name in metrics}
    explaining = set()
    for name in plan.metadata:
        match = _REASON.fullmatch(key_of(name))
        if match and (stem := match[1].removesuffix("_score")) in stems:
            plan.fields.setdefault(f"reasons.{stems[stem]}", name)
            explaining.add(name)
    plan.metadata = [name for name in plan.metadata if name not in explaining]
    for name in metrics:
        if (column := table.column(plan.fields[f"metrics.{name}"])) is None:
            continue
        for child in column.children:
            if child.path[-1] in ("reason", "reasoning", "explanation"):
                plan.fields[f"reasons.{name}"] = child.name


def finish_plan(mapping: Mapping) -> Plan:
    """Return the plan, with what its numbers and dates leave unsaid."""
    reading, earlier = mapping.reading, mapping.earlier or Plan()
    plan = Plan(decimal=_decimal_mark(mapping), usual_latency=earlier.usual_latency)
    dates = mapping.fields["date"].present if "date" in mapping.fields else []
    plan.date_order = reading.date_order or date_order(dates) or earlier.date_order

    latency = mapping.fields.get("latency")
    if latency and not mapping.unit:
        mapping.unit = names.split_unit(latency.key)[1]
    if reading.hints.keys() & {"latency_ms", "latency_s"}:
        plan.usual_latency = None
    if latency and not mapping.unit and (usual := latency.median(plan.decimal)):
        mapping.unit, plan.usual_latency = _guess_unit(latency, usual), usual
        word, other = ("seconds", "ms") if mapping.unit == "s" else ("milliseconds", "s")
        mapping.assume(f"{latency.name!r} is in {word}", {f"latency_{other}": latency.name})

    confidence = mapping.fields.get("confidence")
    is_new = "confidence" not in earlier.fields and "confidence" not in (mapping.percent or "")
    # A rating goes up to 10, and can't be read as a probability at all.
    if confidence and is_new and 10 < max(confidence.numbers, default=0) <= 100:
        mapping.percent = ",".join(filter(None, (mapping.percent, "confidence")))
        reading.remarks.append(f"assumed that {confidence.name!r} is a percentage")
    plan.fields = mapping.plan_fields()
    plan.metadata = [name for name, column in mapping.rest.items() if column.values]
    return plan


def _guess_unit(column: Column, usual: float) -> str:
    """No model answers in under 100 ms or, usually, in over 100 s. A whole task may take 1000 s."""
    is_latency = column.key.startswith(("laten", "response", "tempo_resposta"))
    is_whole = all(number.is_integer() for number in column.numbers) and column.key != "time"
    fewest_ms = 100 if is_latency or is_whole else 1000
    return "ms" if usual >= fewest_ms else "s"


def _decimal_mark(mapping: Mapping) -> DecimalMark | None:
    """`1,234` is settled by the user, its column, the other columns or the earlier plan."""
    numeric = {n: c for n, c in mapping.fields.items() if n in values.NUMERIC or "metrics." in n}
    cells = (v for column in (*numeric.values(), *mapping.rest.values()) for v in column.present)
    if mark := mapping.reading.decimal or decimal_mark(cells):
        return mark
    earlier = mapping.earlier.decimal if mapping.earlier else None
    has_semicolons = mapping.table.delimiter == ";"
    for name, column in numeric.items():
        if values.NUMERIC.get(name) is values.count:
            continue
        doubts = {row: value for row, value in column.values.items() if reads_both_ways(value)}
        if not doubts or decimal_mark(column.present):
            continue
        row = next((row for row, value in doubts.items() if "," in value), next(iter(doubts)))
        if has_semicolons and "," in doubts[row]:
            return ","
        if earlier or not (has_semicolons or "," in doubts[row]):
            mark = earlier or "."
            continue
        cause = f"{doubts[row]!r} could have decimals or thousands"
        choices = [{"decimal": "comma"}, {"decimal": "point"}]
        error = Ambiguous(
            cause, choices, mapping.table.samples(), mapping.table.place(row, column.name)
        )
        error.fix = "Add --decimal comma (1.234,5), or --decimal point (1,234.5)."
        raise error
    return mark or earlier
