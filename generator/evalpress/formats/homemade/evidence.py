"""Checking a plan against the values that it read, and describing it to the user."""

import re
from collections import defaultdict
from collections.abc import Collection
from statistics import median

from evalpress.files.values import snake_case, to_bool
from evalpress.formats.base import Choice, Reading, flags_for
from evalpress.formats.homemade import names, verdicts
from evalpress.formats.homemade.apply import percentages
from evalpress.formats.homemade.table import Table
from evalpress.phrases import phrase
from evalpress.schema import Draft, Phrase
from evalpress.schema.plan import MetricPlan, Plan
from evalpress.scoring.meaning import describe, direction_of, is_quality

_SCORER_ERROR = re.compile(r"\w*(error|exception|erro)\b ?:", re.IGNORECASE)
_MAYBE_EXPECTED = re.compile(rf"{names.HINTS['expected'].pattern}|_(answer|response)$")
_RATE = re.compile(r"(^|_)(rate|taxa|tasa|share|ratio|pct|percent)(_|$)")
_DIRECTIONS = {"higher": "higher is better", "lower": "lower is better", "none": "not a score"}
# Seconds and milliseconds are a thousand apart, and no model gets a hundred times slower.
_OTHER_UNIT = 100


def settle_metrics(
    plan: Plan, drafts: list[Draft], stray: Collection[str], reading: Reading
) -> None:
    """Add new metrics to the plan, give each run the plan's meanings, and mark those that misfit.

    `stray` are the numbers that the file doesn't call metrics.
    """
    measured = [(draft, _metric_values(draft)) for draft in drafts]
    first: defaultdict[str, list[float]] = defaultdict(list)
    seen = set()
    for draft, by_name in sorted(measured, key=lambda pair: str(pair[0].started_at)):
        for name, numbers in by_name.items():
            # A log's first day sets the scale for its later days, as a first file does.
            if (key := (draft.suite, draft.model, draft.variant, name)) not in seen:
                first[name] += numbers
            seen.add(key)
    meanings = dict(plan.metrics)
    for name, numbers in first.items():
        if name not in meanings:
            scorer = describe(name, numbers, stray=name in stray)
            scored = scorer.direction != "none"
            meanings[name] = MetricPlan(scale=scorer.scale, scored=scored, highest=max(numbers))
        if name in reading.scales:
            meanings[name] = meanings[name].model_copy(update={"scale": reading.scales[name]})
        if name in plan.metrics or set(numbers) not in ({0}, {1}):  # which fit any scale
            plan.metrics[name] = meanings[name]

    percent = percentages(plan)
    for draft, by_name in measured:
        for name, numbers in by_name.items():
            if name in draft.scorers:
                continue  # the file says what it means
            planned = meanings[name]
            draft.scorers[name] = scorer = describe(name, stray=not planned.scored)
            scorer.scale = planned.scale
            if name in percent and 0 < max(numbers) <= 0.01:  # shares, divided by 100 again
                scorer.scale = None
                fix = f"if it is a share again, add {flags_for({'percent': ''})}"
            elif planned.scored and not _fits(name, numbers, planned):
                scorer.scale = describe(name, numbers).scale
                fix = _ways_to_fit(name, numbers, planned, plan)
            else:
                continue
            low, high = min(numbers), max(numbers)
            notice = phrase("ingest.misfit.scale", name=name, low=low, high=high)
            _misfit(draft, notice, f"{name!r} no longer fits its scale; {fix}", reading)


def _metric_values(draft: Draft) -> dict[str, list[float]]:
    """Return each metric's values, rounded so that a cosine of 1.0000001 is still a share."""
    numbers: defaultdict[str, list[float]] = defaultdict(list)
    for case in draft.cases:
        for name, value in ((case.judge.scores if case.judge else {}) | case.metrics).items():
            numbers[name].append(round(value, 6))
    return {name: [value] for name, value in draft.metrics.items()} | numbers


def stray_metrics(plan: Plan, reading: Reading) -> set[str]:
    """Return the metrics that neither the file nor the user calls metrics."""
    guessed = (pair for pair in plan.fields.items() if pair[0] not in reading.hints)
    return {column for name, column in guessed if name == f"metrics.{column}"}


def _fits(name: str, numbers: list[float], planned: MetricPlan) -> bool:
    """Return whether these could be on the scale that the metric first came on."""
    if planned.scale:
        low, high = planned.scale
        # A scale guessed from values may be a step too narrow: a 0 among 1 to 5, a cosine of -0.1.
        slack = (high - low) / 4
        outside = sum(not low <= number <= high for number in numbers)
        is_near = low - slack <= min(numbers) and max(numbers) <= high + slack
        return is_near and outside * 2 <= len(numbers)
    is_bounded = is_quality(name) and direction_of(name) == "higher"
    if not is_bounded and not _RATE.search(snake_case(name)):
        return True  # a loss or a harm may be of any size
    if planned.highest <= 1:
        return max(numbers) <= 1
    if planned.highest <= 10 and is_bounded and median(numbers) > 20:
        return False  # marks out of 10, then per cent
    is_share = max(numbers) <= 1 and not all(number.is_integer() for number in map(float, numbers))
    return not (is_share and planned.highest > (1 if is_bounded else 10))


def _ways_to_fit(name: str, numbers: list[float], planned: MetricPlan, plan: Plan) -> str:
    ways = []
    if planned.highest <= 1 and 10 < max(numbers) <= 100:
        percent = ",".join(sorted({*percentages(plan), name}))
        ways.append(f"if it is per cent, add {flags_for({'percent': percent})}")
    column = plan.fields.get(f"metrics.{name}") or plan.fields.get(name)
    if column := column or (name if name in plan.columns else None):
        ways.append(f"if it is a new measure, add {flags_for({f'metrics.{name}_2': column})}")
    ways.append(f"if the scale was always wider, declare it in [scoring.metrics.{name}]")
    return "; ".join(ways)


def _misfit(draft: Draft, notice: Phrase, remark: str, reading: Reading) -> None:
    draft.incomparable = True
    draft.notices.append(notice)
    if remark not in reading.remarks:
        reading.remarks.append(remark)


def check_fit(plan: Plan, table: Table, drafts: list[Draft], reading: Reading) -> None:
    """Mark the runs as incomparable if the file contradicts the plan's unit or verdict rule."""

    def misfit(code: str, name: str, doubt: str, choice: Choice) -> None:
        for draft in drafts:
            remark = f"{doubt}, add {flags_for(choice)}"
            _misfit(draft, phrase(code, name=name), remark, reading)

    for field, other, word in (("s", "ms", "milliseconds"), ("ms", "s", "seconds")):
        column = table.column(plan.fields.get(f"latency_{field}"))
        if column and plan.usual_latency and (usual := column.median(plan.decimal)):
            change = usual / plan.usual_latency
            has_other_unit = change > _OTHER_UNIT if field == "s" else change < 1 / _OTHER_UNIT
            if has_other_unit:
                doubt = f"if {column.name!r} is in {word}"
                misfit("ingest.misfit.unit", column.name, doubt, {f"latency_{other}": column.name})

    calls = table.column(plan.fields.get("call_status"))
    output = table.column(plan.fields.get("output"))
    if calls and output and not {"passed", "error"} & plan.fields.keys():
        failed = [row for row, cell in calls.values.items() if to_bool(cell) is False]
        if "call_status" not in reading.hints and any(output.values.get(row) for row in failed):
            doubt = f"rows with a failed {calls.name!r} have answers; if it is the verdict"
            misfit("ingest.misfit.verdict", calls.name, doubt, {"passed": calls.name})

    given, _, right = map(table.column, plan.fields.get("passed", "").partition(" equals "))
    is_prose = given and given.is_prose() and "passed" not in reading.hints
    if is_prose and given and right and not verdicts.answers_in_kind(given, right, share=0):
        doubt = f"{given.name!r} holds no labels any more; to leave it unscored"
        misfit("ingest.misfit.verdict", given.name, doubt, {"passed": ""})


def check_evidence(plan: Plan, table: Table, drafts: list[Draft], reading: Reading) -> None:
    """Say what was not found, and what the results themselves speak against."""
    say, fields = reading.remarks.append, plan.fields
    cases = [case for draft in drafts for case in draft.cases]
    spare = [column for name in plan.metadata if (column := table.column(name))]
    prose = [c for c in spare if c.is_prose() and not names.ABOUT_A_TEXT.search(c.key)]
    for name, word, place in (("output", "answer", -1), ("input", "question", 0)):
        if name in fields or any(getattr(case, name) for case in cases):
            continue
        column = prose.pop(place) if prose else None
        flag = flags_for({name: column.name if column else "COLUMN"})
        which = f"{column.name!r} is it" if column else "a column has it"
        say(f"found no {word}; if {which}, add {flag}")
    likely = [c for c in spare if c.holds(str) and _MAYBE_EXPECTED.search(c.key)]
    if likely and "output" in fields and "expected" not in fields:
        flag = flags_for({"expected": likely[0].name})
        say(f"found no expected answer; if {likely[0].name!r} is it, add {flag}")
    for column in spare:
        # About three lines: longer than any label or note, so it may be a reply.
        if column.holds(str) and median(map(len, column.present)) > 200:
            say(f"{column.name!r} holds long texts, which are kept only as metadata")

    failed = [case for case in cases if case.status == "fail" and case.output and case.expected]
    is_copy = bool(failed) and all(case.output == case.expected for case in failed)
    if is_copy and "expected" not in reading.hints:
        say(
            f"{fields.get('expected')!r} equals the answer in every failed case; "
            "if it is not the expected answer, add --map expected="
        )
    output = table.column(fields.get("output"))
    if output and "output" not in reading.hints:
        echoes = sum(bool(case.input) and case.input == case.output for case in cases)
        is_question = "input" not in fields and verdicts.reads_like_questions(output)
        if is_question or echoes * 2 > len(cases):
            flags = flags_for({"input": output.name, "output": ""})
            say(f"the answers in {output.name!r} read like the questions; if they are, add {flags}")
    has_only_names = names.naming_fields(fields) == ("name",)
    if has_only_names and fields.keys().isdisjoint(("output", "passed", "model")):
        flags = flags_for({"model": fields["name"]})
        say(f"assumed that each row is a case; if it is a model's totals, add {flags}")
    for draft in drafts:
        _check_stated_accuracy(draft, reading)
        _notice_scorer_errors(draft)


def _check_stated_accuracy(draft: Draft, reading: Reading) -> None:
    """Only a remark, not a notice on the page: a file's `accuracy` may count something else."""
    passes = sum(case.status == "pass" for case in draft.cases)
    judged = passes + sum(case.status == "fail" for case in draft.cases)
    if not judged:
        return
    for name, stated in draft.metrics.items():
        if snake_case(name) in ("accuracy", "acuracia", "overall_accuracy", "success_rate"):
            share = stated / 100 if stated > 1 else stated
            # Half a point allows for a figure that was rounded to a whole per cent.
            if all(abs(share - passes / whole) > 0.0051 for whole in (judged, len(draft.cases))):
                reading.remarks.append(
                    f"the file states {name} {stated:g}, but its verdicts give {passes}/{judged}; "
                    "if another column is the verdict, add --map passed=COLUMN"
                )


def _notice_scorer_errors(draft: Draft) -> None:
    """The file's own means count these zeros, so they stay, with a warning."""
    zeros = 0
    for check in (check for case in draft.cases for check in case.checks):
        if check.score == 0 and isinstance(check.message, str):
            zeros += bool(_SCORER_ERROR.match(check.message))
    if zeros:
        draft.notices.append(phrase("ingest.error_as_zero", count=zeros))


def describe_plan(plan: Plan, drafts: list[Draft]) -> list[str]:
    """Return the plan in a few lines. The mapping is spelt as --map takes it."""
    metrics = []
    for name, scorer in {n: s for draft in drafts for n, s in draft.scorers.items()}.items():
        facts = ["direction unknown" if scorer.is_assumed else _DIRECTIONS[scorer.direction]]
        if scale := scorer.scale:
            facts.insert(0, f"{scale[0]:g} to {scale[1]:g}")
        metrics.append(f"{name[:60]} ({', '.join(facts)})")
    lines = {
        "mapping": [f"{name}={column}" for name, column in plan.fields.items() if "." not in name],
        "metrics": metrics,
        "dimensions": [n.partition(".")[2] for n in plan.fields if n.startswith("dimensions.")],
        "metadata": plan.metadata,
    }
    return [f"{title}: {listed(items)}" for title, items in lines.items() if items]


def listed(items: list[str]) -> str:
    return ", ".join(item[:200] for item in items[:30]) + (", …" if len(items) > 30 else "")
